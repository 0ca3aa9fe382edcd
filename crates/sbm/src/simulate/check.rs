//! Refusing what cannot be simulated.

use std::ops::RangeInclusive;

use blockshift_network::SeriesError;
use blockshift_resample::Cancelled;

use super::Simulation;

/// Edges, labels or measurements in all: some gigabytes of memory.
const MOST_VALUES: f64 = 5e8;
/// Single precision holds whole numbers up to 2²⁴, which leaves room for busy nodes.
const LARGEST_MEAN_COUNT: f64 = 1e4;
/// At this spread on the log scale, one node in a thousand is already 100 times as active as the mean.
const LARGEST_SPREAD: f64 = 3.0;

/// The simulation cannot be run.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SimulationError {
    /// An option is outside its range.
    #[error("{option}: {value} is out of range\nhint: give a value from {low} to {high}")]
    Range {
        /// The option, in backticks.
        option: &'static str,
        /// What was given.
        value: f64,
        /// The least allowed.
        low: f64,
        /// The most allowed.
        high: f64,
    },
    /// An option belongs to another kind of data.
    #[error("{option} does not apply to {data}\nhint: leave it out, or choose another `kind`")]
    Unused {
        /// The option, in backticks.
        option: &'static str,
        /// What was to be simulated.
        data: &'static str,
    },
    /// The result would not fit in memory.
    #[error(
        "the simulation would hold about {count:.1e} {what}, and the limit is {MOST_VALUES:e}\n\
         hint: ask for fewer nodes, snapshots or rows, or lower `within` and `between`"
    )]
    TooLarge {
        /// What there would be too many of.
        what: &'static str,
        /// How many.
        count: f64,
    },
    /// The draw is not a valid series.
    #[error(transparent)]
    Series(#[from] SeriesError),
    /// The caller asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl SimulationError {
    /// Refuses the first of the options that was given, since it would do nothing to this data.
    pub fn unless_unused(
        data: &'static str,
        options: impl IntoIterator<Item = (&'static str, bool)>,
    ) -> Result<(), Self> {
        options
            .into_iter()
            .find(|&(_, given)| given)
            .map_or(Ok(()), |(option, _)| Err(Self::Unused { option, data }))
    }
}

pub(super) fn in_range(
    option: &'static str,
    value: f64,
    range: RangeInclusive<f64>,
) -> Result<(), SimulationError> {
    let (low, high) = (*range.start(), *range.end());
    if range.contains(&value) { Ok(()) } else { Err(SimulationError::Range { option, value, low, high }) }
}

pub(super) fn fits_in_memory(what: &'static str, count: f64) -> Result<(), SimulationError> {
    if count <= MOST_VALUES { Ok(()) } else { Err(SimulationError::TooLarge { what, count }) }
}

impl Simulation {
    /// Checks the sizes and the plan of changes.
    pub(super) fn check(&self) -> Result<(), SimulationError> {
        let (nodes, snapshots) = (self.nodes as f64, self.snapshots as f64);
        in_range("`nodes`", nodes, 2.0..=1e7)?;
        in_range("`snapshots`", snapshots, 1.0..=1e6)?;
        in_range("`k`", self.k as f64, if self.moves.is_empty() { 1.0 } else { 2.0 }..=nodes)?;
        fits_in_memory("labels", nodes * snapshots)?;
        if !self.shares.is_empty() {
            in_range("`shares` (their number)", self.shares.len() as f64, self.k as f64..=self.k as f64)?;
        }
        self.shares.iter().try_for_each(|&share| in_range("`shares`", share, 1e-6..=1e6))?;
        for step in &self.moves {
            in_range("`moves` (the snapshot)", step.index as f64, 1.0..=snapshots - 1.0)?;
            in_range("`moves`", step.value as f64, 0.0..=nodes)?;
        }
        for (place, option, steps, most) in [
            ("`redraws` (the snapshot)", "`redraws`", &self.redraws, 1.0),
            ("`within_at` (the snapshot)", "`within_at`", &self.within_at, self.largest_rate()),
            ("`between_at` (the snapshot)", "`between_at`", &self.between_at, self.largest_rate()),
            ("`activity_at` (the snapshot)", "`activity_at`", &self.activity_at, LARGEST_MEAN_COUNT),
        ] {
            for step in steps {
                in_range(place, step.index as f64, 1.0..=snapshots - 1.0)?;
                in_range(option, step.value, 0.0..=most)?;
            }
        }
        self.outliers.iter().try_for_each(|&t| in_range("`outliers`", t as f64, 0.0..=snapshots - 1.0))?;
        [
            ("`within`", self.within, self.largest_rate()),
            ("`between`", self.between, self.largest_rate()),
            ("`drift`", self.drift, 1.0),
            ("`outlier_share`", self.outlier_share, 1.0),
            ("`persistence`", self.persistence, 1.0),
            ("`degree_spread`", self.degree_spread, LARGEST_SPREAD),
            ("`wander`", self.wander, LARGEST_SPREAD),
            ("`wander_memory`", self.wander_memory, 1.0),
        ]
        .into_iter()
        .try_for_each(|(option, value, most)| in_range(option, value, 0.0..=most))
    }

    /// Checks that the scaled rates are rates, and that their edges fit in memory.
    pub(super) fn check_rates(&self) -> Result<(), SimulationError> {
        let pairs = (self.nodes as f64).powi(2) / if self.directed { 1.0 } else { 2.0 };
        let mut edges = 0.0;
        for (within, between) in (0..self.snapshots).map(|t| self.rates(t)) {
            in_range("`activity_at` times the rate", within.max(between), 0.0..=self.largest_rate())?;
            edges += pairs * (within.min(1.0) + (self.k - 1) as f64 * between.min(1.0)) / self.k as f64;
        }
        fits_in_memory("edges", edges)
    }

    fn largest_rate(&self) -> f64 {
        if self.counts { LARGEST_MEAN_COUNT } else { 1.0 }
    }
}
