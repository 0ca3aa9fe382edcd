//! One pass over a bin's edges, which sums them by block, by node and community, and by pair.

mod measured;

use blockshift_linalg::vectorised;
use blockshift_network::{Edge, Series, Snapshot};

use crate::BinnedSegment;
use crate::link::Link;
use crate::pairs::PairIndex;
use crate::weighing::Weighing;

/// The edges that are added to their rows before their pairs are looked up.
const EDGES: usize = 512;
/// Sums into one place wait for each other, so a community's nodes without a row of their own take turns at this many.
const SHARED_ROWS: usize = 8;

/// The offset of a node that is not counted. Two of them add up without overflow.
const NOWHERE: u32 = u32::MAX / 3;
/// Where at most one sum of a pair in a bin in this many can have a weight, it pays to find the pairs that occur first.
const SPARSE_ONE_IN: u64 = 8;

/// Where a node is counted. Nodes without a row of their own share some for each community, after all others.
#[derive(Debug, Clone, Copy)]
struct Slot {
    row: u32,
    community: u16,
    is_counted: bool,
}

/// Where a node's row starts in a table, and its column in others' rows. Those of a node that is not counted lie past
/// the end, where one more number takes what is not wanted.
#[derive(Debug, Clone, Copy)]
struct Offsets {
    row: u32,
    column: u32,
}

/// One bin's three tables. A row of the first two has a column for each layer and community.
pub(crate) struct Sums<'a> {
    pub blocks: &'a mut [f32],
    pub communities: &'a mut [f32],
    pub pairs: &'a mut [f32],
}

pub(crate) struct Tally<'a> {
    series: &'a Series,
    weighing: Weighing,
    k: usize,
    slots: Vec<Slot>,
    offsets: Vec<Offsets>,
    nodes: &'a [u32],
    pairs: &'a PairIndex,
    /// Each pair's place among those that are summed; empty if all are.
    places: Vec<u32>,
}

impl<'a> Tally<'a> {
    /// The `nodes` get rows, and the first of them are those of the `pairs`. The `excluded` are not counted at all.
    pub fn new(
        series: &'a Series,
        weighing: Weighing,
        (labels, k): (&[u32], usize),
        (nodes, pairs): (&'a [u32], &'a PairIndex),
        excluded: &[u32],
    ) -> Self {
        let slot = |(node, &label): (usize, &u32)| Slot {
            row: (nodes.len() + node % SHARED_ROWS * k) as u32 + label,
            community: label as u16,
            is_counted: true,
        };
        let mut slots: Vec<Slot> = labels.iter().enumerate().map(slot).collect();
        (0..).zip(nodes).for_each(|(row, &node)| slots[node as usize].row = row);
        excluded.iter().for_each(|&node| slots[node as usize].is_counted = false);
        let offsets = |slot: &Slot| match slot.is_counted {
            true => Offsets { row: slot.row * (weighing.layers() * k) as u32, column: slot.community.into() },
            false => Offsets { row: NOWHERE, column: NOWHERE },
        };
        Self {
            series,
            weighing,
            k,
            offsets: slots.iter().map(offsets).collect(),
            slots,
            nodes,
            pairs,
            places: Vec::new(),
        }
    }

    /// From now on, sums only the pairs that occur in a `segment`, if those are likely to be few. Gives the features of the
    /// pairs that are summed.
    pub fn narrow_to(&mut self, segment: &BinnedSegment) -> Vec<u32> {
        let (units, features) = (segment.units(), self.pairs.starts[self.pairs.rows()]);
        let ends = units.iter().map(|&unit| 2 * self.series.sums(unit).edges).sum::<u64>();
        if self.weighing.link == Link::Identity
            || SPARSE_ONE_IN * ends >= (features * segment.bins().len()) as u64
        {
            return (0..features as u32).collect();
        }
        let mut occurs = vec![false; features];
        for &unit in &units {
            self.series.unit(unit).for_each_edge(self.series.is_directed(), |edge| {
                let paired = self
                    .weighing
                    .ends(edge)
                    .into_iter()
                    .filter(|end| (self.slots[end.0].row as usize) < self.pairs.rows());
                paired.filter_map(|end| self.feature(end)).for_each(|feature| occurs[feature] = true);
            });
        }
        let kept = Vec::from_iter((0..features as u32).filter(|&feature| occurs[feature as usize]));
        self.places = vec![0; features];
        (0..).zip(&kept).for_each(|(place, &feature)| self.places[feature as usize] = place);
        kept
    }

    /// That of one end of an edge, whose node has pairs.
    #[inline(always)]
    fn feature(&self, (node, partner, layer): (usize, usize, usize)) -> Option<usize> {
        self.pairs
            .find(self.slots[node].row as usize, partner, layer)
            .filter(|_| self.slots[partner].is_counted)
    }

    pub fn add_weights(&self, units: &[usize], sums: &mut Sums) {
        let snapshots = units.iter().map(|&unit| self.series.unit(unit));
        if !self.series.is_low_rank() {
            return self.add_edges(snapshots, sums);
        }
        for snapshot in snapshots {
            if let Snapshot::LowRank(factor) = snapshot {
                self.add_correlations(factor, sums);
            }
        }
    }

    /// Every end of an edge is added to some row, and the blocks are sums of those rows.
    fn add_edges<'s>(
        &self,
        snapshots: impl Iterator<Item = &'s Snapshot>,
        Sums { blocks, communities, pairs }: &mut Sums,
    ) {
        let Self { k, ref slots, .. } = *self;
        let columns = self.weighing.layers() * k;
        let (mut table, mut picked) =
            (vec![0.0; (self.nodes.len() + k * SHARED_ROWS) * columns + 1], [0; 2 * EDGES]);
        // Writing it in order brings it into the cache far sooner than the scattered sums would.
        pairs.fill(0.0);
        for snapshot in snapshots {
            snapshot.for_each_batch(self.series.is_directed(), &mut |edges| {
                for edges in edges.chunks(EDGES) {
                    let count = self.add_to_rows(edges, &mut table, &mut picked);
                    self.add_to_pairs(edges, &picked[..count], pairs);
                }
            });
        }
        communities.copy_from_slice(&table[..communities.len()]);
        let owners =
            self.nodes.iter().map(|&node| usize::from(slots[node as usize].community)).chain((0..k).cycle());
        for (row, community) in table.chunks_exact(columns).zip(owners) {
            blocks[community * columns..].iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight);
        }
    }

    /// Also lists the ends whose nodes have pairs, as twice the edge's place, plus one for a target, and says how many
    /// there are. Every end is written to the list, so that the loop has no branch to guess.
    #[inline(never)]
    fn add_to_rows(&self, edges: &[Edge], table: &mut [f32], picked: &mut [u16; 2 * EDGES]) -> usize {
        let (weighing, k, offsets) = (self.weighing, self.k, &self.offsets[..]);
        let (paired, mut count) = (self.pairs.rows() * weighing.layers() * k, 0);
        let Some(unused) = table.len().checked_sub(1) else { return 0 };
        // Each step has a loop of its own, in which many misses of the cache overlap.
        let (mut ends, mut weights) = ([[Offsets { row: 0, column: 0 }; 2]; EDGES], [0.0; EDGES]);
        for ((edge, ends), weight) in edges.iter().zip(&mut ends).zip(&mut weights) {
            (*ends, *weight) = ([offsets[edge.source as usize], offsets[edge.target as usize]], edge.weight);
        }
        let mut cells = [[0; EDGES]; 2];
        vectorised(
            #[inline(always)]
            || {
                for place in 0..edges.len().min(EDGES) {
                    let (edge, [from, to]) =
                        (Edge { weight: weights[place], ..Edge::default() }, ends[place]);
                    let [(.., sent), (.., received)] = weighing.ends(edge);
                    cells[0][place] = (from.row + (sent * k) as u32 + to.column).min(unused as u32);
                    cells[1][place] = (to.row + (received * k) as u32 + from.column).min(unused as u32);
                    weights[place] = weighing.weight(edge);
                }
            },
        );
        for ((&sent, &received), weight) in cells[0].iter().zip(&cells[1]).zip(&weights[..edges.len()]) {
            table[sent as usize] += weight;
            table[received as usize] += weight;
        }
        for (end, own) in ends[..if paired > 0 { edges.len() } else { 0 }].as_flattened().iter().enumerate() {
            picked[count % (2 * EDGES)] = end as u16;
            count += usize::from((own.row as usize) < paired);
        }
        count
    }

    #[inline(never)]
    fn add_to_pairs(&self, edges: &[Edge], picked: &[u16], pairs: &mut [f32]) {
        for &end in picked {
            let edge = edges[usize::from(end / 2)];
            if let Some(feature) = self.feature(self.weighing.ends(edge)[usize::from(end % 2)]) {
                pairs[self.places.get(feature).map_or(feature, |&place| place as usize)] +=
                    self.weighing.weight(edge);
            }
        }
    }
}
