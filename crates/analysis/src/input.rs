//! A series together with the account of how it was read.

use serde::Serialize;

use crate::Series;

/// What was read: the `input` of every result.
#[derive(Debug, Clone, Serialize)]
pub struct Summary {
    /// The number of nodes.
    pub nodes: usize,
    /// The number of distinct times.
    pub snapshots: usize,
    /// Distinct pairs, summed over snapshots.
    pub edges: u64,
}

/// What every job starts from.
#[derive(Debug, Clone)]
pub struct Input {
    /// The networks.
    pub series: Series,
    /// What was read, guessed and dropped.
    pub summary: Summary,
}

impl From<Series> for Input {
    fn from(series: Series) -> Self {
        let snapshots = series.layout().times.len();
        Self {
            summary: Summary { nodes: series.node_count(), snapshots, edges: series.edge_count() },
            series,
        }
    }
}
