//! The envelope that every job's findings come in.

use serde::{Deserialize, Serialize};

use crate::input::{Input, Summary};
use crate::{Run, Series};

/// What is needed, beside the input, to run a job again.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings<O> {
    /// The release that ran it.
    pub version: String,
    /// The root of its random streams.
    pub seed: u64,
    /// The job's options.
    #[serde(flatten)]
    pub options: O,
}

impl<O> Settings<O> {
    /// The settings of a run with these options.
    pub fn new(options: O, run: &Run) -> Self {
        Self { version: env!("CARGO_PKG_VERSION").to_owned(), seed: run.seed.0, options }
    }
}

/// A job's findings, with what it read and how it was run.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome<O, F, S = Series> {
    /// What was read.
    pub input: Summary,
    /// How it was run.
    pub settings: Settings<O>,
    /// What was found.
    #[serde(flatten)]
    pub findings: F,
    /// The networks, from which figures are drawn. They are shared with the input, not copied.
    #[serde(skip)]
    pub series: S,
}

/// An outcome as it is read back from its JSON, which does not hold the networks.
pub type Saved<O, F> = Outcome<O, F, ()>;

impl<O, F> Outcome<O, F> {
    /// Wraps the findings of a run on this input.
    pub fn new(input: &Input, options: O, run: &Run, findings: F) -> Self {
        let (settings, series) = (Settings::new(options, run), input.series.clone());
        Self { input: input.summary.clone(), settings, findings, series }
    }
}
