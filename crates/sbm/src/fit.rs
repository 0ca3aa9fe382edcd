//! Spectral fits of one block model to a set of units.
//!
//! The units are pooled, so their order changes nothing. Degrees are regularised and rows are normalised, so
//! hubs get no block of their own. Eigenvalues of both signs count, so ties may run within or between blocks.
//! The two directions of a pair are added.

use blockshift_linalg::{Eigen, KMeans, label_count, normalise_rows, renumber};
use blockshift_network::Series;
use blockshift_resample::Seed;
use faer::Mat;

use crate::likelihood::Tally;
use crate::spectrum::{Counted, Pooled};

/// The most blocks that are chosen from the data.
pub const MOST_BLOCKS: usize = 30;
/// k-means starts are compared on at most this many nodes.
const SAMPLED_NODES: usize = 4000;
const STARTS: usize = 8;

/// How many blocks to fit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blocks {
    /// This many.
    Exactly(usize),
    /// As many as [`bethe_hessian`](crate::count::bethe_hessian) counts, but no fewer than this.
    AtLeast(usize),
}

impl Blocks {
    /// `k` blocks if given, and otherwise `least` or more.
    pub fn given_or_at_least(k: Option<usize>, least: usize) -> Self {
        k.map_or(Self::AtLeast(least), Self::Exactly)
    }
}

/// A block for every node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Partition {
    /// Each node's block, below `k`.
    pub labels: Vec<u32>,
    /// The number of blocks.
    pub k: usize,
}

/// Fits blocks to the pooled `units`, numbered by their first nodes.
///
/// No block is empty, so there are fewer than asked for if too few nodes differ. Nodes without a tie join
/// the largest block.
pub fn fit(series: &Series, units: &[usize], blocks: Blocks, seed: Seed) -> Partition {
    fit_near(series, units, blocks, &[], seed)
}

/// The same, but sooner, where the blocks are likely to resemble these `labels` of every node.
pub fn fit_near(series: &Series, units: &[usize], blocks: Blocks, labels: &[u32], seed: Seed) -> Partition {
    let pooled = Pooled::new(series, units);
    let start = pooled.expected_vectors(labels);
    let possible = |k: usize| k.min(pooled.present.len()).max(1);
    let (k, eigen) = match blocks {
        Blocks::Exactly(k) => (possible(k), pooled.leading(possible(k), start.as_ref())),
        Blocks::AtLeast(k) => {
            let Counted { count, eigen, .. } =
                pooled.counted(possible(k), possible(MOST_BLOCKS.max(k)), start);
            (count, eigen)
        }
    };
    let found = cluster(&embed(&eigen, k, &pooled.present), k, seed);
    let largest = (0..k as u32).max_by_key(|block| found.iter().filter(|&label| label == block).count());
    let mut labels = vec![largest.unwrap_or(0); series.node_count()];
    pooled.present.iter().zip(found).for_each(|(&node, label)| labels[node] = label);
    Partition { k: renumber(&mut labels), labels }
}

/// Fits the pooled `units` starting from `labels`, one per node.
///
/// Blocks keep their numbers, and may end up empty. Nodes without a tie keep their labels.
pub fn refit(series: &Series, units: &[usize], labels: &[u32]) -> Partition {
    let (pooled, k) = (Pooled::new(series, units), label_count(labels));
    let (present, eigen) = (&pooled.present, pooled.leading(k, pooled.expected_vectors(labels).as_ref()));
    let start: Vec<u32> = present.iter().map(|&node| labels[node]).collect();
    let found = KMeans::new(k, 0).starts(0).fit_from(embed(&eigen, k, present).as_ref(), &start);
    let mut labels = labels.to_vec();
    present.iter().zip(found.labels).for_each(|(&node, label)| labels[node] = label);
    Partition { labels, k }
}

/// The mean weight of a pair in one unit, from each block (rows) to each block; 0 where there is no pair.
pub fn block_rates(series: &Series, units: &[usize], labels: &[u32]) -> Mat<f64> {
    Tally::of(series, units.iter().copied(), labels).rates()
}

/// The nodes as points on a sphere. Weak directions are the noisier, and count for less.
fn embed(eigen: &Eigen, k: usize, nodes: &[usize]) -> Mat<f32> {
    let weights: Vec<f32> = eigen.values.iter().take(k).map(|value| value.abs().sqrt() as f32).collect();
    let mut points =
        Mat::from_fn(nodes.len(), weights.len(), |i, j| weights[j] * eigen.vectors[(nodes[i], j)]);
    normalise_rows(&mut points);
    points
}

fn cluster(points: &Mat<f32>, k: usize, seed: Seed) -> Vec<u32> {
    let kmeans = KMeans::new(k, seed.child("k-means").0).starts(STARTS);
    let count = points.nrows();
    if count <= SAMPLED_NODES {
        return kmeans.fit(points.as_ref()).labels;
    }
    let sampled: Vec<usize> =
        rand::seq::index::sample(&mut seed.generator(0), count, SAMPLED_NODES).into_vec();
    let sample = Mat::from_fn(SAMPLED_NODES, points.ncols(), |i, j| points[(sampled[i], j)]);
    let mut start = vec![u32::MAX; count];
    sampled.iter().zip(kmeans.fit(sample.as_ref()).labels).for_each(|(&point, label)| start[point] = label);
    kmeans.starts(0).fit_from(points.as_ref(), &start).labels
}
