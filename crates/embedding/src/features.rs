//! One family's features over the cells of a frame, and how they are made comparable.

use blockshift_linalg::dense::{gram, multiply_add, narrow, product, widen};
use faer::{Mat, MatRef};

use crate::{Family, Frame, median};

/// Residuals have about unit variance, so a family that stays below this holds only rounding error.
const ROUNDING: f32 = 1e-3;

/// A cell's norm is shrunk towards the typical one by this many features' worth.
const DOUBT_PER_NODE: f64 = 2.0;
/// Caps a single feature at about 4.5 standard deviations.
const DOUBT_OVERALL: f64 = 48.0;
/// Keeps a nearly empty cell from being blown up to full size.
const LEAST_DOUBT: f64 = 0.04;

/// A matrix with a column per cell. Each row of the family, such as a node, has `width` features: first come
/// the first ones of all rows, then the second ones, and so on.
#[derive(Debug, Clone)]
pub struct Features {
    /// What they measure.
    pub family: Family,
    /// The features of one node, or of the whole family if it is not per node.
    pub width: usize,
    /// The features of each cell.
    pub values: Mat<f32>,
    /// The mean square of the centred residuals, before any scaling.
    pub dispersion: f64,
}

impl Features {
    /// Residuals with the strata's means and the covariates removed.
    pub(crate) fn centred(family: Family, width: usize, residuals: Mat<f32>, frame: &Frame) -> Self {
        let mut features = Self { family, width, values: residuals, dispersion: 0.0 };
        features.centre(frame);
        if features.cells().flatten().all(|value| value.abs() < ROUNDING) {
            features.values.fill(0.0);
        }
        let entries = features.values.nrows() * features.values.ncols();
        features.dispersion = features.cell_energies().iter().sum::<f64>() / entries.max(1) as f64;
        features
    }

    /// The number of rows of the family.
    pub fn rows(&self) -> usize {
        self.values.nrows() / self.width
    }

    /// Each cell's features.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        (0..self.values.ncols()).map(|cell| self.values.col_as_slice(cell))
    }

    /// The inner products of the cells.
    pub fn gram(&self) -> Mat<f64> {
        widen(gram(self.values.as_ref()).as_ref())
    }

    /// Each row's sum of squares.
    pub fn row_energies(&self) -> Vec<f64> {
        let mut squares = vec![0.0_f32; self.rows()];
        for feature in self.cells().flat_map(|cell| cell.chunks_exact(self.rows())) {
            squares.iter_mut().zip(feature).for_each(|(sum, value)| *sum += value * value);
        }
        squares.into_iter().map(f64::from).collect()
    }

    /// Some of the rows, each counting by its weight in inner products.
    #[must_use]
    pub fn weighted_rows(&self, rows: &[(usize, f64)]) -> Self {
        let values = Mat::from_fn(rows.len() * self.width, self.values.ncols(), |feature, cell| {
            let (row, weight) = rows[feature % rows.len()];
            weight.sqrt() as f32 * self.values[(feature / rows.len() * self.rows() + row, cell)]
        });
        Self { values, ..*self }
    }

    /// Multiplies each row by its factor.
    fn scale_rows(&mut self, factors: &[f64]) {
        let factors = factors.iter().map(|&factor| factor as f32).collect::<Vec<_>>().repeat(self.width);
        for cell in 0..self.values.ncols() {
            self.values
                .col_as_slice_mut(cell)
                .iter_mut()
                .zip(&factors)
                .for_each(|(value, factor)| *value *= factor);
        }
    }

    /// Divides each row by its spread, shrunk halfway to the mean: bursty nodes must not drown the others,
    /// and nearly silent ones must not be blown up.
    pub fn balance_rows(&mut self) {
        let energies = self.row_energies();
        let mean = energies.iter().sum::<f64>() / energies.len() as f64;
        if mean > 0.0 {
            self.scale_rows(
                &energies.iter().map(|own| own.midpoint(mean).sqrt().recip()).collect::<Vec<_>>(),
            );
        }
    }

    /// Gives the cells about equal norms, so that busy days count like quiet ones. The norm of a total or a
    /// block table is mostly its signal, so there only the extremes are pulled in.
    pub(crate) fn equalise_cells(&mut self, strata: &[Vec<usize>]) {
        let features = self.values.nrows() as f64;
        let doubt = if self.family.is_per_node() {
            DOUBT_PER_NODE / features
        } else {
            DOUBT_OVERALL / features.sqrt()
        };
        self.divide_by_noise(&self.cell_energies(), doubt, strata);
    }

    /// Divides each cell by the root of its energy, to which a share `doubt` of the typical one is added.
    ///
    /// Each stratum is centred again, by precision. Quiet cells would otherwise share the noisy cells' error
    /// in the mean, magnified, and a change of noise would look like a change of network.
    pub(crate) fn divide_by_noise(&mut self, energies: &[f64], doubt: f64, strata: &[Vec<usize>]) {
        let mean = energies.iter().sum::<f64>() / energies.len() as f64;
        let typical = median(energies.iter().copied()).max(mean / 10.0);
        let precision = |cell: usize| typical / (energies[cell] + (doubt + LEAST_DOUBT) * typical);
        for cells in strata.iter().filter(|_| mean > 0.0) {
            let total: f64 = cells.iter().map(|&cell| precision(cell)).sum();
            let mut centre = vec![0.0; self.values.nrows()];
            for &cell in cells {
                let share = (precision(cell) / total) as f32;
                centre
                    .iter_mut()
                    .zip(self.values.col_as_slice(cell))
                    .for_each(|(sum, value)| *sum += share * value);
            }
            for &cell in cells {
                let factor = precision(cell).sqrt() as f32;
                let values = self.values.col_as_slice_mut(cell).iter_mut();
                values.zip(&centre).for_each(|(value, centre)| *value = factor * (*value - centre));
            }
        }
    }

    /// Removes the strata's means and the covariates.
    pub(crate) fn centre(&mut self, frame: &Frame) {
        let along = product(self.values.as_ref(), frame.nuisance.as_ref());
        multiply_add(self.values.as_mut(), along.as_ref(), frame.nuisance.transpose(), -1.0);
    }

    /// Replaces the cells by these combinations of them.
    pub(crate) fn mix_cells(&mut self, combinations: MatRef<f64>) {
        self.values = product(self.values.as_ref(), narrow(combinations).as_ref());
    }

    /// Each cell's sum of squares.
    pub fn cell_energies(&self) -> Vec<f64> {
        self.values.col_iter().map(|cell| f64::from(cell.squared_norm_l2())).collect()
    }
}
