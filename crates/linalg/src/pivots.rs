//! Clusters from column-pivoted QR, which needs no random numbers (Damle, Minden and Ying, 2019).

use faer::{Mat, MatRef};

use crate::dense::{multiply_add, narrow, product, product_f64, thin_svd};

/// Rows whose squared lengths differ by less than this share are equal but for rounding, and the first is taken.
const TIE: f32 = 1e-4;

/// A cluster for each row of some eigenvectors, with as many clusters as columns.
///
/// The longest row, then the row farthest from its span, and so on, stand for the clusters. Each row joins the
/// nearest of the orthogonal axes that best fit them.
pub fn pivoted_clusters(vectors: MatRef<f32>) -> Vec<u32> {
    let pivots = pivots(vectors);
    let chosen = Mat::from_fn(vectors.ncols(), pivots.len(), |j, i| f64::from(vectors[(pivots[i], j)]));
    let svd = thin_svd(chosen.as_ref());
    let axes = narrow(product_f64(svd.left.as_ref(), svd.right.transpose()).as_ref());
    let scores = product(vectors, axes.as_ref());
    let mut best = vec![(f32::MIN, 0); vectors.nrows()];
    for axis in 0..scores.ncols() {
        for (best, &score) in best.iter_mut().zip(scores.col_as_slice(axis)) {
            if score > best.0 {
                *best = (score, axis as u32);
            }
        }
    }
    best.into_iter().map(|(_, axis)| axis).collect()
}

fn pivots(vectors: MatRef<f32>) -> Vec<usize> {
    let mut lengths = vec![0.0; vectors.nrows()];
    for column in vectors.col_iter() {
        lengths.iter_mut().zip(column.iter()).for_each(|(length, x)| *length += x * x);
    }
    let longest = |lengths: &[f32]| lengths.iter().copied().fold(0.0, f32::max);
    let negligible = TIE * longest(&lengths);
    let (mut pivots, mut span) = (Vec::new(), Mat::zeros(vectors.ncols(), vectors.ncols()));
    while pivots.len() < vectors.ncols() {
        let least = ((1.0 - TIE) * longest(&lengths)).max(negligible);
        let Some(pivot) = lengths.iter().position(|&length| length > least) else { break };
        let mut direction = vectors.subrows(pivot, 1).transpose().to_owned();
        let overlaps = product(span.transpose(), direction.as_ref());
        multiply_add(direction.as_mut(), span.as_ref(), overlaps.as_ref(), -1.0);
        let length = direction.norm_l2();
        direction.col_as_slice_mut(0).iter_mut().for_each(|x| *x /= length);
        let along = product(vectors, direction.as_ref());
        lengths.iter_mut().zip(along.col_as_slice(0)).for_each(|(length, x)| *length -= x * x);
        span.subcols_mut(pivots.len(), 1).copy_from(&direction);
        pivots.push(pivot);
    }
    pivots
}
