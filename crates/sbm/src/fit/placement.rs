//! Placing every node by all its ties, in one pass over them.

use blockshift_linalg::dot;
use blockshift_network::operator::Transform;
use blockshift_network::{Edge, Series};
use rayon::prelude::*;

use super::Partition;

/// Each node's most probable block under the degree-corrected model, given the blocks that were `found` for the
/// `known` nodes. None if that leaves a block empty.
pub(super) fn placed(
    series: &Series,
    units: &[usize],
    transform: Transform,
    found: &Partition,
    known: &[usize],
) -> Option<Vec<u32>> {
    // The other nodes count as one more block.
    let (k, mut blocks) = (found.k, vec![found.k as u16; series.node_count()]);
    known.iter().for_each(|&node| blocks[node] = found.labels[node] as u16);
    let (first, second) = units.split_at(units.len() / 2);
    let ties = |units| Ties::new(series, units, transform, &blocks, k + 1);
    let (mut ties, more) = rayon::join(|| ties(first), || ties(second));
    ties.weights.iter_mut().zip(more.weights).for_each(|(sum, weight)| *sum += weight);
    // Weights in units of their size-biased mean vary about as counts do.
    let unit = 2.0 * (ties.squares + more.squares) / ties.weights.iter().sum::<f64>();

    let (mut sizes, mut between) = (vec![0.0_f64; k], vec![vec![unit / 2.0; k]; k]);
    for &node in known {
        let block = usize::from(blocks[node]);
        sizes[block] += 1.0;
        between[block]
            .iter_mut()
            .zip(&ties.weights[node * (k + 1)..])
            .for_each(|(sum, weight)| *sum += weight);
    }
    for row in &mut between {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|weight| *weight = (*weight / total).ln() / unit);
    }
    let priors: Vec<f64> = sizes.into_iter().map(f64::ln).collect();
    let likeliest = |weights: &[f64]| {
        let scores = between.iter().zip(&priors).map(|(logs, prior)| prior + dot(logs, weights));
        (0..)
            .zip(scores)
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map_or(0, |best| best.0)
    };
    let labels: Vec<u32> = ties.weights.par_chunks(k + 1).map(likeliest).collect();
    (0..k as u32).all(|block| labels.contains(&block)).then_some(labels)
}

/// Each node's weight towards each block. Sums are in `f64`, where their order does not show.
struct Ties {
    weights: Vec<f64>,
    /// The sum of the edges' squared weights.
    squares: f64,
}

impl Ties {
    fn new(series: &Series, units: &[usize], transform: Transform, blocks: &[u16], width: usize) -> Self {
        let (mut weights, mut squares) = (vec![0.0; blocks.len() * width], 0.0);
        let place = |node: u32, partner: u32| node as usize * width + usize::from(blocks[partner as usize]);
        let look_up = |Edge { source, target, weight }| {
            ([place(source, target), place(target, source)], f64::from(transform.of(weight)))
        };
        for &unit in units {
            series.unit(unit).scatter_edges(series.is_directed(), look_up, |(places, weight)| {
                places.into_iter().for_each(|place| weights[place] += weight);
                squares += weight * weight;
            });
        }
        Self { weights, squares }
    }
}

#[cfg(test)]
mod tests {
    use blockshift_resample::Run;

    use super::*;
    use crate::fit::{Blocks, fit};
    use crate::simulate::Simulation;

    #[test]
    fn all_ties_place_the_nodes_that_a_sample_got_wrong_or_never_saw() {
        let (series, _) = Simulation::default().counts(true).draw(&Run::seeded(1)).unwrap();
        let units = Vec::from_iter(0..series.unit_count());
        let right = fit(&series, &units, Blocks::Exactly(4));
        let mut rough = right.clone();
        rough.labels.iter_mut().step_by(7).for_each(|label| *label = (*label + 1) % 4);
        rough.labels.iter_mut().step_by(5).for_each(|label| *label = 0);
        let known = Vec::from_iter((0..200).filter(|node| node % 5 > 0));
        assert_eq!(placed(&series, &units, Transform::Sqrt, &rough, &known), Some(right.labels));
    }
}
