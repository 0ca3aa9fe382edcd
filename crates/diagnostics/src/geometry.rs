//! The leading eigenvectors of parts of a series.

use blockshift_embedding::NullModel;
use blockshift_linalg::{EigenSolver, Operator, Which};
use blockshift_network::Series;
use blockshift_network::operator::{Adjacency, Transform};
use faer::Mat;

/// The sine of an angle between `f32` vectors cannot be told from zero below this.
pub(crate) const ROUNDING: f64 = 3e-3;

/// Without its diagonal, a correlation matrix has negative eigenvalues that mean nothing.
pub(crate) fn solver(series: &Series, k: usize) -> EigenSolver {
    EigenSolver::new(k).which(if series.is_low_rank() { Which::Largest } else { Which::Magnitude })
}

/// Finds the K leading eigenvectors of parts of a series, starting from those of the whole.
pub(crate) struct Bases<'a> {
    model: &'a NullModel,
    solver: EigenSolver,
    pooled: Mat<f32>,
}

impl<'a> Bases<'a> {
    pub fn new(model: &'a NullModel) -> Self {
        let (series, solver) = (model.series(), solver(model.series(), model.k()).tolerance(1e-3));
        let pooled = solver.solve(&Adjacency::sum(series, 0..series.unit_count(), Transform::Raw)).vectors;
        Self { model, solver, pooled }
    }

    pub fn of_units(&self, units: &[usize]) -> Mat<f32> {
        self.of(&Adjacency::sum(self.model.series(), units.iter().copied(), Transform::Raw))
    }

    pub fn of(&self, network: &dyn Operator) -> Mat<f32> {
        self.solver.solve_from(network, self.pooled.as_ref()).vectors
    }
}
