//! Contrasts of independent bins that are adjusted for covariates, by the method of Freedman and Lane (1983).
//!
//! Residuals are permuted, and the covariates are removed again from every draw. A contrast that goes with a covariate
//! then loses as much in the draws as it does in the data.

use std::ops::Range;

use blockshift_embedding::BinnedSegment;
use blockshift_linalg::dense::product_f64;
use blockshift_linalg::{Gram, dot};
use faer::Mat;

use crate::lanes::Lanes;

/// Each round leaves about a bin's leverage of the error.
const ROUNDS: usize = 16;

/// Orthonormal directions over the bins, beyond the strata's means.
#[derive(Debug, Clone, Default)]
pub(crate) struct Covariates {
    directions: Vec<Vec<f64>>,
    /// The residual degrees of freedom.
    freedom: f64,
}

impl Covariates {
    /// None are kept for bins that depend on each other, whose test is then only the more cautious.
    pub fn of(segment: &BinnedSegment) -> Self {
        let directions = if segment.is_serial() { Vec::new() } else { segment.covariates() };
        Self { directions, freedom: segment.projector().trace() }
    }

    pub fn is_empty(&self) -> bool {
        self.directions.is_empty()
    }

    /// The room that [`Self::sum_products`] needs.
    pub fn sums(&self) -> usize {
        self.directions.iter().map(|own| own.len() + 1 + self.directions.len()).sum()
    }

    /// For each direction n: the running sums of K n over an `order` of the bins, and then n′ K n for every direction n′.
    /// K holds the `product` of every two bins.
    #[inline(always)]
    pub fn sum_products<const N: usize>(
        &self,
        order: &[u32],
        product: impl Fn(u32, u32) -> Lanes<N>,
        sums: &mut [Lanes<N>],
    ) {
        let width = order.len() + 1 + self.directions.len();
        for (direction, sums) in self.directions.iter().zip(sums.chunks_exact_mut(width)) {
            sums.fill(Lanes::ZERO);
            let (running, across) = sums.split_at_mut(order.len() + 1);
            for (place, &bin) in order.iter().enumerate() {
                let mut own = Lanes::ZERO;
                for (&other, &weight) in order.iter().zip(direction).filter(|(other, _)| **other != bin) {
                    own = own.plus(weight as f32, product(bin, other));
                }
                running[place + 1] = running[place] + own;
                for (sum, other) in across.iter_mut().zip(&self.directions) {
                    *sum = sum.plus(other[place] as f32, own);
                }
            }
        }
    }

    /// What has to be added, from those sums, to the products `inside` a stretch; and the share of the stretch's contrast
    /// that the covariates leave.
    pub fn terms(&self, segment: &BinnedSegment, inside: &Range<usize>) -> (Vec<(usize, f64)>, f64) {
        let along: Vec<f64> = self.directions.iter().map(|own| own[inside.clone()].iter().sum()).collect();
        let (bins, mut terms) = (segment.bins().len(), Vec::new());
        for (first, &own) in (0..).step_by(bins + 1 + along.len()).zip(&along) {
            terms.extend([(first + inside.end, -own), (first + inside.start, own)]);
            terms.extend((first + bins + 1..).zip(along.iter().map(|other| own * other / 2.0)));
        }
        let left: f64 = segment.indicator(inside.clone())[inside.clone()].iter().sum();
        (terms, left / (left + dot(&along, &along)).max(f64::MIN_POSITIVE))
    }

    /// The share of the residuals' variance that is left in an `order`, once the covariates are removed again.
    pub fn variance_left(&self, order: &[u32]) -> f64 {
        let overlap = |a: &Vec<f64>, b: &Vec<f64>| {
            order.iter().zip(a).map(|(&bin, a)| a * b[bin as usize]).sum::<f64>()
        };
        let kept: f64 =
            self.directions.iter().flat_map(|a| self.directions.iter().map(|b| overlap(a, b).powi(2))).sum();
        (1.0 - (self.directions.len() as f64 - kept) / self.freedom.max(1.0)).max(1e-3)
    }
}

/// Residuals that share a covariate's value are negatively correlated, which would hide a true difference.
/// These are the products that noise alone is expected to give the sums of `residuals` with these `weights`, as shares of their
/// total sum of squares. Each bin's variance is estimated as by Hartley, Rao and Kiefer (1969).
pub(crate) fn expected_products(residuals: &Gram, projector: &Gram, weights: &Mat<f64>) -> Gram {
    let (bins, squares) = (residuals.points(), residuals.squared_norms());
    let mixing = Gram(Mat::from_fn(bins, bins, |s, t| projector[(s, t)].powi(2)));
    let mut variances = vec![0.0; bins];
    for _ in 0..ROUNDS {
        for (bin, expected) in mixing.times(&variances).into_iter().enumerate() {
            variances[bin] += (squares[bin] - expected) / projector[(bin, bin)].max(1e-6);
        }
    }
    let noise = Gram(Mat::from_fn(bins, bins, |s, t| if s == t { variances[s] } else { 0.0 }));
    let mut expected = noise.combined(product_f64(projector.0.as_ref(), weights.as_ref()).as_ref());
    let total = residuals.combined(weights.as_ref()).trace().max(f64::MIN_POSITIVE);
    expected.0 /= faer::Scale(total);
    expected.0.diagonal_mut().fill(0.0);
    expected
}
