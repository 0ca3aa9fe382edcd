//! The record of what was read, guessed and dropped.

use std::path::PathBuf;

use blockshift_measure::{PartialBin, Shift};
use blockshift_network::Series;
use blockshift_network::binning::Bin;
use serde::{Deserialize, Serialize};

use crate::UnusedColumn;

/// How the note on the order of named times starts.
pub(crate) const NAMED_TIMES: &str = "The times are names";

/// Many files may each earn a note, and nobody reads hundreds.
const MOST_NOTES: usize = 30;

/// A series, and how it came about.
#[derive(Debug, Clone)]
pub struct Reading {
    /// The networks.
    pub series: Series,
    /// What was guessed and dropped.
    pub account: Account,
    /// Every file that was read, which no output may replace.
    pub files: Vec<PathBuf>,
}

impl From<(Series, Account)> for Reading {
    fn from((series, account): (Series, Account)) -> Self {
        Self { series, account, files: Vec::new() }
    }
}

/// What was read, guessed and dropped.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Account {
    /// The format of the first file, such as "edge list".
    pub format: String,
    /// The columns that were used, as `columns` takes them.
    pub columns: Option<String>,
    /// The bin width that was used, given or chosen.
    pub bin: Option<Bin>,
    /// Whether the times are names, whose positions are only their ranks.
    #[serde(skip)]
    pub are_times_named: bool,
    /// Rows of edges, or cells of matrices that are not zero, within the time range.
    pub records: u64,
    /// Records that joined a node to itself, and were dropped.
    pub self_loops: u64,
    /// Records that repeated an earlier one's time and pair, and were added to it.
    pub duplicates: u64,
    /// Pairs whose two directions were added up.
    pub folded: u64,
    /// Records or observations outside the time range.
    pub out_of_range: u64,
    /// A first or last bin that the records cover only in part.
    pub partial_bins: Vec<PartialBin>,
    /// Steps in the mean or spread of a recording's signals, each at the index of its time.
    pub shifts: Vec<Shift>,
    /// The columns of a manifest or a design that have no role, with a cell for each unit.
    #[serde(skip)]
    pub unused: Vec<UnusedColumn>,
    /// Guesses and omissions that bear on the result, in sentences.
    pub notes: Vec<String>,
}

impl Account {
    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if self.notes.len() <= MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(if self.notes.len() < MOST_NOTES {
                note
            } else {
                "There is more of the kind.".to_owned()
            });
        }
    }

    /// Takes in what was found while reading one more file.
    pub(crate) fn merge(&mut self, other: Self) {
        if self.format.is_empty() {
            self.format = other.format;
        }
        self.columns = self.columns.take().or(other.columns);
        other.notes.into_iter().for_each(|note| self.note(note));
    }
}
