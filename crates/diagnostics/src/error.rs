//! Why a diagnostic cannot be run.

use blockshift_embedding::{EmbeddingError, TooManyCells};
use blockshift_pisces::PiscesError;
use blockshift_resample::{Cancelled, OptionError};

/// The diagnostic cannot be run as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DiagnosticError {
    /// The level or the number of permutations cannot work.
    #[error(transparent)]
    Test(#[from] OptionError),
    /// The number of communities or the period cannot work.
    #[error(transparent)]
    Embedding(#[from] EmbeddingError),
    /// The smoothing cannot work.
    #[error(transparent)]
    Smoothing(#[from] PiscesError),
    /// A window was given for a smoothing that was not.
    #[error("--smoothing-window has nothing to smooth by\nhint: add --smoothing 0.1")]
    WindowAlone,
    /// There are too few things to compare.
    #[error(
        "{task} takes at least {needed} snapshots, scans or subjects at different times, and there are {found}\n\
         hint: use a narrower --bin or a shorter --period"
    )]
    TooShort {
        /// What was asked for.
        task: &'static str,
        /// In the series.
        found: usize,
        /// The fewest that would do.
        needed: usize,
    },
    /// The series cannot be pooled into few enough cells.
    #[error(transparent)]
    TooLong(#[from] TooManyCells),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
