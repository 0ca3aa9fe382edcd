//! From scores to p-values.

use serde::{Deserialize, Serialize};

/// Reordered `f32` sums differ in their last bits, and a tie must not look like evidence.
const TIE_TOLERANCE: f64 = 2e-5;

/// The share of a channel's values that its tail's scale is read from.
const TAIL_SHARE: f64 = 0.1;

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

    /// The value of a channel that a share `level` of the random arrangements exceed.
    pub fn threshold(&self, channel: usize, level: f64) -> f64 {
        let mut values: Vec<f64> = self.rows().skip(1).map(|row| row[channel]).collect();
        values.sort_unstable_by(|a, b| b.total_cmp(a));
        let allowed = (level * self.rows().len() as f64) as usize;
        values.get(allowed.saturating_sub(1)).copied().unwrap_or_default()
    }

    /// Tests the first row against all rows.
    ///
    /// Each row gets the weighted sum of its channels' reciprocal p-values, which the smallest dominates, and
    /// that sum is ranked among the rows (as in Westfall and Young). Every row is treated alike, so the
    /// result is exact however the channels depend on each other.
    pub fn verdict(&self) -> Verdict {
        let mut evidence = vec![0.0; self.rows().len()];
        let (mut channel, mut strongest) = (0, 0.0);
        for (index, weight) in self.weights.iter().enumerate() {
            let odds = reciprocal_p_values(&self.rows().map(|row| row[index]).collect::<Vec<_>>());
            evidence.iter_mut().zip(&odds).for_each(|(sum, odds)| *sum += weight * odds);
            if weight * odds[0] > strongest {
                (channel, strongest) = (index, weight * odds[0]);
            }
        }
        let extreme = evidence.iter().filter(|&&value| value >= evidence[0] * (1.0 - 1e-12)).count();
        Verdict { p_value: extreme as f64 / evidence.len() as f64, channel, resamples: evidence.len() - 1 }
    }
}

/// One over the share of values at least as large as each. Ranks cannot tell a narrow lead from a huge
/// one, so the lead of the largest over the next rank is extrapolated along an exponential tail.
fn reciprocal_p_values(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let count = sorted.len();
    let tolerance = TIE_TOLERANCE * sorted[0].abs().max(sorted[count - 1].abs());
    let rank = |value: f64| sorted.partition_point(|&other| other >= value - tolerance).max(1);
    let tail = &sorted[1.min(count - 1)..((TAIL_SHARE * count as f64) as usize + 3).min(count)];
    let scale = tail.iter().map(|value| value - tail[tail.len() - 1]).sum::<f64>() / tail.len() as f64;
    let lead = ((sorted[0] - tail[0]) / scale.max(tolerance)).min(MOST_LOG_ODDS);
    let odds = |value: f64| match rank(value) {
        1 if count > 1 => count as f64 * lead.exp(),
        rank => count as f64 / rank as f64,
    };
    values.iter().map(|&value| odds(value)).collect()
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
