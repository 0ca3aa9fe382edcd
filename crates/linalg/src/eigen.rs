//! Leading eigenpairs by a block Krylov method with thick restarts.

mod basis;

use faer::{Mat, MatRef};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::Operator;
use crate::dense::{multiply_add, product};
pub use basis::orthonormal;
use basis::{Basis, Ritz, norm};

/// Residuals below this share of the matrix's norm are rounding error in `f32`.
const ROUNDING: f64 = 1e-5;
/// Up to this size, a full decomposition is the faster.
const SMALL: usize = 24;
/// Products before a start is believed: one that is invariant but not leading has no residual either.
const LEAST_PRODUCTS: usize = 3;

/// Which end of the spectrum leads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Which {
    /// Largest |λ|.
    #[default]
    Magnitude,
    /// Largest λ.
    Largest,
}

impl Which {
    fn rank(self, value: f64) -> f64 {
        match self {
            Self::Magnitude => value.abs(),
            Self::Largest => value,
        }
    }
}

/// Eigenpairs, the leading one first.
#[derive(Debug, Clone, PartialEq)]
pub struct Eigen {
    /// The eigenvalues, with their signs.
    pub values: Vec<f64>,
    /// Orthonormal columns.
    pub vectors: Mat<f32>,
    /// Whether every residual met the tolerance. If not, these are the best pairs found.
    pub converged: bool,
    /// How many thin products it took.
    pub products: usize,
}

/// Finds leading eigenpairs. The result is a function of the settings, the operator and the start alone.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EigenSolver {
    /// How many pairs; fewer are returned only if the operator is smaller.
    pub count: usize,
    /// Which pairs.
    pub which: Which,
    /// A pair is settled when `‖A v − λ v‖ ≤ tolerance · |λ|`.
    pub tolerance: f64,
    /// The most thin products to spend.
    pub max_products: usize,
    /// Further vectors in the block. They find what a warm start lacks.
    pub guards: usize,
}

impl EigenSolver {
    /// The `count` pairs of largest |λ|, to a tolerance of 10⁻⁴.
    pub fn new(count: usize) -> Self {
        Self { count, which: Which::Magnitude, tolerance: 1e-4, max_products: 500, guards: 2 }
    }

    /// The same with another end of the spectrum.
    #[must_use]
    pub fn which(self, which: Which) -> Self {
        Self { which, ..self }
    }

    /// The same with another tolerance.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// The same with another budget.
    #[must_use]
    pub fn max_products(self, max_products: usize) -> Self {
        Self { max_products, ..self }
    }

    /// Solves from a fixed pseudo-random start.
    pub fn solve(&self, operator: &dyn Operator) -> Eigen {
        self.solve_from(operator, Mat::zeros(operator.size(), 0).as_ref())
    }

    /// Solves from a guess, whose columns may be of any number and need not be orthonormal.
    pub fn solve_from(&self, operator: &dyn Operator, start: MatRef<f32>) -> Eigen {
        let size = operator.size();
        let count = self.count.min(size);
        if count == 0 {
            return Eigen { values: Vec::new(), vectors: Mat::zeros(size, 0), converged: true, products: 0 };
        }
        let width = (count + self.guards).min(size);
        let mut basis = self.first_basis(operator, start, width);
        loop {
            let ritz = basis.ritz(self.which);
            let (vectors, residuals) = residuals(&basis, &ritz, width);
            let open = self.unsettled(&ritz.values, &residuals, count);
            let complete = basis.len() == size;
            let converged = complete || open.first().is_none_or(|&pair| pair >= count);
            let believed = complete || open.is_empty() || basis.products >= LEAST_PRODUCTS;
            let exhausted = basis.products >= self.max_products;
            if converged && believed || exhausted || !basis.grow(operator, &ritz, &residuals, &open) {
                let (values, vectors) = (ritz.values[..count].to_vec(), vectors.subcols(0, count).to_owned());
                return Eigen { values, vectors, converged, products: basis.products };
            }
        }
    }

    fn first_basis(&self, operator: &dyn Operator, start: MatRef<f32>, width: usize) -> Basis {
        let size = operator.size();
        if size <= SMALL.max(3 * width) {
            return Basis::new(operator, Mat::identity(size, size), width);
        }
        let mut generator = Pcg64Mcg::seed_from_u64(size as u64);
        let mut block = orthonormal(start.subcols(0, start.ncols().min(self.count)).to_owned());
        while block.ncols() < width {
            block.resize_with(size, width, |_, _| generator.random::<f32>() - 0.5);
            block = orthonormal(block);
        }
        Basis::new(operator, block, width)
    }

    /// The pairs whose residual is still too large. Guards need only be as good as the last wanted pair.
    fn unsettled(&self, values: &[f64], residuals: &Mat<f32>, count: usize) -> Vec<usize> {
        let floor = ROUNDING * values.iter().fold(0.0, |largest, value| value.abs().max(largest));
        let allowed = |pair: usize| floor.max(self.tolerance * values[pair.min(count - 1)].abs());
        (0..residuals.ncols()).filter(|&pair| norm(residuals.col_as_slice(pair)) > allowed(pair)).collect()
    }
}

/// The leading Ritz vectors, and `A v − λ v` for each.
fn residuals(basis: &Basis, ritz: &Ritz, width: usize) -> (Mat<f32>, Mat<f32>) {
    let rotation = ritz.rotation.subcols(0, width);
    let vectors = product(basis.vectors(), rotation);
    let mut residuals = vectors.clone();
    for (pair, &value) in ritz.values[..width].iter().enumerate() {
        residuals.col_as_slice_mut(pair).iter_mut().for_each(|entry| *entry *= -value as f32);
    }
    multiply_add(residuals.as_mut(), basis.images(), rotation, 1.0);
    (vectors, residuals)
}
