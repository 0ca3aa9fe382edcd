//! Whether activity repeats, as it does by the day or the week.

use crate::embedding::Timeline;
use crate::overview::Activity;

/// A pattern is not called a cycle before it has come this many times.
const LEAST_CYCLES: usize = 3;
/// A week of hours, or a day of five-minute bins, fits.
const LONGEST: usize = 400;
/// Times that leave more than this many steps per snapshot empty are no regular grid.
const MOST_SPARSENESS: usize = 8;
/// Minus the log of the chance at which a cycle is believed. Many lengths are tried.
const RARITY: f64 = 10.0;

/// The cycle, in time steps, that best explains how activity moves from one step to the next. A step
/// without a snapshot had none.
pub(crate) fn find(timeline: &Timeline, activity: &[Activity]) -> Option<usize> {
    let atoms = timeline.atoms();
    let mut roots =
        vec![0.0; Some(timeline.ticks()).filter(|&ticks| ticks <= MOST_SPARSENESS * atoms.len())?];
    atoms.iter().for_each(|atom| roots[atom.tick] = activity[atom.units[0]].value.cbrt());
    let moves: Vec<f64> = roots.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let total: f64 = moves.iter().map(|size| size * size).sum();
    let evidence = |length: usize| {
        let phase = |phase: usize| moves[phase..].iter().step_by(length);
        let explained: f64 =
            (0..length).map(|at| phase(at).sum::<f64>().powi(2) / phase(at).len() as f64).sum();
        let gain = -((moves.len() - length) as f64) * (1.0 - explained / total).max(1e-6).ln();
        // Laurent and Massart's bound on the tail of a chi-squared variable.
        let by_chance = length as f64 + 2.0 * (length as f64 * RARITY).sqrt() + 2.0 * RARITY;
        (length, gain - by_chance)
    };
    let lengths = (2..=(moves.len() / LEAST_CYCLES).min(LONGEST)).filter(|_| total > 0.0).map(evidence);
    lengths.filter(|length| length.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|length| length.0)
}
