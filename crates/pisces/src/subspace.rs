//! Projectors kept as their factors.

use blockshift_linalg::dense::{multiply_add, product};
use blockshift_linalg::{Eigen, Operator, frobenius_distance, orthonormal};
use faer::reborrow::ReborrowMut;
use faer::{Mat, MatMut, MatRef};

/// `V S Vᵀ`, where `V` has orthonormal columns and `S` holds the signs of their eigenvalues.
///
/// The signs let groups with ties between them, whose eigenvalues are negative, be reinforced too.
#[derive(Debug, Clone)]
pub(crate) struct Subspace {
    pub vectors: Mat<f32>,
    pub signs: Vec<f32>,
}

impl From<Eigen> for Subspace {
    fn from(eigen: Eigen) -> Self {
        let signs = eigen.values.iter().map(|value| value.signum() as f32).collect();
        Self { vectors: eigen.vectors, signs }
    }
}

impl Subspace {
    /// The plain projector on these orthonormal columns.
    pub fn positive(vectors: Mat<f32>) -> Self {
        Self { signs: vec![1.0; vectors.ncols()], vectors }
    }

    /// Goes on past this subspace, by a `share` of the step that led to it from `before`.
    pub fn overshot(self, before: &Self, share: f32) -> Self {
        if share == 0.0 || self.signs != before.signs {
            return self;
        }
        let overlaps = product(before.vectors.transpose(), self.vectors.as_ref());
        let mut further = self.vectors;
        multiply_add(further.as_mut(), before.vectors.as_ref(), overlaps.as_ref(), -share / (1.0 + share));
        Self { vectors: orthonormal(further), signs: self.signs }
    }

    /// The root mean square of the sines of the principal angles.
    pub fn distance(&self, other: &Self) -> f64 {
        let columns = (self.signs.len() + other.signs.len()).max(1);
        frobenius_distance(self.vectors.as_ref(), other.vectors.as_ref()) / (columns as f64).sqrt()
    }
}

/// A neighbour's projector, times α.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pull<'a> {
    pub towards: &'a Subspace,
    pub strength: f32,
}

/// A snapshot's own matrix plus its neighbours' pulls.
pub(crate) struct Pulled<'a> {
    pub own: &'a dyn Operator,
    pub pulls: &'a [Pull<'a>],
}

impl Operator for Pulled<'_> {
    fn size(&self) -> usize {
        self.own.size()
    }

    fn apply(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        self.own.apply(thin, out.rb_mut());
        for Pull { towards, strength } in self.pulls {
            let mut overlaps = product(towards.vectors.transpose(), thin);
            for (row, sign) in overlaps.row_iter_mut().zip(&towards.signs) {
                row.iter_mut().for_each(|overlap| *overlap *= sign);
            }
            multiply_add(out.rb_mut(), towards.vectors.as_ref(), overlaps.as_ref(), *strength);
        }
    }
}
