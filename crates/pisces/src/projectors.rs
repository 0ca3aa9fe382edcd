//! The fixed-K form of PisCES, which needs only each snapshot's leading eigenvectors.

use blockshift_linalg::{LowRank, Operator, orthonormal};
use faer::{Mat, MatRef};

use crate::chain::{MOST_ROUNDS, round, spans};
use crate::subspace::{Pull, Pulled, Subspace};

/// A round that turns the subspaces by less than this sine ends the descent. Rounding alone gives a third of it.
const SETTLED: f64 = 2e-3;

/// Smooths a sequence of orthonormal n × K bases, and returns orthonormal bases in the same order.
///
/// With `U` the projectors on the given bases, the result's projectors `P` minimise
/// `Σ ‖Uₜ − Pₜ‖² + α Σ ‖Pₜ − Pₜ₊₁‖²`, by coordinate descent from `P = U`. With a `window`, each is the middle
/// of its own such problem on that many places. The result depends on the ordered bases alone, and is found on
/// the calling thread, so it can be computed inside each permutation of a test.
pub fn smooth_bases(bases: &[MatRef<f32>], alpha: f64, window: Option<usize>) -> Vec<Mat<f32>> {
    let mut smoothed = Vec::with_capacity(bases.len());
    for span in spans(bases.len(), window) {
        let mut descent = Descent::new(&bases[span.covers], alpha);
        (0..MOST_ROUNDS).any(|_| descent.round() < SETTLED);
        smoothed.extend(descent.chain.drain(span.keeps).map(|subspace| subspace.vectors));
    }
    smoothed
}

struct Descent<'a> {
    bases: &'a [MatRef<'a, f32>],
    links: Vec<f32>,
    chain: Vec<Subspace>,
}

impl<'a> Descent<'a> {
    fn new(bases: &'a [MatRef<'a, f32>], alpha: f64) -> Self {
        let chain = bases.iter().map(|basis| Subspace::positive(basis.to_owned())).collect();
        Self { bases, links: vec![alpha as f32; bases.len()], chain }
    }

    /// A sum of projectors has no negative eigenvalue, so one power step already lowers the objective.
    fn round(&mut self) -> f64 {
        let power_step = |t: usize, current: &Subspace, pulls: &[Pull]| {
            let pulled = Pulled { own: &LowRank(self.bases[t]), pulls };
            let next = orthonormal(pulled.times(current.vectors.as_ref()));
            if next.ncols() == current.signs.len() { Subspace::positive(next) } else { current.clone() }
        };
        round(&mut self.chain, &self.links, usize::MAX, 0.0, power_step)
    }
}

#[cfg(test)]
mod tests {
    use blockshift_linalg::frobenius_distance;
    use blockshift_resample::Seed;
    use rand::RngExt;

    use super::*;

    #[test]
    fn every_round_lowers_the_objective() {
        let mut generator = Seed(1).generator(0);
        let mut basis = |_| orthonormal(Mat::from_fn(12, 3, |_, _| generator.random::<f32>() - 0.5));
        let bases: Vec<Mat<f32>> = (0..7).map(&mut basis).collect();
        let bases: Vec<MatRef<f32>> = bases.iter().map(Mat::as_ref).collect();
        for alpha in [0.1, 0.5, 3.0] {
            let objective = |chain: &[Subspace]| {
                let cost = |t: usize, other| frobenius_distance(chain[t].vectors.as_ref(), other).powi(2);
                let misfit: f64 = (0..7).map(|t| cost(t, bases[t])).sum();
                misfit + alpha * (1..7).map(|t| cost(t, chain[t - 1].vectors.as_ref())).sum::<f64>()
            };
            let mut descent = Descent::new(&bases, alpha);
            let mut values = vec![objective(&descent.chain)];
            for _ in 0..20 {
                descent.round();
                values.push(objective(&descent.chain));
            }
            assert!(values.is_sorted_by(|before, after| *after < before + 1e-4), "{values:?}");
            assert!(values[20] < 0.99 * values[0], "{values:?}");
        }
    }
}
