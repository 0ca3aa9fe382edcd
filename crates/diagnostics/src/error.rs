//! Why a diagnostic cannot be run.

use blockshift_embedding::TooManyCells;
use blockshift_resample::{Cancelled, OptionError};

/// The diagnostic cannot be run as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DiagnosticError {
    /// The level or the number of permutations cannot work.
    #[error(transparent)]
    Test(#[from] OptionError),
    /// The series cannot be pooled into few enough cells.
    #[error(transparent)]
    TooLong(#[from] TooManyCells),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
