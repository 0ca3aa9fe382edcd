//! One component's residuals over the bins of a segment, centred and with their rows made comparable.

use std::sync::Arc;

use blockshift_linalg::dense::{multiply_add, narrow, product};
use blockshift_linalg::{Gram, vectorised};
use faer::{Mat, MatMut};
use rayon::prelude::*;

use crate::table::columns_mut;
use crate::{BinnedSegment, Component, Table};

/// Pearson residuals have about unit variance, so a row whose sum of squares stays below this is rounding error.
const ROUNDING: f64 = 1e-7;
/// The features that one thread works on at a time, which stay in its cache.
const STRIP: usize = 1 << 11;

/// Residuals without the strata's means and the covariates.
#[derive(Debug, Clone)]
pub struct Residuals {
    /// What they measure.
    pub component: Component,
    /// Each row's node, if the component is per node.
    pub nodes: Vec<u32>,
    /// The residuals. Rows are scaled, but the whole keeps its sum of squares. Features that never have a weight may be left out.
    pub table: Arc<Table>,
    /// Each row's sum of squares.
    pub row_squares: Vec<f64>,
    /// The inner products of the bins.
    pub gram: Gram,
    /// The number of features in the rows that vary, and at least 1.
    pub features: usize,
    /// The share of the nodes that come or go within the segment.
    pub turnover: f64,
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
        let (nuisance, length) = (narrow(segment.nuisance()), STRIP.max(4 * segment.bins().len()));
        let centre = |mut strip: MatMut<f32>| {
            let along = product(strip.as_ref(), nuisance.as_ref());
            multiply_add(strip.as_mut(), along.as_ref(), nuisance.transpose(), -1.0);
            squares(strip)
        };
        let squares: Vec<Vec<f64>> = table.strips_mut(length).into_par_iter().map(centre).collect();
        let mut row_squares = by_row(&table, &squares.concat());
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
        let strips = table.strips_mut(length).into_par_iter().zip(factors.par_chunks(length));
        let grams: Vec<Gram> = strips.map(|(strip, factors)| scale(strip, factors)).collect();
        let mut gram = Mat::zeros(segment.bins().len(), segment.bins().len());
        grams.iter().for_each(|own| gram += &own.0);
        let varying = (0..table.rows()).filter(|&row| row_squares[row] > 0.0);
        let features = varying.map(|row| table.widths[row] as usize).sum::<usize>().max(1);
        Self {
            component,
            nodes,
            gram: Gram(gram),
            table: Arc::new(table),
            row_squares,
            features,
            turnover: 0.0,
        }
    }

    /// With no rows, but still with the inner products of all.
    pub(crate) fn without_rows(&self) -> Self {
        Self { table: Arc::new(Table::zeros(vec![0], self.gram.points())), ..self.clone() }
    }

    /// The mean square of the features that vary. It is about 1 where counts have only sampling noise.
    pub fn dispersion(&self) -> f64 {
        self.gram.trace() / (self.features * self.gram.points()) as f64
    }
}

pub(crate) fn row_squares(mut table: Table) -> Vec<f64> {
    let squares: Vec<Vec<f64>> = table.strips_mut(STRIP).into_par_iter().map(squares).collect();
    by_row(&table, &squares.concat())
}

fn by_row(table: &Table, by_feature: &[f64]) -> Vec<f64> {
    (0..table.rows()).map(|row| by_feature[table.features_of(row)].iter().sum()).collect()
}

/// Each feature's sum of squares.
fn squares(strip: MatMut<f32>) -> Vec<f64> {
    let mut sums = vec![0.0; strip.nrows()];
    for column in columns_mut(strip) {
        vectorised(
            #[inline(always)]
            || sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += f64::from(*value * *value)),
        );
    }
    sums
}

/// Multiplies each feature by its factor, and gives the inner products of the bins.
fn scale(mut strip: MatMut<f32>, factors: &[f32]) -> Gram {
    for column in columns_mut(strip.as_mut()) {
        vectorised(
            #[inline(always)]
            || column.iter_mut().zip(factors).for_each(|(value, factor)| *value *= factor),
        );
    }
    Gram::of(strip.as_ref())
}
