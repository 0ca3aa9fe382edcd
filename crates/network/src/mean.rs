//! The mean network of some units.

use blockshift_linalg::dense::multiply_add;
use faer::Mat;

use crate::{Edge, Series, Snapshot};

impl Series {
    /// The mean weights among some `nodes` over the `units`, with sources in rows.
    pub fn mean_among(&self, units: &[usize], nodes: &[usize]) -> Mat<f32> {
        let mut places = vec![None; self.node_count()];
        nodes.iter().enumerate().for_each(|(place, &node)| places[node] = Some(place));
        let (mut mean, share) = (Mat::zeros(nodes.len(), nodes.len()), (units.len() as f32).recip());
        for snapshot in units.iter().map(|&unit| self.unit(unit)) {
            if let Snapshot::LowRank(factor) = snapshot {
                let rows =
                    Mat::from_fn(nodes.len(), factor.ncols(), |row, sample| factor[(nodes[row], sample)]);
                multiply_add(mean.as_mut(), rows.as_ref(), rows.transpose(), share);
                continue;
            }
            snapshot.for_each_edge(self.is_directed(), |Edge { source, target, weight }| {
                if let Some((from, to)) = places[source as usize].zip(places[target as usize]) {
                    mean[(from, to)] += share * weight;
                    mean[(to, from)] += if self.is_directed() { 0.0 } else { share * weight };
                }
            });
        }
        mean.diagonal_mut().fill(0.0);
        mean
    }

    /// The mean network of the `units`. It is sparse if they all are, and otherwise an n × n matrix.
    pub fn mean(&self, units: &[usize]) -> Snapshot {
        let listed = |&unit: &usize| match self.unit(unit) {
            Snapshot::Sparse(edges) => Some(edges.as_slice()),
            _ => None,
        };
        let Some(lists) = units.iter().map(listed).collect::<Option<Vec<_>>>() else {
            return Snapshot::Dense(self.mean_among(units, &Vec::from_iter(0..self.node_count())));
        };
        let mut mean = Snapshot::from_edges(lists.concat(), self.is_directed());
        if let Snapshot::Sparse(edges) = &mut mean {
            edges.iter_mut().for_each(|edge| edge.weight /= units.len() as f32);
        }
        mean
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layout, Nodes};

    #[test]
    fn the_mean_is_the_same_however_units_are_stored() {
        let weight = |unit: usize, a: usize, b: usize| ((unit + 1) as f32 * (a as f32 - b as f32)).cos();
        let low_rank = |unit: usize| {
            let angle = |node: usize| ((unit + 1) * node) as f32;
            Snapshot::LowRank(Mat::from_fn(4, 2, |node, sample| {
                [angle(node).cos(), angle(node).sin()][sample]
            }))
        };
        let sparse = |unit: usize| {
            let mut edges = Vec::new();
            low_rank(unit).for_each_edge(false, |edge| edges.push(edge));
            Snapshot::from_edges(edges, false)
        };
        for units in [vec![low_rank(0), low_rank(1)], vec![sparse(0), sparse(1)]] {
            let series = Series::new(Nodes::numbered(4), units, Layout::numbered(2), false).unwrap();
            let expected = |a: usize, b: usize| weight(0, a, b).midpoint(weight(1, a, b));
            assert!((series.mean_among(&[0, 1], &[3, 1])[(0, 1)] - expected(3, 1)).abs() < 1e-5);
            let mut pairs = 0;
            series.mean(&[0, 1]).for_each_edge(false, |Edge { source, target, weight }| {
                pairs += usize::from((weight - expected(source as usize, target as usize)).abs() < 1e-5);
            });
            assert_eq!(pairs, 6);
        }
    }
}
