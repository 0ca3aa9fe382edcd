//! Straight lines through distances.

use blockshift_linalg::{dot, lag_one, variance_inflation};
use blockshift_resample::student_tail;
use faer::Mat;
use serde::{Deserialize, Serialize};

/// Every lag up to this one is shown; later ones are spaced by this share of themselves.
const DENSE_LAGS: usize = 12;
/// Two squared distances that share one of three independent snapshots have this correlation.
const SHARED_SNAPSHOT: f64 = 0.25;
/// Keeps the variance of a slope finite.
const MOST_CORRELATION: f64 = 0.9;

/// The mean distance between snapshots that lie a given time apart.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// The mean time between them, in the series' time unit.
    pub gap: f64,
    /// Their mean distance.
    pub distance: f64,
}

/// The distances between networks that lie so many places apart.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lag {
    /// The places between them.
    pub lag: usize,
    /// From each network in turn to the later one.
    pub distances: Vec<f64>,
}

fn lags(bins: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(1), |lag| Some(lag + (lag / DENSE_LAGS).max(1)))
        .take_while(move |&lag| lag < bins)
}

/// The distances between bins at each lag.
pub(super) fn by_lag(distances: &Mat<f64>) -> Vec<Lag> {
    let bins = distances.nrows();
    lags(bins)
        .map(|lag| Lag { lag, distances: (lag..bins).map(|t| distances[(t - lag, t)]).collect() })
        .collect()
}

/// The mean distance and the mean time between bins at each lag.
pub(super) fn by_gap(distances: &Mat<f64>, times: &[f64]) -> Vec<Gap> {
    let gap = |lag: usize| {
        let mean =
            |of: &dyn Fn(usize) -> f64| (lag..times.len()).map(of).sum::<f64>() / (times.len() - lag) as f64;
        Gap {
            gap: mean(&|t| (times[t] - times[t - lag]).abs()),
            distance: mean(&|t| distances[(t - lag, t)]),
        }
    };
    lags(times.len()).map(gap).collect()
}

/// A least-squares line, with the two-sided p-value of its slope.
pub(super) struct Line {
    pub intercept: f64,
    pub slope: f64,
    pub p_value: f64,
}

impl Line {
    /// Distance on gap, with the points taken as independent.
    pub fn through(gaps: &[Gap]) -> Self {
        let (x, y): (Vec<f64>, Vec<f64>) = gaps.iter().map(|gap| (gap.gap, gap.distance)).unzip();
        Self::fit(&x, &y, None, |_| 0.0)
    }

    /// The size of a step on its time, allowing for its duration and for the correlation of neighbours.
    pub fn of_steps(sizes: &[f64], times: &[f64]) -> Self {
        let (middles, durations): (Vec<f64>, Vec<f64>) =
            times.windows(2).map(|pair| (pair[0].midpoint(pair[1]), pair[1] - pair[0])).unzip();
        Self::fit(&middles, sizes, Some(&durations), |residuals| {
            // Fitting a line biases the autocorrelation of its residuals by about -2 / n.
            (lag_one(residuals) + 2.0 / residuals.len() as f64).clamp(SHARED_SNAPSHOT, MOST_CORRELATION)
        })
    }

    /// The errors are AR(1), with the `correlation` that their residuals suggest.
    fn fit(x: &[f64], y: &[f64], nuisance: Option<&[f64]>, correlation: impl Fn(&[f64]) -> f64) -> Self {
        let count = x.len() as f64;
        let (mut along, mut residuals, mut freedom) = (centred(x), centred(y), count - 2.0);
        if let Some(nuisance) = nuisance.filter(|values| varies(&centred(values), values)).map(centred) {
            remove(&mut along, &nuisance);
            remove(&mut residuals, &nuisance);
            freedom -= 1.0;
        }
        let mean = |values: &[f64]| values.iter().sum::<f64>() / count;
        if !varies(&along, x) || !varies(&residuals, y) {
            return Self { intercept: mean(y), slope: 0.0, p_value: 1.0 };
        }
        let slope = remove(&mut residuals, &along);
        let inflation = variance_inflation(correlation(&residuals));
        let variance = inflation * dot(&residuals, &residuals) / freedom / dot(&along, &along);
        let p_value =
            (2.0 * student_tail(slope.abs() / variance.sqrt(), freedom / inflation.sqrt())).min(1.0);
        Self { intercept: mean(y) - slope * mean(x), slope, p_value }
    }
}

fn centred(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| value - mean).collect()
}

/// Whether what is left of some values is more than `f32` rounding.
fn varies(left: &[f64], values: &[f64]) -> bool {
    dot(left, left) > 1e-10 * dot(values, values)
}

/// Takes the least-squares multiple of `along` from the values, and returns the multiplier.
fn remove(values: &mut [f64], along: &[f64]) -> f64 {
    let slope = dot(values, along) / dot(along, along);
    values.iter_mut().zip(along).for_each(|(value, x)| *value -= slope * x);
    slope
}
