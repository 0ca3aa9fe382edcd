//! The series at a glance: how active it was, and how alike its snapshots are.

use rayon::prelude::*;
use serde::Serialize;

use crate::Series;
use crate::changepoint::DetectError;
use crate::embedding::{BinnedSegment, Component, NullModel};
use crate::network::Weights;
use crate::twosample::Standardised;

/// How active one unit was.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Activity {
    /// The index of its time.
    pub index: usize,
    /// Its total weight, or the mean weight of a pair if weights are signed.
    pub value: f64,
}

/// Distances between stretches of the series.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Distances {
    /// The index at which each stretch starts.
    pub starts: Vec<usize>,
    /// A symmetric matrix, by rows. The mean distance is about 1.
    pub values: Vec<Vec<f32>>,
}

/// What a figure of the whole series shows.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Overview {
    /// Each unit's activity, in order.
    pub activity: Vec<Activity>,
    /// How far apart snapshots are; long series are pooled into stretches.
    pub distances: Distances,
    /// The length in snapshots of a cycle that the activity shows.
    pub cycle: Option<usize>,
}

impl Overview {
    pub(crate) fn new(model: &NullModel) -> Result<Self, DetectError> {
        let (series, design) = (model.series(), model.design());
        let activity = activity(series);
        let cycle = crate::measure::cycle(series);
        Ok(Self {
            activity,
            distances: distances(model, &BinnedSegment::new(design, design.whole())?),
            cycle,
        })
    }
}

pub(crate) fn activity(series: &Series) -> Vec<Activity> {
    let (nodes, directed) = (series.node_count(), series.is_directed());
    let of_unit = |unit: usize| {
        let (snapshot, mut total) = (series.unit(unit), series.sums(unit).total);
        if series.weights() == Weights::Signed {
            let present = snapshot.presence(nodes, directed).into_iter().filter(|&here| here).count() as f64;
            total /= (present * (present - 1.0) / if directed { 1.0 } else { 2.0 }).max(1.0);
        }
        Activity { index: series.layout().time_of[unit] as usize, value: total }
    };
    (0..series.unit_count()).into_par_iter().map(of_unit).collect()
}

/// The per-node components count equally. Totals are left to the activity curve.
fn distances(model: &NullModel, segment: &BinnedSegment) -> Distances {
    const COMPONENTS: [Component; 3] = [Component::Degree, Component::Membership, Component::Ties];
    let bins = segment.bins().len();
    let mut squares = vec![vec![0.0; bins]; bins];
    let counts = model.counts(segment);
    for gram in COMPONENTS.map(|component| Standardised::new(counts.residuals(component), segment).gram) {
        let usual = 2.0 * COMPONENTS.len() as f64 * gram.trace() / bins as f64;
        for (s, row) in squares.iter_mut().enumerate().filter(|_| usual > 0.0) {
            row.iter_mut().enumerate().for_each(|(t, sum)| *sum += gram.squared_distance(s, t) / usual);
        }
    }
    let rounded = |square: f64| (1e3 * square.sqrt()).round() as f32 / 1e3;
    Distances {
        starts: segment.bins().iter().map(|bin| model.design().at(bin.positions[0]).time.0).collect(),
        values: squares.into_iter().map(|row| row.into_iter().map(rounded).collect()).collect(),
    }
}
