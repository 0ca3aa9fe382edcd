//! What every reader of a format is given.

use blockshift_resample::Run;

use crate::column::Column;
use crate::{Names, ReadOptions};

/// What a reader is told beside the bytes.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub options: &'a ReadOptions,
    pub run: &'a Run,
    /// The time of a file that holds one network and does not say when.
    pub label: &'a str,
    /// The node names from `names`.
    pub nodes: Option<&'a [String]>,
    /// All the rows of an edge list in memory, of which the table has only the first.
    pub columns: Option<&'a [Column<'a>]>,
}

impl Context<'_> {
    /// A file's own names, unless others were given.
    pub fn names(&self, nodes: Option<Vec<String>>, times: Option<Vec<String>>) -> Names {
        Names { nodes: self.nodes.map(<[_]>::to_vec).or(nodes), times }
    }
}
