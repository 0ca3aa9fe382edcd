//! The mean network of some units.

use blockshift_linalg::dense::{multiply_add, narrow};
use faer::Mat;

use crate::{Edge, Series, Snapshot};

impl Series {
    /// The mean weight of a pair in one of the `units`, from each of some `sets` of nodes (rows) to each. No node may be
    /// in two.
    pub fn mean_between(&self, units: &[usize], sets: &[&[usize]]) -> Mat<f64> {
        // Nodes outside every set share one more.
        let (count, mut set_of) = (sets.len(), vec![sets.len() as u32; self.node_count()]);
        (0..).zip(sets).for_each(|(set, nodes)| nodes.iter().for_each(|&node| set_of[node] = set));
        let (mut of_edges, mut of_factors) =
            (Mat::<f64>::zeros(count + 1, count + 1), Mat::zeros(count, count));
        let place = |Edge { source, target, weight }| {
            ([source, target].map(|node| set_of[node as usize] as usize), f64::from(weight))
        };
        for snapshot in units.iter().map(|&unit| self.unit(unit)) {
            match snapshot {
                Snapshot::LowRank(factor) => add_low_rank(&mut of_factors, factor, sets),
                _ => snapshot.scatter_edges(self.is_directed(), place, |([from, to], weight)| {
                    of_edges[(from, to)] += weight
                }),
            }
        }
        Mat::from_fn(count, count, |from, to| {
            let back = if self.is_directed() { 0.0 } else { of_edges[(to, from)] };
            let pairs = sets[from].len() * sets[to].len().saturating_sub(usize::from(from == to));
            let total = of_edges[(from, to)] + back + f64::from(of_factors[(from, to)]);
            if pairs == 0 { 0.0 } else { total / (pairs * units.len()) as f64 }
        })
    }

    /// The same between single `nodes`.
    pub fn mean_among(&self, units: &[usize], nodes: &[usize]) -> Mat<f32> {
        narrow(self.mean_between(units, &Vec::from_iter(nodes.chunks(1))).as_ref())
    }

    /// The mean network of the `units`. It is an n × n matrix, unless they list fewer edges than that has entries.
    pub fn mean(&self, units: &[usize]) -> Snapshot {
        let listed = |&unit: &usize| match self.unit(unit) {
            Snapshot::Sparse(edges) => Some(edges.as_slice()),
            _ => None,
        };
        let are_few = |lists: &Vec<&[Edge]>| {
            lists.iter().map(|own| own.len()).sum::<usize>() < self.node_count().pow(2)
        };
        let Some(lists) = units.iter().map(listed).collect::<Option<Vec<_>>>().filter(are_few) else {
            return Snapshot::Dense(self.mean_among(units, &Vec::from_iter(0..self.node_count())));
        };
        let mut mean = Snapshot::from_edges(lists.concat(), self.is_directed());
        if let Snapshot::Sparse(edges) = &mut mean {
            edges.iter_mut().for_each(|edge| edge.weight /= units.len() as f32);
        }
        mean
    }
}

/// Sums the factor's rows within sets first, so that no n × n matrix is formed.
fn add_low_rank(totals: &mut Mat<f32>, factor: &Mat<f32>, sets: &[&[usize]]) {
    let mut sums = Mat::<f32>::zeros(sets.len(), factor.ncols());
    for sample in 0..factor.ncols() {
        let column = factor.col_as_slice(sample);
        for (set, nodes) in sets.iter().enumerate() {
            for value in nodes.iter().map(|&node| column[node]) {
                sums[(set, sample)] += value;
                totals[(set, set)] -= value * value;
            }
        }
    }
    multiply_add(totals.as_mut(), sums.as_ref(), sums.transpose(), 1.0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layout, Nodes};

    #[test]
    fn sets_hold_the_mean_over_their_pairs_however_a_snapshot_is_stored() {
        let factor = Mat::from_fn(5, 2, |node, sample| {
            (node as f32 + sample as f32 * std::f32::consts::FRAC_PI_2).cos()
        });
        let weight = |a: usize, b: usize| if a == b { 0.0 } else { (a as f32 - b as f32).cos() };
        let members: [&[usize]; 2] = [&[4, 0, 2], &[1, 3]];
        for snapshot in [Snapshot::LowRank(factor), Snapshot::Dense(Mat::from_fn(5, 5, weight))] {
            let series =
                Series::new(Nodes::numbered(5), vec![snapshot; 2], Layout::numbered(2), false).unwrap();
            let means = series.mean_between(&[0, 1], &members);
            assert!((means[(0, 0)] as f32 - (weight(4, 0) + weight(4, 2) + weight(0, 2)) / 3.0).abs() < 1e-5);
            let across: f32 = members[0].iter().map(|&node| weight(node, 1) + weight(node, 3)).sum();
            assert!((means[(1, 0)] as f32 - across / 6.0).abs() < 1e-5);
        }
    }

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
