//! Numbers by feature and bin.

use std::ops::Range;

use blockshift_linalg::vectorised;
use faer::{Mat, MatMut, MatRef};

use crate::link::{Amount, Link};

/// A matrix with a column per bin. Consecutive features make up a row of the table, such as one node's.
#[derive(Debug, Clone)]
pub struct Table {
    pub(crate) values: Mat<f32>,
    /// Where each row starts, and the last one ends.
    pub(crate) starts: Vec<usize>,
    /// Each row's number of features, with those that were left out.
    pub(crate) widths: Vec<u32>,
}

impl Table {
    pub(crate) fn zeros(starts: Vec<usize>, bins: usize) -> Self {
        let widths = starts.windows(2).map(|ends| (ends[1] - ends[0]) as u32).collect();
        Self { values: Mat::zeros(starts[starts.len() - 1], bins), starts, widths }
    }

    /// With room for only the `kept` features of those rows, which are in increasing order.
    pub(crate) fn zeros_at(starts: Vec<usize>, kept: &[u32], bins: usize) -> Self {
        let (mut table, mut place) = (Self::zeros(starts, 0), 0);
        for start in &mut table.starts {
            place += kept[place..].iter().take_while(|&&feature| (feature as usize) < *start).count();
            *start = place;
        }
        Self { values: Mat::zeros(kept.len(), bins), ..table }
    }

    /// All features.
    pub fn values(&self) -> MatRef<'_, f32> {
        self.values.as_ref()
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The features of one row.
    pub fn row(&self, row: usize) -> MatRef<'_, f32> {
        self.rows_between(row..row + 1)
    }

    /// The features of consecutive rows.
    pub fn rows_between(&self, rows: Range<usize>) -> MatRef<'_, f32> {
        self.values.subrows(self.starts[rows.start], self.starts[rows.end] - self.starts[rows.start])
    }

    /// With zeros in these rows.
    pub(crate) fn without(mut self, rows: &[usize]) -> Self {
        for &row in rows {
            let features = self.features_of(row);
            self.values.subrows_mut(features.start, features.len()).fill(0.0);
        }
        self
    }

    /// The features, so many at a time, so that threads can work on them.
    pub(crate) fn strips_mut(&mut self, length: usize) -> Vec<MatMut<'_, f32>> {
        let (mut strips, mut rest) = (Vec::new(), self.values.as_mut());
        while rest.nrows() > 0 {
            let length = length.min(rest.nrows());
            let (strip, others) = rest.split_at_row_mut(length);
            strips.push(strip);
            rest = others;
        }
        strips
    }

    pub(crate) fn features_of(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }
}

/// The starts of `rows` rows of `width` features.
pub(crate) fn even_starts(rows: usize, width: usize) -> Vec<usize> {
    (0..=rows).map(|row| row * width).collect()
}

/// Each column as a slice, so that threads can fill them.
pub(crate) fn columns_mut(matrix: MatMut<'_, f32>) -> Vec<&mut [f32]> {
    matrix
        .col_iter_mut()
        .map(|column| column.try_as_col_major_mut().map_or(&mut [][..], |own| own.as_slice_mut()))
        .collect()
}

/// A table of summed weights, with the pairs behind them where the link needs those.
#[derive(Debug, Clone)]
pub(crate) struct Amounts {
    pub weights: Table,
    pub pairs: Mat<f32>,
    pub pooled: [Vec<f32>; 2],
}

impl Amounts {
    /// With room for the pairs behind some `weights`.
    pub fn new(weights: Table, link: Link) -> Self {
        let (features, bins) = weights.values.shape();
        let pairs = Mat::zeros(if link == Link::Identity { features } else { 0 }, bins);
        Self { weights, pairs, pooled: Default::default() }
    }

    /// Each bin's weights and pairs, to be filled.
    pub fn bins_mut(&mut self) -> Vec<[&mut [f32]; 2]> {
        columns_mut(self.weights.values.as_mut())
            .into_iter()
            .zip(columns_mut(self.pairs.as_mut()))
            .map(Into::into)
            .collect()
    }

    /// Adds up the bins, once they are filled.
    pub fn pool(&mut self) {
        self.pooled = [&self.weights.values, &self.pairs].map(|matrix| {
            let mut sums = vec![0.0; matrix.nrows()];
            for bin in (0..matrix.ncols()).map(|bin| matrix.col_as_slice(bin)) {
                vectorised(
                    #[inline(always)]
                    || sums.iter_mut().zip(bin).for_each(|(sum, value)| *sum += value),
                );
            }
            sums
        });
    }

    pub fn bin(&self, bin: usize) -> Column<'_> {
        Column::new(self.weights.values.col_as_slice(bin), self.pairs.col_as_slice(bin))
    }

    /// The pairs behind a bin's weights, which may have been taken away. Where none are kept, none are read.
    pub fn pairs_in(&self, bin: usize) -> &[f32] {
        Column::new(&self.pooled[0], self.pairs.col_as_slice(bin)).pairs
    }

    pub fn pooled(&self) -> Column<'_> {
        Column::new(&self.pooled[0], &self.pooled[1])
    }
}

/// The amounts of one bin, or of all together.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Column<'a> {
    weights: &'a [f32],
    pairs: &'a [f32],
}

impl<'a> Column<'a> {
    /// Where no pairs are kept none are read, and the weights stand in so that loops need no branch.
    fn new(weights: &'a [f32], pairs: &'a [f32]) -> Self {
        Self { weights, pairs: if pairs.is_empty() { weights } else { pairs } }
    }

    #[inline]
    pub fn at(self, feature: usize) -> Amount {
        Amount { weight: self.weights[feature], pairs: self.pairs[feature] }
    }

    #[inline]
    pub fn over(self, features: Range<usize>) -> impl Iterator<Item = Amount> + Clone + 'a {
        let pairs = &self.pairs[features.clone()];
        self.weights[features].iter().zip(pairs).map(|(&weight, &pairs)| Amount { weight, pairs })
    }

    pub fn all(self) -> impl Iterator<Item = Amount> + Clone + 'a {
        self.over(0..self.weights.len())
    }
}
