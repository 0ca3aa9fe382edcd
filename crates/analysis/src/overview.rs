//! The series at a glance: how active it was, and how alike its snapshots are.

use serde::Serialize;

use crate::changepoint::DetectError;
use crate::embedding::{BinnedSegment, Component, NullModel};
use crate::measure::{PartialBin, cycle, volumes};
use crate::twosample::Standardised;

/// How active one unit was.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Activity {
    /// The index of its time.
    pub index: usize,
    /// Its volume: its total weight with signs ignored, or the typical size of its correlations.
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
    /// The first or last bin, if it was left out because the data cover only part of it.
    pub partial_bins: Vec<PartialBin>,
}

impl Overview {
    pub(crate) fn new(model: &NullModel, partial_bins: Vec<PartialBin>) -> Result<Self, DetectError> {
        let (series, design) = (model.series(), model.design());
        let activity = series.layout().time_of.iter().zip(volumes(series));
        Ok(Self {
            activity: activity.map(|(&index, value)| Activity { index: index as usize, value }).collect(),
            distances: distances(model, &BinnedSegment::new(design, design.whole())?),
            cycle: cycle(series),
            partial_bins,
        })
    }
}

/// The per-node components count equally. Totals are left to the activity curve.
fn distances(model: &NullModel, segment: &BinnedSegment) -> Distances {
    let (bins, count) = (segment.bins().len(), Component::ALL.iter().filter(|own| own.is_per_node()).count());
    let mut squares = vec![vec![0.0; bins]; bins];
    for residuals in model.products(segment).into_iter().filter(|own| own.component.is_per_node()) {
        let gram = Standardised::new(residuals, segment).gram;
        let usual = 2.0 * count as f64 * gram.trace() / bins as f64;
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
