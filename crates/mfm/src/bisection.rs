//! A rough, random cut of some nodes in two, for a split to start from.

use blockshift_resample::Generator;
use rand::RngExt;

use crate::Network;

/// A random start holds 1/√n of the wanted vector, so the power method needs steps in proportion to
/// log n. This many for each doubling suffice when its eigenvalue is a fifth above the bulk.
const STEPS_PER_DOUBLING: u32 = 2;

/// The signs of some power steps on the regularised modularity matrix of the `nodes`.
///
/// The steps stop short of convergence on purpose: each call then offers another mix of the leading vectors.
pub(crate) fn sides(network: &Network, nodes: &[usize], rng: &mut Generator) -> Vec<bool> {
    let mut place = vec![None; network.len()];
    nodes.iter().zip(0u32..).for_each(|(&node, index)| place[node] = Some(index));
    let (mut ties, mut starts, mut degrees) = (Vec::new(), vec![0], Vec::new());
    for &node in nodes {
        let start = ties.len();
        let inside =
            network.around(node).filter_map(|tie| Some((place[tie.node as usize]?, tie.count as f32)));
        ties.extend(inside);
        starts.push(ties.len());
        degrees.push(ties[start..].iter().map(|&(_, count)| count).sum::<f32>());
    }
    // Adding the mean degree keeps the vector off small dangling trees.
    let volume = degrees.iter().sum::<f32>().max(1.0);
    let regulariser = volume / nodes.len() as f32;

    let mut vector: Vec<f32> = nodes.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut next = vector.clone();
    for _ in 0..STEPS_PER_DOUBLING * nodes.len().ilog2() {
        let mean = vector.iter().zip(&degrees).map(|(value, degree)| value * degree).sum::<f32>() / volume;
        let scale = vector.iter().fold(f32::EPSILON, |largest, value| largest.max(value.abs()));
        for ((value, row), degree) in next.iter_mut().zip(starts.windows(2)).zip(&degrees) {
            let sum: f32 =
                ties[row[0]..row[1]].iter().map(|&(other, count)| count * vector[other as usize]).sum();
            *value = (sum - degree * mean) / ((degree + regulariser) * scale);
        }
        std::mem::swap(&mut vector, &mut next);
    }
    vector.into_iter().map(|value| value > 0.0).collect()
}
