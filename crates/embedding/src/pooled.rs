//! What is read from all units together, whatever their order.

use blockshift_network::{Edge, Series, Snapshot, Weights};

use crate::tally::Weighing;

/// A snapshot's list of edges; empty unless it is sparse.
pub(crate) fn listed(snapshot: &Snapshot) -> &[Edge] {
    if let Snapshot::Sparse(edges) = snapshot { edges } else { &[] }
}

/// The weighing under which an average edge counts 1, and the nodes' pooled degrees.
pub(crate) fn weigh(series: &Series) -> (Weighing, Vec<f64>) {
    let root = matches!(series.weights(), Weights::Counts | Weights::Positive);
    let (plain, mut degrees) = (Weighing { root, factor: 1.0 }, vec![0.0; series.node_count()]);
    if matches!(series.unit(0), Snapshot::LowRank(_)) {
        return (plain, degrees);
    }
    let weighed = |edge: Edge| Edge { weight: plain.of(edge.weight).abs(), ..edge };
    for snapshot in series.units() {
        snapshot.scatter_edges(series.is_directed(), weighed, |edge| {
            degrees[edge.source as usize] += f64::from(edge.weight);
            degrees[edge.target as usize] += f64::from(edge.weight);
        });
    }
    let factor = 2.0 * series.edge_count() as f64 / degrees.iter().sum::<f64>();
    (Weighing { root, factor: (factor as f32).min(f32::MAX) }, degrees)
}
