//! Which nodes of a large network get rows of their own.

use blockshift_resample::Seed;

use crate::residuals::row_squares;
use crate::support::Support;
use crate::{Component, Counts};

/// Beyond this many nodes, only those that vary most get rows of their own in a test.
pub(crate) const MOST_ROWS: usize = 4096;

/// The nodes whose degree and membership vary most, given the counts of all nodes in order. No permutation of the
/// bins changes the choice.
pub(crate) fn most_varied<'a>(batches: impl Iterator<Item = Counts<'a>>) -> Vec<u32> {
    let mut variation = Vec::new();
    for counts in batches {
        let support = Support::new(&counts, false);
        let tables = counts.into_pearson(&support, &[Component::Degree, Component::Membership]);
        let squares: Vec<Vec<f64>> = tables.into_iter().map(row_squares).collect();
        variation.extend(squares[0].iter().zip(&squares[1]).map(|(degree, share)| (degree + share) as f32));
    }
    // Names often follow the order of arrival, so they must not decide among nodes that vary alike.
    let lot = |node: u32| Seed(u64::from(node)).nth(0).0;
    let mut nodes: Vec<u32> = (0..variation.len() as u32).collect();
    nodes.sort_unstable_by(|&a, &b| {
        variation[b as usize].total_cmp(&variation[a as usize]).then_with(|| lot(a).cmp(&lot(b)))
    });
    nodes.truncate(MOST_ROWS);
    nodes
}

/// Moves a systematic sample of the `nodes` to the front, whose widths add up to about the `budget`, and gives its size.
pub(crate) fn sample_first(nodes: &mut Vec<u32>, width: impl Fn(u32) -> usize, budget: usize) -> usize {
    let share = (budget as f64 / nodes.iter().map(|&node| width(node)).sum::<usize>() as f64).min(1.0);
    let is_taken = |place: usize| (place as f64 * share).ceil() < ((place + 1) as f64 * share).ceil();
    let (taken, others): (Vec<_>, Vec<_>) = nodes.iter().enumerate().partition(|(place, _)| is_taken(*place));
    let count = taken.len();
    *nodes = taken.into_iter().chain(others).map(|(_, &node)| node).collect();
    count
}
