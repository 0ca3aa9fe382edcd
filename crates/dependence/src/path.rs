//! A series as the test for jumps sees it.

use blockshift_linalg::{Gram, median};

use crate::windows::{MEDIAN_SQUARE, burst_length};

/// Two steps this far apart or less show how many dimensions the noise has.
const NEAR_STEPS: usize = 16;
/// Drift is measured between points this far apart.
const DRIFT_LAGS: [usize; 2] = [2, 4];

/// A squared step below this share of the points' mean square is the error of double precision.
const ROUNDING: f64 = 1e-12;

/// A series of points, seen in some features.
#[derive(Debug, Clone)]
pub struct Path {
    /// The points' inner products, without the means of any phases.
    pub gram: Gram,
    /// The place at which each point starts, and the last one ends. Jumps are given as such places.
    pub starts: Vec<usize>,
    /// The time from each point to the next, as a multiple of the usual one.
    pub gaps: Vec<f64>,
    /// The points in a cycle, or 1. Windows are whole cycles.
    pub cycle: usize,
    /// The squared move that one tie makes. A series that mostly stands still is judged against that.
    pub quantum: f64,
}

impl Path {
    /// The shifts of a window after which a move must still show: through a burst, and then past it and the window.
    pub(crate) fn shifts(&self, width: usize) -> impl Iterator<Item = usize> {
        let burst = burst_length(self.gram.points());
        (1..burst).chain([burst.max(width / self.cycle)])
    }

    /// By how much the squared distance between two points grows with each step between them. It grows fastest at first.
    pub(crate) fn drift(&self) -> f64 {
        let points = self.gram.points();
        let apart = |lag: usize| median((lag..points).map(|t| self.gram.squared_distance(t - lag, t)));
        let lags = DRIFT_LAGS.into_iter().filter(|&lag| 2 * lag <= points);
        lags.map(|lag| (apart(lag) - apart(1)) / (lag - 1) as f64).fold(0.0, f64::max)
    }

    /// The relative variance of a step's square: that of normal noise in as many dimensions, or that of a Poisson number
    /// of ties.
    ///
    /// The squared cosine of two steps that share no point is about χ² over the number of dimensions. Its median is not
    /// raised by a few jumps in one direction.
    pub(crate) fn dispersion(&self) -> f64 {
        let (points, product) =
            (self.gram.points(), |s: usize, t: usize| self.gram.step_product([s - 1, s], [t - 1, t]));
        let pairs =
            (1..points).flat_map(|t| (t.saturating_sub(NEAR_STEPS).max(1)..t - 1).map(move |s| (s, t)));
        // Where the series stands still, a step is rounding error and has no direction.
        let rounding = ROUNDING * self.gram.trace() / points as f64;
        let squared_cosine = |(s, t)| match [product(s, s), product(t, t)] {
            [a, b] if a.min(b) > rounding => product(s, t).powi(2) / (a * b),
            _ => 0.0,
        };
        let dimensions = (MEDIAN_SQUARE / median(pairs.map(squared_cosine))).max(1.0);
        let ties = 1.0 + median((1..points).map(|t| product(t, t))) / self.quantum;
        (2.0 / dimensions).max(ties.recip())
    }
}
