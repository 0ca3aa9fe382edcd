//! Placing a change between its neighbours, in ever finer bins.

use blockshift_embedding::{BinnedSegment, Position, Span, TooManyBins};

use crate::Shape;
use crate::fit::{Fit, Fitter};
use crate::segment_test::{LEAST_BINS, Problem};

/// A finer fit has this many bins, or up to twice as many to hold five cycles.
const FINE_BINS: usize = 64;

/// Where a change lies.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Location {
    /// The likeliest first position of the new regime.
    pub position: Position,
    /// The positions of its 95% interval, or those of a gradual change.
    pub interval: Span,
    /// Those that lie partway through an abrupt change, and belong to neither side.
    pub partway: Span,
    pub shape: Shape,
    /// The deviance that it saves.
    pub evidence: f64,
}

impl Location {
    /// One that nothing more is known about than that it lies `among` some positions.
    pub fn unclear(position: Position, among: Span) -> Self {
        Self {
            position,
            interval: among,
            partway: Span::new(position, position),
            shape: Shape::Unclear,
            evidence: 0.0,
        }
    }
}

/// Places the one change of a `span`, which lies `among` some of its positions and was first seen `near` one: in these
/// `views` of the statistic, or without any, as a jump.
pub(crate) fn place(
    problem: Problem,
    span: Span,
    among: Span,
    near: Position,
    views: &[usize],
) -> Result<Location, TooManyBins> {
    let (design, cycle) = (problem.design, problem.design.period().unwrap_or(1));
    let mut segment =
        BinnedSegment::new(design, BinnedSegment::split_at(design, span, near, usize::MAX)?.span())?;
    let mut location = Location::unclear(near, among.meet(Span::new(span.start + 1, span.end)));
    let mut coarse = None;
    while let Some(finer) = fit_in(problem, &segment, span, location, views) {
        let shape = *coarse.get_or_insert(finer.shape);
        location =
            Location { shape: if finer.shape == Shape::Gradual { finer.shape } else { shape }, ..finer };
        let width = segment.width();
        if width == 1 || location.shape == Shape::Gradual {
            break;
        }
        // A phase can only be told from a change if it is seen in several cycles.
        let Span { start, end } = location.interval;
        let window = span.near(start, end, location.interval.length().max(LEAST_BINS * width).max(2 * cycle));
        let bins = (5 * cycle).clamp(FINE_BINS, 2 * FINE_BINS).min(window.length());
        segment = BinnedSegment::pooled(design, window, bins, &[])?;
        if segment.width() >= width {
            break;
        }
    }
    Ok(location)
}

/// One fit, within the interval that is `known` so far.
fn fit_in(
    problem: Problem,
    segment: &BinnedSegment,
    span: Span,
    known: Location,
    views: &[usize],
) -> Option<Location> {
    let (mut candidates, slack) = (problem.candidates(segment, span), segment.width() - 1);
    let reach = Span::new(known.interval.start - slack, known.interval.end + slack);
    candidates.cuts.retain(|cut| reach.holds(cut.position));
    let near = candidates.cut_near(known.position).filter(|_| segment.bins().len() >= LEAST_BINS)?;
    let split = candidates.split(near);
    let cuts = Vec::from_iter(candidates.cuts.iter().map(|cut| cut.bin));
    let fitter = Fitter::new(segment, &cuts)?;
    let plain = fitter.profiles(&problem.statistic.plain_views(segment));
    let is_exact = |fit: &Fit| {
        let [first, last] = fit.interval;
        fit.shape == Shape::Abrupt && fit.partway == (first..last) && (first..=last).contains(&near.bin)
    };
    let first = fitter.fit(plain.clone(), Vec::new());
    // Amid drift some rows always have a step just there, so the views that a test chose cannot show that it is abrupt.
    let is_doubtful = problem.is_dependent
        && !views.is_empty()
        && first.as_ref().is_some_and(|own| own.shape != Shape::Abrupt);
    let fit = first.filter(is_exact).or_else(|| {
        let own = fitter.profiles(&problem.statistic.views(segment, &split, views));
        if views.is_empty() { fitter.fit([plain, own].concat(), Vec::new()) } else { fitter.fit(plain, own) }
    })?;
    // A fit that shows no step knows no better than the test where the change is. Among subjects, it takes a step
    // across a gap in the ages for drift, and may then settle on one odd scan.
    let is_apart = !(fit.interval[0]..=fit.interval[1]).contains(&near.bin);
    let stays = fit.shape != Shape::Abrupt && (views.is_empty() || !is_apart || !segment.is_regular());
    let position = if stays { near } else { candidates.cut_near(segment.start_of(fit.at))? }.position;
    let [first, last] = fit.interval.map(|bin| segment.start_of(bin));
    let interval = Span::new((first - slack).min(position), (last + slack).max(position) + 1);
    let [start, end] = [fit.partway.start, fit.partway.end]
        .map(|bin| if slack > 0 || fit.partway.is_empty() { position } else { segment.start_of(bin) });
    Some(Location {
        position,
        interval: interval.meet(Span::new(span.start + 1, span.end)),
        partway: Span::new(start.min(position), end.max(position)),
        shape: match fit.shape {
            Shape::Abrupt if is_doubtful => Shape::Unclear,
            Shape::Gradual if is_apart && !segment.is_regular() => Shape::Unclear,
            shape => shape,
        },
        evidence: fit.evidence,
    })
}
