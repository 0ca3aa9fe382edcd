//! Liu's test of trend: the slope of the distance between eigenvectors on the gap, permuted.

use blockshift_embedding::{Embedder, Family, Frame, Memory};
use blockshift_linalg::spectral_distance;
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_pisces::{Smoothing, smooth_bases};
use blockshift_resample::{Arrangement, Cancelled, Run, Statistic, Test};
use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::cusum::Cusum;
use super::{Evidence, TrendOptions};
use crate::geometry::{Bases, ROUNDING};

/// A cell that counts less than this towards a combination is left out of it.
const NEGLIGIBLE: f64 = 1e-6;

pub(super) fn test(
    embedder: &Embedder,
    frame: &Frame,
    options: &TrendOptions,
    run: &Run,
) -> Result<Evidence, Cancelled> {
    let (cells, solver) = (frame.cells.len(), Bases::new(embedder));
    let bases = |mixing: &Mat<f64>| -> Result<Vec<Mat<f32>>, Cancelled> {
        let basis = |cell: usize| {
            run.report("finding eigenvectors", cell as u64, cells as u64)?;
            Ok(solver.of(&combination(embedder, frame, mixing.col_as_slice(cell))))
        };
        (0..cells).into_par_iter().map(basis).collect()
    };
    let memory = embedder.memory(frame);
    let (identity, mixing) = (Mat::identity(cells, cells), exchangeable(&memory, frame));
    let own = bases(&identity)?;
    let tested = if (&mixing - &identity).norm_max() < NEGLIGIBLE { own.clone() } else { bases(&mixing)? };
    let (observed, null, smoothing) = (frame.observed(), frame.permutation(), options.smoothing);
    let (verdict, _) = if smoothing.smoothing.is_some() {
        let statistic = Smoothed { bases: &tested, smoothing };
        Test { statistic: &statistic, observed: &observed, null: &null }.run(&options.test, run)?
    } else {
        let statistic = slope(&distances(&tested, &observed, smoothing));
        Test { statistic: &statistic, observed: &observed, null: &null }.run(&options.test, run)?
    };
    Ok(Evidence {
        verdict,
        features: Family::Membership,
        distances: distances(&own, &observed, smoothing),
        memory,
    })
}

/// The combinations of cells that have the pooled mean, but no lasting edges, strata or covariates.
fn exchangeable(memory: &Memory, frame: &Frame) -> Mat<f64> {
    let (cells, whitener) = (frame.cells.len(), memory.of(Family::Ties).whitener(frame));
    Mat::from_fn(cells, cells, |s, t| whitener[(s, t)] + 1.0 / cells as f64)
}

/// The sum of the cells' mean networks, each times its weight.
fn combination<'a>(embedder: &Embedder<'a>, frame: &Frame, weights: &[f64]) -> Adjacency<'a> {
    let series = embedder.series();
    let used = frame.cells.iter().zip(weights).filter(|(_, weight)| weight.abs() >= NEGLIGIBLE);
    let terms = used.flat_map(|(cell, weight)| {
        cell.units.iter().map(move |&unit| (series.unit(unit), (weight / cell.units.len() as f64) as f32))
    });
    Adjacency::weighted(series.node_count(), series.is_directed(), terms, Transform::Raw)
}

/// φ between every two positions of an order, after smoothing along it.
fn distances(bases: &[Mat<f32>], order: &Arrangement, smoothing: Smoothing) -> Mat<f64> {
    let ordered: Vec<MatRef<f32>> = order.units.iter().map(|&cell| bases[cell as usize].as_ref()).collect();
    let smoothed = smoothing.smoothing.map(|alpha| smooth_bases(&ordered, alpha, smoothing.smoothing_window));
    let at = |position: usize| smoothed.as_ref().map_or(ordered[position], |all| all[position].as_ref());
    let below = Mat::from_fn(bases.len(), bases.len(), |s, t| {
        if s > t { spectral_distance(at(s), at(t)).max(ROUNDING) } else { 0.0 }
    });
    &below + below.transpose()
}

/// Takes 1 - φ for an inner product.
fn slope(distances: &Mat<f64>) -> Cusum<1> {
    Cusum::new([Mat::from_fn(distances.nrows(), distances.ncols(), |s, t| 1.0 - distances[(s, t)])])
}

/// Smoothing makes neighbours alike in any order, so each order is smoothed by itself.
struct Smoothed<'a> {
    bases: &'a [Mat<f32>],
    smoothing: Smoothing,
}

impl Statistic for Smoothed<'_> {
    type Scratch = ();

    fn weights(&self) -> Vec<f64> {
        vec![1.0]
    }

    fn score(&self, order: &Arrangement, (): &mut (), channels: &mut [f64]) {
        let positions = Arrangement::in_order(order.units.len(), order.cuts.clone());
        slope(&distances(self.bases, order, self.smoothing)).score(&positions, &mut (), channels);
    }
}
