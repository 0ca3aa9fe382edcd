//! Cells as points: their scan features, or their leading eigenvectors.

use blockshift_embedding::{Embedder, Family, Features, Frame};
use blockshift_linalg::{EigenSolver, Operator};
use blockshift_network::operator::{Adjacency, Transform};
use faer::Mat;

/// The sine of an angle between `f32` vectors cannot be told from zero below this.
pub(crate) const ROUNDING: f64 = 3e-3;

/// The inner products of a frame's cells in one family.
pub(crate) struct Products {
    pub gram: Mat<f64>,
    /// The number of features behind them.
    pub features: usize,
}

/// Nodes are balanced, but cells keep their norms, which say how unusual they are.
pub(crate) fn scan_products(embedder: &Embedder, frame: &Frame, families: &[Family]) -> Vec<Products> {
    let products = |mut residuals: Features| {
        residuals.balance_rows();
        let (gram, features) = (residuals.gram(), residuals.values.nrows());
        // Back to the residuals' own scale, which is the same in every frame.
        let energy = residuals.dispersion * (features * frame.cells.len()) as f64;
        let scale = energy / gram.diagonal().column_vector().sum().max(f64::MIN_POSITIVE);
        Products { gram: gram * faer::Scale(scale), features }
    };
    embedder.residuals(frame, families, embedder.watched()).into_iter().map(products).collect()
}

/// Finds the K leading eigenvectors of parts of a series, starting from those of the whole.
pub(crate) struct Bases<'a> {
    embedder: &'a Embedder<'a>,
    solver: EigenSolver,
    pooled: Mat<f32>,
}

impl<'a> Bases<'a> {
    pub fn new(embedder: &'a Embedder<'a>) -> Self {
        let (series, solver) = (embedder.series(), EigenSolver::new(embedder.k()).tolerance(1e-3));
        let pooled = solver.solve(&Adjacency::sum(series, 0..series.unit_count(), Transform::Raw)).vectors;
        Self { embedder, solver, pooled }
    }

    pub fn of_units(&self, units: &[usize]) -> Mat<f32> {
        self.of(&Adjacency::sum(self.embedder.series(), units.iter().copied(), Transform::Raw))
    }

    pub fn of(&self, network: &dyn Operator) -> Mat<f32> {
        self.solver.solve_from(network, self.pooled.as_ref()).vectors
    }
}
