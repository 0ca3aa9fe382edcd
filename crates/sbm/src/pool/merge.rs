//! Many lists of edges as one sorted list, on all threads.
//!
//! The edges are dealt into piles by their source, and each pile is then sorted in cache.

use blockshift_network::{Edge, Snapshot};
use rayon::prelude::*;

/// There are at most 2⁸ piles, so that the places being written to stay in cache.
const PILE_BITS: u32 = 8;
/// The counts of a radix sort with digits this wide stay in cache.
const WIDEST_DIGIT: u32 = 12;
/// The shares of the snapshots that are dealt side by side.
const HANDS: usize = 8;

/// The sum of the `snapshots` once their edges are renumbered among so many `nodes`.
pub(super) fn merged(
    snapshots: &[&Snapshot],
    directed: bool,
    nodes: usize,
    renumber: impl Fn(Edge) -> Edge + Sync,
) -> Vec<Edge> {
    let node_bits = nodes.next_power_of_two().ilog2().max(1);
    // A small network has few piles, since each costs a table of counts.
    let source_bits = node_bits.saturating_sub(PILE_BITS).max(node_bits.min(PILE_BITS - 2));
    let (piles, hands) =
        (1 << (node_bits - source_bits), snapshots.par_chunks(snapshots.len().div_ceil(HANDS).max(1)));
    let pile = |edge: Edge| (edge.source >> source_bits) as usize;
    let count = |hand: &[&Snapshot]| {
        let mut sizes = vec![0; piles];
        hand.iter().for_each(|own| own.scatter_edges(directed, &renumber, |edge| sizes[pile(edge)] += 1));
        sizes
    };
    let sizes: Vec<Vec<usize>> = hands.clone().map(count).collect();
    let mut edges: Vec<Edge> = rayon::iter::repeat_n(Edge::default(), sizes.iter().flatten().sum()).collect();

    let mut places: Vec<Vec<_>> = sizes.iter().map(|_| Vec::new()).collect();
    let shares = cut(&mut edges, (0..piles).flat_map(|pile| sizes.iter().map(move |own| own[pile])));
    shares.into_iter().enumerate().for_each(|(at, share)| places[at % sizes.len()].push(share.iter_mut()));
    hands.zip(places).for_each(|(hand, mut places)| {
        let mut deal = |edge: Edge| *places[pile(edge)].next().expect("the edges were counted") = edge;
        hand.iter().for_each(|own| own.scatter_edges(directed, &renumber, &mut deal));
    });

    let sizes: Vec<usize> = (0..piles).map(|pile| sizes.iter().map(|own| own[pile]).sum()).collect();
    let add_up = |spare: &mut Vec<Edge>, pile: &mut [Edge]| {
        sort_by_pair(pile, spare, [source_bits, node_bits]);
        sum_repeats(pile)
    };
    let kept: Vec<usize> =
        cut(&mut edges, sizes.iter().copied()).into_par_iter().map_init(Vec::new, add_up).collect();
    let (mut start, mut end) = (0, 0);
    for (size, kept) in sizes.into_iter().zip(kept) {
        edges.copy_within(start..start + kept, end);
        (start, end) = (start + size, end + kept);
    }
    edges.truncate(end);
    edges.shrink_to_fit();
    edges
}

fn cut(mut edges: &mut [Edge], sizes: impl Iterator<Item = usize>) -> Vec<&mut [Edge]> {
    sizes.filter_map(|size| edges.split_off_mut(..size)).collect()
}

/// A radix sort by so many of the lowest bits of the source and of the target.
fn sort_by_pair(edges: &mut [Edge], spare: &mut Vec<Edge>, [source_bits, target_bits]: [u32; 2]) {
    let key_bits = source_bits + target_bits;
    let bits = key_bits.div_ceil(key_bits.div_ceil(WIDEST_DIGIT));
    for shift in (0..key_bits).step_by(bits as usize) {
        let digit = |edge: &Edge| {
            ((u64::from(edge.source) << target_bits | u64::from(edge.target)) >> shift) as usize % (1 << bits)
        };
        spare.clear();
        spare.extend_from_slice(edges);
        let mut next = vec![0; 1 << bits];
        spare.iter().for_each(|edge| next[digit(edge)] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for edge in spare.iter() {
            let place = &mut next[digit(edge)];
            (edges[*place], *place) = (*edge, *place + 1);
        }
    }
}

/// Moves each pair's sum to the front, unless it is zero, and says how many there are.
fn sum_repeats(edges: &mut [Edge]) -> usize {
    let (mut kept, mut sum) = (0, 0.0);
    for place in 0..edges.len() {
        let edge = edges[place];
        sum += f64::from(edge.weight);
        if edges.get(place + 1).is_none_or(|next| (next.source, next.target) != (edge.source, edge.target)) {
            edges[kept] = Edge { weight: std::mem::take(&mut sum) as f32, ..edge };
            kept += usize::from(edges[kept].weight != 0.0);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use blockshift_resample::Seed;
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_merged_list_is_that_of_a_plain_sort() {
        let mut generator = Seed(1).generator(0);
        for (nodes, count) in [(2, 0), (3, 1), (70, 3), (700, 20), (70_000, 9)] {
            let mut edge = |_| {
                let [source, target] = [(); 2].map(|()| generator.random_range(0..nodes));
                Edge { source, target, weight: generator.random_range(-2..4) as f32 }
            };
            let lists: Vec<Vec<Edge>> = (0..count).map(|_| (0..3000).map(&mut edge).collect()).collect();
            let snapshots = Vec::from_iter(lists.iter().map(|own| Snapshot::from_edges(own.clone(), false)));
            let found = merged(&Vec::from_iter(&snapshots), false, nodes as usize, |edge| edge);
            assert_eq!(Snapshot::Sparse(found), Snapshot::from_edges(lists.concat(), false));
        }
    }
}
