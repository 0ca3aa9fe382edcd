//! How strict a test is, and how long it runs.

use serde::{Deserialize, Serialize};

/// More would take long and change no conclusion.
const MOST_PERMUTATIONS: usize = 1_000_000;

/// A test at a share of the level gets enough permutations for a p-value this many times below its threshold.
const RESOLUTION: f64 = 5.0;

/// How strict a test is, and how long it runs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct TestOptions {
    /// The chance of a false alarm when nothing happened
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().level))]
    pub level: f64,
    /// Random arrangements in the first test, at most; the smallest p-value is 1 / (N + 1)
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().permutations))]
    pub permutations: usize,
    /// Run every permutation, even when the p-value is clearly large
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_early_stop: bool,
    /// The snapshots are known to be independent: nothing is whitened or trimmed, and the test is exact
    #[cfg_attr(feature = "clap", arg(long))]
    pub independent: bool,
}

impl Default for TestOptions {
    fn default() -> Self {
        Self { level: 0.05, permutations: 999, no_early_stop: false, independent: false }
    }
}

/// A test cannot be run as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// The level is not a probability.
    #[error("`level` is {0}, but must lie between 0 and 1\nhint: 0.05 is usual")]
    Level(f64),
    /// No p-value could reach the level.
    #[error(
        "with {given} permutations no p-value can reach the level {level}\n\
         hint: use `permutations={needed}` or more, or raise `level`"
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
        "`permutations` is {0}, and the limit is {MOST_PERMUTATIONS}\nhint: 9999 resolves p-values to 0.0001"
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

    /// The options of a test that gets a `share` of the level. Its p-value over that share can be compared with
    /// the whole level, and it has the permutations that this takes.
    #[must_use]
    pub fn sharing(&self, share: f64) -> Self {
        let level = self.level * share;
        let needed = ((RESOLUTION / level).min(self.permutations.saturating_add(1) as f64 / share)).ceil()
            as usize
            - 1;
        Self { level, permutations: self.permutations.max(needed.min(MOST_PERMUTATIONS)), ..*self }
    }

    /// The same with only the permutations that it takes to tell where the level lies, unless all are to be run.
    #[must_use]
    pub fn fewest(&self) -> Self {
        let enough =
            if self.no_early_stop { usize::MAX } else { (RESOLUTION / self.level).ceil() as usize - 1 };
        Self { permutations: self.permutations.min(enough), ..*self }
    }

    /// The same with no more permutations than were asked for, unless those could not reject at all.
    #[must_use]
    pub fn within(&self, share: f64) -> Self {
        let level = self.level * share;
        Self { level, permutations: self.permutations.max(level.recip().ceil() as usize - 1), ..*self }
    }
}
