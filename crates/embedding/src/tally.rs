//! Each node's weight towards each bucket, counted in one pass over the edges.

use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use blockshift_linalg::dense::multiply_add;
use blockshift_network::{Edge, Series, Snapshot, Weights};
use faer::{Mat, MatMut};

use crate::buckets::Buckets;
use crate::swaps::Swaps;
use crate::table::{Tall, add_to};

/// A unit's counts are kept if it holds this many times as many numbers, so they add little memory.
const WORTH_KEEPING: usize = 3;

/// How an edge's weight counts.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Weighing {
    /// Roots keep a few heavy ties from drowning the rest.
    pub root: bool,
    pub factor: f32,
}

impl Weighing {
    #[inline]
    pub fn of(self, weight: f32) -> f32 {
        self.factor * if self.root { weight.sqrt() } else { weight }
    }
}

/// A node's row and bucket in four bytes, since edges look nodes up at random and the cache is small.
#[derive(Clone, Copy)]
struct Slot(NonZeroU32);

impl Slot {
    /// Enough for two buckets in each of the most communities; the rest is enough for the most watched rows.
    const BUCKET_BITS: u32 = 10;

    fn new(row: usize, bucket: u32) -> Option<Self> {
        NonZeroU32::new((row as u32 + 1) << Self::BUCKET_BITS | bucket).map(Self)
    }

    fn row(self) -> usize {
        (self.0.get() >> Self::BUCKET_BITS) as usize - 1
    }

    fn bucket(self) -> usize {
        (self.0.get() % (1 << Self::BUCKET_BITS)) as usize
    }
}

/// Each unit's counts, once they are made. An analysis looks at a unit a dozen times.
#[derive(Clone, Default)]
pub(crate) struct Memo(Vec<Arc<OnceLock<Tall>>>);

impl Memo {
    /// Keeps nothing unless the units are large beside counts of this many `amounts`.
    pub fn new(series: &Series, amounts: usize) -> Self {
        let numbers = |snapshot: &Snapshot| match snapshot {
            Snapshot::Sparse(edges) => edges.len(),
            Snapshot::Dense(matrix) | Snapshot::LowRank(matrix) => matrix.nrows() * matrix.ncols(),
        };
        let pays =
            series.units().map(numbers).sum::<usize>() >= WORTH_KEEPING * amounts * series.unit_count();
        Self(series.units().filter(|_| pays).map(|_| Arc::default()).collect())
    }

    pub fn is_kept(&self) -> bool {
        !self.0.is_empty()
    }

    /// The memo of a selection of the units.
    pub fn select(&self, units: &[usize]) -> Self {
        Self(units.iter().filter_map(|&unit| self.0.get(unit).cloned()).collect())
    }
}

/// Where each node is counted: a row for each watched node, then one per community for all the others.
/// A directed series has the buckets twice, sent and received.
pub(crate) struct Counter<'a> {
    series: &'a Series,
    weighing: Weighing,
    slots: Vec<Option<Slot>>,
    /// The units in which some nodes have traded places, and the slots there.
    swapped: (&'a [usize], Vec<Option<Slot>>),
    buckets: usize,
    /// The rows that are counted.
    height: usize,
    /// Where the counts of single units are kept, and which of their rows are wanted.
    memo: Option<(&'a Memo, Vec<usize>)>,
    community_of_row: Vec<u32>,
    /// Neighbouring rows of one community. The fewer they are, the quicker the work on them.
    pub runs: Vec<(usize, Range<usize>)>,
    /// The columns of each community, for each direction in turn.
    pub groups: Vec<Range<usize>>,
}

impl<'a> Counter<'a> {
    pub fn new(
        series: &'a Series,
        weighing: Weighing,
        buckets: &Buckets,
        watched: &[u32],
        without: &[u32],
        swaps: &'a Swaps,
    ) -> Self {
        let unwatched = |(&community, &bucket)| Slot::new(watched.len() + community as usize, bucket);
        let mut slots: Vec<Option<Slot>> =
            buckets.community_of.iter().zip(&buckets.bucket_of).map(unwatched).collect();
        for (row, &node) in watched.iter().enumerate() {
            slots[node as usize] = Slot::new(row, buckets.bucket_of[node as usize]);
        }
        without.iter().for_each(|&node| slots[node as usize] = None);
        let mut swapped = if swaps.pairs.is_empty() { Vec::new() } else { slots.clone() };
        swaps.pairs.iter().for_each(|&[a, b]| swapped.swap(a, b));
        let communities = watched.iter().map(|&node| buckets.community_of[node as usize]);
        let community_of_row: Vec<u32> = communities.chain(0..buckets.ranges.len() as u32).collect();
        let shifts = (0..=usize::from(series.is_directed())).map(|direction| direction * buckets.count());
        let shifted =
            |shift: usize| buckets.ranges.iter().map(move |range| range.start + shift..range.end + shift);
        Self {
            series,
            weighing,
            slots,
            swapped: (&swaps.units, swapped),
            buckets: buckets.count(),
            height: watched.len() + buckets.ranges.len(),
            memo: None,
            runs: runs(&community_of_row),
            community_of_row,
            groups: shifts.flat_map(shifted).collect(),
        }
    }

    /// The same through a memo, for only these of the watched `rows`. The others must have no ties.
    pub fn remembering(self, memo: &'a Memo, mut rows: Vec<usize>) -> Self {
        let communities = self.groups.len() / (1 + usize::from(self.series.is_directed()));
        rows.extend(self.height - communities..self.height);
        let community_of_row: Vec<u32> = rows.iter().map(|&row| self.community_of_row[row]).collect();
        Self { memo: Some((memo, rows)), runs: runs(&community_of_row), community_of_row, ..self }
    }

    /// The rows of the counts.
    pub fn rows(&self) -> usize {
        self.community_of_row.len()
    }

    /// The counts of some units together.
    pub fn count(&self, units: &[usize]) -> Tall {
        let Some((memo, rows)) = &self.memo else { return self.count_afresh(units) };
        let mut sums = self.count_afresh(&[]);
        units.iter().for_each(|&unit| sums.add(memo.0[unit].get_or_init(|| self.count_afresh(&[unit])), 1.0));
        if rows.len() == self.height { sums } else { sums.select_rows(rows) }
    }

    fn count_afresh(&self, units: &[usize]) -> Tall {
        let (directed, signed) = (self.series.is_directed(), self.series.weights() == Weights::Signed);
        let mut sums = Tall::zeros(self.height, self.buckets * (1 + usize::from(directed)), signed);
        for unit in units {
            let slots =
                if self.swapped.0.binary_search(unit).is_ok() { &self.swapped.1 } else { &self.slots };
            let snapshot = self.series.unit(*unit);
            match snapshot {
                Snapshot::LowRank(factor) => self.add_correlations(slots, factor, &mut sums.weights),
                _ => self.add_edges(slots, snapshot, &mut sums.weights),
            }
            if signed {
                self.add_pairs(slots, snapshot, &mut sums.pairs);
            }
        }
        sums
    }

    fn add_edges(&self, slots: &[Option<Slot>], snapshot: &Snapshot, weights: &mut [f32]) {
        let (weighing, height) = (self.weighing, self.height);
        let received = weights.len() - self.buckets * height;
        let places = move |edge: Edge| match (slots[edge.source as usize], slots[edge.target as usize]) {
            (Some(from), Some(to)) => (
                to.bucket() * height + from.row(),
                received + from.bucket() * height + to.row(),
                weighing.of(edge.weight),
            ),
            _ => (0, 0, 0.0),
        };
        snapshot.scatter_edges(self.series.is_directed(), places, |(sent, received, weight)| {
            weights[sent] += weight;
            weights[received] += weight;
        });
    }

    /// Summing samples by row and by bucket first avoids forming the correlation matrix.
    fn add_correlations(&self, slots: &[Option<Slot>], factor: &Mat<f32>, weights: &mut [f32]) {
        let mut by_row = Mat::<f32>::zeros(self.height, factor.ncols());
        let mut by_bucket = Mat::<f32>::zeros(self.buckets, factor.ncols());
        let mut with_self = vec![0.0; factor.nrows()];
        for sample in 0..factor.ncols() {
            let (rows, buckets) = (by_row.col_as_slice_mut(sample), by_bucket.col_as_slice_mut(sample));
            let values = factor.col_as_slice(sample);
            with_self.iter_mut().zip(values).for_each(|(own, value)| *own += value * value);
            for (slot, &value) in slots.iter().zip(values) {
                if let Some(slot) = slot {
                    rows[slot.row()] += value;
                    buckets[slot.bucket()] += value;
                }
            }
        }
        let sums = MatMut::from_column_major_slice_mut(weights, self.height, self.buckets);
        multiply_add(sums, by_row.as_ref(), by_bucket.transpose(), 1.0);
        for (slot, own) in slots.iter().zip(with_self).filter_map(|(slot, own)| Some(((*slot)?, own))) {
            weights[slot.bucket() * self.height + slot.row()] -= own;
        }
    }

    fn add_pairs(&self, slots: &[Option<Slot>], snapshot: &Snapshot, pairs: &mut [f32]) {
        let present = snapshot.presence(slots.len(), self.series.is_directed());
        let (mut in_row, mut in_bucket) = (vec![0.0; self.height], vec![0.0; self.buckets]);
        for slot in slots.iter().zip(present).filter_map(|(slot, present)| slot.filter(|_| present)) {
            in_row[slot.row()] += 1.0;
            in_bucket[slot.bucket()] += 1.0;
            for direction in pairs.chunks_exact_mut(self.buckets * self.height) {
                direction[slot.bucket() * self.height + slot.row()] -= 1.0;
            }
        }
        for (column, &others) in pairs.chunks_exact_mut(self.height).zip(in_bucket.iter().cycle()) {
            add_to(column, &in_row, others);
        }
    }
}

fn runs(labels: &[u32]) -> Vec<(usize, Range<usize>)> {
    let mut end = 0;
    let place = |run: &[u32]| {
        end += run.len();
        (run[0] as usize, end - run.len()..end)
    };
    labels.chunk_by(|a, b| a == b).map(place).collect()
}
