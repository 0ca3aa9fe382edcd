//! How active each node is, and with whom.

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
        let share = 1.0 / (divisor * units.len().max(1)) as f64;
        if series.is_low_rank() {
            let sum = Adjacency::sum(series, units.iter().copied(), Transform::Raw);
            return sum.times(Mat::full(nodes, 1, share as f32).as_ref()).col_as_slice(0).to_vec();
        }
        let mut sums = vec![0.0; nodes];
        for &unit in units {
            series.unit(unit).for_each_edge(series.is_directed(), |edge| {
                [edge.source, edge.target]
                    .into_iter()
                    .for_each(|end| sums[end as usize] += f64::from(edge.weight));
            });
        }
        sums.into_iter().map(|sum| (share * sum) as f32).collect()
    };
    sets.par_iter().map(mean).collect()
}

/// The nodes that are among the `count` strongest partners of any of the `centres`, over some `units`. They may repeat.
pub fn neighbours(series: &Series, units: &[usize], centres: &[usize], count: usize) -> Vec<usize> {
    let picks =
        Mat::from_fn(series.node_count(), centres.len(), |node, centre| f32::from(node == centres[centre]));
    let weights = Adjacency::sum(series, units.iter().copied(), Transform::Raw).times(picks.as_ref());
    let strongest = |centre: usize| {
        let weights = weights.col_as_slice(centre);
        let mut tied = Vec::from_iter((0..weights.len()).filter(|&node| weights[node] > 0.0));
        tied.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        tied.into_iter().take(count)
    };
    (0..centres.len()).flat_map(strongest).collect()
}

/// A node's partners.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Partners {
    /// The first of them, each with its weight.
    pub strongest: Vec<(usize, f32)>,
    /// How many there are.
    pub count: usize,
}

/// Each node's `count` partners with the largest mean weight over some `units`, in and out together. Of equal ones,
/// the one with the lower `rank` comes first.
pub fn partners(series: &Series, units: &[usize], count: usize, rank: &[usize]) -> Vec<Partners> {
    let mut all = vec![Vec::new(); series.node_count()];
    series.mean(units).for_each_edge(series.is_directed(), |edge| {
        let (source, target) = (edge.source as usize, edge.target as usize);
        all[source].push((target, edge.weight));
        all[target].push((source, edge.weight));
    });
    let strongest = |mut ties: Vec<(usize, f32)>| {
        ties.sort_by_key(|&(partner, _)| rank[partner]);
        let sum = |same: &[(usize, f32)]| (same[0].0, same.iter().map(|tie| tie.1).sum::<f32>());
        let mut sums: Vec<_> = ties.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
        sums.sort_by(|a, b| b.1.total_cmp(&a.1));
        Partners { strongest: sums[..count.min(sums.len())].to_vec(), count: sums.len() }
    };
    all.into_par_iter().map(strongest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::{Edge, Layout, Nodes, Snapshot};

    #[test]
    fn partners_are_ordered_by_both_directions_and_then_by_rank() {
        let edges = [(0, 1, 2.0), (1, 0, 2.0), (0, 2, 3.0), (3, 0, 3.0)];
        let edges = edges.map(|(source, target, weight)| Edge { source, target, weight });
        let snapshots = vec![Snapshot::from_edges(edges.into(), true)];
        let series = Series::new(Nodes::numbered(4), snapshots, Layout::numbered(1), true).unwrap();
        let expected = Partners { strongest: vec![(1, 4.0), (3, 3.0)], count: 3 };
        assert_eq!(partners(&series, &[0], 2, &[0, 3, 2, 1])[0], expected);
        assert_eq!(neighbours(&series, &[0], &[0, 2], 2), [1, 2, 0]);
    }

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
