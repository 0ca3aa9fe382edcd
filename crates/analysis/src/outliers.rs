//! The `outliers` job.

use serde::{Deserialize, Serialize};

use crate::diagnostics::outliers::{LEAST_SNAPSHOTS, OutlierOptions, Outliers, find};
use crate::diagnostics::{DiagnosticError, Pooling};
use crate::embedding::{self, Embedder, Timeline};
use crate::input::Input;
use crate::{Outcome, Run};

/// A snapshot needs two others of its phase to be compared with.
const LEAST_CYCLES: usize = 3;

/// The options of [`outliers`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Options {
    /// The distance and the level.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub outliers: OutlierOptions,
    /// The number of communities and the period.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub pooling: Pooling,
}

/// Finds the snapshots that are unlike their neighbours.
pub fn outliers(
    input: &Input,
    options: &Options,
    run: &Run,
) -> Result<Outcome<Options, Outliers>, DiagnosticError> {
    let (series, Pooling { k, period }) = (&input.series, options.pooling);
    options.outliers.check()?;
    embedding::check(series, k, period)?;
    let (found, needed) = (series.unit_count(), LEAST_SNAPSHOTS.max(LEAST_CYCLES * period.unwrap_or(1)));
    if found < needed {
        return Err(DiagnosticError::TooShort { task: "finding outliers", found, needed });
    }
    let timeline = Timeline::of_units(series.layout(), period);
    let embedder = Embedder::new(series, &timeline, k, run);
    let outliers = find(&embedder, &options.outliers, run)?;
    let pooling = Pooling { k: k.or(Some(embedder.k())), period };
    Ok(Outcome::new(input, Options { pooling, ..*options }, run, outliers))
}
