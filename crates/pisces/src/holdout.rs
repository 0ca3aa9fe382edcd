//! Choosing α by how well the smoothed subspaces hold data that they were not fitted to.
//!
//! The same pairs of nodes are hidden at every time. Otherwise an edge that lasts would be seen in the
//! neighbours, and copying their noise would pass for prediction.

use blockshift_linalg::{Operator, normalise_rows};
use blockshift_network::operator::{Adjacency, Normalised, Transform};
use blockshift_network::{Series, Snapshot, Weights};
use blockshift_resample::{Cancelled, Run};
use blockshift_sbm::order::node_order;
use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::count::noise_norm;
use crate::frames::REGULARISATION;
use crate::smoother::{Shape, Smoother};
use crate::subspace::Subspace;

/// One part in this many is hidden.
const FOLDS: usize = 10;
/// The values of α that are tried, in units of the noise's spectral norm. The first is as good as pooling.
const GRID: [f64; 9] = [64.0, 16.0, 4.0, 2.0, 1.0, 0.5, 0.25, 0.125, 0.0];
/// Scores change with the square of a subspace's error, so a rough fit is enough to rank them.
const TOLERANCE: f64 = 0.02;

/// How one α did on the hidden data.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The α that was tried.
    pub alpha: f64,
    /// The modularity of the hidden data, with the cosine of two nodes' rows for their being together.
    pub score: f64,
}

/// The chosen α, and every trial from the largest α down.
pub(crate) fn choose_alpha(
    series: &Series,
    laplacians: &[Normalised],
    shape: &Shape,
    run: &Run,
) -> Result<(f64, Vec<Trial>), Cancelled> {
    // Dealing the nodes in their canonical order makes folds that depend on neither a seed nor names.
    let mut folds = vec![0; series.node_count()];
    let order = node_order(series, &Vec::from_iter(0..series.unit_count()), &[]);
    order.into_iter().enumerate().for_each(|(place, node)| folds[node] = place % FOLDS);
    let parts: Vec<[Snapshot; 2]> =
        (0..laplacians.len()).into_par_iter().map(|t| divide(series.unit(t), &folds)).collect();
    let (training, tests): (Vec<Training>, Vec<Test>) = (parts.par_iter())
        .map(|[shown, hidden]| (Training::new(series, shown, &folds), Test::new(series, hidden)))
        .unzip();
    let weight = tests.iter().map(|test| test.weight).sum::<f64>().max(f64::MIN_POSITIVE);
    let mut smoother = Smoother::new(&training, shape, TOLERANCE, run)?;
    let noise = noise_norm(laplacians, &smoother.subspaces());
    let mut trials = Vec::new();
    for alpha in GRID.map(|multiple| two_digits(multiple * noise)) {
        smoother.smooth(alpha, "choosing the smoothing", run)?;
        let scores: Vec<f64> = (smoother.subspaces().par_iter().zip(&tests))
            .map(|(subspace, test)| test.score(subspace))
            .collect();
        trials.push(Trial { alpha, score: scores.iter().sum::<f64>() / weight });
    }
    let chosen = trials.iter().max_by(|a, b| a.score.total_cmp(&b.score));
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

/// The shown and the hidden part of a snapshot. Correlations of different pairs share their noise, so there
/// the last samples are hidden; centring them removes what they share with the rest through the common mean.
fn divide(snapshot: &Snapshot, folds: &[usize]) -> [Snapshot; 2] {
    if let Snapshot::LowRank(factor) = snapshot {
        let count = (factor.ncols() / FOLDS).max(2).min(factor.ncols() / 2);
        let (first, last) = factor.split_at_col(factor.ncols() - count);
        let means: Vec<f32> = last.row_iter().map(|row| row.sum() / count as f32).collect();
        let centred = Mat::from_fn(last.nrows(), count, |i, j| last[(i, j)] - means[i]);
        return [first.to_owned(), centred].map(Snapshot::LowRank);
    }
    let mut parts = [Vec::new(), Vec::new()];
    snapshot.for_each_edge(false, |edge| {
        let is_hidden = folds[edge.source as usize] == partner(folds[edge.target as usize]);
        parts[usize::from(is_hidden)].push(edge);
    });
    parts.map(|edges| Snapshot::from_edges(edges, false))
}

fn adjacency<'a>(series: &Series, part: &'a Snapshot) -> Adjacency<'a> {
    Adjacency::weighted(series.node_count(), false, [(part, 1.0)], Transform::Raw)
}

/// Factors whose products are the weights that degrees alone predict; none for signed weights. The degrees
/// were counted on this `share` of the pairs.
fn by_degrees(series: &Series, degrees: &[f32], share: f32) -> Vec<f32> {
    if series.weights() == Weights::Signed {
        return Vec::new();
    }
    let root_total = (share * degrees.iter().sum::<f32>()).sqrt().max(f32::MIN_POSITIVE);
    degrees.iter().map(|degree| degree / root_total).collect()
}

/// A snapshot whose hidden pairs have the weights that the degrees predict.
///
/// Hiding by folds gives that prediction a low rank, so the hidden pairs without an edge are never listed.
struct Training<'a> {
    shown: Normalised<'a>,
    folds: &'a [usize],
    /// The prediction for a pair is the product of its two entries here. Empty for signed weights.
    expected: Vec<f32>,
}

impl<'a> Training<'a> {
    /// Nothing hidden may reach the training, not even through the degrees: that alone would make a snapshot's
    /// own data look misleading, and the largest α best.
    fn new(series: &Series, shown: &'a Snapshot, folds: &'a [usize]) -> Self {
        let shown = adjacency(series, shown).normalised(REGULARISATION);
        let factors = by_degrees(series, &shown.degrees, 1.0 - 1.0 / FOLDS as f32);
        let expected = factors.iter().zip(&shown.scales).map(|(factor, scale)| factor * scale).collect();
        Self { shown, folds, expected }
    }
}

impl Operator for Training<'_> {
    fn size(&self) -> usize {
        self.shown.size()
    }

    fn apply(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        self.shown.apply(thin, out.rb_mut());
        let nodes = || self.folds.iter().zip(&self.expected);
        for (out, thin) in out.col_iter_mut().zip(thin.col_iter()) {
            let mut sums = [0.0; FOLDS];
            nodes().zip(thin.iter()).for_each(|((&fold, expected), x)| sums[partner(fold)] += expected * x);
            nodes().zip(out.iter_mut()).for_each(|((&fold, expected), out)| *out += expected * sums[fold]);
        }
    }
}

/// The hidden weights, what their own degrees predict, and their absolute total.
struct Test<'a> {
    hidden: Adjacency<'a>,
    expected: Vec<f32>,
    weight: f64,
}

impl<'a> Test<'a> {
    fn new(series: &Series, hidden: &'a Snapshot) -> Self {
        let hidden = adjacency(series, hidden);
        let degrees = hidden.degrees();
        let weight = degrees.iter().copied().map(f64::from).sum();
        Self { hidden, expected: by_degrees(series, &degrees, 1.0), weight }
    }

    /// Rows are normalised as they are for k-means. Otherwise eigenvectors that rest on a few tight cliques,
    /// and say nothing about the other nodes, would score best.
    fn score(&self, subspace: &Subspace) -> f64 {
        let mut points = subspace.vectors.clone();
        normalise_rows(&mut points);
        let images = self.hidden.times(points.as_ref());
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum::<f64>();
        let along = |(j, &sign): (usize, &f32)| {
            let column = points.col_as_slice(j);
            f64::from(sign) * (dot(column, images.col_as_slice(j)) - dot(column, &self.expected).powi(2))
        };
        subspace.signs.iter().enumerate().map(along).sum()
    }
}
