//! A series together with the account of how it was read.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::io::{self, Account, ReadError, ReadOptions, Reading};
use crate::network::{Sampling, Weights};
use crate::{Run, Series};

/// Reads one file or folder. [`Input::read`] takes several, and keeps the account of what was guessed.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Series, ReadError> {
    io::read(&[path.as_ref().to_owned()], options, &Run::default()).map(|reading| reading.series)
}

/// What was read: the `input` of every result.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of distinct times.
    pub snapshots: usize,
    /// Distinct pairs, summed over snapshots.
    pub edges: u64,
    /// The number of graphs, batches of samples or scans.
    pub units: usize,
    /// How the units came about.
    pub sampling: Sampling,
    /// What the weights are like.
    pub weights: Weights,
    /// Whether the two directions of a pair are kept apart.
    pub directed: bool,
    /// The paths as they were given; none for data in memory.
    pub paths: Vec<String>,
    /// The options that they were read with.
    pub options: ReadOptions,
    /// What was guessed and dropped.
    #[serde(flatten)]
    pub account: Account,
}

/// What every job starts from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Input {
    /// The networks.
    pub series: Series,
    /// What was read, guessed and dropped.
    pub summary: Summary,
    /// Every file that was read, which no output may replace.
    pub files: Vec<PathBuf>,
}

impl Input {
    /// Reads files or a folder.
    pub fn read(paths: &[PathBuf], options: &ReadOptions, run: &Run) -> Result<Self, ReadError> {
        let mut input = Self::new(io::read(paths, options, run)?, options);
        input.summary.paths = paths.iter().map(|path| path.display().to_string()).collect();
        Ok(input)
    }

    /// Wraps what was read with these options.
    pub fn new(Reading { series, account, files }: Reading, options: &ReadOptions) -> Self {
        let summary = Summary {
            nodes: series.node_count(),
            snapshots: series.layout().times.len(),
            edges: series.edge_count(),
            units: series.unit_count(),
            sampling: series.layout().sampling,
            weights: series.weights(),
            directed: series.is_directed(),
            paths: Vec::new(),
            options: options.clone(),
            account,
        };
        Self { series, summary, files }
    }
}

impl From<Series> for Input {
    fn from(series: Series) -> Self {
        Self::new(Reading { series, account: Account::default(), files: Vec::new() }, &ReadOptions::default())
    }
}
