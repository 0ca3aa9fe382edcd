//! Regroups the edges of many units by pair, in time linear in the edges.

use std::ops::Range;

use blockshift_network::{Series, Snapshot};
use rayon::prelude::*;

/// Edges that are regrouped at a time: few enough to stay in cache.
const BLOCK_EDGES: usize = 1 << 15;
/// Finding a block in a unit takes a binary search, which this many edges repay.
const EDGES_PER_SEARCH: usize = 32;
const MOST_PARTS: usize = 16;

/// One weight of a pair or node.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Entry {
    /// The place of its unit in the list that is visited.
    pub place: u32,
    pub weight: f32,
}

/// Something that is summed over pairs.
pub(crate) trait PairSum: Send {
    /// Takes in all the weights of one pair, in the order of their units.
    fn add(&mut self, pair: [u32; 2], history: &[Entry]);

    /// Takes in the sum over other pairs.
    fn merge(&mut self, other: Self);
}

/// Sums over every pair that has a weight in any of the `units`. A sum holds about `size` numbers.
///
/// The work is divided by the data alone, so that rounding does not depend on the number of threads.
pub(crate) fn sum_over_pairs<S: PairSum>(
    series: &Series,
    units: &[usize],
    size: usize,
    empty: impl Fn() -> S + Sync,
) -> S {
    let nodes = series.node_count();
    let edges: usize = units.iter().map(|&unit| series.sums(unit).edges as usize).sum();
    let blocks = edges.div_ceil(BLOCK_EDGES.max(EDGES_PER_SEARCH * units.len()));
    let width = nodes.div_ceil(blocks.max(1)).max(1);
    let parts = (edges / (EDGES_PER_SEARCH / 4 * (size + nodes).max(1))).min(blocks).clamp(1, MOST_PARTS);
    let part = |part: usize| {
        let (mut sum, mut rows, mut grouping) = (empty(), vec![Vec::new(); width], Grouping::new(nodes));
        for first in (part * width..nodes).step_by(parts * width) {
            for (place, &unit) in (0..).zip(units) {
                let sources = first..nodes.min(first + width);
                for_each_edge_from(series, unit, sources, |source, target, weight| {
                    rows[source - first].push((target, Entry { place, weight }));
                });
            }
            for (source, row) in (first as u32..).zip(&mut rows) {
                grouping.by_target(row, |target, history| sum.add([source, target], history));
                row.clear();
            }
        }
        sum
    };
    let mut sums = (0..parts).into_par_iter().map(part).collect::<Vec<S>>().into_iter();
    let mut total = sums.next().unwrap_or_else(&empty);
    sums.for_each(|sum| total.merge(sum));
    total
}

#[inline]
fn for_each_edge_from(
    series: &Series,
    unit: usize,
    sources: Range<usize>,
    mut visit: impl FnMut(usize, u32, f32),
) {
    match series.unit(unit) {
        Snapshot::Sparse(edges) => {
            let first = edges.partition_point(|edge| (edge.source as usize) < sources.start);
            for edge in edges[first..].iter().take_while(|edge| (edge.source as usize) < sources.end) {
                visit(edge.source as usize, edge.target, edge.weight);
            }
        }
        Snapshot::Dense(matrix) => {
            // A symmetric matrix is read by columns, which lie in order in memory.
            let by_rows = if series.is_directed() { matrix.as_ref() } else { matrix.transpose() };
            for source in sources {
                let first = if series.is_directed() { 0 } else { source + 1 };
                let row = (first as u32..).zip(by_rows.row(source).split_at_col(first).1.iter());
                row.filter(|entry| *entry.1 != 0.0)
                    .for_each(|(target, &weight)| visit(source, target, weight));
            }
        }
        Snapshot::LowRank(_) => unreachable!("correlation networks are measured through their factors"),
    }
}

/// A counting sort that touches only the targets that occur.
struct Grouping {
    slots: Vec<Slot>,
    grouped: Vec<Entry>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    count: u32,
    filled: u32,
    start: u32,
}

impl Grouping {
    fn new(nodes: usize) -> Self {
        Self { slots: vec![Slot::default(); nodes], grouped: Vec::new() }
    }

    #[inline]
    fn by_target(&mut self, row: &[(u32, Entry)], mut visit: impl FnMut(u32, &[Entry])) {
        row.iter().for_each(|&(target, _)| self.slots[target as usize].count += 1);
        self.grouped.resize(self.grouped.len().max(row.len()), Entry::default());
        let mut free = 0;
        for &(target, entry) in row {
            let slot = &mut self.slots[target as usize];
            if slot.filled == 0 {
                (slot.start, free) = (free, free + slot.count);
            }
            self.grouped[(slot.start + slot.filled) as usize] = entry;
            slot.filled += 1;
            if slot.filled == slot.count {
                let Slot { start, count, .. } = std::mem::take(slot);
                visit(target, &self.grouped[start as usize..(start + count) as usize]);
            }
        }
    }
}
