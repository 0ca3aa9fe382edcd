//! Joining blocks that are parts of one community.
//!
//! Real communities have inner structure, such as hubs or circles of friends, and each piece of it that stands
//! out from the noise adds an eigenvector. Left apart, the pieces would split and merge from one time to the next.

use faer::Mat;

use crate::mixing::Mixing;

/// Ties exceed a rate if they do so by this many standard deviations, which chance does once in 700 times.
const BEYOND_CHANCE: f64 = 3.0;

/// The block that each block goes into, in a network whose weights are not negative.
///
/// Blocks are merged, a pair at a time, while that raises the likelihood of the degree-corrected model with one
/// rate within communities and one between. That is modularity at Newman's (2016) resolution. Blocks with more
/// ties between them than within either are left apart.
pub(crate) fn joined(mixing: &Mixing, dispersion: f64) -> Vec<usize> {
    let k = mixing.k;
    let of_both_sides = |a: usize, b: usize| mixing.observed[a * k + b..].iter().step_by(k * k).sum::<f64>();
    let mut ties = Mat::from_fn(k, k, |a, b| of_both_sides(a, b) / dispersion);
    let mut names: Vec<usize> = (0..ties.nrows()).collect();
    while let Some((kept, joined)) = best_merge(&ties) {
        for other in 0..names.len() {
            let moved = std::mem::take(&mut ties[(joined, other)]);
            ties[(kept, other)] += moved;
        }
        for other in 0..names.len() {
            let moved = std::mem::take(&mut ties[(other, joined)]);
            ties[(other, kept)] += moved;
        }
        names.iter_mut().filter(|name| **name == joined).for_each(|name| *name = kept);
    }
    names
}

/// `ties` holds the weight between each two blocks, and twice the weight within each.
fn best_merge(ties: &Mat<f64>) -> Option<(usize, usize)> {
    let degrees: Vec<f64> = ties.row_iter().map(|row| row.sum()).collect();
    let total: f64 = degrees.iter().sum();
    let blocks: Vec<usize> = (0..degrees.len()).filter(|&block| degrees[block] > 0.0).collect();
    let expected = |a: usize, b: usize| degrees[a] * degrees[b] / total;
    let rate = |a: usize, b: usize| ties[(a, b)] / expected(a, b);

    let inside: f64 = blocks.iter().map(|&block| ties[(block, block)]).sum();
    let expected_inside: f64 = blocks.iter().map(|&block| expected(block, block)).sum();
    let (within, between) = (inside / expected_inside, (total - inside) / (total - expected_inside));
    let resolution = (within > between).then(|| (within - between) / (within / between).ln())?;

    // The square root of a Poisson count has a deviation of ½.
    let exceeds = |a: usize, b: usize, rate: f64| {
        2.0 * (ties[(a, b)].sqrt() - (rate * expected(a, b)).sqrt()) > BEYOND_CHANCE
    };
    let gain = |&(a, b): &(usize, usize)| ties[(a, b)] - resolution * expected(a, b);
    let belong_together = |&(a, b): &(usize, usize)| {
        gain(&(a, b)) > 0.0 && exceeds(a, b, between) && !exceeds(a, b, rate(a, a).max(rate(b, b)))
    };
    let pairs = blocks.iter().flat_map(|&a| blocks.iter().filter(move |&&b| a < b).map(move |&b| (a, b)));
    pairs.filter(belong_together).max_by(|one, other| gain(one).total_cmp(&gain(other)))
}
