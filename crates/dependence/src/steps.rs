//! The steps that are taken out of a series before its autocorrelation is measured.
//!
//! A change is no sign of dependence. But slow wandering also looks like steps, so a step must explain the points
//! better than a stronger autocorrelation would.

use std::ops::Range;

use blockshift_linalg::{Gram, RunSums};

/// Steps closer than this on average are no different from noise that lasts.
const LEAST_MEAN_LENGTH: usize = 4;
/// Added to a step's penalty. With many features the rest of it tends to 1, which any slow wandering would pay.
const AKAIKE: f64 = 2.0;

/// The edges of the stretches between steps, the two ends included.
pub(crate) struct Steps {
    /// With the likeliest step in any case.
    pub likely: Vec<usize>,
    /// With it only if it is worth its penalty.
    pub proven: Vec<usize>,
}

impl Steps {
    /// Binary segmentation of points that have so many independent `features`, stopped where the deviance of an
    /// AR(1) plus the penalty is least.
    pub fn find(gram: &Gram, features: usize) -> Self {
        let (points, sums) = (gram.points(), gram.run_sums());
        // Birgé and Massart (2001), for each feature: a step is chosen among as many as there are points.
        let penalty = (1.0 + (2.0 * (points as f64).ln() / features as f64).sqrt()).powi(2) + AKAIKE;
        let deviance = |edges: &[usize]| points as f64 * innovations(&sums, edges).ln();
        let ends = vec![0, points];
        let (mut edges, mut best) = (ends.clone(), (f64::INFINITY, ends.clone()));
        for added in 1..=(points / LEAST_MEAN_LENGTH).max(1) {
            let Some(at) = likeliest_step(&sums, &edges) else { break };
            edges.insert(edges.partition_point(|&edge| edge < at), at);
            let cost = deviance(&edges) + penalty * added as f64;
            if cost < best.0 {
                best = (cost, edges.clone());
            }
        }
        Self { proven: if best.0 < deviance(&ends) { best.1.clone() } else { ends }, likely: best.1 }
    }
}

fn stretches(edges: &[usize]) -> impl Iterator<Item = Range<usize>> {
    edges.windows(2).map(|edge| edge[0]..edge[1])
}

fn likeliest_step(sums: &RunSums, edges: &[usize]) -> Option<usize> {
    let explained = |run: Range<usize>| run.len() as f64 * sums.product(&run, &run);
    let gains = stretches(edges).flat_map(|run| {
        let Range { start, end } = run;
        (start + 1..end)
            .map(move |at| (at, explained(start..at) + explained(at..end) - explained(start..end)))
    });
    gains.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}

/// The sum of squares left by the stretches' means and then by an AR(1).
fn innovations(sums: &RunSums, edges: &[usize]) -> f64 {
    let (mut squares, mut lagged) = (0.0, 0.0);
    for run in stretches(edges) {
        let with_mean = |t: usize| sums.product(&(t..t + 1), &run);
        let centred = |s: usize, t: usize| {
            sums.product(&(s..s + 1), &(t..t + 1)) - with_mean(s) - with_mean(t) + sums.product(&run, &run)
        };
        squares += run.clone().map(|t| centred(t, t)).sum::<f64>();
        lagged += run.clone().skip(1).map(|t| centred(t - 1, t)).sum::<f64>();
    }
    let squares = squares.max(1e-9);
    squares * (1.0 - (lagged / squares).clamp(0.0, 0.99).powi(2))
}
