//! From a statistic's values on random draws to p-values.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Reordered `f32` sums differ by up to this share of their size, and a tie must not look like evidence.
const ROUNDING: f64 = 2e-5;
/// Combined scores that differ by less than this are tied. No tail is made so steep that rounding passes it.
const TIE: f64 = 1e-2;
/// A tail is fitted to the largest one in this many values.
const TAIL_ONE_IN: usize = 4;

/// The channels of a statistic on many draws, one row each. The first row is of the data as observed, and
/// larger values are more extreme.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    weights: Vec<f64>,
    values: Vec<f64>,
}

/// An exponential fitted to a channel's largest values. It puts channels on one scale, and unlike a rank it
/// tells a huge lead from a narrow one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tail {
    start: f64,
    scale: f64,
}

impl Tail {
    /// That of one or more values.
    pub fn of(mut values: Vec<f64>) -> Self {
        let count = (values.len() / TAIL_ONE_IN).max(1).min(values.len() - 1);
        let (above, &mut start, _) = values.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
        let mean_excess = above.iter().map(|value| value - start).sum::<f64>() / count.max(1) as f64;
        Self { start, scale: mean_excess.max(ROUNDING / TIE * start.abs()).max(f64::MIN_POSITIVE) }
    }

    /// About minus the logarithm of the chance that a value in the tail reaches this one; negative below the tail.
    pub fn neg_log_p(self, value: f64) -> f64 {
        ((value - self.start) / self.scale).clamp(f64::from(f32::MIN), f64::from(f32::MAX))
    }

    /// About the chance that a draw reaches this value.
    pub fn chance(self, value: f64) -> f64 {
        ((-self.neg_log_p(value)).exp() / TAIL_ONE_IN as f64).min(1.0)
    }
}

impl Distribution {
    /// Has no rows yet. The channels have these prior weights.
    pub fn new(weights: Vec<f64>) -> Self {
        assert!(!weights.is_empty(), "a statistic has at least one channel");
        Self { weights, values: Vec::new() }
    }

    /// Appends whole rows.
    pub fn extend(&mut self, values: &[f64]) {
        assert_eq!(values.len() % self.weights.len(), 0, "rows have one value per channel");
        self.values.extend_from_slice(values);
    }

    /// The prior weight of each channel.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks_exact(self.weights.len())
    }

    /// The number of random draws.
    pub fn draws(&self) -> usize {
        self.rows().len().saturating_sub(1)
    }

    /// Each channel's tail, over all rows alike.
    fn tails(&self) -> Vec<Tail> {
        self.tails_from(0)
    }

    /// Each channel's tail over the random draws alone, if there are any.
    pub fn null_tails(&self) -> Vec<Tail> {
        self.tails_from(self.draws().min(1))
    }

    fn tails_from(&self, row: usize) -> Vec<Tail> {
        let tail = |channel: usize| Tail::of(self.rows().skip(row).map(|row| row[channel]).collect());
        (0..self.weights.len()).map(tail).collect()
    }

    /// The share of rows at least as extreme as the observed one, which counts as one of them.
    ///
    /// This is a nonparametric combination (Pesarin and Salmaso, 2010) by the weighted harmonic mean of the
    /// channels' tail probabilities. Every row is treated alike, so it is exact however channels depend on each other.
    pub fn p_value(&self) -> f64 {
        self.rank(&self.tails())
    }

    /// The same on tails that are fitted without the observed row. Among few draws that row flattens its own tail,
    /// so this shows better where more draws would lead. It is no valid p-value.
    pub(crate) fn hopeful_p_value(&self) -> f64 {
        self.rank(&self.null_tails())
    }

    fn rank(&self, tails: &[Tail]) -> f64 {
        let (terms, most_added) = (self.terms(tails), (self.weights.len() as f64).ln());
        let bar = log_sum(&terms(&self.values)) - TIE;
        // Most rows are too far from the bar for any but their largest term to matter.
        let falls_short = |row: &&[f64]| {
            let terms = terms(row);
            let largest = largest(&terms);
            largest < bar && (largest + most_added < bar || log_sum(&terms) < bar)
        };
        // Counting those that fall short gives 1, and not 0, should a score ever be NaN.
        let rows = self.rows().len();
        (rows - self.rows().filter(falls_short).count()) as f64 / rows as f64
    }

    /// The channel in which the observed row is most surprising, allowing for the weights.
    pub fn strongest_channel(&self) -> usize {
        self.strongest_among(0..self.weights.len())
    }

    /// The same among some of the channels.
    pub fn strongest_among(&self, channels: Range<usize>) -> usize {
        let terms = self.terms(&self.null_tails())(&self.values);
        channels.max_by(|&a, &b| terms[a].total_cmp(&terms[b])).unwrap_or(0)
    }

    /// The value at which one channel by itself would make the test reject at `level`.
    pub fn critical_value(&self, channel: usize, level: f64) -> f64 {
        let tails = self.tails();
        let terms = self.terms(&tails);
        let mut combined = Vec::from_iter(self.rows().skip(1).map(|row| log_sum(&terms(row))));
        combined.sort_unstable_by(|a, b| b.total_cmp(a));
        let allowed = (level * self.rows().len() as f64) as usize;
        let Some(critical) = combined.get(allowed.saturating_sub(1)) else { return 0.0 };
        let Tail { start, scale } = tails[channel];
        start + scale * (critical - self.weights[channel].ln())
    }

    /// For a row, the logarithm of each channel's weight over its tail probability.
    fn terms(&self, tails: &[Tail]) -> impl Fn(&[f64]) -> Vec<f64> {
        let priors = Vec::from_iter(self.weights.iter().map(|weight| weight.ln()));
        move |row| {
            let channels = tails.iter().zip(row).zip(&priors);
            channels.map(|((tail, &value), prior)| tail.neg_log_p(value) + prior).collect()
        }
    }
}

fn largest(terms: &[f64]) -> f64 {
    terms.iter().copied().fold(f64::MIN, f64::max)
}

/// A row's combined score: the logarithm of the sum of its ratios.
fn log_sum(terms: &[f64]) -> f64 {
    let largest = largest(terms);
    largest + terms.iter().map(|term| (term - largest).exp()).sum::<f64>().ln()
}

/// Benjamini and Hochberg's adjusted p-values: keeping those at most a level keeps the expected share of
/// false discoveries within it.
pub fn false_discovery_rates(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_unstable_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = vec![1.0; p_values.len()];
    let mut least = 1.0_f64;
    for (rank, &index) in order.iter().enumerate().rev() {
        least = least.min(p_values[index] * p_values.len() as f64 / (rank + 1) as f64);
        adjusted[index] = least;
    }
    adjusted
}
