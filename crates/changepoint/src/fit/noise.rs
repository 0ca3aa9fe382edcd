//! The kinds of noise amid which a change is fitted, and the likelihood of each shape amid one.

use blockshift_embedding::BinnedSegment;
use blockshift_linalg::dense::{inverse_cholesky, product_f64};
use blockshift_linalg::{Gram, column_products, dot};
use faer::Mat;
use rayon::prelude::*;

use super::rise::Rise;

/// The variances of a random walk's step that are tried, as powers of two of that of the noise.
const DRIFTS: [i32; 10] = [-12, -10, -8, -6, -4, -2, 0, 2, 4, 6];
/// The shares of the ties that last from bin to bin, in the kinds of noise that have no drift.
const PERSISTENCES: [f64; 4] = [0.3, 0.5, 0.65, 0.8];

/// From the power 0 to the `last`.
fn powers(base: f64, last: usize) -> Vec<f64> {
    (0..=last).map(|power| base.powi(power as i32)).collect()
}

/// One kind of noise, in the space that strata and covariates leave.
pub(super) struct Noise {
    /// It turns the bins into white noise.
    whitener: Mat<f64>,
    precision: Gram,
    covariance: Gram,
    log_determinant: f64,
    /// The shapes in columns, each times the precision, and scaled so that it takes unit variance from the noise.
    filters: Mat<f64>,
    shapes: Mat<f64>,
}

impl Noise {
    /// Where a share of the ties is `kept` from bin to bin, a new regime comes in as they are replaced.
    fn new(
        segment: &BinnedSegment,
        covariance: impl Fn(usize, usize) -> f64,
        kept: f64,
        rises: &[&Rise],
        steps_only: bool,
    ) -> Option<Self> {
        let (bins, projector) = (segment.bins().len(), &segment.projector().0);
        let covariance = segment.centred(&Gram(Mat::from_fn(bins, bins, covariance)));
        let rows = inverse_cholesky((&covariance.0 + Mat::<f64>::identity(bins, bins) - projector).as_ref())?;
        let whitener = product_f64(rows.as_ref(), projector.as_ref());
        let precision = Gram(product_f64(whitener.transpose(), whitener.as_ref()));
        let (mut shapes, left) = (Mat::zeros(bins, rises.len()), powers(kept, bins));
        for (rise, own) in rises.iter().enumerate() {
            let shape = shapes.col_as_slice_mut(rise);
            shape.copy_from_slice(&own.heights);
            if own.bins.is_empty() {
                shape[own.bins.end..].iter_mut().zip(&left[1..]).for_each(|(height, left)| *height -= left);
            }
        }
        let mut filters = product_f64(precision.0.as_ref(), shapes.as_ref());
        for ((rise, own), variance) in rises.iter().enumerate().zip(column_products(&filters, &shapes)) {
            let scale = if variance > 1e-9 && (own.bins.is_empty() || !steps_only) {
                variance.sqrt().recip()
            } else {
                0.0
            };
            filters.col_as_slice_mut(rise).iter_mut().for_each(|weight| *weight *= scale);
        }
        let log_determinant = -2.0 * (0..bins).map(|bin| rows[(bin, bin)].ln()).sum::<f64>();
        Some(Self { whitener, precision, covariance, log_determinant, filters, shapes })
    }

    /// White noise, and the same with a random walk in time. If the `finest` view fits an AR(1) better still, ties last,
    /// and that is one more kind.
    pub fn kinds(segment: &BinnedSegment, rises: &[&Rise], finest: &Gram, freedom: f64) -> Vec<Self> {
        let times = segment.times();
        let step = (times[times.len() - 1] - times[0]) / (times.len() - 1) as f64;
        let walk = |s: usize, t: usize| (times[s].min(times[t]) - times[0]) / step;
        let drifts = [0.0].into_par_iter().chain(DRIFTS.map(|power| 2.0_f64.powi(power)));
        let drifting = drifts.map(|drift| {
            Self::new(segment, |s, t| f64::from(s == t) + drift * walk(s, t), 0.0, rises, false)
        });
        let mut kinds = Vec::from_par_iter(drifting.flatten());
        let lasting = |kept: f64, delay: f64| {
            let correlations = powers(kept, times.len());
            Self::new(segment, |s, t| correlations[s.abs_diff(t)], delay, rises, true)
        };
        let least = |noise: &Self| noise.deviances(finest, freedom).into_iter().fold(f64::MAX, f64::min);
        let fits = PERSISTENCES
            .into_par_iter()
            .filter_map(|kept| Some((kept, least(&lasting(kept, kept).filter(|_| segment.is_serial())?))));
        if let Some((kept, deviance)) =
            Vec::from_par_iter(fits).into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
            && kinds.iter().all(|other| deviance < least(other))
        {
            kinds.extend([0.0, kept].into_iter().filter_map(|delay| lasting(kept, delay)));
        }
        kinds
    }

    /// The deviance of each shape for one dimension of a view, and then that of none.
    pub fn deviances(&self, view: &Gram, freedom: f64) -> Vec<f64> {
        let total: f64 = column_products(&view.0, &self.precision.0).iter().sum();
        let none = freedom * (total / freedom).ln() + self.log_determinant;
        let products = product_f64(view.0.as_ref(), self.filters.as_ref());
        let with = |along: f64| {
            // Exact fits leave only rounding error, and must tie.
            let across = ((total - along) / (freedom - 1.0)).max(1e-7 * total);
            if along > across {
                (freedom - 1.0) * across.ln() + along.ln() + self.log_determinant
            } else {
                none
            }
        };
        column_products(&products, &self.filters).into_iter().map(with).chain([none]).collect()
    }

    /// The number of dimensions shows in how far the whitened residuals from a shape are from orthogonal, and from equally
    /// long. Bursts and uneven drift lower it, so that they count for less.
    pub fn dimensions(&self, view: &Gram, shape: usize, freedom: f64) -> f64 {
        let direction = Gram(self.whitener.transpose().to_owned()).times(self.shapes.col_as_slice(shape));
        let along = Gram::of_values(&direction).0 / dot(&direction, &direction).max(f64::MIN_POSITIVE);
        let without = &self.whitener - product_f64(along.as_ref(), self.whitener.as_ref());
        let (residuals, rest) = (view.combined(without.transpose()), freedom - 1.0);
        let (trace, squares) = (residuals.trace(), residuals.0.squared_norm_l2());
        let by_angles =
            trace * trace * (rest + 1.0) / rest / (squares - trace * trace / rest).max(1e-9 * squares);
        let expected = self.covariance.combined(without.transpose()).squared_norms();
        let deviations = Vec::from_iter(
            residuals
                .squared_norms()
                .iter()
                .zip(&expected)
                .map(|(own, expected)| own * rest / trace - expected),
        );
        let by_lengths = 2.0 * dot(&expected, &expected) / dot(&deviations, &deviations);
        by_angles.min(by_lengths).max(1.0)
    }
}
