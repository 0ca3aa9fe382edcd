//! The `trend` job.

use serde::{Deserialize, Serialize};

use crate::diagnostics::trend::{LEAST_SNAPSHOTS, Trend, TrendOptions, test};
use crate::diagnostics::{DiagnosticError, Pooling};
use crate::embedding::{self, Embedder, Timeline};
use crate::input::Input;
use crate::{Outcome, Run};

/// The options of [`trend`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Options {
    /// The distance and the test.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub trend: TrendOptions,
    /// The number of communities and the period.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub pooling: Pooling,
}

/// Tests the whole series for drift.
pub fn trend(
    input: &Input,
    options: &Options,
    run: &Run,
) -> Result<Outcome<Options, Trend>, DiagnosticError> {
    let (series, Pooling { k, period }) = (&input.series, options.pooling);
    options.trend.check()?;
    embedding::check(series, k, period)?;
    let timeline = Timeline::new(series.layout(), period);
    let found = timeline.atoms().chunk_by(|a, b| a.index == b.index).count();
    let too_short = DiagnosticError::TooShort { task: "testing for trend", found, needed: LEAST_SNAPSHOTS };
    let embedder = Embedder::new(series, &timeline, k, run);
    let findings = test(&embedder, timeline.whole(), &options.trend, run)?.ok_or(too_short)?;
    let used = Options {
        trend: TrendOptions { distance: options.trend.distance(), ..options.trend },
        pooling: Pooling { k: k.or(Some(embedder.k())), period },
    };
    Ok(Outcome::new(input, used, run, findings))
}
