//! One pass over a bin's edges, which sums them by block, by node and community, and by pair.

use blockshift_linalg::dense::{multiply_add, product};
use blockshift_network::{Edge, Series, Snapshot, Weights};
use faer::{Mat, MatMut};

use crate::link::Link;
use crate::pairs::PairIndex;

/// The edges that are added to their rows before their pairs are looked up.
const EDGES: usize = 512;
/// Sums into one place wait for each other, so a community's nodes without a row of their own take turns at this many.
const SHARED_ROWS: usize = 8;

/// How edges are counted. The two directions of a directed network are layers, and so are the two signs of a
/// network of signed events, such as ratings.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Weighing {
    pub link: Link,
    directions: usize,
    signs: usize,
    /// The square root keeps a few heavy ties from drowning the rest.
    pub rooted: bool,
    /// Makes the mean edge weigh 1, as the variance of a count presumes.
    pub scale: f32,
}

impl Weighing {
    /// Signed weights on most pairs are measurements, such as correlations, and not events.
    pub fn of(series: &Series) -> Self {
        let (directions, nodes) = (1 + usize::from(series.is_directed()), series.node_count() as f64);
        let pairs = nodes * (nodes - 1.0) / 2.0 * (directions * series.unit_count()) as f64;
        let signed = series.weights() == Weights::Signed;
        let measured = series.is_low_rank() || signed && 2.0 * series.edge_count() as f64 > pairs;
        Self {
            link: if measured { Link::Identity } else { Link::Log },
            directions,
            signs: 1 + usize::from(signed && !measured),
            rooted: !measured && series.weights() != Weights::Binary,
            scale: 1.0,
        }
    }

    pub fn layers(self) -> usize {
        self.directions * self.signs
    }

    /// What an edge counts for.
    #[inline]
    pub fn weight(self, edge: Edge) -> f32 {
        let size = if self.link == Link::Log { edge.weight.abs() } else { edge.weight };
        self.scale * if self.rooted { size.sqrt() } else { size }
    }

    /// Each end of an edge: the node, its partner and the layer.
    #[inline]
    pub fn ends(self, Edge { source, target, weight }: Edge) -> [(usize, usize, usize); 2] {
        let (source, target) = (source as usize, target as usize);
        let sent = if weight < 0.0 { (self.signs - 1) * self.directions } else { 0 };
        [(source, target, sent), (target, source, sent + self.directions - 1)]
    }
}

/// Where a node is counted. Nodes without a row of their own share some for each community, after all others.
#[derive(Debug, Clone, Copy)]
struct Slot {
    row: u32,
    community: u16,
    is_counted: bool,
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
    nodes: &'a [u32],
    pairs: &'a PairIndex,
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
        Self { series, weighing, k, slots, nodes, pairs }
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
            (vec![0.0; (self.nodes.len() + k * SHARED_ROWS) * columns], [0; 2 * EDGES]);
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
    fn add_to_rows(&self, edges: &[Edge], table: &mut [f32], picked: &mut [u16]) -> usize {
        let Self { weighing, k, ref slots, .. } = *self;
        let (slots, columns, paired, mut count) =
            (&slots[..], weighing.layers() * k, self.pairs.rows() as u32, 0);
        for (place, &edge) in (0..).step_by(2).zip(edges) {
            let [(source, target, sent), (.., received)] = weighing.ends(edge);
            let (from, to) = (slots[source], slots[target]);
            let weight = weighing.weight(edge) * f32::from(from.is_counted & to.is_counted);
            table[from.row as usize * columns + sent * k + usize::from(to.community)] += weight;
            table[to.row as usize * columns + received * k + usize::from(from.community)] += weight;
            for (end, slot) in [(place, from), (place + 1, to)] {
                picked[count] = end;
                count += usize::from(slot.row < paired);
            }
        }
        count
    }

    #[inline(never)]
    fn add_to_pairs(&self, edges: &[Edge], picked: &[u16], pairs: &mut [f32]) {
        for &end in picked {
            let edge = edges[usize::from(end / 2)];
            let (node, partner, layer) = self.weighing.ends(edge)[usize::from(end % 2)];
            let (own, other) = (self.slots[node], self.slots[partner]);
            if let Some(feature) = self.pairs.find(own.row as usize, partner, layer) {
                pairs[feature] += self.weighing.weight(edge) * f32::from(own.is_counted & other.is_counted);
            }
        }
    }

    /// Summing the samples by community first avoids forming the correlation matrix.
    fn add_correlations(&self, factor: &Mat<f32>, Sums { blocks, communities, pairs }: &mut Sums) {
        let (mut by_community, mut loops) =
            (Mat::<f32>::zeros(self.k, factor.ncols()), vec![0.0; factor.nrows()]);
        for sample in 0..factor.ncols() {
            let sums = by_community.col_as_slice_mut(sample);
            for ((slot, own), value) in self.slots.iter().zip(&mut loops).zip(factor.col_as_slice(sample)) {
                if slot.is_counted {
                    sums[usize::from(slot.community)] += value;
                    *own += value * value;
                }
            }
        }
        let rows = self.counted_rows(factor, self.nodes);
        let add = |out: &mut [f32], columns: &Mat<f32>, rows: faer::MatRef<f32>| {
            let out = MatMut::from_column_major_slice_mut(out, columns.nrows(), rows.nrows());
            multiply_add(out, columns.as_ref(), rows.transpose(), 1.0);
        };
        add(communities, &by_community, rows.as_ref());
        let totals = product(by_community.as_ref(), by_community.transpose());
        blocks.iter_mut().enumerate().for_each(|(at, sum)| *sum += totals[(at / self.k, at % self.k)]);
        if self.pairs.rows() > 0 {
            add(pairs, &self.counted_rows(factor, self.pairs.partners()), rows.subrows(0, self.pairs.rows()));
        }
        for (node, (slot, own)) in self.slots.iter().zip(loops).enumerate().filter(|(_, (_, own))| *own > 0.0)
        {
            let (row, community) = (slot.row as usize, usize::from(slot.community));
            blocks[community * self.k + community] -= own;
            if row < self.nodes.len() {
                communities[row * self.k + community] -= own;
            }
            if row < self.pairs.rows() {
                pairs[self.pairs.feature(row, node, 0)] = 0.0;
            }
        }
    }

    /// Some rows of a factor, with zeros for the excluded nodes.
    fn counted_rows(&self, factor: &Mat<f32>, nodes: &[u32]) -> Mat<f32> {
        let kept: Vec<f32> =
            nodes.iter().map(|&node| f32::from(self.slots[node as usize].is_counted)).collect();
        let mut rows = Mat::zeros(nodes.len(), factor.ncols());
        for sample in 0..factor.ncols() {
            let (values, out) = (factor.col_as_slice(sample), rows.col_as_slice_mut(sample));
            out.iter_mut()
                .zip(nodes)
                .zip(&kept)
                .for_each(|((out, &node), kept)| *out = kept * values[node as usize]);
        }
        rows
    }

    /// The pairs of present nodes behind each sum. Within a bin, nodes are taken to be absent independently.
    pub fn count_pairs(&self, units: &[usize], Sums { blocks, communities, pairs }: &mut Sums) {
        let (k, columns, count) = (self.k, self.weighing.layers() * self.k, units.len() as f32);
        let mut shares = vec![0.0; self.slots.len()];
        for &unit in units {
            let here = self.series.presence(&[unit]).into_iter().zip(&self.slots);
            shares
                .iter_mut()
                .zip(here)
                .for_each(|(share, (here, slot))| *share += f32::from(here && slot.is_counted) / count);
        }
        let mut sizes = vec![0.0; k];
        let counted = || self.slots.iter().zip(&shares).filter(|(_, share)| **share > 0.0);
        counted().for_each(|(slot, share)| sizes[usize::from(slot.community)] += share);
        for (slot, &share) in counted() {
            let (row, own) = (slot.row as usize, usize::from(slot.community));
            for column in 0..columns {
                let others =
                    count * share * (sizes[column % k] - if column % k == own { share } else { 0.0 });
                blocks[own * columns + column] += others;
                if row < self.nodes.len() {
                    communities[row * columns + column] = others;
                }
            }
        }
        let of_partners: Vec<f32> =
            self.pairs.partners().iter().map(|&node| count * shares[node as usize]).collect();
        let width = self.weighing.layers() * of_partners.len();
        for (row, (out, &node)) in pairs.chunks_exact_mut(width.max(1)).zip(self.nodes).enumerate() {
            for (layer, out) in out.chunks_exact_mut(of_partners.len()).enumerate() {
                out.iter_mut()
                    .zip(&of_partners)
                    .for_each(|(out, other)| *out = shares[node as usize] * other);
                out[self.pairs.feature(row, node as usize, layer) % of_partners.len()] = 0.0;
            }
        }
    }
}
