//! Liu's appendix: how well each method places changes whose number it is told.

use blockshift::changepoint::Method;
use blockshift::changepoint::published::{Form, Published, Settings, Split};
use blockshift::sbm::simulate::Simulation;
use blockshift::{Detector, Series};

use super::METHODS;
use super::experiment::{Design, Experiment, Procedure, Sample};
use super::journal::Reading;
use super::sheet::Sheet;

/// Liu's z: the chances that a node draws its community afresh.
const REDRAWS: [f64; 3] = [0.1, 0.2, 0.5];
const LENGTHS_FOR_ONE: [usize; 4] = [8, 12, 16, 20];
const LENGTHS_FOR_TWO: [usize; 4] = [12, 18, 24, 30];
/// A change is placed approximately if its error is under this share of the series.
const TOLERANCE: f64 = 0.1;

/// Turns the errors of the changes, as shares of the series' length, into a method's readings.
pub type Judge = fn(&str, &[f64]) -> Vec<Reading>;

/// 200 nodes with uniform labels among 4 communities, at rates of 0.25 and 0.1.
pub fn plan(snapshots: usize) -> Simulation {
    Simulation::default().shares(vec![1.0; 4]).snapshots(snapshots)
}

pub fn experiments() -> Vec<Experiment> {
    let redrawn = |lengths: [usize; 4], changes: usize| {
        let design = |z: f64, length: usize| {
            let places = (1..=changes).map(|change| (change * length).div_ceil(changes + 1));
            let plan = places.fold(plan(length), |plan, place| plan.redraws(place, z));
            Design::new(format!("z = {z}"), length as f64, plan)
        };
        REDRAWS.into_iter().flat_map(|z| lengths.map(|length| design(z, length))).collect()
    };
    let doubled = LENGTHS_FOR_ONE.map(|length| {
        Design::new("Rates double", length as f64, plan(length).activity_at(length.div_ceil(2), 2.0))
    });
    let experiment = |name, designs| {
        let mut procedures = Vec::from(METHODS.map(|(name, method)| ours(name, method, accuracy)));
        procedures.push(as_published("ET as published", Form::Eigen, accuracy));
        Experiment { sheet: Sheet::new(name, "Snapshots"), designs, procedures }
    };
    vec![
        experiment("liu-one-change", redrawn(LENGTHS_FOR_ONE, 1)),
        experiment("liu-connectivity", doubled.into()),
        experiment("liu-two-changes", redrawn(LENGTHS_FOR_TWO, 2)),
    ]
}

fn accuracy(method: &str, errors: &[f64]) -> Vec<Reading> {
    vec![
        Reading::new(method, "Exact", errors.iter().all(|&error| error == 0.0)),
        Reading::new(method, "Within T/10", errors.iter().all(|&error| error < TOLERANCE)),
    ]
}

/// Places the changes as `detect` does, without its tests.
pub fn ours(name: &'static str, method: Method, judge: Judge) -> Procedure {
    Procedure::new(name, move |sample| {
        let (detector, count) =
            (Detector::default().method(method).k(sample.k), sample.truth.change_points.len());
        Ok(judge(name, &errors(sample, detector.locate(&sample.series, count, &sample.run)?)))
    })
}

/// Places the changes at the extremes of the published curves.
pub fn as_published(name: &'static str, form: Form, judge: Judge) -> Procedure {
    Procedure::new(name, move |sample| {
        let published = Published::new(&sample.series, Settings::new(form, sample.k));
        let splits = bisect(&published, form, &in_order(&sample.series), sample.truth.change_points.len());
        Ok(judge(name, &errors(sample, splits.iter().map(|split| split.at).collect())))
    })
}

pub fn in_order(series: &Series) -> Vec<u32> {
    (0..series.unit_count() as u32).collect()
}

/// The first place is set against the first change, and so on. A change with no place is wholly wrong.
fn errors(sample: &Sample, mut places: Vec<usize>) -> Vec<f64> {
    places.sort_unstable();
    let length = sample.series.unit_count();
    let error =
        |(index, truth): (usize, &usize)| places.get(index).map_or(length, |place| place.abs_diff(*truth));
    sample.truth.change_points.iter().enumerate().map(|change| error(change) as f64 / length as f64).collect()
}

/// The authors' bisection of an order: `count` splits in the order found, each the best of all segments by the
/// unweighted statistic. Nothing is tested, and noise near the ends often wins.
pub fn bisect(published: &Published, form: Form, order: &[u32], count: usize) -> Vec<Split> {
    let sign = if form == Form::Ncpd { -1.0 } else { 1.0 };
    let scored = |start: usize, end: usize| {
        let splits: Vec<Split> = (start + 1..end).map(|at| Split { start, at, end }).collect();
        published.score(order, &splits).into_iter().map(move |score| sign * score.published).zip(splits)
    };
    let (mut candidates, mut taken): (Vec<_>, Vec<Split>) = (scored(0, order.len()).collect(), Vec::new());
    while let Some(&(_, best)) = candidates.iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        taken.push(best);
        if taken.len() >= count {
            break;
        }
        candidates.retain(|(_, split)| split.start != best.start);
        candidates.extend(scored(best.start, best.at).chain(scored(best.at, best.end)));
    }
    taken
}
