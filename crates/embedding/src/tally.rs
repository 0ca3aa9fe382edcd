//! Each node's weight towards each bucket, counted in one pass over the edges.

use std::iter::Sum;
use std::num::NonZeroU32;
use std::ops::{Add, AddAssign, Range};

use blockshift_linalg::dense::product;
use blockshift_network::{Series, Snapshot, Weights};
use faer::Mat;

use crate::buckets::Buckets;

/// Summed weight, and for signed networks the number of pairs it is summed over.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Amount {
    pub weight: f32,
    pub pairs: f32,
}

impl Amount {
    pub fn per_pair(self) -> f32 {
        self.weight / self.pairs.max(1.0)
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { weight: self.weight + other.weight, pairs: self.pairs + other.pairs }
    }
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<'a> Sum<&'a Amount> for Amount {
    fn sum<I: Iterator<Item = &'a Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), |sum, &amount| sum + amount)
    }
}

/// Amounts in rows and columns.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub columns: usize,
    pub amounts: Vec<Amount>,
}

impl Table {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, amounts: vec![Amount::default(); rows * columns] }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Amount]> {
        self.amounts.chunks_exact(self.columns)
    }

    pub fn row(&self, row: usize) -> &[Amount] {
        &self.amounts[row * self.columns..][..self.columns]
    }

    /// The table with each range of columns summed.
    pub fn merge_columns(&self, ranges: &[Range<usize>]) -> Self {
        let mut amounts = Vec::with_capacity(self.rows().len() * ranges.len());
        for row in self.rows() {
            amounts.extend(ranges.iter().map(|range| row[range.clone()].iter().sum::<Amount>()));
        }
        Self { columns: ranges.len(), amounts }
    }

    /// The table with rows of the same label summed.
    pub fn merge_rows(&self, labels: &[u32], count: usize) -> Self {
        let mut merged = Self::zeros(count, self.columns);
        for (row, &label) in self.rows().zip(labels) {
            let sums = &mut merged.amounts[label as usize * self.columns..];
            sums.iter_mut().zip(row).for_each(|(sum, &amount)| *sum += amount);
        }
        merged
    }
}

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

/// Where each node is counted: a row for each watched node, then one per community for all the others.
/// A directed series has the buckets twice, sent and received.
pub(crate) struct Counter<'a> {
    series: &'a Series,
    weighing: Weighing,
    slots: Vec<Option<Slot>>,
    buckets: usize,
    /// The community of each row.
    pub community_of_row: Vec<u32>,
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
    ) -> Self {
        let unwatched = |(&community, &bucket)| Slot::new(watched.len() + community as usize, bucket);
        let mut slots: Vec<Option<Slot>> =
            buckets.community_of.iter().zip(&buckets.bucket_of).map(unwatched).collect();
        for (row, &node) in watched.iter().enumerate() {
            slots[node as usize] = Slot::new(row, buckets.bucket_of[node as usize]);
        }
        without.iter().for_each(|&node| slots[node as usize] = None);
        let communities = watched.iter().map(|&node| buckets.community_of[node as usize]);
        let shifts = (0..=usize::from(series.is_directed())).map(|direction| direction * buckets.count());
        let shifted =
            |shift: usize| buckets.ranges.iter().map(move |range| range.start + shift..range.end + shift);
        Self {
            series,
            weighing,
            slots,
            buckets: buckets.count(),
            community_of_row: communities.chain(0..buckets.ranges.len() as u32).collect(),
            groups: shifts.flat_map(shifted).collect(),
        }
    }

    /// The table of some units together.
    pub fn count(&self, units: &[usize]) -> Table {
        let columns = self.buckets * (1 + usize::from(self.series.is_directed()));
        let mut table = Table::zeros(self.community_of_row.len(), columns);
        for snapshot in units.iter().map(|&unit| self.series.unit(unit)) {
            match snapshot {
                Snapshot::LowRank(factor) => self.add_correlations(factor, &mut table),
                _ => self.add_edges(snapshot, &mut table),
            }
            if self.series.weights() == Weights::Signed {
                self.add_pairs(snapshot, &mut table);
            }
        }
        table
    }

    fn add_edges(&self, snapshot: &Snapshot, Table { columns, amounts }: &mut Table) {
        let (columns, received) = (*columns, *columns - self.buckets);
        let (slots, weighing, amounts) = (&self.slots[..], self.weighing, &mut amounts[..]);
        snapshot.for_each_edge(self.series.is_directed(), move |edge| {
            if let (Some(from), Some(to)) = (slots[edge.source as usize], slots[edge.target as usize]) {
                let weight = weighing.of(edge.weight);
                amounts[from.row() * columns + to.bucket()].weight += weight;
                amounts[to.row() * columns + received + from.bucket()].weight += weight;
            }
        });
    }

    /// Summing samples by row and by bucket first avoids forming the correlation matrix.
    fn add_correlations(&self, factor: &Mat<f32>, table: &mut Table) {
        let mut by_row = Mat::<f32>::zeros(self.community_of_row.len(), factor.ncols());
        let mut by_bucket = Mat::<f32>::zeros(self.buckets, factor.ncols());
        let mut with_self = vec![0.0; factor.nrows()];
        for sample in 0..factor.ncols() {
            let (rows, buckets) = (by_row.col_as_slice_mut(sample), by_bucket.col_as_slice_mut(sample));
            for ((slot, &value), own) in
                self.slots.iter().zip(factor.col_as_slice(sample)).zip(&mut with_self)
            {
                if let Some(slot) = slot {
                    rows[slot.row()] += value;
                    buckets[slot.bucket()] += value;
                    *own += value * value;
                }
            }
        }
        let mut sums = product(by_bucket.as_ref(), by_row.transpose());
        for (slot, own) in self.slots.iter().zip(with_self).filter_map(|(slot, own)| Some(((*slot)?, own))) {
            sums[(slot.bucket(), slot.row())] -= own;
        }
        for (row, amounts) in table.amounts.chunks_exact_mut(self.buckets).enumerate() {
            amounts.iter_mut().zip(sums.col_as_slice(row)).for_each(|(amount, sum)| amount.weight += sum);
        }
    }

    fn add_pairs(&self, snapshot: &Snapshot, Table { columns, amounts }: &mut Table) {
        let present = snapshot.presence(self.slots.len(), self.series.is_directed());
        let (mut in_row, mut in_bucket) = (vec![0.0; self.community_of_row.len()], vec![0.0; self.buckets]);
        for slot in self.slots.iter().zip(present).filter_map(|(slot, present)| slot.filter(|_| present)) {
            in_row[slot.row()] += 1.0;
            in_bucket[slot.bucket()] += 1.0;
            for own in (slot.bucket()..*columns).step_by(self.buckets) {
                amounts[slot.row() * *columns + own].pairs -= 1.0;
            }
        }
        for (row, members) in amounts.chunks_exact_mut(*columns).zip(in_row) {
            for direction in row.chunks_exact_mut(self.buckets) {
                direction
                    .iter_mut()
                    .zip(&in_bucket)
                    .for_each(|(amount, others)| amount.pairs += members * others);
            }
        }
    }
}
