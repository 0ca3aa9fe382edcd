//! One rule for the autocorrelation of a series that may also hold changes.

use blockshift_linalg::Gram;

use crate::periodogram::Periodogram;
use crate::steps::{LONGEST_BURST, Steps, effective_features};
use crate::{Autocorrelation, Spacing};

/// With fewer ordinates than this, dependence cannot be told from chance.
const LEAST_ORDINATES: usize = 4;
/// A shorter correlation time, in points, is all but white noise.
const BRIEFEST: f64 = 0.25;
/// A term is brief if no more than this is left of it after the longest burst.
const GONE: f64 = 0.05;
/// The 90% point of χ² with one degree of freedom. Missing dependence costs more than imagining it.
const PRETEST_DEVIANCE: f64 = 2.7;
/// The standard errors by which a variance must exceed the floor's.
const OVERDISPERSED: f64 = 3.0;
/// The standard errors that are added to the slowest variation, which taking steps out biases down.
const MARGIN: f64 = 1.5;
/// What is more than sampling noise is given a lag-1 correlation of at least this many standard errors of one.
const UNSEEN: f64 = 2.5;

/// What is known of a series' noise from finer series that add up to it.
#[derive(Debug, Clone, Default)]
pub struct Floor {
    /// It lasts at least this long.
    pub autocorrelation: Autocorrelation,
    /// Their steps are its steps too.
    pub steps: Vec<usize>,
    /// The share of the series' variance that it accounts for, where that is known.
    pub share: Option<f64>,
}

/// How a series varies without a change.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Estimate {
    /// The autocorrelation between its steps.
    pub autocorrelation: Autocorrelation,
    /// The first point after each step that is more than wandering or a burst.
    pub steps: Vec<usize>,
    /// Whether it varies by more than the floor's share accounts for.
    pub is_overdispersed: bool,
    /// Whether it shows more dependence than the floor even without its likeliest step.
    pub exceeds_floor: bool,
}

/// The estimate for a series of points that have so many independent `features`.
pub fn estimate(gram: &Gram, spacing: Spacing, features: usize, floor: Floor) -> Estimate {
    let points = gram.points();
    let steps = Steps::find(gram, features, &floor.steps);
    let times = std::iter::successors(Some(points as f64), |time| Some(time / 2.0));
    let mut candidates = vec![floor.autocorrelation.clone(), Autocorrelation::default()];
    candidates.extend(
        times
            .take_while(|&time| time > BRIEFEST)
            .map(|time| Autocorrelation::autoregressive(time, spacing.width)),
    );
    let all = Vec::from_iter(0..candidates.len());
    let periodogram = |count: usize| Periodogram::new(gram, spacing, &steps.edges(count), &candidates);
    let test = Pretest::new(gram, periodogram(steps.likely), &all);
    let is_overdispersed = test.as_ref().zip(floor.share).is_some_and(|(test, share)| test.exceeds(share));
    let exceeds_floor = test.as_ref().is_some_and(|test| test.rejects(&all[..1]));
    let autocorrelation = match test.filter(|_| exceeds_floor || is_overdispersed) {
        None => floor.autocorrelation,
        Some(test) if !is_overdispersed => {
            // The margin would invent slow variation, so among many features that has a pretest of its own.
            let mut brief = all.clone();
            brief.retain(|&own| {
                candidates[own] == floor.autocorrelation || candidates[own].at(LONGEST_BURST) <= GONE
            });
            let allowed = if features > 1 && !test.rejects(&brief) { brief } else { all };
            floor.autocorrelation.slower(&test.fit(&test.periodogram, &allowed), points).clone()
        }
        Some(test) => {
            // Where something wanders, the likeliest step may be the wandering itself.
            let fitted = match steps.proven == steps.likely {
                true => test.fit(&test.periodogram, &all),
                false => test.fit(&periodogram(steps.proven), &all),
            };
            floor.autocorrelation.slower(fitted.slower(&test.undetectable(), points), points).clone()
        }
    };
    Estimate { autocorrelation, steps: steps.lasting(), is_overdispersed, exceeds_floor }
}

/// Whether there is more to the stretches between steps than the floor.
struct Pretest<'a> {
    periodogram: Periodogram<'a>,
    /// The share of the variance that lies within the stretches.
    unexplained: f64,
    /// Each feature's deviance from a mixture of all candidates.
    deviance: f64,
    /// The relative variance of an ordinate about that mixture.
    dispersion: f64,
    /// The independent features that the points are worth. The dispersion shows fewer where no mixture fits well.
    features: f64,
}

impl<'a> Pretest<'a> {
    /// None if the steps leave too little to go by.
    fn new(gram: &Gram, periodogram: Periodogram<'a>, candidates: &[usize]) -> Option<Self> {
        let unexplained = periodogram.variance() * gram.points() as f64 / gram.trace();
        (periodogram.len() >= LEAST_ORDINATES && unexplained >= 1e-6).then(|| {
            let own = periodogram.fit(candidates, 0.0);

            Self {
                features: effective_features(gram),
                periodogram,
                unexplained,
                deviance: own.deviance,
                dispersion: own.dispersion,
            }
        })
    }

    /// The mixture that fits a periodogram with a margin for its error.
    fn fit(&self, periodogram: &Periodogram, candidates: &[usize]) -> Autocorrelation {
        periodogram.fit(candidates, MARGIN * self.dispersion.sqrt()).autocorrelation
    }

    /// An AR(1) that could well go unseen among so few points.
    fn undetectable(&self) -> Autocorrelation {
        let error = (self.dispersion / 2.0 / self.periodogram.len() as f64).sqrt();
        let longest = self.periodogram.len() as f64;
        Autocorrelation::autoregressive((-(UNSEEN * error).ln()).max(longest.recip()).recip(), 1)
    }

    /// Whether `fewer` candidates fit clearly worse.
    fn rejects(&self, fewer: &[usize]) -> bool {
        let gain = (self.periodogram.fit(fewer, 0.0).deviance - self.deviance) / 2.0;
        gain * (2.0 / self.dispersion).max(self.features) >= PRETEST_DEVIANCE
    }

    /// A handful of features cannot show dependence reliably, but they can show that there is more to them
    /// than the `share` that is sampling noise. Whatever that is may well last.
    fn exceeds(&self, share: f64) -> bool {
        self.unexplained
            > share * (1.0 + OVERDISPERSED * (self.dispersion / self.periodogram.len() as f64).sqrt())
    }
}
