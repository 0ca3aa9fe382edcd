//! The series at a glance: how active it was, and how alike its snapshots are.

use serde::{Deserialize, Serialize};

use crate::confounds;
pub use crate::confounds::Confound;
use crate::input::Input;
use crate::measure::{PartialBin, Turn, cycle, volumes};
use crate::search::Search;

/// Distances are given between at most so many stretches.
const STRETCHES: usize = 64;
/// A figure has so many, which shows a year day by day.
const FINE_STRETCHES: usize = 400;
/// The flanks of all peaks together have about this many points.
const FLANK_POINTS: usize = 600;

/// How well the times around a turn would split the series.
#[derive(Debug, Clone, PartialEq)]
pub struct Peak {
    /// The turn's index.
    pub index: usize,
    /// Its size.
    pub size: f64,
    /// The size that it would have at other indices, halfway to the turns beside it.
    pub flanks: Vec<(usize, f64)>,
}

/// How active one unit was.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// The index of its time.
    pub index: usize,
    /// Its volume: its total weight with signs ignored, or the typical size of its correlations.
    pub value: f64,
}

/// Distances between stretches of the series.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Distances {
    /// The index at which each stretch starts.
    pub starts: Vec<usize>,
    /// A symmetric matrix, by rows. The mean distance is about 1.
    pub values: Vec<Vec<f32>>,
}

/// What a figure of the whole series shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Overview {
    /// Each unit's activity, in order.
    pub activity: Vec<Activity>,
    /// How far apart snapshots are; long series are pooled into stretches.
    pub distances: Distances,
    /// The same between more stretches.
    #[serde(skip)]
    pub fine_distances: Distances,
    /// The length in snapshots of a cycle that the activity shows.
    pub cycle: Option<usize>,
    /// The first or last bin, if it was left out because the data cover only part of it.
    pub partial_bins: Vec<PartialBin>,
    /// The unused columns of a manifest or a design that split where a change lies.
    pub confounds: Vec<Confound>,
    /// The turns, largest first.
    #[serde(skip)]
    pub peaks: Vec<Peak>,
}

impl Overview {
    pub(crate) fn new(
        input: &Input,
        Search { variation, partial_bins, detection, .. }: &Search,
        turns: &[Turn],
    ) -> Self {
        let series = &input.series;
        let is_proven =
            |turn: &&Turn| detection.change_points.iter().any(|change| change.index == turn.index);
        let activity = series.layout().time_of.iter().zip(volumes(series));
        let rounded = |distance: &f64| (1e3 * distance).round() as f32 / 1e3;
        let distances = |count: usize| {
            let (starts, values) = variation.distances(count);
            Distances {
                starts,
                values: values.col_iter().map(|row| row.iter().map(rounded).collect()).collect(),
            }
        };
        let every = series.layout().times.len().div_ceil(FLANK_POINTS);
        let peak = |&Turn { index, size, ref within, .. }: &Turn| {
            let is_nearest =
                |other: usize| turns.iter().all(|turn| other.abs_diff(index) <= other.abs_diff(turn.index));
            let shown = within
                .clone()
                .skip(1)
                .filter(|&other| other.abs_diff(index).is_multiple_of(every) && is_nearest(other));
            Peak {
                index,
                size,
                flanks: shown.map(|other| (other, variation.size_at(other, within))).collect(),
            }
        };
        Self {
            activity: activity.map(|(&index, value)| Activity { index: index as usize, value }).collect(),
            distances: distances(STRETCHES),
            fine_distances: distances(FINE_STRETCHES),
            cycle: cycle(series),
            partial_bins: partial_bins.clone(),
            confounds: turns.iter().filter(is_proven).flat_map(|turn| confounds::find(input, turn)).collect(),
            peaks: turns.iter().map(peak).collect(),
        }
    }
}
