//! The steps that are taken out of a family before its dependence is measured.
//!
//! A change is no sign of dependence. But slow wandering also looks like steps, so beyond the likeliest one
//! and the clear jumps, a step must explain the cells better than a stronger autocorrelation would.

use faer::Mat;

use crate::{centre_and_spread, squared_distance};

/// A distance between neighbours this many robust deviations above the usual one is a jump.
const JUMP: f64 = 3.5;
/// Steps closer than this on average are no different from noise that lasts.
const LEAST_MEAN_LENGTH: usize = 4;
/// A step's price in deviance per feature: this for its heights, a little above AIC…
const HEIGHT_PRICE: f64 = 3.0;
/// …and this times the log of the cells for its place, which many features share.
const PLACE_PRICE: f64 = 2.8;

/// The edges of the stretches between steps, the two ends included.
pub(crate) struct Steps {
    /// With the likeliest step in any case.
    pub likely: Vec<usize>,
    /// With it only if it pays its price too.
    pub proven: Vec<usize>,
}

impl Steps {
    /// Finds them among cells of so many independent `features`.
    pub fn find(gram: &Mat<f64>, projector: &Mat<f64>, features: usize) -> Self {
        let (cells, sums) = (gram.nrows(), Sums::new(gram));
        let price = HEIGHT_PRICE + PLACE_PRICE * (cells as f64).ln() / (features as f64).sqrt();
        let mut edges = [vec![0], jumps(gram, projector), vec![cells]].concat();
        let (mut best, plain) = ((f64::INFINITY, edges.clone()), edges.clone());
        for added in 1..=(cells / LEAST_MEAN_LENGTH).max(1) {
            let Some(at) = sums.likeliest_step(&edges) else { break };
            edges.insert(edges.partition_point(|&edge| edge < at), at);
            let cost = cells as f64 * sums.innovations(&edges).ln() + price * added as f64;
            if cost < best.0 {
                best = (cost, edges.clone());
            }
        }
        let pays = best.0 < cells as f64 * sums.innovations(&plain).ln();
        Self { proven: if pays { best.1.clone() } else { plain }, likely: best.1 }
    }
}

/// The cells that are much further from the one before than neighbours usually are.
fn jumps(gram: &Mat<f64>, projector: &Mat<f64>) -> Vec<usize> {
    let apart = |t: usize| squared_distance(gram, t - 1, t) / squared_distance(projector, t - 1, t).max(1e-9);
    // Cube roots of sums of squares are nearly normal (Wilson and Hilferty).
    let distances: Vec<f64> = (1..gram.nrows()).map(|t| apart(t).cbrt()).collect();
    let (usual, spread) = centre_and_spread(&distances);
    (1..gram.nrows()).filter(|t| distances[t - 1] > usual + JUMP * spread).collect()
}

/// Running sums of inner products in both directions.
struct Sums(Mat<f64>);

impl Sums {
    fn new(gram: &Mat<f64>) -> Self {
        let mut sums = Mat::zeros(gram.nrows() + 1, gram.nrows() + 1);
        for (s, t) in (0..gram.nrows()).flat_map(|t| (0..gram.nrows()).map(move |s| (s, t))) {
            sums[(s + 1, t + 1)] = gram[(s, t)] + sums[(s, t + 1)] + sums[(s + 1, t)] - sums[(s, t)];
        }
        Self(sums)
    }

    /// The inner product of the means of two stretches, each given by its edges.
    fn product(&self, [a, b]: [usize; 2], [c, d]: [usize; 2]) -> f64 {
        (self.0[(b, d)] - self.0[(a, d)] - self.0[(b, c)] + self.0[(a, c)]) / ((b - a) * (d - c)) as f64
    }

    fn likeliest_step(&self, edges: &[usize]) -> Option<usize> {
        let energy =
            |start: usize, end: usize| (end - start) as f64 * self.product([start, end], [start, end]);
        let splits =
            edges.windows(2).flat_map(|edge| (edge[0] + 1..edge[1]).map(|at| (edge[0], at, edge[1])));
        let gains =
            splits.map(|(start, at, end)| (at, energy(start, at) + energy(at, end) - energy(start, end)));
        gains.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }

    /// The sum of squares left by the stretches' means and then by an AR(1).
    fn innovations(&self, edges: &[usize]) -> f64 {
        let (mut squares, mut lagged) = (0.0, 0.0);
        for stretch in edges.windows(2).map(|edge| [edge[0], edge[1]]) {
            let with_mean = |t: usize| self.product([t, t + 1], stretch);
            let centred = |s: usize, t: usize| {
                self.product([s, s + 1], [t, t + 1]) - with_mean(s) - with_mean(t)
                    + self.product(stretch, stretch)
            };
            squares += (stretch[0]..stretch[1]).map(|t| centred(t, t)).sum::<f64>();
            lagged += (stretch[0] + 1..stretch[1]).map(|t| centred(t - 1, t)).sum::<f64>();
        }
        let squares = squares.max(1e-9);
        squares * (1.0 - (lagged / squares).clamp(0.0, 0.99).powi(2))
    }
}
