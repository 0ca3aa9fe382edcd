//! False alarms on series in which nothing happens.

use anyhow::{Context, Result};
use blockshift::diagnostics::{outliers, trend};
use blockshift::resample::TestOptions;
use blockshift::sbm::simulate::Simulation;
use blockshift_embedding::{NullModel, PermutationDesign};
use blockshift_report::figure::Axis;

use super::detectors::{self, either_k};
use super::experiment::{Design, Experiment, Sample};
use super::journal::Reading;
use super::sheet::Sheet;

/// The chances that a pair keeps its state from the snapshot before.
const PERSISTENCES: [f64; 3] = [0.0, 0.1, 0.5];
const MEASURE: &str = "False alarms";

pub fn experiments(test: TestOptions) -> Vec<Experiment> {
    let experiment = |name, panel: &str, procedures| {
        let plan = || Simulation::default().nodes(100).k(2);
        let designs = PERSISTENCES.map(|kept| Design::new(panel, kept, plan().persistence(kept))).into();
        let sheet = Sheet::new(name, "Share of pairs that keep their state")
            .with(|sheet| (sheet.x_axis, sheet.level) = (Axis::linear, Some(test.level)));
        Experiment { sheet, designs, procedures }
    };
    let trends = [("scan", trend::Distance::Scan), ("eigen", trend::Distance::Eigen)]
        .map(|(name, distance)| either_k(name, move |sample, k| trend_alarms(sample, k, name, distance)));
    let outliers = [("scan", outliers::Distance::Scan), ("eigen", outliers::Distance::Eigen)]
        .map(|(name, distance)| either_k(name, move |sample, k| outlier_alarms(sample, k, name, distance)));
    let mut change =
        experiment("calibration-change", "Change", detectors::tests(detectors::all(), MEASURE, false, test));
    change.sheet.trace = detectors::trace;
    vec![
        change,
        experiment("calibration-trend", "Trend", trends.into()),
        experiment("calibration-outliers", "Outliers", outliers.into()),
    ]
}

fn trend_alarms(
    sample: &Sample,
    k: Option<usize>,
    name: &str,
    distance: trend::Distance,
) -> Result<Vec<Reading>> {
    let design = PermutationDesign::of_times(sample.series.layout());
    let model = NullModel::fit(&sample.series, design, k)?;
    let options = trend::TrendOptions { distance, ..Default::default() };
    let found = trend::test(&model, model.design().whole(), &options, &sample.run)?.context("too short")?;
    let mut readings = vec![Reading::new(name, MEASURE, found.p_value <= options.test.level)];
    if distance == trend::Distance::Eigen {
        let rejects = found.least_squares_p_value() <= options.test.level;
        readings.push(Reading::new("least squares, as published", MEASURE, rejects));
    }
    Ok(readings)
}

fn outlier_alarms(
    sample: &Sample,
    k: Option<usize>,
    name: &str,
    distance: outliers::Distance,
) -> Result<Vec<Reading>> {
    let design = PermutationDesign::of_units(sample.series.layout());
    let model = NullModel::fit(&sample.series, design, k)?;
    let options = outliers::OutlierOptions { distance, ..Default::default() };
    let found = outliers::find(&model, &options, &sample.run)?;
    let mut readings = vec![Reading::new(name, MEASURE, !found.outliers.is_empty())];
    if distance == outliers::Distance::Eigen {
        readings.push(Reading::new("Grubbs, as published", MEASURE, found.grubbs_p_value() <= options.level));
    }
    Ok(readings)
}
