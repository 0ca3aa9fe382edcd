//! k-means on the rows of a matrix.

use faer::{Mat, MatRef};
use pulp::{Arch, Simd, WithSimd};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

/// Points handled side by side, so that the compiler can keep them in vector registers.
const LANES: usize = 16;
type Lanes = [f32; LANES];
/// Lloyd's method stops once a round gains less than this share of the inertia.
const STALLED: f64 = 1e-4;

/// A partition of points.
#[derive(Debug, Clone, PartialEq)]
pub struct Clustering {
    /// Each point's cluster. With too few distinct points, some clusters stay empty.
    pub labels: Vec<u32>,
    /// Each cluster's mean, in rows.
    pub centroids: Mat<f32>,
    /// The sum of squared distances from points to their centroids.
    pub inertia: f64,
}

/// Lloyd's method from greedy k-means++ starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KMeans {
    /// The number of clusters; 0 counts as 1.
    pub clusters: usize,
    /// The best of this many starts is kept.
    pub starts: usize,
    /// The most rounds from each.
    pub rounds: usize,
    /// Decides the starts.
    pub seed: u64,
}

impl KMeans {
    /// Five starts of up to a hundred rounds.
    pub fn new(clusters: usize, seed: u64) -> Self {
        Self { clusters, starts: 5, rounds: 100, seed }
    }

    /// The same with another number of starts.
    #[must_use]
    pub fn starts(self, starts: usize) -> Self {
        Self { starts, ..self }
    }

    /// Clusters the rows.
    pub fn fit(&self, points: MatRef<f32>) -> Clustering {
        Arch::new().dispatch(Job { settings: self, points: &Points::new(points), guess: None })
    }

    /// Clusters the rows with `labels` as one more start. Labels beyond the clusters are ignored.
    pub fn fit_from(&self, points: MatRef<f32>, labels: &[u32]) -> Clustering {
        Arch::new().dispatch(Job { settings: self, points: &Points::new(points), guess: Some(labels) })
    }
}

/// Scales each row to length 1, unless it is zero to rounding.
pub fn normalise_rows(points: &mut Mat<f32>) {
    let lengths: Vec<f32> =
        points.row_iter().map(|row| row.iter().map(|x| x * x).sum::<f32>().sqrt()).collect();
    let negligible = 1e-6 * lengths.iter().copied().fold(0.0, f32::max);
    for column in 0..points.ncols() {
        for (entry, &length) in points.col_as_slice_mut(column).iter_mut().zip(&lengths) {
            *entry = if length > negligible { *entry / length } else { 0.0 };
        }
    }
}

struct Job<'a> {
    settings: &'a KMeans,
    points: &'a Points,
    guess: Option<&'a [u32]>,
}

impl WithSimd for Job<'_> {
    type Output = Clustering;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Clustering {
        let Self { settings, points, guess } = self;
        let clusters = settings.clusters.max(1);
        let mut generator = Pcg64Mcg::seed_from_u64(settings.seed);
        let mut best = (f64::INFINITY, vec![0; points.count]);
        for start in 0..(settings.starts + usize::from(guess.is_some())).max(1) {
            let centres = match guess {
                Some(labels) if start == 0 => points.means(labels, clusters),
                _ => points.spread_centres(clusters, &mut generator),
            };
            let found = points.lloyd(centres, clusters, settings.rounds);
            if found.0 < best.0 {
                best = found;
            }
        }
        let means = points.means(&best.1, clusters);
        let centroids =
            Mat::from_fn(clusters, points.columns, |cluster, j| means[cluster * points.width + j]);
        Clustering { labels: best.1, centroids, inertia: best.0 }
    }
}

/// The points twice over: row by row, and in groups of `LANES` with one coordinate after another.
struct Points {
    count: usize,
    columns: usize,
    /// `columns`, padded to a multiple of four.
    width: usize,
    rows: Vec<f32>,
    groups: Vec<Lanes>,
}

impl Points {
    fn new(points: MatRef<f32>) -> Self {
        let (count, columns) = points.shape();
        let width = columns.max(1).next_multiple_of(4);
        let mut rows = vec![0.0; count.max(1) * width];
        let mut groups = vec![[0.0; LANES]; count.div_ceil(LANES) * width];
        for (j, column) in points.col_iter().enumerate() {
            for (i, &value) in column.iter().enumerate() {
                rows[i * width + j] = value;
                groups[i / LANES * width + j][i % LANES] = value;
            }
        }
        Self { count, columns, width, rows, groups }
    }

    #[inline(always)]
    fn row(&self, point: usize) -> &[f32] {
        &self.rows[point * self.width..][..self.width]
    }

    #[inline(always)]
    fn means(&self, labels: &[u32], clusters: usize) -> Vec<f32> {
        let (mut sums, mut sizes) = (vec![0.0; clusters * self.width], vec![0_u32; clusters]);
        for (row, &label) in self.rows.chunks_exact(self.width).zip(labels) {
            if let Some(size) = sizes.get_mut(label as usize) {
                *size += 1;
                let sum = sums[label as usize * self.width..].as_chunks_mut::<4>().0;
                for (sum, row) in sum.iter_mut().zip(row.as_chunks::<4>().0) {
                    *sum = std::array::from_fn(|j| sum[j] + row[j]);
                }
            }
        }
        for (sum, &size) in sums.chunks_exact_mut(self.width).zip(&sizes) {
            sum.iter_mut().for_each(|sum| *sum /= size.max(1) as f32);
        }
        sums
    }

    /// Greedy k-means++: each centre is the best of a few points drawn by squared distance from those so far.
    #[inline(always)]
    fn spread_centres(&self, clusters: usize, generator: &mut Pcg64Mcg) -> Vec<f32> {
        let mut nearest = vec![[0.0; LANES]; self.count.div_ceil(LANES)];
        nearest.as_flattened_mut()[..self.count].fill(f32::INFINITY);
        let (mut trial, mut best) = (nearest.clone(), nearest.clone());
        let mut centres = self.row(generator.random_range(0..self.count.max(1))).to_vec();
        let mut total = self.with_centre(&centres, &nearest, &mut best);
        for _ in 1..clusters {
            std::mem::swap(&mut nearest, &mut best);
            let mut chosen = (f32::INFINITY, 0);
            for _ in 0..2 + clusters.ilog2() {
                let point = point_at(&nearest, total * generator.random::<f32>());
                let remaining = self.with_centre(self.row(point), &nearest, &mut trial);
                if remaining < chosen.0 {
                    chosen = (remaining, point);
                    std::mem::swap(&mut trial, &mut best);
                }
            }
            total = chosen.0;
            centres.extend_from_slice(self.row(chosen.1));
        }
        centres
    }

    /// Writes each point's squared distance to its nearest centre, given one more, and returns their sum.
    #[inline(always)]
    fn with_centre(&self, centre: &[f32], nearest: &[Lanes], out: &mut [Lanes]) -> f32 {
        let mut sums = [0.0; LANES];
        for ((group, nearest), out) in self.groups.chunks_exact(self.width).zip(nearest).zip(out) {
            let distances = squared_distances(group, centre);
            for lane in 0..LANES {
                out[lane] = if distances[lane] < nearest[lane] { distances[lane] } else { nearest[lane] };
                sums[lane] += out[lane];
            }
        }
        sums.iter().sum()
    }

    #[inline(always)]
    fn lloyd(&self, mut centres: Vec<f32>, clusters: usize, rounds: usize) -> (f64, Vec<u32>) {
        let (mut labels, mut inertia) = (vec![0; self.count], f64::INFINITY);
        for round in 1.. {
            let before = std::mem::replace(&mut inertia, self.assign(&centres, &mut labels));
            if round >= rounds || before - inertia <= STALLED * inertia {
                break;
            }
            centres = self.means(&labels, clusters);
        }
        (inertia, labels)
    }

    #[inline(always)]
    fn assign(&self, centres: &[f32], labels: &mut [u32]) -> f64 {
        let mut sums = [0.0; LANES];
        for (group, labels) in self.groups.chunks_exact(self.width).zip(labels.chunks_mut(LANES)) {
            let (mut least, mut nearest) = ([f32::INFINITY; LANES], [0; LANES]);
            for (cluster, centre) in (0..).zip(centres.chunks_exact(self.width)) {
                let distances = squared_distances(group, centre);
                for lane in 0..LANES {
                    let closer = distances[lane] < least[lane];
                    nearest[lane] = if closer { cluster } else { nearest[lane] };
                    least[lane] = if closer { distances[lane] } else { least[lane] };
                }
            }
            labels.copy_from_slice(&nearest[..labels.len()]);
            sums.iter_mut().zip(&least[..labels.len()]).for_each(|(sum, least)| *sum += least);
        }
        sums.iter().map(|&sum| f64::from(sum)).sum()
    }
}

#[inline(always)]
fn squared_distances(group: &[Lanes], centre: &[f32]) -> Lanes {
    let mut sums = [0.0; LANES];
    for (values, centre) in group.iter().zip(centre) {
        for lane in 0..LANES {
            sums[lane] += (values[lane] - centre) * (values[lane] - centre);
        }
    }
    sums
}

/// The point at which the running sum of `weights` passes `target`, or the first if it never does.
#[inline(always)]
fn point_at(weights: &[Lanes], mut target: f32) -> usize {
    let passes = |weight: &f32| {
        target -= weight;
        target < 0.0
    };
    weights.as_flattened().iter().position(passes).unwrap_or(0)
}
