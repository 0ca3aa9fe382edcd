//! The mean network of some units, pooled to the size of a figure.

use faer::Mat;

use crate::Series;
use crate::linalg::dense::multiply_add;
use crate::network::{Edge, Snapshot};

/// The mean weight of a pair in one unit, from each of at most 256 bins of nodes to each. The bins must hold every
/// node that has a tie.
pub fn mean_weights(series: &Series, units: &[usize], members: &[&[usize]]) -> Vec<Vec<f64>> {
    let (bins, directed) = (members.len(), series.is_directed());
    // Nodes outside every bin have no tie, so where they are put adds nothing.
    let mut bin_of = vec![0; series.node_count()];
    for (bin, nodes) in members.iter().enumerate() {
        nodes.iter().for_each(|&node| bin_of[node] = bin as u8);
    }
    let (mut of_edges, mut of_factors) = (vec![0.0_f64; bins * bins], Mat::<f32>::zeros(bins, bins));
    for snapshot in units.iter().map(|&unit| series.unit(unit)) {
        if let Snapshot::LowRank(factor) = snapshot {
            add_low_rank(&mut of_factors, factor, members);
        } else {
            let place = |edge: Edge| {
                (
                    bin_of[edge.source as usize] as usize * bins + bin_of[edge.target as usize] as usize,
                    edge.weight,
                )
            };
            snapshot.scatter_edges(directed, place, |(place, weight)| of_edges[place] += f64::from(weight));
        }
    }
    let mean = |from: usize, to: usize| {
        let back = if directed { 0.0 } else { of_edges[to * bins + from] };
        let pairs = members[from].len() * (members[to].len() - usize::from(from == to));
        let total = of_edges[from * bins + to] + back + f64::from(of_factors[(from, to)]);
        if pairs == 0 { 0.0 } else { total / (pairs * units.len()) as f64 }
    };
    (0..bins).map(|from| (0..bins).map(|to| mean(from, to)).collect()).collect()
}

/// Sums the factor's rows within bins first, so that no n × n matrix is formed.
fn add_low_rank(totals: &mut Mat<f32>, factor: &Mat<f32>, members: &[&[usize]]) {
    let mut sums = Mat::<f32>::zeros(members.len(), factor.ncols());
    for sample in 0..factor.ncols() {
        let column = factor.col_as_slice(sample);
        for (bin, nodes) in members.iter().enumerate() {
            for value in nodes.iter().map(|&node| column[node]) {
                sums[(bin, sample)] += value;
                totals[(bin, bin)] -= value * value;
            }
        }
    }
    multiply_add(totals.as_mut(), sums.as_ref(), sums.transpose(), 1.0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::{Layout, Nodes};

    #[test]
    fn bins_hold_the_mean_over_their_pairs_however_a_snapshot_is_stored() {
        let factor = Mat::from_fn(5, 2, |node, sample| {
            (node as f32 + sample as f32 * std::f32::consts::FRAC_PI_2).cos()
        });
        let weight = |a: usize, b: usize| if a == b { 0.0 } else { (a as f32 - b as f32).cos() };
        let members: [&[usize]; 2] = [&[4, 0, 2], &[1, 3]];
        for snapshot in [Snapshot::LowRank(factor), Snapshot::Dense(Mat::from_fn(5, 5, weight))] {
            let series =
                Series::new(Nodes::numbered(5), vec![snapshot; 2], Layout::numbered(2), false).unwrap();
            let means = mean_weights(&series, &[0, 1], &members);
            assert!((means[0][0] as f32 - (weight(4, 0) + weight(4, 2) + weight(0, 2)) / 3.0).abs() < 1e-5);
            let across: f32 = members[0].iter().map(|&node| weight(node, 1) + weight(node, 3)).sum();
            assert!((means[1][0] as f32 - across / 6.0).abs() < 1e-5);
        }
    }
}
