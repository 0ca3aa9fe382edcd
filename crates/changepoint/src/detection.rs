//! What a search found, in the user's own times.

use std::ops::Range;

use blockshift_embedding::Position;
use serde::{Deserialize, Serialize};

use crate::Calibration;

/// How a change came about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// Within three snapshots: a step fits clearly better than any ramp, and than drift alone.
    Abrupt,
    /// Over more: a ramp fits clearly better than any step.
    Gradual,
    /// The data do not tell a step from a ramp.
    Unclear,
}

impl Shape {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Abrupt => "abrupt",
            Self::Gradual => "gradual",
            Self::Unclear => "unclear",
        }
    }
}

/// A change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangePoint {
    /// The first snapshot of the new regime, counted from 0.
    pub index: usize,
    /// That snapshot's label.
    pub time: String,
    /// Adjusted for the whole search, so that it can be compared with the level.
    pub p_value: f64,
    /// A 95% interval for `index`, inclusive. For a gradual change it spans the transition.
    pub interval: [usize; 2],
    /// Whether it was a jump.
    pub shape: Shape,
    /// The time indices that lie partway through an abrupt change, and belong to neither of its sides.
    #[serde(skip)]
    pub partway: Range<usize>,
    /// Where the new regime starts in the design that was searched.
    #[serde(skip)]
    pub position: Position,
}

/// The test of a time that was fixed in advance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GivenTime {
    /// The first snapshot at or after it.
    pub index: usize,
    /// That snapshot's label.
    pub time: String,
    /// Adjusted for the number of times given.
    pub p_value: f64,
}

/// One segment that a search by ET, LRT or NCPD looked at.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BisectionStep {
    /// The index of its first time.
    pub start: usize,
    /// One past that of its last.
    pub end: usize,
    /// For any change in it, to be compared with the level. The published procedure leaves some segments untested.
    pub p_value: Option<f64>,
    /// The splits that were tried, each as the first time on its right.
    pub indices: Vec<usize>,
    /// The score at each.
    pub scores: Vec<f64>,
    /// The same in up to 19 permutations of the segment.
    pub permuted_scores: Vec<Vec<f64>>,
}

/// What a search found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detection<C = ChangePoint> {
    /// Is there any change at all?
    pub p_value: f64,
    /// No series of this length could give a smaller one.
    pub least_p_value: f64,
    /// The changes, in order.
    pub change_points: Vec<C>,
    /// The tests of the times that were fixed in advance, if any were.
    pub given: Vec<GivenTime>,
    /// The label of every time.
    pub times: Vec<String>,
    /// The statistic at splits 1…T-1 of the whole series; for ET, LRT and NCPD, without weights.
    pub curve: Vec<f64>,
    /// For ET, LRT and NCPD, the same in up to 19 of the test's permutations. Empty if the times were given.
    pub permuted_curves: Vec<Vec<f64>>,
    /// For ET, LRT and NCPD, the number of communities in those curves.
    pub curve_k: Option<usize>,
    /// For ET, LRT and NCPD, the whole series and then each of its parts that was searched.
    pub bisection: Vec<BisectionStep>,
    /// The score that was tested at each split; 0 where no split was tried.
    pub scores: Vec<f64>,
    /// The score at which a split alone would make the test reject.
    pub threshold: f64,
    /// The number of communities in the pooled network, which the features were taken against.
    pub pooled_k: usize,
    /// The null of the whole series' test.
    pub calibration: Calibration,
    /// The rearrangements that it scored.
    pub resamples: usize,
}

impl Detection {
    /// The same result with its changes described further.
    pub fn with_change_points<C>(self, change_points: Vec<C>) -> Detection<C> {
        let Self {
            p_value,
            least_p_value,
            given,
            times,
            curve,
            permuted_curves,
            curve_k,
            bisection,
            scores,
            threshold,
            pooled_k,
            calibration,
            resamples,
            ..
        } = self;
        Detection {
            p_value,
            least_p_value,
            change_points,
            given,
            times,
            curve,
            permuted_curves,
            curve_k,
            bisection,
            scores,
            threshold,
            pooled_k,
            calibration,
            resamples,
        }
    }
}
