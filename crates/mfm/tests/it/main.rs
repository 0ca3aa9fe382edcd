//! Tests of the public interface.

mod exact;
mod planted;

use blockshift_network::{Edge, Layout, Nodes, Series, Snapshot};

/// A series of networks, each given as (source, target, weight).
fn series(nodes: usize, networks: &[Vec<(u32, u32, f32)>], directed: bool) -> Series {
    let snapshot = |ties: &Vec<(u32, u32, f32)>| {
        let edges = ties.iter().map(|&(source, target, weight)| Edge { source, target, weight });
        Snapshot::from_edges(edges.collect(), directed)
    };
    let units = networks.iter().map(snapshot).collect();
    Series::new(Nodes::numbered(nodes), units, Layout::numbered(networks.len()), directed).unwrap()
}
