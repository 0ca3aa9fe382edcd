//! Why a search cannot be run.

use blockshift_embedding::{ModelError, TooManyBins};
use blockshift_pisces::PiscesError;
use blockshift_resample::{Cancelled, OptionError};

/// The search cannot be run as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DetectError {
    /// The level or the number of permutations cannot work.
    #[error(transparent)]
    Test(#[from] OptionError),
    /// The smoothing cannot work.
    #[error(transparent)]
    Smoothing(#[from] PiscesError),
    /// A window was given for a smoothing that was not asked for.
    #[error(
        "`smoothing_window` has no effect without `smoothing`\nhint: add `smoothing=0.1`, or leave the window out"
    )]
    NothingToSmooth,
    /// The series is too short for a single split.
    #[error(
        "there are {found} snapshots, but finding a change takes at least {needed}\n\
         hint: use a narrower `bin`, or a smaller `min_segment` or `window`"
    )]
    TooShort {
        /// The distinct times.
        found: usize,
        /// The fewest that these options allow.
        needed: usize,
    },
    /// A time that was fixed in advance does not split the series.
    #[error(
        "`at` is {time:?}, which is no time within the series\n\
         hint: give the first time of the new regime, from {:?} to {:?} and written like those", range[0], range[1]
    )]
    NoSuchTime {
        /// As given.
        time: String,
        /// The first and last that would do.
        range: [String; 2],
    },
    /// The null model cannot be fitted as asked.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// An option is too small to mean anything.
    #[error("`{option}` must be at least {least}\nhint: leave it out to get the default")]
    TooSmall {
        /// The name of its field.
        option: &'static str,
        /// Its smallest value.
        least: usize,
    },
    /// Two requests cannot be met together.
    #[error("{0} cannot be combined with {1}\nhint: leave one of them out")]
    Conflict(&'static str, &'static str),
    /// The series is too long for the resolution asked for.
    #[error(transparent)]
    TooLong(#[from] TooManyBins),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
