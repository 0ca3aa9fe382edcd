//! False alarms on series in which nothing happens.

use anyhow::{Context, Result};
use blockshift::changepoint::published::{Form, Published, Settings};
use blockshift::diagnostics::{outliers, trend};
use blockshift::embedding::{NullModel, PermutationDesign};
use blockshift::resample::TestOptions;
use blockshift::sbm::simulate::Simulation;
use blockshift_report::figure::Axis;
use rand::seq::SliceRandom;

use super::experiment::{Design, Experiment, Procedure, Sample};
use super::journal::Reading;
use super::liu::{bisect, in_order};
use super::power::detectors;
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
    let mut change = detectors(MEASURE, test);
    for (name, form) in [("LRT as published", Form::Likelihood), ("ET as published", Form::Eigen)] {
        let measure = move |sample: &Sample| {
            let p_value = published_p_value(sample, form, test.permutations);
            Ok(vec![Reading::new(name, MEASURE, p_value < test.level)])
        };
        change.push(Procedure::new(name, measure).permuting(test.permutations));
    }
    let trends = [("scan", trend::Distance::Scan), ("eigen", trend::Distance::Eigen)]
        .map(|(name, distance)| Procedure::new(name, move |sample| trend_alarms(sample, name, distance)));
    let outliers = [("scan", outliers::Distance::Scan), ("eigen", outliers::Distance::Eigen)]
        .map(|(name, distance)| Procedure::new(name, move |sample| outlier_alarms(sample, name, distance)));
    vec![
        experiment("calibration-change", "Change", change),
        experiment("calibration-trend", "Trend", trends.into()),
        experiment("calibration-outliers", "Outliers", outliers.into()),
    ]
}

/// The share of permutations that beat the observed statistic at the split that was chosen for being best.
fn published_p_value(sample: &Sample, form: Form, permutations: usize) -> f64 {
    let published = Published::new(&sample.series, Settings::new(form, sample.k));
    let mut order = in_order(&sample.series);
    let chosen = bisect(&published, form, &order, 1);
    let score = |order: &[u32]| published.score(order, &chosen)[0].published;
    let (observed, mut rng) = (score(&order), sample.run.seed.generator(0));
    let beaten = (0..permutations).filter(|_| {
        order.shuffle(&mut rng);
        score(&order) > observed
    });
    beaten.count() as f64 / permutations as f64
}

fn trend_alarms(sample: &Sample, name: &str, distance: trend::Distance) -> Result<Vec<Reading>> {
    let design = PermutationDesign::of_times(sample.series.layout());
    let model = NullModel::fit(&sample.series, design, Some(sample.k))?;
    let options = trend::TrendOptions { distance, ..Default::default() };
    let found = trend::test(&model, model.design().whole(), &options, &sample.run)?.context("too short")?;
    let mut readings = vec![Reading::new(name, MEASURE, found.p_value <= options.test.level)];
    if distance == trend::Distance::Eigen {
        let rejects = found.least_squares_p_value() <= options.test.level;
        readings.push(Reading::new("least squares, as published", MEASURE, rejects));
    }
    Ok(readings)
}

fn outlier_alarms(sample: &Sample, name: &str, distance: outliers::Distance) -> Result<Vec<Reading>> {
    let design = PermutationDesign::of_units(sample.series.layout());
    let model = NullModel::fit(&sample.series, design, Some(sample.k))?;
    let options = outliers::OutlierOptions { distance, ..Default::default() };
    let found = outliers::find(&model, &options, &sample.run)?;
    let mut readings = vec![Reading::new(name, MEASURE, !found.outliers.is_empty())];
    if distance == outliers::Distance::Eigen {
        readings.push(Reading::new("Grubbs, as published", MEASURE, found.grubbs_p_value() <= options.level));
    }
    Ok(readings)
}
