//! One rule for the autocorrelation of a series that may also hold changes.

use blockshift_linalg::Gram;

use crate::periodogram::Periodogram;
use crate::steps::Steps;
use crate::{Autocorrelation, Spacing};

/// With fewer ordinates than this, dependence cannot be told from chance.
const LEAST_ORDINATES: usize = 4;
/// A shorter correlation time, in points, is all but white noise.
const BRIEFEST: f64 = 0.25;
/// The 90% point of χ² with one degree of freedom. Missing dependence costs more than imagining it.
const PRETEST_DEVIANCE: f64 = 2.7;
/// The standard errors by which a variance must exceed the floor's.
const OVERDISPERSED: f64 = 3.0;
/// The standard errors that are added to the slowest variation, which taking steps out biases down.
const MARGIN: f64 = 1.5;

/// What is known of a series' noise from finer series that add up to it.
#[derive(Debug, Clone, Default)]
pub struct Floor {
    /// It lasts at least this long.
    pub autocorrelation: Autocorrelation,
    /// The share of the series' variance that it accounts for, where that is known.
    pub share: Option<f64>,
}

/// The autocorrelation of a series of points that have so many independent `features`.
pub fn estimate(gram: &Gram, spacing: Spacing, features: usize, floor: Floor) -> Autocorrelation {
    let points = gram.points();
    let steps = Steps::find(gram, features);
    let periodogram = Periodogram::new(gram, spacing, &steps.likely);
    let unexplained = periodogram.variance() * points as f64 / gram.trace();
    if periodogram.len() < LEAST_ORDINATES || unexplained.is_nan() || unexplained < 1e-6 {
        return floor.autocorrelation;
    }
    let times = std::iter::successors(Some(points as f64), |time| Some(time / 2.0));
    let mut candidates = vec![floor.autocorrelation.clone(), Autocorrelation::default()];
    candidates.extend(
        times
            .take_while(|&time| time > BRIEFEST)
            .map(|time| Autocorrelation::autoregressive(time, spacing.width)),
    );

    let own = periodogram.fit(&candidates, 0.0);
    let likelihood_ratio = (periodogram.fit(&candidates[..1], 0.0).deviance - own.deviance) / own.dispersion;
    // A handful of features cannot show dependence reliably, but they can show that there is more to them
    // than sampling noise. Whatever that is may well last.
    let allowance = 1.0 + OVERDISPERSED * (own.dispersion / periodogram.len() as f64).sqrt();
    let overdispersed = floor.share.is_some_and(|share| unexplained > allowance * share);
    if likelihood_ratio < PRETEST_DEVIANCE && !overdispersed {
        return floor.autocorrelation;
    }
    // Where something wanders, the likeliest step may be the wandering itself.
    let periodogram =
        if overdispersed { Periodogram::new(gram, spacing, &steps.proven) } else { periodogram };
    let margin = MARGIN * own.dispersion.sqrt();
    let fitted = periodogram.fit(&candidates, margin).autocorrelation;
    floor.autocorrelation.slower(&fitted, points).clone()
}
