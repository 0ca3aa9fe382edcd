//! Summed weights in rows and columns: small tables of blocks, and tall ones with a row for each node.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Range};

use faer::ColRef;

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

/// A few amounts, row by row.
#[derive(Debug, Clone)]
pub(crate) struct Table {
    pub columns: usize,
    pub amounts: Vec<Amount>,
}

impl Table {
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Amount]> {
        self.amounts.chunks_exact(self.columns)
    }

    pub fn transposed(&self) -> Self {
        let amounts = (0..self.columns).flat_map(|column| self.rows().map(move |row| row[column])).collect();
        Self { columns: self.rows().len(), amounts }
    }

    /// The table with each range of columns summed.
    pub fn merge_columns(&self, ranges: &[Range<usize>]) -> Self {
        let sums = self.rows().flat_map(|row| ranges.iter().map(|range| row[range.clone()].iter().sum()));
        Self { columns: ranges.len(), amounts: sums.collect() }
    }
}

/// A column's weights and its pairs.
pub(crate) type Column<'a> = (&'a [f32], &'a [f32]);

/// Amounts column by column, so that the work on them runs along the nodes in vector registers.
#[derive(Debug, Clone)]
pub(crate) struct Tall {
    pub rows: usize,
    pub weights: Vec<f32>,
    /// Empty unless the weights are signed.
    pub pairs: Vec<f32>,
}

impl Tall {
    pub fn zeros(rows: usize, columns: usize, signed: bool) -> Self {
        Self {
            rows,
            weights: vec![0.0; rows * columns],
            pairs: vec![0.0; if signed { rows * columns } else { 0 }],
        }
    }

    pub fn columns(&self) -> usize {
        self.weights.len() / self.rows
    }

    pub fn column(&self, column: usize) -> Column<'_> {
        let range = column * self.rows..(column + 1) * self.rows;
        (&self.weights[range.clone()], self.pairs.get(range).unwrap_or_default())
    }

    /// A column's amounts.
    pub fn amounts(&self, column: usize) -> impl Iterator<Item = Amount> {
        let (weights, pairs) = self.column(column);
        let amount =
            |(row, &weight): (usize, &f32)| Amount { weight, pairs: pairs.get(row).copied().unwrap_or(0.0) };
        weights.iter().enumerate().map(amount)
    }

    /// Adds a share of another of the same shape.
    pub fn add(&mut self, other: &Self, share: f32) {
        add_to(&mut self.weights, &other.weights, share);
        add_to(&mut self.pairs, &other.pairs, share);
    }

    /// The same with each range of columns summed.
    pub fn merge_columns(&self, ranges: &[Range<usize>]) -> Self {
        self.map(self.rows, |values| {
            let mut merged = vec![0.0; self.rows * ranges.len()];
            for (sums, range) in merged.chunks_exact_mut(self.rows).zip(ranges) {
                range.clone().for_each(|column| add_to(sums, &values[column * self.rows..], 1.0));
            }
            merged
        })
    }

    /// The same with only these rows.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        self.map(rows.len(), |values| {
            values.chunks_exact(self.rows).flat_map(|column| rows.iter().map(|&row| column[row])).collect()
        })
    }

    /// The table in which the `runs` of rows with the same label are summed.
    pub fn merge_rows(&self, runs: &[(usize, Range<usize>)], count: usize) -> Table {
        let merged = self.map(count, |values| {
            let mut merged = vec![0.0; count * self.columns()];
            for (sums, column) in merged.chunks_exact_mut(count).zip(values.chunks_exact(self.rows)) {
                runs.iter().for_each(|(label, rows)| {
                    sums[*label] += ColRef::from_slice(&column[rows.clone()]).sum()
                });
            }
            merged
        });
        let amounts = (0..merged.columns()).flat_map(|column| merged.amounts(column)).collect();
        Table { columns: count, amounts }.transposed()
    }

    fn map(&self, rows: usize, reshape: impl Fn(&[f32]) -> Vec<f32>) -> Self {
        let pairs = if self.pairs.is_empty() { Vec::new() } else { reshape(&self.pairs) };
        Self { rows, weights: reshape(&self.weights), pairs }
    }
}

pub(crate) fn add_to(sums: &mut [f32], values: &[f32], share: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += share * value);
}
