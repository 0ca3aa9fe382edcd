//! What is removed from a frame's cells before they are compared: the strata's means, and the covariates.

use blockshift_linalg::dense::{Svd, multiply_add_f64, product_f64, thin_svd};
use blockshift_resample::members;
use faer::Mat;

use crate::timeline::mean;
use crate::{Cell, Timeline};

/// Covariates are scaled to at most 1, and a combination of them that is shorter than this is rounding error.
const COLLINEAR: f64 = 1e-9;

/// Orthonormal vectors over the cells that span both.
pub(crate) fn basis(timeline: &Timeline, cells: &[Cell]) -> Mat<f64> {
    let strata = members(&cells.iter().map(|cell| cell.stratum).collect::<Vec<_>>());
    let mut basis = Mat::zeros(cells.len(), strata.len());
    for (column, stratum) in strata.iter().enumerate() {
        stratum.iter().for_each(|&cell| basis[(cell, column)] = (stratum.len() as f64).sqrt().recip());
    }
    let mut effects = covariate_effects(timeline, cells);
    let means = product_f64(basis.transpose(), effects.as_ref());
    multiply_add_f64(effects.as_mut(), basis.as_ref(), means.as_ref(), -1.0);
    let Svd { left, values, .. } = thin_svd(effects.as_ref());
    let rank = values.iter().filter(|&&value| value > COLLINEAR).count();
    basis.resize_with(cells.len(), strata.len() + rank, |cell, column| left[(cell, column - strata.len())]);
    basis
}

/// The covariates as they act on residuals, which grow with the root of a cell's size.
fn covariate_effects(timeline: &Timeline, cells: &[Cell]) -> Mat<f64> {
    let units: Vec<usize> = cells.iter().flat_map(|cell| cell.units.iter().copied()).collect();
    let mut effects = Mat::zeros(cells.len(), timeline.covariates.len());
    for (column, values) in timeline.covariates.iter().enumerate() {
        let centre = mean(values, &units);
        let range = units.iter().map(|&unit| (values[unit] - centre).abs()).fold(0.0, f64::max);
        for (row, cell) in cells.iter().enumerate().filter(|_| range > 1e-12 * centre.abs()) {
            effects[(row, column)] =
                (mean(values, &cell.units) - centre) / range * (cell.units.len() as f64).sqrt();
        }
    }
    effects
}
