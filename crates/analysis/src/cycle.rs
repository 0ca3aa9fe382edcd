//! Whether activity repeats, as it does by the day or the week.

use crate::embedding::Timeline;
use crate::overview::Activity;

/// A pattern is not called a cycle before it has come this many times.
const LEAST_CYCLES: usize = 3;
/// A week of hours, or a day of five-minute bins, fits.
const LONGEST: usize = 400;
/// The gain in BIC that counts as very strong evidence (Kass and Raftery), doubled for the many lengths tried.
const LEAST_EVIDENCE: f64 = 20.0;

/// The cycle, in time steps, that best explains the steps from one snapshot's activity to the next.
pub(crate) fn find(timeline: &Timeline, activity: &[Activity]) -> Option<usize> {
    let root = |unit: usize| activity[unit].value.cbrt();
    let neighbours = timeline.atoms().windows(2).filter(|pair| pair[1].tick == pair[0].tick + 1);
    let steps: Vec<(usize, f64)> =
        neighbours.map(|pair| (pair[1].tick, root(pair[1].units[0]) - root(pair[0].units[0]))).collect();
    let count = steps.len() as f64;
    let total: f64 = steps.iter().map(|step| step.1 * step.1).sum();
    let evidence = |length: usize| {
        let mut phases = vec![(0.0, 0_usize); length];
        for &(tick, step) in &steps {
            phases[tick % length] = (phases[tick % length].0 + step, phases[tick % length].1 + 1);
        }
        phases.retain(|phase| phase.1 > 0);
        let explained: f64 = phases.iter().map(|&(sum, seen)| sum * sum / seen as f64).sum();
        let gain = -(count - phases.len() as f64) * (1.0 - explained / total).max(1e-6).ln();
        (length, gain - phases.len() as f64 * count.ln())
    };
    let longest = ((steps.last()?.0 + 1) / LEAST_CYCLES).min(LONGEST);
    let lengths = (2..=longest).filter(|_| total > 0.0).map(evidence);
    lengths
        .filter(|length| length.1 > LEAST_EVIDENCE)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|length| length.0)
}
