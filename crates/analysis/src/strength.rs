//! How active each node is.

use faer::Mat;
use rayon::prelude::*;

use crate::Series;
use crate::linalg::Operator;
use crate::network::Weights;
use crate::network::operator::{Adjacency, Transform};

/// For each set of units, every node's mean strength: the total weight of its ties, in and out. If weights are
/// signed, it is the mean weight with another node.
pub fn strengths(series: &Series, sets: &[Vec<usize>]) -> Vec<Vec<f32>> {
    let nodes = series.node_count();
    let partners = nodes.saturating_sub(1).max(1) * if series.is_directed() { 2 } else { 1 };
    let divisor = if series.weights() == Weights::Signed { partners } else { 1 };
    let mean = |units: &Vec<usize>| {
        let share = Mat::full(nodes, 1, 1.0 / (divisor * units.len().max(1)) as f32);
        let sum = Adjacency::sum(series, units.iter().copied(), Transform::Raw);
        sum.times(share.as_ref()).col_as_slice(0).to_vec()
    };
    sets.par_iter().map(mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::{Edge, Layout, Nodes, Snapshot};

    #[test]
    fn strength_is_a_total_unless_weights_have_signs() {
        for (weight, expected) in [(4.0, [3.0, 5.0, 2.0]), (-4.0, [1.5, 0.5, -1.0])] {
            let edge = |source, target, weight| Edge { source, target, weight };
            let edges = [vec![edge(0, 1, 2.0), edge(1, 2, weight)], vec![edge(0, 1, 4.0)]];
            let snapshots = edges.map(|edges| Snapshot::from_edges(edges, false)).into();
            let series = Series::new(Nodes::numbered(3), snapshots, Layout::numbered(2), false).unwrap();
            assert_eq!(strengths(&series, &[vec![0, 1]]), [expected]);
        }
    }
}
