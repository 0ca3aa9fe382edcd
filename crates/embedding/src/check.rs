//! What a series must offer before it can be embedded.

use blockshift_network::Series;

use crate::Timeline;

/// Features grow with the number of communities, and block tables with its square.
const MOST_COMMUNITIES: usize = 256;

/// The series cannot be embedded as asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum EmbeddingError {
    /// The number of communities does not fit the nodes.
    #[error(
        "-k is {k}, but {nodes} nodes allow 1 to {most} communities\n\
         hint: leave -k out, and it is chosen from the data"
    )]
    Communities {
        /// As asked.
        k: usize,
        /// In the series.
        nodes: usize,
        /// The limit.
        most: usize,
    },
    /// There is no pair of nodes.
    #[error("no snapshot has an edge\nhint: see what was read with `blockshift inspect`")]
    NoEdges,
    /// The period does not fit the series.
    #[error(
        "--period is {0}, but must be at least 2 and at most half the series\nhint: count it in time steps, empty ones included"
    )]
    Period(usize),
    /// Independent samples have no cycle.
    #[error("--period cannot be combined with replicates or a manifest\nhint: leave it out")]
    NoCycle,
}

/// Fails unless the series can be embedded with `k` communities and this `period`.
pub fn check(series: &Series, k: Option<usize>, period: Option<usize>) -> Result<(), EmbeddingError> {
    if series.edge_count() == 0 {
        return Err(EmbeddingError::NoEdges);
    }
    let (nodes, most) = (series.node_count(), series.node_count().min(MOST_COMMUNITIES));
    if let Some(k) = k.filter(|k| !(1..=most).contains(k)) {
        return Err(EmbeddingError::Communities { k, nodes, most });
    }
    let timeline = Timeline::new(series.layout(), None);
    match period {
        Some(_) if !timeline.is_serial() => Err(EmbeddingError::NoCycle),
        Some(period) if !(2..=timeline.ticks() / 2).contains(&period) => Err(EmbeddingError::Period(period)),
        _ => Ok(()),
    }
}
