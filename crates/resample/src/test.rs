//! Running a statistic over random arrangements, until the answer is settled.

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Arrangement, Cancelled, Null, Run, Table, Verdict};

/// More would take long and change no conclusion.
const MOST_PERMUTATIONS: usize = 1_000_000;

/// After this many arrangements beat the observed one, the p-value is known to about a quarter of itself
/// (Besag and Clifford).
const SETTLING_COUNT: f64 = 16.0;

/// The first look at the p-value; later looks double the count.
const FIRST_LOOK: usize = 32;

/// A function of ordered units, with several channels that the calibration combines.
pub trait Statistic: Sync {
    /// Working memory. Scores must not depend on what it held before.
    type Scratch: Default;

    /// The prior weight of each channel.
    fn weights(&self) -> Vec<f64>;

    /// Scores one arrangement. Larger is more extreme, and channels are best on a common scale.
    fn score(&self, arrangement: &Arrangement, scratch: &mut Self::Scratch, channels: &mut [f64]);
}

/// How strict a test is, and how long it runs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct TestOptions {
    /// The chance of a false alarm when nothing happened
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().level))]
    pub level: f64,
    /// Random arrangements per test, at most; the smallest p-value is 1 / (N + 1)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().permutations))]
    pub permutations: usize,
    /// Run every permutation, even when the p-value is clearly large
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_early_stop: bool,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self { level: 0.05, permutations: 999, no_early_stop: false }
    }
}

/// A test cannot be run as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum OptionError {
    /// The level is not a probability.
    #[error("--level is {0}, but must lie between 0 and 1\nhint: 0.05 is usual")]
    Level(f64),
    /// No p-value could reach the level.
    #[error(
        "with {given} permutations no p-value can reach the level {level}\n\
         hint: use --permutations {needed} or more, or raise --level"
    )]
    TooFewPermutations {
        /// As asked.
        given: usize,
        /// As asked.
        level: f64,
        /// The fewest that would do.
        needed: usize,
    },
    /// The count is past the limit.
    #[error(
        "--permutations is {0}, and the limit is {MOST_PERMUTATIONS}\nhint: 9999 resolves p-values to 0.0001"
    )]
    TooManyPermutations(usize),
}

impl TestOptions {
    /// Fails unless a test with these options could reject.
    pub fn check(&self) -> Result<(), OptionError> {
        let Self { level, permutations, .. } = *self;
        if !(level > 0.0 && level < 1.0) {
            return Err(OptionError::Level(level));
        }
        if permutations > MOST_PERMUTATIONS {
            return Err(OptionError::TooManyPermutations(permutations));
        }
        if self.least_p_value() > level {
            let needed = (1.0 / level).ceil() as usize - 1;
            return Err(OptionError::TooFewPermutations { given: permutations, level, needed });
        }
        Ok(())
    }

    /// The smallest p-value that this many permutations can give.
    pub fn least_p_value(&self) -> f64 {
        1.0 / (self.permutations + 1) as f64
    }

    /// Options for a yes-or-no decision at `level`, which needs fewer permutations than a reported p-value.
    #[must_use]
    pub fn deciding(&self, level: f64) -> Self {
        let permutations = self.permutations.min((5.0 / level).ceil() as usize - 1);
        Self { level: level.max(self.least_p_value()), permutations, ..*self }
    }
}

/// A statistic, its observed arrangement, and the scheme that rearranges it.
pub struct Test<'a, S> {
    /// What is scored.
    pub statistic: &'a S,
    /// The data as they came.
    pub observed: &'a Arrangement,
    /// How else they might have come.
    pub null: &'a dyn Null,
}

impl<S: Statistic> Test<'_, S> {
    /// Scores the arrangements with these indices, row after row. Index 0 is the observed one, and each of
    /// the others depends on the seed and its index alone, so ranges can be shared among machines.
    pub fn replicate(&self, indices: Range<usize>, total: usize, run: &Run) -> Result<Vec<f64>, Cancelled> {
        let width = self.statistic.weights().len();
        let mut values = vec![0.0; width * indices.len()];
        let done = std::sync::atomic::AtomicUsize::new(indices.start);
        let state = || (self.observed.clone(), S::Scratch::default());
        values.par_chunks_mut(width).zip(indices).try_for_each_init(
            state,
            |(order, scratch), (row, index)| {
                order.clone_from(self.observed);
                if index > 0 {
                    self.null.rearrange(order, &mut run.seed.generator(index as u64));
                }
                self.statistic.score(order, scratch, row);
                run.report(
                    "permuting",
                    done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) as u64,
                    total as u64,
                )
            },
        )?;
        Ok(values)
    }

    /// Runs the test. It stops early only when the p-value is well above the level, so stopping never adds
    /// a rejection.
    pub fn run(&self, options: &TestOptions, run: &Run) -> Result<(Verdict, Table), Cancelled> {
        let total = options.permutations + 1;
        let mut table = Table::new(self.statistic.weights());
        let mut look = if options.no_early_stop { total } else { FIRST_LOOK.min(total) };
        loop {
            let scored = table.rows().len();
            table.extend(&self.replicate(scored..look, options.permutations, run)?);
            let verdict = table.verdict();
            let settled =
                verdict.p_value * look as f64 >= SETTLING_COUNT && verdict.p_value > 2.0 * options.level;
            if settled || look == total {
                return Ok((verdict, table));
            }
            look = (2 * look).min(total);
        }
    }
}
