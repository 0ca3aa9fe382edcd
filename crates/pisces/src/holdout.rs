//! Choosing α by how well the smoothed subspaces hold data that they were not fitted to.
//!
//! The same pairs of nodes are hidden at every time. Otherwise an edge that lasts would be seen in the
//! neighbours, and copying their noise would pass for prediction.

use blockshift_linalg::Operator;
use blockshift_network::operator::{Adjacency, Normalised, Transform};
use blockshift_network::{Series, Snapshot, Weights};
use blockshift_resample::{Cancelled, Run};
use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::count::noise_norm;
use crate::smoother::{Shape, Smoother};
use crate::subspace::add_scaled;

/// One part in this many is hidden.
const FOLDS: usize = 10;
/// The values of α that are tried, in units of the noise's spectral norm. The first is as good as pooling.
const GRID: [f64; 9] = [64.0, 16.0, 4.0, 2.0, 1.0, 0.5, 0.25, 0.125, 0.0];
/// The least α that scores within this share of the best is taken, since smoothing blurs brief events.
const AS_GOOD: f64 = 0.01;
/// Scores change with the square of a subspace's error, so a rough fit is enough to rank them.
const TOLERANCE: f64 = 0.02;

/// How one α did on the hidden data.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Trial {
    /// The α that was tried.
    pub alpha: f64,
    /// The hidden data's trace within the smoothed subspaces, per snapshot. Higher is better.
    pub score: f64,
}

/// The chosen α, and every trial from the largest α down.
pub(crate) fn choose_alpha(
    series: &Series,
    laplacians: &[Normalised],
    shape: &Shape,
    run: &Run,
) -> Result<(f64, Vec<Trial>), Cancelled> {
    let mut folds: Vec<usize> = (0..series.node_count()).map(|node| node % FOLDS).collect();
    folds.shuffle(&mut run.seed.child("folds").generator(0));
    let hidden: Vec<Snapshot> =
        (0..laplacians.len()).into_par_iter().map(|t| hide(series.unit(t), &folds)).collect();
    let training: Vec<Training> = (laplacians.par_iter().zip(&hidden))
        .map(|(whole, hidden)| Training { whole, hidden: Hidden::new(series, whole, hidden, &folds) })
        .collect();
    let mut smoother = Smoother::new(&training, shape, TOLERANCE, run)?;
    let noise = noise_norm(laplacians, &smoother.subspaces(), run.seed.child("noise"));
    let mut trials = Vec::new();
    for alpha in GRID.map(|multiple| two_digits(multiple * noise)) {
        smoother.smooth(alpha, "choosing the smoothing", run)?;
        let scores: Vec<f64> = (smoother.subspaces().par_iter().zip(&training))
            .map(|(subspace, training)| subspace.captured(&training.hidden))
            .collect();
        trials.push(Trial { alpha, score: scores.iter().sum::<f64>() / scores.len() as f64 });
    }
    let best = trials.iter().map(|trial| trial.score).fold(f64::MIN, f64::max);
    let chosen = trials.iter().rfind(|trial| trial.score >= best - AS_GOOD * best.abs());
    Ok((chosen.map_or(0.0, |trial| trial.alpha), trials))
}

/// Rounds, so that the α that is printed can be typed back in.
fn two_digits(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

/// Pairs are hidden if one node's fold is the partner of the other's.
fn partner(fold: usize) -> usize {
    FOLDS - 1 - fold
}

/// The part of a snapshot that is hidden. Correlations of different pairs share their noise, so there it is
/// the last samples; centring them removes what they share with the rest through the common mean.
fn hide(snapshot: &Snapshot, folds: &[usize]) -> Snapshot {
    if let Snapshot::LowRank(factor) = snapshot {
        let count = (factor.ncols() / FOLDS).max(2).min(factor.ncols() / 2);
        let last = factor.subcols(factor.ncols() - count, count);
        let means: Vec<f32> = last.row_iter().map(|row| row.sum() / count as f32).collect();
        return Snapshot::LowRank(Mat::from_fn(last.nrows(), count, |i, j| last[(i, j)] - means[i]));
    }
    let mut edges = Vec::new();
    snapshot.for_each_edge(false, |edge| {
        if folds[edge.source as usize] == partner(folds[edge.target as usize]) {
            edges.push(edge);
        }
    });
    Snapshot::from_edges(edges, false)
}

/// The hidden weights less what the degrees alone would predict, scaled like the whole snapshot.
///
/// Hiding by folds gives that prediction a low rank, so the hidden pairs without an edge are never listed.
struct Hidden<'a> {
    weights: Normalised<'a>,
    folds: &'a [usize],
    /// The prediction for a hidden pair is the product of its two entries here. Empty for signed weights.
    expected: Vec<f32>,
}

impl<'a> Hidden<'a> {
    fn new(series: &Series, whole: &Normalised, hidden: &'a Snapshot, folds: &'a [usize]) -> Self {
        let adjacency = Adjacency::weighted(series.node_count(), false, [(hidden, 1.0)], Transform::Raw);
        let root_total = whole.degrees.iter().sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        let expected = match series.weights() {
            Weights::Signed => Vec::new(),
            _ => whole
                .degrees
                .iter()
                .zip(&whole.scales)
                .map(|(degree, scale)| degree * scale / root_total)
                .collect(),
        };
        let weights = Normalised { adjacency, degrees: Vec::new(), scales: whole.scales.clone() };
        Self { weights, folds, expected }
    }
}

impl Operator for Hidden<'_> {
    fn size(&self) -> usize {
        self.weights.size()
    }

    fn apply(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        self.weights.apply(thin, out.rb_mut());
        let nodes = || self.folds.iter().zip(&self.expected);
        for (out, thin) in out.col_iter_mut().zip(thin.col_iter()) {
            let mut sums = [0.0; FOLDS];
            nodes().zip(thin.iter()).for_each(|((&fold, expected), x)| sums[partner(fold)] += expected * x);
            nodes().zip(out.iter_mut()).for_each(|((&fold, expected), out)| *out -= expected * sums[fold]);
        }
    }
}

/// A snapshot whose hidden pairs have only their predicted weights.
struct Training<'a> {
    whole: &'a Normalised<'a>,
    hidden: Hidden<'a>,
}

impl Operator for Training<'_> {
    fn size(&self) -> usize {
        self.whole.size()
    }

    fn apply(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        self.whole.apply(thin, out.rb_mut());
        add_scaled(out, self.hidden.times(thin).as_ref(), -1.0);
    }
}
