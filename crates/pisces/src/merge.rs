//! Joining blocks that are parts of one community.
//!
//! Real communities have inner structure, such as hubs or circles of friends, and each piece of it that stands
//! out from the noise adds an eigenvector. Left apart, the pieces would split and merge from one time to the next.

use blockshift_linalg::dense::{product, widen};
use blockshift_linalg::{Operator, label_count};
use faer::Mat;

/// Ties exceed a rate if they do so by this many standard deviations, which chance does once in 700 times.
const BEYOND_CHANCE: f64 = 3.0;

/// Merges blocks, a pair at a time, while that raises the likelihood of the degree-corrected model with one
/// rate within communities and one between. That is modularity at Newman's (2016) resolution.
///
/// Weights must not be negative. Blocks with more ties between them than within either are left apart.
pub(crate) fn merge_blocks(adjacency: &dyn Operator, labels: &mut [Option<u32>]) {
    let blocks = label_count(&labels.iter().flatten().copied().collect::<Vec<_>>());
    let members =
        Mat::from_fn(labels.len(), blocks, |node, block| f32::from(labels[node] == Some(block as u32)));
    let mut ties = widen(product(members.transpose(), adjacency.times(members.as_ref()).as_ref()).as_ref());
    while let Some((kept, joined)) = best_merge(&ties) {
        let renamed = |block: usize| if block == joined { kept } else { block };
        let before = std::mem::replace(&mut ties, Mat::zeros(blocks, blocks));
        for (a, b) in (0..blocks).flat_map(|a| (0..blocks).map(move |b| (a, b))) {
            ties[(renamed(a), renamed(b))] += before[(a, b)];
        }
        labels.iter_mut().flatten().for_each(|label| *label = renamed(*label as usize) as u32);
    }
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
