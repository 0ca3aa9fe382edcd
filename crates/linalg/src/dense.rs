//! faer's products and decompositions, compiled once and always on the calling thread.
//!
//! A decomposition of a matrix that is not finite gives zeros.

mod tall;

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::linalg::{evd, matmul::matmul, svd};
use faer::reborrow::Reborrow;
use faer::traits::RealField;
use faer::{Accum, Mat, MatMut, MatRef, Par, Side};

/// Up to this size, both halves of a symmetric product are quicker than one half and its mirror image.
const FEW_ROWS: usize = 128;

/// `out = scale · a b`.
pub fn multiply(mut out: MatMut<f32>, a: MatRef<f32>, b: MatRef<f32>, scale: f32) {
    if tall::suits(out.rb(), a, b) {
        out.fill(0.0);
        return tall::multiply_add(out, a, b, scale);
    }
    matmul(out, Accum::Replace, a, b, scale, Par::Seq);
}

/// `out += scale · a b`.
pub fn multiply_add(out: MatMut<f32>, a: MatRef<f32>, b: MatRef<f32>, scale: f32) {
    if tall::suits(out.rb(), a, b) {
        return tall::multiply_add(out, a, b, scale);
    }
    matmul(out, Accum::Add, a, b, scale, Par::Seq);
}

/// `a b`.
pub fn product(a: MatRef<f32>, b: MatRef<f32>) -> Mat<f32> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    multiply_add(out.as_mut(), a, b, 1.0);
    out
}

/// `out += scale · aᵀ a`, on and below the diagonal.
pub fn add_lower_gram(out: MatMut<f32>, a: MatRef<f32>, scale: f32) {
    use BlockStructure::{Rectangular, TriangularLower};
    if tall::suits_gram(a) {
        return tall::add_lower_gram(out, a, scale);
    }
    triangular::matmul(
        out,
        TriangularLower,
        Accum::Add,
        a.transpose(),
        Rectangular,
        a,
        Rectangular,
        scale,
        Par::Seq,
    );
}

/// `aᵀ a`.
pub fn gram(a: MatRef<f32>) -> Mat<f32> {
    if a.nrows().max(a.ncols()) <= FEW_ROWS {
        return product(a.transpose(), a);
    }
    let mut out = Mat::zeros(a.ncols(), a.ncols());
    add_lower_gram(out.as_mut(), a, 1.0);
    for (i, j) in (0..a.ncols()).flat_map(|j| (0..j).map(move |i| (i, j))) {
        out[(i, j)] = out[(j, i)];
    }
    out
}

/// `out += scale · a b`, in double precision.
pub fn multiply_add_f64(out: MatMut<f64>, a: MatRef<f64>, b: MatRef<f64>, scale: f64) {
    matmul(out, Accum::Add, a, b, scale, Par::Seq);
}

/// `a b`, in double precision.
pub fn product_f64(a: MatRef<f64>, b: MatRef<f64>) -> Mat<f64> {
    let mut out = Mat::zeros(a.nrows(), b.ncols());
    multiply_add_f64(out.as_mut(), a, b, 1.0);
    out
}

/// A copy in double precision.
pub fn widen(matrix: MatRef<f32>) -> Mat<f64> {
    converted(matrix, f64::from)
}

/// A copy in single precision.
pub fn narrow(matrix: MatRef<f64>) -> Mat<f32> {
    converted(matrix, |value| value as f32)
}

fn converted<T: Copy, U: RealField>(matrix: MatRef<T>, convert: impl Fn(T) -> U) -> Mat<U> {
    let mut out = Mat::zeros(matrix.nrows(), matrix.ncols());
    for (j, column) in matrix.col_iter().enumerate() {
        let out = out.col_as_slice_mut(j).iter_mut();
        match column.try_as_col_major() {
            Some(column) => out.zip(column.as_slice()).for_each(|(out, &value)| *out = convert(value)),
            None => out.zip(column.iter()).for_each(|(out, &value)| *out = convert(value)),
        }
    }
    out
}

/// Every eigenvalue, in ascending order, and the eigenvectors in columns. Reads the lower triangle.
pub fn symmetric_eigen(matrix: MatRef<f64>) -> (Vec<f64>, Mat<f64>) {
    let n = matrix.nrows();
    if n == 0 {
        return (Vec::new(), Mat::new());
    }
    let (mut values, mut vectors) = (Diag::zeros(n), Mat::zeros(n, n));
    let scratch =
        evd::self_adjoint_evd_scratch::<f64>(n, evd::ComputeEigenvectors::Yes, Par::Seq, Default::default());
    let mut buffer = MemBuffer::new(scratch);
    let (out, stack) = (Some(vectors.as_mut()), MemStack::new(&mut buffer));
    match evd::self_adjoint_evd(matrix, values.as_mut(), out, Par::Seq, stack, Default::default()) {
        Ok(()) => (values.column_vector().iter().copied().collect(), vectors),
        Err(_) => (vec![0.0; n], Mat::identity(n, n)),
    }
}

/// The inverse of the lower Cholesky factor; none unless the matrix is positive definite.
pub fn inverse_cholesky(matrix: MatRef<f64>) -> Option<Mat<f64>> {
    let mut inverse = Mat::identity(matrix.nrows(), matrix.nrows());
    solve_lower_triangular_in_place(matrix.llt(Side::Lower).ok()?.L(), inverse.as_mut(), Par::Seq);
    Some(inverse)
}

/// A thin singular value decomposition, `left · diag(values) · rightᵀ`.
#[derive(Debug, Clone)]
pub struct Svd {
    /// The left singular vectors, in columns.
    pub left: Mat<f64>,
    /// In descending order.
    pub values: Vec<f64>,
    /// The right singular vectors, in columns.
    pub right: Mat<f64>,
}

/// The thin singular value decomposition.
pub fn thin_svd(matrix: MatRef<f64>) -> Svd {
    let (rows, columns) = matrix.shape();
    let rank = rows.min(columns);
    let (mut left, mut right) = (Mat::zeros(rows, rank), Mat::zeros(columns, rank));
    let values = decompose(matrix, Some(left.as_mut()), Some(right.as_mut()));
    Svd { left, values, right }
}

/// The singular values, in descending order.
pub fn singular_values(matrix: MatRef<f64>) -> Vec<f64> {
    decompose(matrix, None, None)
}

fn decompose(matrix: MatRef<f64>, left: Option<MatMut<f64>>, right: Option<MatMut<f64>>) -> Vec<f64> {
    let (rows, columns) = matrix.shape();
    let rank = rows.min(columns);
    if rank == 0 {
        return Vec::new();
    }
    let wanted = if left.is_some() { svd::ComputeSvdVectors::Thin } else { svd::ComputeSvdVectors::No };
    let scratch = svd::svd_scratch::<f64>(rows, columns, wanted, wanted, Par::Seq, Default::default());
    let (mut buffer, mut values) = (MemBuffer::new(scratch), Diag::zeros(rank));
    match svd::svd(
        matrix,
        values.as_mut(),
        left,
        right,
        Par::Seq,
        MemStack::new(&mut buffer),
        Default::default(),
    ) {
        Ok(()) => values.column_vector().iter().copied().collect(),
        Err(_) => vec![0.0; rank],
    }
}

/// The `x` of least norm that minimises `‖design · x − targets‖`. Columns may be collinear.
pub fn least_squares(design: MatRef<f64>, targets: MatRef<f64>) -> Mat<f64> {
    let Svd { left, values, right } = thin_svd(design);
    let largest = values.first().copied().unwrap_or(0.0);
    let negligible = largest * f64::EPSILON * design.nrows().max(design.ncols()) as f64;
    let mut scores = product_f64(left.transpose(), targets);
    for (row, &value) in scores.row_iter_mut().zip(&values) {
        row.iter_mut().for_each(|score| *score = if value > negligible { *score / value } else { 0.0 });
    }
    product_f64(right.as_ref(), scores.as_ref())
}
