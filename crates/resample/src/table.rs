//! From scores to p-values.

use serde::{Deserialize, Serialize};

/// Reordered `f32` sums differ in their last bits, and a tie must not look like evidence.
const TIE_TOLERANCE: f64 = 2e-5;

/// The share of a channel's values that its tail's scale is read from.
const TAIL_SHARE: f64 = 0.1;

/// A tail of tied values has no scale of its own, and gets this share of the channel's range.
const LEAST_TAIL: f64 = 1e-4;

/// A row's largest value is one more channel, with this share of the others' weight. A short but huge change
/// has few orders to be compared with, and could not otherwise afford the number of channels.
const LARGEST_WEIGHT: f64 = 0.5;

/// Few distinct orders give a tail that ends abruptly, and whose scale says little about what lies beyond.
const LEAST_SCALE: f64 = 0.05;

/// Keeps the extrapolated odds, and their sum over channels, finite.
const MOST_LOG_ODDS: f64 = 500.0;

/// A statistic's channels on many arrangements, one row each. Larger values are more extreme.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    weights: Vec<f64>,
    values: Vec<f64>,
}

/// The outcome of a resampling test.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// The share of arrangements at least as extreme as the observed one, which counts as one of them.
    pub p_value: f64,
    /// The channel with the most evidence.
    pub channel: usize,
    /// How many random arrangements were scored.
    pub resamples: usize,
}

impl Table {
    /// An empty table whose channels have these prior weights.
    pub fn new(weights: Vec<f64>) -> Self {
        assert!(!weights.is_empty(), "a statistic has at least one channel");
        Self { weights, values: Vec::new() }
    }

    /// Appends whole rows. The first row of a test is the observed arrangement's.
    pub fn extend(&mut self, values: &[f64]) {
        assert_eq!(values.len() % self.weights.len(), 0, "rows have one value per channel");
        self.values.extend_from_slice(values);
    }

    /// The rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        self.values.chunks_exact(self.weights.len())
    }

    /// The value at which one channel by itself would make the test reject at `level`.
    pub fn threshold(&self, channel: usize, level: f64) -> f64 {
        let mut evidence = self.evidence().0.split_off(1);
        evidence.sort_unstable_by(|a, b| b.total_cmp(a));
        let allowed = (level * self.rows().len() as f64) as usize;
        let Some(critical) = evidence.get(allowed.saturating_sub(1)) else { return 0.0 };
        let null = descending(self.rows().skip(1).map(|row| row[channel]).collect());
        let rank = self.rows().len() as f64 * self.weights[channel] / critical;
        null[(rank as usize).saturating_sub(1).min(null.len() - 1)] - tail_scale(&null) * rank.min(1.0).ln()
    }

    /// How far a value lies above a channel's usual one, in units that each make it about e times rarer.
    pub fn surprise(&self, channel: usize) -> impl Fn(f64) -> f64 + use<> {
        let null = descending(self.rows().skip(1).map(|row| row[channel]).collect());
        let (usual, scale) = (null[null.len() / 4], tail_scale(&null).max(LEAST_SCALE * null[0].abs()));
        move |value| if value > usual { (value - usual) / scale.max(LEAST_SCALE * value.abs()) } else { 0.0 }
    }

    /// Tests the first row against all rows.
    ///
    /// Each row gets the weighted sum of its channels' reciprocal p-values, which the smallest dominates, and
    /// that sum is ranked among the rows (as in Westfall and Young). Every row is treated alike, so the
    /// result is exact however the channels depend on each other.
    pub fn verdict(&self) -> Verdict {
        let (evidence, channel) = self.evidence();
        let extreme = evidence.iter().filter(|&&value| value >= evidence[0] * (1.0 - 1e-12)).count();
        Verdict { p_value: extreme as f64 / evidence.len() as f64, channel, resamples: evidence.len() - 1 }
    }

    /// The table of some of the channels.
    #[must_use]
    pub fn select(&self, channels: &[usize]) -> Self {
        let values = self.rows().flat_map(|row| channels.iter().map(|&channel| row[channel])).collect();
        Self { values, ..Self::new(channels.iter().map(|&channel| self.weights[channel]).collect()) }
    }

    /// Each row's evidence, and the channel that adds most to the first row's.
    fn evidence(&self) -> (Vec<f64>, usize) {
        let mut evidence = vec![0.0; self.rows().len()];
        let mut add = |weight: f64, values: Vec<f64>| {
            let odds = odds(&values);
            evidence.iter_mut().zip(&odds).for_each(|(sum, odds)| *sum += weight * odds);
            weight * odds[0]
        };
        let column = |index: usize| self.rows().map(|row| row[index]).collect();
        let leads: Vec<f64> =
            self.weights.iter().enumerate().map(|(index, &weight)| add(weight, column(index))).collect();
        let largest = self.rows().map(|row| row.iter().copied().fold(f64::MIN, f64::max)).collect();
        add(LARGEST_WEIGHT * self.weights.iter().sum::<f64>(), largest);
        (evidence, (0..leads.len()).max_by(|&a, &b| leads[a].total_cmp(&leads[b])).unwrap_or(0))
    }
}

fn descending(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    values
}

/// The scale of an exponential tail through the largest of the sorted values.
fn tail_scale(sorted: &[f64]) -> f64 {
    let tail = &sorted[..((TAIL_SHARE * sorted.len() as f64) as usize + 2).min(sorted.len())];
    tail.iter().map(|value| value - tail[tail.len() - 1]).sum::<f64>() / tail.len() as f64
}

/// The reciprocal of the share of values at least as large as each. Ranks cannot tell a narrow lead from a
/// huge one, so the lead of the largest over the next is extrapolated along an exponential tail.
fn odds(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[b].total_cmp(&values[a]));
    let sorted: Vec<f64> = order.iter().map(|&row| values[row]).collect();
    let count = sorted.len();
    let tolerance = TIE_TOLERANCE * sorted[0].abs().max(sorted[count - 1].abs());
    let (mut odds, mut rank) = (vec![0.0; count], 1);
    for (&row, value) in order.iter().zip(&sorted) {
        while rank < count && sorted[rank] >= value - tolerance {
            rank += 1;
        }
        odds[row] = count as f64 / rank as f64;
        if rank == 1 && count > 1 {
            let scale = tail_scale(&sorted[1..]).max(LEAST_TAIL * (value - sorted[count - 1]));
            odds[row] *= ((value - sorted[1]) / scale).min(MOST_LOG_ODDS).exp();
        }
    }
    odds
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
