//! From a series to a partition of each of its networks.

use std::ops::Range;

use blockshift_linalg::{KMeans, normalise_rows};
use blockshift_network::operator::Normalised;
use blockshift_network::{Series, Weights};
use blockshift_resample::Run;
use faer::Mat;
use rayon::prelude::*;
use serde::Serialize;

use crate::frames::{closeness, frames, laplacian, pooled};
use crate::holdout::{Trial, choose_alpha};
use crate::merge::merge_blocks;
use crate::smoother::{Shape, Smoother};
use crate::{PiscesError, PiscesOptions, count};

/// Subspaces have settled when a round turns them by less than this sine; sampling noise turns them far more.
const TOLERANCE: f64 = 0.005;
/// k-means needs about a start for each cluster before one of them finds them all; these are the limits.
const STARTS: (usize, usize) = (5, 20);

/// The communities of a series.
#[derive(Debug, Clone)]
pub struct Communities {
    /// The units that make each network; see [`frames`].
    pub frames: Vec<Range<usize>>,
    /// Each node's community in each network, or none if it has no tie there. The numbers mean nothing across
    /// networks until they have been through [`track`](crate::track).
    pub labels: Vec<Vec<Option<u32>>>,
    /// The smoothed eigenvectors of each network, in columns.
    pub bases: Vec<Mat<f32>>,
    /// How the smoothing went.
    pub smoothed: Smoothed,
}

/// How a series was smoothed.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
    options.check(series.node_count())?;
    let frames = frames(series);
    let series = &pooled(series, &frames)?;
    let laplacians: Vec<Normalised> =
        (0..frames.len()).into_par_iter().map(|t| laplacian(series, t)).collect();

    let (given, window) = (options.smoothing.smoothing, options.smoothing.smoothing_window);
    let alone = frames.len() == 1 || given == Some(0.0) || window == Some(1);
    let (given, window) = if alone { (Some(0.0), Some(1)) } else { (given, window) };
    let (counts, which) = match options.k {
        Some(k) => (vec![k; frames.len()], count::leading_end(series, k)),
        None => count::ranks(series, &laplacians, !alone, run)?,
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

    let signed = series.weights() == Weights::Signed;
    let label = |t: usize| {
        run.report("clustering", t as u64, frames.len() as u64)?;
        let present: Vec<bool> = laplacians[t].degrees.iter().map(|&degree| degree > 0.0).collect();
        let mut points = present_rows(&bases[t], &present);
        let unseen = usize::from(signed && lacks_constant(&points));
        let clusters = options.k.unwrap_or(counts[t] + unseen);
        points.truncate(points.nrows(), clusters.saturating_sub(unseen).max(1));
        let mut found = k_means(points, clusters, run).into_iter();
        let mut labels: Vec<_> = present.iter().map(|&here| if here { found.next() } else { None }).collect();
        if options.k.is_none() && !signed {
            merge_blocks(&laplacians[t].adjacency, &mut labels);
        }
        Ok(labels)
    };
    let labels = (0..frames.len()).into_par_iter().map(label).collect::<Result<_, PiscesError>>()?;
    let smoothed = Smoothed { alpha, trials, rounds: ending.rounds, converged: ending.converged };
    Ok(Communities { frames, labels, bases, smoothed })
}

fn present_rows(basis: &Mat<f32>, present: &[bool]) -> Mat<f32> {
    let nodes: Vec<usize> = (0..present.len()).filter(|&node| present[node]).collect();
    Mat::from_fn(nodes.len(), basis.ncols(), |i, j| basis[(nodes[i], j)])
}

/// The indicators of K communities span the constant vector. Signed weights that average to nothing hide that
/// direction, so that two opposed factions have only one eigenvector.
fn lacks_constant(basis: &Mat<f32>) -> bool {
    let within: f32 = basis.col_iter().map(|column| column.sum().powi(2)).sum();
    within < 0.5 * basis.nrows() as f32
}

fn k_means(mut points: Mat<f32>, clusters: usize, run: &Run) -> Vec<u32> {
    normalise_rows(&mut points);
    let settings = KMeans::new(clusters.min(points.nrows()), run.seed.child("k-means").0);
    settings.starts(clusters.clamp(STARTS.0, STARTS.1)).fit(points.as_ref()).labels
}
