//! From a series to a partition of each of its networks.

use std::collections::BTreeSet;
use std::ops::Range;

use blockshift_network::operator::Normalised;
use blockshift_network::{Series, Weights};
use blockshift_resample::Run;
use blockshift_sbm::dynamic::lasting;
use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cloud::Cloud;
use crate::frames::{closeness, frames, laplacian, pooled};
use crate::holdout::{Trial, choose_alpha};
use crate::lasting::steadied;
use crate::smoother::{Shape, Smoother};
use crate::{PiscesError, PiscesOptions, count, stability};

/// Subspaces have settled when a round turns them by less than this sine; sampling noise turns them far more.
const TOLERANCE: f64 = 0.005;

/// The communities of a series.
#[derive(Debug, Clone)]
pub struct Communities {
    /// The units that make each network; see [`frames`].
    pub frames: Vec<Range<usize>>,
    /// Each node's community in each network, or none if it has no tie there. The numbers mean nothing across
    /// networks until they have been through [`track`](crate::track).
    pub labels: Vec<Vec<Option<u32>>>,
    /// For each network and each node that is present, the probability of its community under a Gaussian block model.
    pub stability: Vec<Vec<f32>>,
    /// The smoothed eigenvectors of each network, in columns.
    pub bases: Vec<Mat<f32>>,
    /// How the smoothing went.
    pub smoothed: Smoothed,
}

/// How a series was smoothed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Smoothed {
    /// The α that was used.
    pub alpha: f64,
    /// The values it was chosen from; none if it was given, or if there was nothing to smooth.
    pub trials: Vec<Trial>,
    /// Passes over the series.
    pub rounds: usize,
    /// Whether the subspaces settled. If not, the partitions are those of the last round.
    pub converged: bool,
}

/// Finds the communities of each network of a series by PisCES.
pub fn cluster(series: &Series, options: &PiscesOptions, run: &Run) -> Result<Communities, PiscesError> {
    cluster_frames(series, frames(series), options, run)
}

/// The same, with one network for each of the `frames`, which are runs of units that begin at different times.
pub fn cluster_frames(
    series: &Series,
    frames: Vec<Range<usize>>,
    options: &PiscesOptions,
    run: &Run,
) -> Result<Communities, PiscesError> {
    options.check(series.node_count(), frames.len())?;
    let (given, window) = (options.smoothing.smoothing, options.smoothing.smoothing_window);
    let alone = frames.len() == 1 || given == Some(0.0) || window == Some(1);
    let (given, window) = if alone { (Some(0.0), Some(1)) } else { (given, window) };
    let signed = series.weights() == Weights::Signed;

    let pooled = pooled(series, &frames)?;
    // Neighbours that share their ties would confirm each other's noise. A given α keeps its published meaning.
    let discounted = (given.is_none() && !signed).then(|| lasting::discounted(&pooled).0).flatten();
    let series = discounted.as_ref().unwrap_or(&pooled);
    let laplacians: Vec<Normalised> =
        (0..frames.len()).into_par_iter().map(|t| laplacian(series, t)).collect();
    let (counts, which) = match options.k {
        Some(k) => (vec![k; frames.len()], count::leading_end(series, k)),
        None => count::ranks(&pooled, &laplacians, !alone, run)?,
    };
    let ranks = counts.iter().map(|&count| count.max(1)).collect();
    let shape = Shape { ranks, closeness: closeness(series.layout()), which, window };
    let (alpha, trials) = match given {
        Some(alpha) => (alpha, Vec::new()),
        None => choose_alpha(series, &laplacians, &shape, run)?,
    };
    let mut smoother = Smoother::new(&laplacians, &shape, TOLERANCE, run)?;
    let ending = smoother.smooth(alpha, "smoothing", run)?;
    let bases: Vec<Mat<f32>> = smoother.subspaces().iter().map(|subspace| subspace.vectors.clone()).collect();

    let cloud = |t: usize| {
        let present: Vec<usize> =
            (0..series.node_count()).filter(|&node| laplacians[t].degrees[node] > 0.0).collect();
        let mut points = Mat::from_fn(present.len(), bases[t].ncols(), |i, j| bases[t][(present[i], j)]);
        let unseen = usize::from(signed && lacks_constant(&points));
        let clusters = options.k.unwrap_or(counts[t] + unseen);
        points.truncate(points.nrows(), clusters.saturating_sub(unseen).max(1));
        run.report("clustering", t as u64, frames.len() as u64)?;
        Ok(Cloud::clustered(present, points, clusters))
    };
    let mut clouds: Vec<Cloud> =
        (0..frames.len()).into_par_iter().map(cloud).collect::<Result<_, PiscesError>>()?;
    if alpha > 0.0 {
        for t in 1..clouds.len() {
            let before = clouds[t - 1].labels(series.node_count());
            clouds[t].follow(&before);
        }
    }
    let mut labels: Vec<_> = clouds.iter().map(|cloud| cloud.labels(series.node_count())).collect();
    // Other weights have the dynamic block model for this. A given α keeps its published meaning.
    if signed && given.is_none() {
        labels = steadied(&laplacians, &labels, &of_the_whole(series, &labels, run)?);
    }
    let stability = stability::of_nodes(&laplacians, &labels, given != Some(0.0));
    let smoothed = Smoothed { alpha, trials, rounds: ending.rounds, converged: ending.converged };
    Ok(Communities { frames, labels, stability, bases, smoothed })
}

/// A community for every node from the mean of the networks, with as many as their own `labels` usually have.
fn of_the_whole(series: &Series, labels: &[Vec<Option<u32>>], run: &Run) -> Result<Vec<u32>, PiscesError> {
    let mut counts: Vec<usize> =
        labels.iter().map(|own| BTreeSet::from_iter(own.iter().flatten()).len()).collect();
    let k = *counts.select_nth_unstable(labels.len() / 2).1;
    let all = 0..series.unit_count();
    let whole = cluster_frames(series, vec![all], &PiscesOptions::default().k(k.max(1)), run)?;
    Ok(whole.labels.concat().into_iter().map(Option::unwrap_or_default).collect())
}

/// The indicators of K communities span the constant vector. Signed weights that average to nothing hide that
/// direction, so that two opposed factions have only one eigenvector.
fn lacks_constant(basis: &Mat<f32>) -> bool {
    let within: f32 = basis.col_iter().map(|column| column.sum().powi(2)).sum();
    within < 0.5 * basis.nrows() as f32
}
