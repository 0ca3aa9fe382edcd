//! Fitting a large series: a sample of its units shows the blocks, and all its ties then place the nodes.

use blockshift_network::operator::Transform;
use blockshift_network::{Edge, Series, Snapshot, Weights};
use blockshift_resample::Seed;
use rayon::prelude::*;

use super::placement::placed;
use super::{Blocks, MOST_GIVEN, Partition, fit_pool};
use crate::pool::Pool;

/// A fit to this many edges takes hundredths of a second, so a smaller sample would gain nothing.
const FEW_EDGES: u64 = 500_000;
/// The mean degrees of the first sample and of the second. Communities that do not show in that are too faint for a
/// node's move between them to show.
const DEGREES: [u64; 2] = [32, 200];
/// The first is enough if it shows blocks, and all ties together move at most this share of its nodes.
const MOST_MOVED: f64 = 0.1;

/// The fit to some `units` with their weights transformed, whose blocks may be `near` these labels.
pub(crate) fn fit_sampled(
    series: &Series,
    units: &[usize],
    blocks: Blocks,
    near: &[u32],
    transform: Transform,
) -> Partition {
    let (nodes, Blocks::Exactly(least) | Blocks::AtLeast(least)) = (series.node_count(), blocks);
    // Nodes are placed by a likelihood.
    let has_likelihood = series.weights() != Weights::Signed && least <= MOST_GIVEN;
    let sizes = DEGREES
        .map(|degree| if has_likelihood { FEW_EDGES.max(degree * nodes as u64 / 2) } else { u64::MAX });
    let attempt = |edges: u64| {
        let sampled = sample(series, units, edges);
        let pool = Pool::transformed(series, &sampled, near, transform);
        let found = fit_pool(&pool, blocks, near, nodes);
        if sampled.len() == units.len() {
            return (found, true);
        }
        let Some(labels) = placed(series, units, transform, &found, &pool.nodes) else {
            return (found, false);
        };
        let moved = pool.nodes.iter().filter(|&&node| labels[node] != found.labels[node]).count();
        (Partition { labels, ..found }, found.k > 1 && moved as f64 <= MOST_MOVED * pool.nodes.len() as f64)
    };
    match attempt(sizes[0]) {
        (_, false) if sizes[1] > sizes[0] => attempt(sizes[1]).0,
        (found, _) => found,
    }
}

/// Units drawn until they list `enough` edges, in ascending order. They are drawn by their contents, so that neither
/// their order nor names play a part.
fn sample(series: &Series, units: &[usize], enough: u64) -> Vec<usize> {
    let listed = |unit: usize| if let Snapshot::Sparse(edges) = series.unit(unit) { &edges[..] } else { &[] };
    let mut kept = units.to_vec();
    if units.iter().map(|&unit| listed(unit).len() as u64).sum::<u64>() > enough {
        let mut lots: Vec<(u64, usize)> = (units.par_iter())
            .map_init(|| vec![0; series.node_count()], |room, &unit| (lot(listed(unit), room), unit))
            .collect();
        lots.sort_unstable();
        kept.clear();
        let mut edges = 0;
        // Nothing but their order could choose among units with the same lot.
        for &(_, unit) in lots.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| {
            let is_needed = edges < enough;
            edges += alike.iter().map(|&(_, unit)| listed(unit).len() as u64).sum::<u64>();
            if is_needed { alike } else { &[] }
        }) {
            kept.push(unit);
        }
    }
    kept.sort_unstable();
    kept
}

/// A hash of the weights at each node, whichever node it is. `room` holds a zero for each node, before and after.
fn lot(edges: &[Edge], room: &mut [u32]) -> u64 {
    for edge in edges {
        let mark = edge.weight.to_bits().rotate_left(9).wrapping_mul(0x9E37_79B9) | 1;
        for node in [edge.source, edge.target] {
            room[node as usize] = room[node as usize].wrapping_add(mark);
        }
    }
    let hash = |marks: &mut u32| Seed(u64::from(std::mem::take(marks))).nth(0).0;
    room.iter_mut().filter(|marks| **marks != 0).map(hash).fold(0, u64::wrapping_add)
}

#[cfg(test)]
mod tests {
    use blockshift_network::{Layout, Nodes};
    use blockshift_resample::Run;

    use super::*;
    use crate::simulate::Simulation;

    #[test]
    fn the_sample_of_a_huge_series_ignores_order_and_names() {
        let (series, _) = Simulation::default().counts(true).draw(&Run::seeded(1)).unwrap();
        let mirror = |unit: usize| {
            let mut edges = Vec::new();
            series.unit(19 - unit).for_each_edge(false, |edge| {
                edges.push(Edge { source: 199 - edge.source, target: 199 - edge.target, ..edge });
            });
            Snapshot::from_edges(edges, false)
        };
        let mirrored =
            Series::new(Nodes::numbered(200), (0..20).map(mirror).collect(), Layout::numbered(20), false);
        let (all, enough) = (Vec::from_iter(0..20), series.edge_count() * 19 / 40);
        let backwards = sample(&mirrored.unwrap(), &all, enough);
        assert_eq!(backwards.len(), 10);
        assert_eq!(
            sample(&series, &all, enough),
            Vec::from_iter(backwards.iter().rev().map(|unit| 19 - unit))
        );
    }
}
