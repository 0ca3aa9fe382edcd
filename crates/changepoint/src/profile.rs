//! Steps and ramps fitted to the bins' projections on a change.

use std::ops::Range;

use blockshift_embedding::{BinnedSegment, Cut};
use blockshift_linalg::{Gram, dot};

use crate::candidates::lengths;

/// The 95% point of the likelihood ratio for the place of a step (Siegmund, 1988).
pub(crate) const INTERVAL_DEVIANCE: f64 = 7.35;

/// A step's likeliest cut, and the first and last that fit nearly as well.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Step {
    pub best: Cut,
    pub first: Cut,
    pub last: Cut,
}

impl Step {
    /// From the deviance of a step at each of the `cuts`, of which there is at least one.
    pub fn new(cuts: &[Cut], deviances: &[f64]) -> Self {
        let best = (0..cuts.len()).min_by(|&a, &b| deviances[a].total_cmp(&deviances[b])).unwrap_or(0);
        let plausible = |deviance: &f64| *deviance <= deviances[best] + INTERVAL_DEVIANCE;
        let (first, last) = (deviances.iter().position(plausible), deviances.iter().rposition(plausible));
        Self { best: cuts[best], first: cuts[first.unwrap_or(best)], last: cuts[last.unwrap_or(best)] }
    }
}

/// Each bin's projection on the difference between the bins `inside` and the rest. It is left out of that difference,
/// or it would vote for its own side.
pub(crate) fn leaving_one_out(gram: &Gram, segment: &BinnedSegment, inside: Range<usize>) -> Vec<f64> {
    let indicator = segment.indicator(inside);
    let own = |bin: usize| indicator[bin] * gram[(bin, bin)] / segment.projector()[(bin, bin)].max(1e-9);
    gram.times(&indicator).into_iter().enumerate().map(|(bin, along)| along - own(bin)).collect()
}

/// The most that one step explains of the sum of squares of centred `heights`.
fn largest_step(heights: &[f64]) -> f64 {
    let (bins, mut sum) = (heights.len() as f64, 0.0);
    let explained = |(left, height): (u32, &f64)| {
        sum += height;
        sum * sum * bins / (f64::from(left) * (bins - f64::from(left)))
    };
    (1..heights.len() as u32).zip(heights).map(explained).fold(0.0, f64::max)
}

/// One number for each bin, with strata and covariates removed.
pub(crate) struct Profile<'a> {
    segment: &'a BinnedSegment,
    heights: Vec<f64>,
}

impl<'a> Profile<'a> {
    /// The sum of several projections, each scaled to the length of its weight, and then by its precision. A p-value
    /// cannot tell a clear step from a perfect one, but the perfect one knows the place better.
    pub fn new(segment: &'a BinnedSegment, projections: impl IntoIterator<Item = (f64, Vec<f64>)>) -> Self {
        let mut heights = vec![0.0; segment.bins().len()];
        for (weight, own) in projections {
            let own = segment.projector().times(&own);
            let squares = dot(&own, &own).max(f64::MIN_POSITIVE);
            let scale = weight / squares.sqrt() / (1.0 - largest_step(&own) / squares).max(1e-6);
            heights.iter_mut().zip(own).for_each(|(height, own)| *height += scale * own);
        }
        Self { segment, heights }
    }

    /// The sum of squares that is left when these bins are raised.
    pub fn unexplained(&self, bins: Range<usize>) -> f64 {
        let residuals = self.residuals(&self.segment.indicator(bins));
        dot(&residuals, &residuals)
    }

    /// How much worse it fits to raise the `other` bins than the `best` ones.
    pub fn deviance(&self, other: Range<usize>, best: Range<usize>) -> f64 {
        let freedom = self.freedom(&self.residuals(&self.segment.indicator(best.clone())));
        freedom * (self.log_error(self.unexplained(other)) - self.log_error(self.unexplained(best)))
    }

    /// The step up among the `cuts`, of which there is at least one.
    pub fn step(&self, cuts: &[Cut]) -> Step {
        let raised = |cut: &Cut| cut.bin..self.heights.len();
        let errors: Vec<f64> = cuts.iter().map(|cut| self.unexplained(raised(cut))).collect();
        let best = (0..cuts.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        let freedom = self.freedom(&self.residuals(&self.segment.indicator(raised(&cuts[best]))));
        Step::new(cuts, &errors.iter().map(|&error| freedom * self.log_error(error)).collect::<Vec<_>>())
    }

    /// The bins over which the heights rise, if a ramp through a cut fits clearly better than any step does.
    pub fn ramp(&self, cut: Cut) -> Option<Range<usize>> {
        let bins = self.heights.len();
        let reaches = |most: usize| {
            [0].into_iter().chain(lengths(1).take_while(move |&reach| reach < most)).chain([most])
        };
        let ramps = reaches(cut.bin)
            .flat_map(|left| reaches(bins - cut.bin).map(move |right| cut.bin - left..cut.bin + right));
        let fit = |ramp: Range<usize>| {
            let height = |bin: usize| ((bin + 1) as f64 - ramp.start as f64) / (ramp.len() + 1) as f64;
            let shape: Vec<f64> = (0..bins).map(|bin| height(bin).clamp(0.0, 1.0)).collect();
            let residuals = self.residuals(&self.segment.projector().times(&shape));
            (dot(&residuals, &residuals), residuals, ramp)
        };
        let (slow, quick): (Vec<_>, Vec<_>) = ramps.map(fit).partition(|fit| fit.2.len() > 1);
        let (error, residuals, ramp) = slow.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let steps = (1..bins).map(|bin| self.unexplained(bin..bins));
        let step = steps.chain(quick.iter().map(|fit| fit.0)).fold(f64::INFINITY, f64::min);
        (self.freedom(&residuals) * (self.log_error(step) - self.log_error(error)) > INTERVAL_DEVIANCE)
            .then_some(ramp)
    }

    /// What a rise of this shape leaves.
    fn residuals(&self, shape: &[f64]) -> Vec<f64> {
        let rise = dot(shape, &self.heights).max(0.0) / dot(shape, shape).max(1e-9);
        self.heights.iter().zip(shape).map(|(height, shape)| height - rise * shape).collect()
    }

    /// Exact fits leave only rounding error, and must tie.
    fn log_error(&self, error: f64) -> f64 {
        error.max(1e-9 * dot(&self.heights, &self.heights)).max(f64::MIN_POSITIVE).ln()
    }

    /// The number of independent bins that these residuals are worth, if they are an AR(1).
    fn freedom(&self, residuals: &[f64]) -> f64 {
        let correlation =
            (dot(residuals, &residuals[1..]) / dot(residuals, residuals).max(f64::MIN_POSITIVE)).max(0.0);
        ((self.segment.projector().trace() - 1.0) * (1.0 - correlation) / (1.0 + correlation)).max(1.0)
    }
}
