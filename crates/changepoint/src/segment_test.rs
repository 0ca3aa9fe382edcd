//! One test of a span for any change, at every scale.
//!
//! A long span is tested in pooled bins, which hide a change that lasts for only one or two of them. So it is also
//! cut into windows, and the window that stands out most joins the test. The choice rests on the windows' sums, which
//! no permutation within a window alters.

use blockshift_embedding::{BinnedSegment, PermutationDesign, Position, Span, TooManyBins};
use blockshift_resample::{
    Cancelled, Distribution, Joint, Randomisation, Rearranged, Run, Scheme, Tail, TestOptions,
};
use blockshift_twosample::{Contrast, ContrastClass, MINOR_WEIGHT, Maxima};

use crate::candidates::Candidates;
use crate::{BisectionStep, Calibration, ChangeStatistic, Detector, Method, SegmentStatistic, Window, curve};

/// Two sides of two are the least that can be compared without self-products.
pub(crate) const LEAST_BINS: usize = 4;
/// A scale sees changes from three bins up to half of them, so scales may be this far apart.
const SCALE_RATIO: usize = 8;
/// The shortest window that can give a small p-value.
const LEAST_WINDOW: usize = 40;
/// The draws that put channels on one scale when a change is placed.
const PILOT_DRAWS: usize = 128;

/// A view with less than this share of the strongest one's evidence would only blur a change's place.
pub(crate) const MINOR_VIEW: f64 = 0.25;

/// A statistic on a design, with the options that say how it is used.
#[derive(Clone, Copy)]
pub(crate) struct Problem<'a> {
    pub statistic: &'a dyn ChangeStatistic,
    pub design: &'a PermutationDesign,
    pub options: &'a Detector,
    pub min_segment: usize,
    /// Whether the series' neighbours are notably alike.
    pub is_dependent: bool,
    /// The share of the level that the test for jumps leaves.
    pub share: f64,
}

impl Problem<'_> {
    pub fn candidates<'a>(&'a self, segment: &'a BinnedSegment, span: Span) -> Candidates<'a> {
        Candidates::new(segment, self.design, span, self.min_segment)
    }

    /// A test as a step of the search, if the method shows its steps.
    pub fn step(&self, test: &SegmentTest, draws: usize, p_value: f64, run: &Run) -> Option<BisectionStep> {
        self.shows_steps().then(|| curve::step(test, draws, p_value, self.design, run))
    }

    pub fn shows_steps(&self) -> bool {
        self.options.method != Method::Scan
    }

    /// A span in bins that are fine enough for a moving window.
    pub fn binned(&self, span: Span) -> Result<BinnedSegment, TooManyBins> {
        let widest = match self.options.window {
            Some(Window::Width(width)) if self.design.is_regular() => {
                let whole = self.design.whole();
                width / self.design.duration(whole).div_ceil(whole.length()) / 2
            }
            _ => usize::MAX,
        };
        BinnedSegment::resolving(self.design, span, widest)
    }

    /// The most unusual window at each scale, from an eighth of a segment down to one that needs little pooling.
    fn windows(&self, segment: &BinnedSegment) -> Result<Vec<Span>, TooManyBins> {
        let least = LEAST_WINDOW.max(LEAST_BINS * self.design.period().unwrap_or(1));
        let is_pooled = self.design.is_regular() && segment.width() > 1 && self.options.window.is_none();
        let shorter = |&length: &usize| (length > 3 * least).then(|| (length / SCALE_RATIO).max(least));
        let mut windows = Vec::new();
        for length in std::iter::successors(is_pooled.then(|| segment.span().length()), shorter).skip(1) {
            windows.extend(self.statistic.most_unusual(&BinnedSegment::in_windows(
                self.design,
                segment.span(),
                length,
            )?));
        }
        Ok(windows)
    }
}

/// The tests of one segment.
pub(crate) struct Scale {
    pub segment: BinnedSegment,
    pub calibration: Calibration,
    scan: Rearranged<Maxima<Box<dyn SegmentStatistic>>, Box<dyn Scheme>>,
}

impl Scale {
    /// None if there is nothing to compare.
    fn new(
        problem: Problem,
        segment: BinnedSegment,
        span: Span,
        classes: impl Fn(&Candidates) -> Vec<ContrastClass>,
    ) -> Option<Self> {
        let (candidates, bins) = (problem.candidates(&segment, span), segment.bins().len());
        if bins < LEAST_BINS || candidates.cuts.is_empty() {
            return None;
        }
        let classes = classes(&candidates);
        let statistic = problem.statistic.prepare(&segment, ContrastClass::flatten(&classes));
        let calibration = Calibration::choose(problem.options.null, &segment, &*statistic);
        let scheme = calibration.scheme(&segment, &*statistic);
        Some(Self { segment, calibration, scan: Rearranged(Maxima { statistic, classes, bins }, scheme) })
    }

    pub fn maxima(&self) -> &Maxima<Box<dyn SegmentStatistic>> {
        &self.scan.0
    }

    /// The observed order of the bins, and then those of the first `draws` of a test with this run.
    pub fn orders(&self, draws: usize, run: &Run) -> Vec<Vec<u32>> {
        curve::shown_orders(self.segment.bins().len(), &self.scan.1, draws, run)
    }
}

/// The test of a span.
pub(crate) struct SegmentTest {
    /// The whole span, and then its windows.
    pub scales: Vec<Scale>,
}

impl SegmentTest {
    /// Looks everywhere in a span, as the options ask. None if it is too short to split.
    pub fn searching(problem: Problem, span: Span) -> Result<Option<Self>, TooManyBins> {
        let classes = |candidates: &Candidates| candidates.classes(problem.options, problem.statistic);
        let Some(mut whole) = Scale::new(problem, problem.binned(span)?, span, classes) else {
            return Ok(None);
        };
        let mut scales = Vec::new();
        for window in problem.windows(&whole.segment)? {
            scales.extend(Scale::new(problem, problem.binned(window)?, window, classes));
        }
        whole.calibration.finer_tests = scales.len();
        scales.insert(0, whole);
        Ok(Some(Self { scales }))
    }

    /// Looks at every plain split of a span.
    pub fn splitting(problem: Problem, span: Span) -> Result<Option<Self>, TooManyBins> {
        let scale = Scale::new(problem, BinnedSegment::new(problem.design, span)?, span, |own| {
            own.splits(problem.statistic)
        });
        Ok(scale.map(|scale| Self { scales: vec![scale] }))
    }

    /// Looks at one split alone.
    pub fn at(problem: Problem, span: Span, position: Position) -> Result<Option<Self>, TooManyBins> {
        let segment = BinnedSegment::split_at(problem.design, span, position, usize::MAX)?;
        let scale = Scale::new(Problem { min_segment: 1, ..problem }, segment, span, |own| {
            own.splits(problem.statistic)
        });
        Ok(scale.map(|scale| Self { scales: vec![scale] }))
    }

    /// All its parts as one randomisation.
    pub fn joint(&self) -> Joint<'_> {
        let finer = MINOR_WEIGHT / (self.scales.len() - 1).max(1) as f64;
        let weights = [1.0].into_iter().chain(std::iter::repeat(finer));
        Joint(weights.zip(self.scales.iter().map(|scale| &scale.scan as &dyn Randomisation)).collect())
    }

    /// The run with this span's own seed.
    pub fn seeded(&self, run: &Run) -> Run {
        let Span { start, end } = self.scales[0].segment.span();
        run.nth(start.0 as u64).nth(end.0 as u64)
    }

    pub fn run(&self, options: &TestOptions, run: &Run) -> Result<Distribution, Cancelled> {
        self.joint().test(options, &self.seeded(run))
    }

    /// The same if no p-value above the level is shown.
    pub fn decide(&self, options: &TestOptions, run: &Run) -> Result<Distribution, Cancelled> {
        self.joint().decide(options, &self.seeded(run))
    }

    /// The contrast that is most surprising over all views, and its scale. The draws that compare
    /// the channels are always the same ones, so that the seed moves no change.
    pub fn argmax(&self, problem: Problem, run: &Run) -> Result<(&Scale, Peak), Cancelled> {
        if problem.statistic.varies_with_side() {
            return Ok((&self.scales[0], highest_above_noise(self.scales[0].maxima())));
        }
        let (joint, run) = (self.joint(), run.unseeded());
        let mut pilot = Distribution::new(joint.weights());
        let is_plain = pilot.weights().len() == 1;
        pilot.extend(&joint.draw(0..if is_plain { 1 } else { PILOT_DRAWS }, PILOT_DRAWS, &run)?);
        let (mut channel, mut tails) = (pilot.strongest_channel(), pilot.null_tails());
        for scale in &self.scales {
            let own: Vec<Tail> = tails.drain(..scale.scan.weights().len()).collect();
            if channel < own.len() {
                return Ok((scale, most_surprising(scale.maxima(), (!is_plain).then_some(&own[..]))));
            }
            channel -= own.len();
        }
        unreachable!("every channel belongs to a scale")
    }
}

/// The contrast that a test points at.
pub(crate) struct Peak {
    pub contrast: Contrast,
    /// How surprising it is, and the views in which it shows.
    pub strength: f64,
    pub views: Vec<usize>,
}

/// The peak of a statistic with one view that is too slow for a pilot. Each class's noise is read from van der Corput's
/// order, counted from either end. It spreads every stretch evenly over time, so that no change shows in it.
fn highest_above_noise(maxima: &Maxima<Box<dyn SegmentStatistic>>) -> Peak {
    let mut noise = vec![0.0; maxima.classes.len()];
    for origin in [0, maxima.bins as u32] {
        let mut order = Vec::from_iter(0..maxima.bins as u32);
        order.sort_by_key(|bin| bin.abs_diff(origin).reverse_bits());
        for ((class, _), score) in maxima.contrasts().zip(curve::scores_in(maxima, &order)) {
            noise[class] += score / (2 * maxima.classes[class].contrasts.len()) as f64;
        }
    }
    let excesses = maxima.contrasts().zip(maxima.observed().swap_remove(0));
    let excesses = excesses.map(|((class, contrast), score)| (score - noise[class], contrast));
    let (strength, contrast) = excesses.max_by(|a, b| a.0.total_cmp(&b.0)).expect("no class is empty");
    Peak { contrast: contrast.clone(), strength, views: vec![0] }
}

/// Without `tails` there is one channel, whose scores need no other scale.
fn most_surprising(maxima: &Maxima<Box<dyn SegmentStatistic>>, tails: Option<&[Tail]>) -> Peak {
    let scores = maxima.observed();
    let rate = |(at, (class, contrast)): (usize, (usize, &Contrast))| {
        let in_view = |view: usize| {
            tails.map_or(scores[view][at], |tails| {
                tails[maxima.channel(view, class)].neg_log_p(scores[view][at])
            })
        };
        let neg_log_p: Vec<f64> = (0..scores.len()).map(in_view).collect();
        let strongest = neg_log_p.iter().copied().fold(f64::MIN, f64::max);
        ((neg_log_p.iter().map(|own| own.max(0.0)).sum::<f64>(), strongest), contrast.clone(), neg_log_p)
    };
    let best = maxima
        .contrasts()
        .enumerate()
        .map(rate)
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    let ((strength, strongest), contrast, neg_log_p) = best.expect("no class is empty");
    let views = (0..scores.len()).filter(|&view| neg_log_p[view] >= MINOR_VIEW * strongest).collect();
    Peak { contrast, strength, views }
}
