//! Steps in the mean or the spread of a recording's signals, which correlations do not see.

use std::ops::Range;

use blockshift_linalg::{Split, variance_inflation};
use serde::{Deserialize, Serialize};

use crate::noise::Noise;

/// Rows that a step needs on each side.
const LEAST_ROWS: usize = 5;
/// Rounds of binary segmentation, which give at most seven steps of each kind.
const DEPTH: usize = 3;
/// A step in one signal, or in no more than this share of them, is not one of the recording.
const LEAST_SHARE: f64 = 0.1;

/// What stepped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    /// The level of a signal.
    Mean,
    /// The size of its moves from one row to the next.
    Spread,
}

/// A time at which many signals step together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    /// The first row after it.
    pub index: usize,
    /// What stepped.
    pub moment: Moment,
    /// The signals in which it rose by more than their own noise and memory would give.
    pub rose: usize,
    /// Those in which it fell so.
    pub fell: usize,
}

/// The shifts in the rows of so many `signals`, in time order. NaN is a missing value.
pub fn shifts(values: &[f64], signals: usize) -> Vec<Shift> {
    let mut found = Vec::new();
    if signals > 0 && values.len() > signals {
        segment(values, signals, 0, DEPTH, Moment::Mean, &mut found);
        let moves: Vec<f64> =
            values.iter().zip(&values[signals..]).map(|(from, to)| (to - from).abs()).collect();
        segment(&moves, signals, 1, DEPTH, Moment::Spread, &mut found);
    }
    found.sort_by_key(|shift| shift.index);
    found
}

fn segment(
    values: &[f64],
    signals: usize,
    first: usize,
    depth: usize,
    moment: Moment,
    found: &mut Vec<Shift>,
) {
    let rows = values.len() / signals;
    if depth == 0 || rows < 2 * LEAST_ROWS {
        return;
    }
    let cut = best_cut(values, signals);
    let (before, after) = values.split_at(cut * signals);
    let limit = (2.0 * Noise::rarity(rows as f64)).sqrt();
    let scores =
        Summary::of(before, signals).into_iter().zip(Summary::of(after, signals)).map(|(a, b)| a.score(b));
    let [rose, fell] = [1.0, -1.0].map(|sign| scores.clone().filter(|score| sign * score > limit).count());
    if (rose + fell) as f64 > (LEAST_SHARE * signals as f64).max(1.0) {
        found.push(Shift { index: first + cut, moment, rose, fell });
    }
    // The two ends of an episode hide each other, so the parts are searched in any case.
    segment(before, signals, first, depth - 1, moment, found);
    segment(after, signals, first + cut, depth - 1, moment, found);
}

/// The cut with the largest sum of squared, standardised CUSUMs.
fn best_cut(values: &[f64], signals: usize) -> usize {
    let (rows, summaries, mut sums) =
        (values.len() / signals, Summary::of(values, signals), vec![0.0; signals]);
    let weights: Vec<f64> =
        summaries.iter().map(|all| if all.squares > 0.0 { all.squares.recip() } else { 0.0 }).collect();
    let mut cusums = vec![0.0];
    for row in values.chunks(signals) {
        for ((sum, value), all) in sums.iter_mut().zip(row).zip(&summaries) {
            *sum += all.deviation(*value);
        }
        cusums.push(sums.iter().zip(&weights).map(|(sum, weight)| sum * sum * weight).sum());
    }
    // Deviations add up to zero, so the two sides of a cut have the same squared sum.
    let explained =
        |run: Range<usize>| cusums[if run.start > 0 { run.start } else { run.end }] / run.len() as f64;
    Split::best(0..rows, LEAST_ROWS..=rows - LEAST_ROWS, explained).map_or(LEAST_ROWS, |split| split.cuts[0])
}

/// One signal within some rows.
#[derive(Debug, Clone, Copy, Default)]
struct Summary {
    count: f64,
    mean: f64,
    /// The sum of its squared deviations.
    squares: f64,
    /// The sum of the products of neighbouring deviations.
    lagged: f64,
    last: f64,
}

impl Summary {
    fn of(values: &[f64], signals: usize) -> Vec<Self> {
        let mut all = vec![Self::default(); signals];
        for row in values.chunks(signals) {
            for (own, value) in all.iter_mut().zip(row).filter(|(_, value)| !value.is_nan()) {
                own.count += 1.0;
                own.mean += (value - own.mean) / own.count;
            }
        }
        for row in values.chunks(signals) {
            for (own, &value) in all.iter_mut().zip(row) {
                let deviation = own.deviation(value);
                own.squares += deviation * deviation;
                own.lagged += deviation * std::mem::replace(&mut own.last, deviation);
            }
        }
        all
    }

    fn deviation(&self, value: f64) -> f64 {
        if value.is_nan() { 0.0 } else { value - self.mean }
    }

    /// The step to `after` as a z-score, with the variance of the mean of an autoregression.
    fn score(self, after: Self) -> f64 {
        let (squares, count) = (self.squares + after.squares, self.count + after.count);
        // Two fitted means bias the autocorrelation down by this much (Marriott and Pope, 1954).
        let raw = (self.lagged + after.lagged) / squares;
        let memory = (raw + 2.0 * (1.0 + 4.0 * raw) / count).clamp(0.0, 1.0);
        let pooled = squares / (count - 2.0) * (self.count.recip() + after.count.recip());
        let welch: f64 =
            [self, after].iter().map(|side| side.squares / (side.count * (side.count - 1.0))).sum();
        let (step, freedom) = (after.mean - self.mean, count * (1.0 - memory));
        let square = step * step / pooled.max(welch) / variance_inflation(memory);
        // From Student's distribution to the normal (Wallace, 1959).
        (freedom * (square / freedom).ln_1p()).sqrt().copysign(step)
    }
}
