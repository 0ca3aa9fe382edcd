//! Symmetric matrices known only by their products.

use faer::{Mat, MatMut, MatRef};

use crate::dense::{multiply, product};

/// A symmetric matrix that can multiply a thin one.
pub trait Operator {
    /// The number of rows and of columns.
    fn size(&self) -> usize;

    /// Overwrites `out` with the product of this matrix and `thin`.
    fn apply(&self, thin: MatRef<f32>, out: MatMut<f32>);

    /// The product of this matrix and `thin`.
    fn times(&self, thin: MatRef<f32>) -> Mat<f32> {
        let mut out = Mat::zeros(self.size(), thin.ncols());
        self.apply(thin, out.as_mut());
        out
    }
}

/// Both triangles must be filled.
impl Operator for Mat<f32> {
    fn size(&self) -> usize {
        self.nrows()
    }

    fn apply(&self, thin: MatRef<f32>, out: MatMut<f32>) {
        multiply(out, self.as_ref(), thin, 1.0);
    }
}

/// `F Fᵀ`, kept as its factor `F`. With orthonormal columns it is a projector.
#[derive(Debug, Clone, Copy)]
pub struct LowRank<'a>(pub MatRef<'a, f32>);

impl Operator for LowRank<'_> {
    fn size(&self) -> usize {
        self.0.nrows()
    }

    fn apply(&self, thin: MatRef<f32>, out: MatMut<f32>) {
        multiply(out, self.0, product(self.0.transpose(), thin).as_ref(), 1.0);
    }
}
