//! Why a search cannot be run.

use blockshift_embedding::{EmbeddingError, Timeline, TooManyCells};
use blockshift_network::Series;
use blockshift_pisces::PiscesError;
use blockshift_resample::{Cancelled, OptionError};

use crate::{Detector, Method, Resampling, Window};

/// Two sides of two are the least that can be compared without self-products.
pub(crate) const LEAST_CELLS: usize = 4;

/// The search cannot be run as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum DetectError {
    /// The level or the number of permutations cannot work.
    #[error(transparent)]
    Test(#[from] OptionError),
    /// The smoothing cannot work.
    #[error(transparent)]
    Smoothing(#[from] PiscesError),
    /// A window was given for a smoothing that was not asked for.
    #[error(
        "--smoothing-window has no effect without --smoothing\nhint: add --smoothing 0.1, or leave the window out"
    )]
    NothingToSmooth,
    /// The series is too short for a single split.
    #[error(
        "there are {found} snapshots, but finding a change takes at least {needed}\n\
         hint: use a narrower --bin, or a smaller --min-segment or --window"
    )]
    TooShort {
        /// The distinct times.
        found: usize,
        /// The fewest that these options allow.
        needed: usize,
    },
    /// The series cannot be embedded as asked.
    #[error(transparent)]
    Embedding(#[from] EmbeddingError),
    /// An option is too small to mean anything.
    #[error("{option} must be at least {least}\nhint: leave it out to get the default")]
    TooSmall {
        /// As spelled on the command line.
        option: &'static str,
        /// Its smallest value.
        least: usize,
    },
    /// Two requests cannot be met together.
    #[error("{0} cannot be combined with {1}\nhint: leave one of them out")]
    Conflict(&'static str, &'static str),
    /// The series is too long for the resolution asked for.
    #[error(transparent)]
    TooLong(#[from] TooManyCells),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl Detector {
    /// Fails unless these options can be used on the series.
    pub fn check(&self, series: &Series) -> Result<(), DetectError> {
        self.test.check()?;
        self.smoothing.check()?;
        if self.smoothing.smoothing_window.is_some() && self.smoothing.smoothing.is_none() {
            return Err(DetectError::NothingToSmooth);
        }
        let width =
            self.window.and_then(|window| if let Window::Width(width) = window { Some(width) } else { None });
        let sizes = [
            ("--min-segment", Some(self.min_segment), 1),
            ("--max-changes", self.max_changes, 1),
            ("--window", width, 2),
        ];
        if let Some((option, _, least)) =
            sizes.into_iter().find(|&(_, size, least)| size.is_some_and(|size| size < least))
        {
            return Err(DetectError::TooSmall { option, least });
        }

        self.check_conflicts(series)?;
        let side = self.min_segment.max(width.unwrap_or(1));
        let (found, atoms) =
            (series.layout().times.len(), Timeline::new(series.layout(), None).atoms().len());
        if found < side.saturating_mul(2) {
            return Err(DetectError::TooShort { found, needed: side.saturating_mul(2).max(LEAST_CELLS) });
        }
        if atoms < LEAST_CELLS {
            return Err(DetectError::TooShort { found: atoms, needed: LEAST_CELLS });
        }
        Ok(blockshift_embedding::check(series, self.k, self.period)?)
    }

    fn check_conflicts(&self, series: &Series) -> Result<(), DetectError> {
        const PUBLISHED: &str = "--method et, lrt or ncpd";
        const BLOCKS: &str = "--null blocks or bootstrap";
        let (layout, published) = (series.layout(), self.method != Method::Scan);
        let blocks = self.null.is_some_and(|null| null != Resampling::Permutation);
        let serial = Timeline::new(layout, None).is_serial();
        let conflicts = [
            (published && !self.kinds.is_empty(), "--kinds", PUBLISHED),
            (published && !layout.covariates.is_empty(), "--adjust", PUBLISHED),
            (
                self.degree_corrected && self.method != Method::Lrt,
                "--degree-corrected",
                "any --method but lrt",
            ),
            (!published && self.smoothing.smoothing.is_some(), "--smoothing", "--method scan, the default"),
            (blocks && self.period.is_some(), BLOCKS, "--period"),
            (blocks && (!serial || layout.stratum.is_some()), BLOCKS, "replicates or a manifest"),
        ];
        conflicts
            .into_iter()
            .find(|conflict| conflict.0)
            .map_or(Ok(()), |(_, a, b)| Err(DetectError::Conflict(a, b)))
    }
}
