//! Counts of the blocks in a set of pooled units. A count is at most `most`.

use blockshift_linalg::{Eigen, EigenSolver, Which};
use blockshift_network::operator::{Adjacency, Normalised, Transform};
use blockshift_network::{Edge, Series, Snapshot};
use faer::Mat;

use crate::pool::Pool;
use crate::spectrum::{Counted, Spectrum};

/// The leading eigenpairs of the degree-normalised sum on which the Bethe Hessian is negative, and the size that
/// the last eigenvalue had to pass. There may be none.
///
/// It uses the entries' observed variance, so it suits dense, weighted and signed networks too.
pub fn standing_out(series: &Series, units: &[usize], most: usize) -> (Eigen, f64) {
    let pool = Pool::new(series, units, &[]);
    let spectrum = Spectrum::new(&pool);
    let Counted { count, mut eigen, limit } =
        spectrum.counted(0, most, spectrum.normalised.block_vectors(&[]));
    eigen.values.truncate(count);
    let found = std::mem::replace(&mut eigen.vectors, Mat::zeros(series.node_count(), count));
    for (&node, row) in pool.nodes.iter().zip(found.subcols(0, count).row_iter()) {
        eigen.vectors.row_mut(node).copy_from(row);
    }
    (eigen, limit)
}

/// Le and Levina's count for sparse graphs: the negative eigenvalues of the Bethe Hessian at the square
/// root of the mean degree. Weights and direction are ignored.
pub fn bethe_hessian_unweighted(series: &Series, units: &[usize], most: usize) -> usize {
    negative_eigenvalues(series, units, most, |degrees| degrees.iter().sum::<f32>() / degrees.len() as f32)
}

/// The real eigenvalues of the non-backtracking matrix beyond the radius of its bulk, which is taken as
/// the square root of the mean excess degree. Weights and direction are ignored.
///
/// The Bethe Hessian at `r` is singular just where `r` is such an eigenvalue (Ihara and Bass), so they are
/// counted by the eigenvalues that have turned negative at that radius.
pub fn non_backtracking(series: &Series, units: &[usize], most: usize) -> usize {
    let excess =
        |degrees: &[f32]| degrees.iter().map(|d| d * d).sum::<f32>() / degrees.iter().sum::<f32>() - 1.0;
    negative_eigenvalues(series, units, most, excess)
}

fn negative_eigenvalues(
    series: &Series,
    units: &[usize],
    most: usize,
    squared_radius: fn(&[f32]) -> f32,
) -> usize {
    let graph = pairs_ever_tied(series, units);
    let adjacency = Adjacency::weighted(series.node_count(), false, [(&graph, 1.0)], Transform::Raw);
    let degrees = adjacency.degrees();
    let radius = squared_radius(&degrees).max(1.0).sqrt();
    let scales =
        degrees.iter().map(|degree| (radius * radius - 1.0 + degree).max(1.0).sqrt().recip()).collect();
    let scaled = Normalised { adjacency, degrees, scales };
    // (r² − 1) I − r A + D has as many negative eigenvalues as this has above 1 / r.
    let eigen = EigenSolver::new(most).which(Which::Largest).tolerance(1e-3).solve(&scaled);
    eigen.values.iter().filter(|&&value| value * f64::from(radius) > 1.0 + 1e-4).count().max(1)
}

fn pairs_ever_tied(series: &Series, units: &[usize]) -> Snapshot {
    let mut pairs = Vec::new();
    for &unit in units {
        let add = |Edge { source, target, .. }| pairs.push((source.min(target), source.max(target)));
        series.unit(unit).for_each_edge(series.is_directed(), add);
    }
    pairs.sort_unstable();
    pairs.dedup();
    Snapshot::Sparse(pairs.into_iter().map(|(source, target)| Edge { source, target, weight: 1.0 }).collect())
}
