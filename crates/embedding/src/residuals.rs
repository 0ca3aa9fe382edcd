//! One component's residuals over the bins of a segment, centred and with their rows made comparable.

use blockshift_linalg::Gram;
use blockshift_linalg::dense::{multiply_add, narrow, product};
use faer::Mat;
use rayon::prelude::*;

use crate::table::columns_mut;
use crate::{BinnedSegment, Component, Table};

/// Pearson residuals have about unit variance, so a row whose sum of squares stays below this is rounding error.
const ROUNDING: f64 = 1e-7;
/// The features that one thread multiplies at a time.
const BATCH: usize = 1 << 13;

/// Residuals without the strata's means and the covariates.
#[derive(Debug, Clone)]
pub struct Residuals {
    /// What they measure.
    pub component: Component,
    /// Each row's node, if the component is per node.
    pub nodes: Vec<u32>,
    /// The residuals. Rows are scaled, but the whole keeps its sum of squares.
    pub table: Table,
    /// Each row's sum of squares.
    pub row_squares: Vec<f64>,
    /// The inner products of the bins.
    pub gram: Gram,
}

impl Residuals {
    /// Each row is divided by its spread, shrunk halfway to the mean: bursty nodes must not drown the others,
    /// and nearly silent ones must not be blown up.
    pub(crate) fn new(
        component: Component,
        nodes: Vec<u32>,
        mut table: Table,
        segment: &BinnedSegment,
    ) -> Self {
        let nuisance = narrow(segment.nuisance.as_ref());
        let along = product(table.values(), nuisance.as_ref());
        multiply_add(table.values.as_mut(), along.as_ref(), nuisance.transpose(), -1.0);

        let mut row_squares = row_squares(&table);
        row_squares
            .iter_mut()
            .filter(|own| **own < ROUNDING * segment.bins().len() as f64)
            .for_each(|own| *own = 0.0);
        let total: f64 = row_squares.iter().sum();
        let mean = total / row_squares.iter().filter(|own| **own > 0.0).count().max(1) as f64;
        let balanced = |own: f64| if own > 0.0 { own / own.midpoint(mean) } else { 0.0 };
        let rescaling =
            total / row_squares.iter().map(|&own| balanced(own)).sum::<f64>().max(f64::MIN_POSITIVE);
        let mut factors = vec![0.0; table.values.nrows()];
        for (row, own) in row_squares.iter_mut().enumerate().filter(|(_, own)| **own > 0.0) {
            let before = std::mem::replace(own, rescaling * balanced(*own));
            factors[table.features_of(row)].fill((*own / before).sqrt() as f32);
        }
        columns_mut(&mut table.values).into_par_iter().for_each(|column| {
            column.iter_mut().zip(&factors).for_each(|(value, factor)| *value *= factor);
        });
        Self { component, nodes, gram: gram(&table), table, row_squares }
    }

    /// The number of features in the rows that vary, and at least 1.
    pub fn features(&self) -> usize {
        let varying = (0..self.table.rows()).filter(|&row| self.row_squares[row] > 0.0);
        varying.map(|row| self.table.features_of(row).len()).sum::<usize>().max(1)
    }

    /// The mean square of those features. It is about 1 where counts have only sampling noise.
    pub fn dispersion(&self) -> f64 {
        self.gram.trace() / (self.features() * self.gram.points()) as f64
    }
}

pub(crate) fn row_squares(table: &Table) -> Vec<f64> {
    let mut squares = vec![0.0; table.values.nrows()];
    for bin in 0..table.values.ncols() {
        squares
            .iter_mut()
            .zip(table.values.col_as_slice(bin))
            .for_each(|(sum, value)| *sum += f64::from(value * value));
    }
    (0..table.rows()).map(|row| squares[table.features_of(row)].iter().sum()).collect()
}

fn gram(table: &Table) -> Gram {
    let (features, bins) = table.values.shape();
    let batch = |first: usize| Gram::of(table.values.subrows(first, BATCH.min(features - first))).0;
    let batches: Vec<Mat<f64>> = (0..features).into_par_iter().step_by(BATCH).map(batch).collect();
    Gram(batches.iter().fold(Mat::zeros(bins, bins), |sum, batch| sum + batch))
}
