//! Where exactly a change lies, and whether it was abrupt.

use blockshift_embedding::{BinnedSegment, Cut, Position, Span, TooManyBins};
use blockshift_twosample::Contrast;

use crate::profile::{INTERVAL_DEVIANCE, Profile, Step};
use crate::segment_test::{Argmax, LEAST_BINS, Problem};
use crate::shape::transition;
use crate::{CarryOver, SegmentStatistic, Shape};

/// A view with less than this share of the strongest one's evidence would only blur a change's place.
const MINOR_VIEW: f64 = 0.25;

/// A change's likeliest first position, and the first and last of its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Location {
    pub position: Position,
    pub first: Position,
    pub last: Position,
    pub shape: Shape,
}

impl Location {
    pub fn exactly(position: Position) -> Self {
        Self { position, first: position, last: position, shape: Shape::Abrupt }
    }
}

/// What showed a change.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Evidence {
    /// Views of the statistic, each with its weight.
    Views(Vec<(usize, f64)>),
    /// The test for jumps.
    Jump,
}

impl Evidence {
    pub fn views_of(argmax: &Argmax) -> Self {
        let strongest = argmax.neg_log_p.iter().copied().fold(f64::MIN, f64::max);
        let views = argmax.neg_log_p.iter().copied().enumerate();
        let shown = views.filter(|&(_, own)| own == strongest || own >= MINOR_VIEW * strongest.abs());
        Self::Views(shown.map(|(view, own)| (view, own.max(f64::EPSILON))).collect())
    }

    fn views(&self) -> &[(usize, f64)] {
        if let Self::Views(views) = self { views } else { &[] }
    }

    /// The bins' projections on a contrast.
    fn profile<'a>(
        &self,
        statistic: &dyn SegmentStatistic,
        segment: &'a BinnedSegment,
        contrast: &Contrast,
    ) -> Profile<'a> {
        let project =
            |&(view, weight): &(usize, f64)| (weight, statistic.projections(segment, view, contrast));
        Profile::new(segment, self.views().iter().map(project))
    }

    /// A location with its shape. It is gradual if any of the views shows a transition, which its interval then spans.
    fn shaped(
        &self,
        location: Location,
        statistic: &dyn SegmentStatistic,
        segment: &BinnedSegment,
    ) -> Location {
        let Some(&cut) = segment.cuts().iter().min_by_key(|cut| cut.position.0.abs_diff(location.position.0))
        else {
            return location;
        };
        let span = segment.span();
        let start = |bin: usize| {
            segment
                .bins()
                .get(bin)
                .map_or(span.end, |bin| bin.positions[0])
                .clamp(span.start + 1, span.end - 1)
        };
        let ramps = self
            .views()
            .iter()
            .filter_map(|&(view, _)| transition(statistic.inner_products(view)?, segment, cut));
        ramps.fold(location, |Location { position, first, last, .. }, ramp| Location {
            position,
            first: first.min(start(ramp.start)),
            last: last.max(start(ramp.end)),
            shape: Shape::Gradual,
        })
    }
}

/// The changes that a test points at, placed within the `span` that was tested. An episode has two, unless it turns
/// out to reach an end.
pub(crate) fn changes(
    problem: Problem,
    span: Span,
    argmax: &Argmax,
) -> Result<Vec<(Location, Evidence)>, TooManyBins> {
    let (segment, statistic) = (&argmax.scale.segment, &*argmax.scale.maxima().statistic);
    let cuts = problem.candidates(segment, segment.span()).cuts;
    if let Some(jumps) = argmax.scale.jumps.as_ref().filter(|_| argmax.is_jump) {
        let location = zoom(problem, span, &Evidence::Jump, segment.width(), jump(jumps, &cuts))?;
        return Ok(vec![(location, Evidence::Jump)]);
    }
    let evidence = Evidence::views_of(argmax);
    let positions = match argmax.contrast {
        Contrast::Split { start: 0, end, .. } if end == segment.bins().len() => {
            let step = evidence.profile(statistic, segment, &argmax.contrast).step(&cuts);
            let location = zoom(problem, span, &evidence, segment.width(), step)?;
            return Ok(vec![with_shape(location, evidence, argmax)]);
        }
        Contrast::Split { at, .. } => {
            cuts.iter().filter(|cut| cut.bin == at).map(|cut| cut.position).collect()
        }
        Contrast::Episode(_) => episode_edges(problem, &evidence, argmax),
    };
    let mut changes = Vec::new();
    for (&position, pieces) in positions.iter().zip(span.split(positions.clone()).windows(2)) {
        let start = changes.last().map_or(span.start, |(before, _): &(Location, _)| before.position);
        let around = Span::new(start, pieces[1].end);
        let location = between(problem, around, Location::exactly(position), &evidence)?;
        changes.push(if is_jump(argmax, location.position) {
            (abrupt(location), Evidence::Jump)
        } else {
            (location, evidence.clone())
        });
    }
    Ok(changes)
}

/// Places a change afresh between its neighbours. It stays where it was if that is plausible, so that a doubtful
/// neighbour does not move it.
pub(crate) fn between(
    problem: Problem,
    span: Span,
    old: Location,
    evidence: &Evidence,
) -> Result<Location, TooManyBins> {
    if *evidence == Evidence::Jump {
        return Ok(Location {
            first: old.first.max(span.start + 1),
            last: old.last.min(span.end - 1),
            ..old
        });
    }
    let near = BinnedSegment::split_at(problem.design, span, old.position, usize::MAX)?.span();
    let segment = BinnedSegment::new(problem.design, near)?;
    let candidates = problem.candidates(&segment, span);
    let Some(cut) = candidates.cut_near(old.position).filter(|_| segment.bins().len() >= LEAST_BINS) else {
        return Ok(old);
    };
    let split = candidates.split(cut);
    let statistic = problem.statistic.prepare(&segment, vec![split.clone()]);
    let step = evidence.profile(&*statistic, &segment, &split).step(&candidates.cuts);
    let mut new = zoom(problem, span, evidence, segment.width(), step)?;
    if segment.width() == 1 && (new.first..=new.last).contains(&old.position) {
        new.position = old.position;
    }
    Ok(evidence.shaped(new, &*statistic, &segment))
}

/// Adds the shape of a change that splits the whole of a test's segment.
pub(crate) fn with_shape(location: Location, evidence: Evidence, argmax: &Argmax) -> (Location, Evidence) {
    if is_jump(argmax, location.position) {
        return (location, Evidence::Jump);
    }
    (evidence.shaped(location, &*argmax.scale.maxima().statistic, &argmax.scale.segment), evidence)
}

fn abrupt(location: Location) -> Location {
    if location.shape == Shape::Abrupt { location } else { Location::exactly(location.position) }
}

/// Whether the test for jumps would reject at a position by itself.
fn is_jump(argmax: &Argmax, position: Position) -> bool {
    let segment = &argmax.scale.segment;
    let cut = segment.cuts().iter().find(|cut| cut.position.0.abs_diff(position.0) <= segment.width() / 2);
    let scores = argmax.scale.jumps.iter().zip(cut).flat_map(|(jumps, cut)| jumps.scores_at(cut.bin));
    scores.zip(&argmax.jump_tails).any(|(score, tail)| tail.chance(score) <= 0.05)
}

/// A squared standard score is a deviance.
fn jump(jumps: &CarryOver, cuts: &[Cut]) -> Step {
    Step::new(cuts, &cuts.iter().map(|cut| -jumps.evidence_at(cut.bin)).collect::<Vec<_>>())
}

/// Fits the step again in finer bins around it, while bins of this `width` pool several positions.
fn zoom(
    problem: Problem,
    span: Span,
    evidence: &Evidence,
    mut width: usize,
    mut step: Step,
) -> Result<Location, TooManyBins> {
    let mut plausible = Span::new(step.first.position - (width - 1), step.last.position + width);
    while width > 1 {
        let margin = plausible.length().max(LEAST_BINS * width);
        let segment = BinnedSegment::new(problem.design, span.near(plausible.start, plausible.end, margin))?;
        let mut candidates = problem.candidates(&segment, span);
        candidates.cuts.retain(|cut| (plausible.start..plausible.end).contains(&cut.position));
        let Some(cut) = candidates.cut_near(step.best.position).filter(|_| segment.width() < width) else {
            break;
        };
        let (split, cuts) = (candidates.split(cut), &candidates.cuts);
        step = if *evidence == Evidence::Jump {
            let Some(jumps) = problem.statistic.prepare_test(&segment, vec![split], cuts).1 else { break };
            jump(&jumps, cuts)
        } else {
            evidence
                .profile(&*problem.statistic.prepare(&segment, vec![split.clone()]), &segment, &split)
                .step(cuts)
        };
        width = segment.width();
        plausible = Span::new(step.first.position - (width - 1), step.last.position + width);
    }
    let (first, last) = (plausible.start.max(span.start + 1), plausible.end.min(span.end) - 1);
    Ok(Location { first, last, ..Location::exactly(step.best.position) })
}

/// The edges of an episode, each moved to where it fits best. One that could as well be the segment's end is none.
fn episode_edges(problem: Problem, evidence: &Evidence, argmax: &Argmax) -> Vec<Position> {
    let (segment, inside) = (&argmax.scale.segment, argmax.contrast.inside());
    let candidates = problem.candidates(segment, segment.span());
    let profile = evidence.profile(&*argmax.scale.maxima().statistic, segment, &argmax.contrast);
    let refit = |edge: usize, other: usize| {
        let is_spaced = |bin: usize| {
            let both = candidates.cut_at(bin).zip(candidates.cut_at(other));
            both.is_none_or(|(a, b)| candidates.apart(a.position, b.position))
        };
        let choices = candidates.cuts.iter().map(|cut| cut.bin).chain([0, segment.bins().len()]);
        let choices = choices.filter(|&bin| bin.cmp(&other) == edge.cmp(&other) && is_spaced(bin));
        let fits = choices.map(|bin| (bin, profile.unexplained(bin.min(other)..bin.max(other))));
        fits.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(edge, |(bin, _)| bin)
    };
    let start = refit(inside.start, inside.end);
    let (end, bins) = (refit(inside.end, start), segment.bins().len());
    let edges = match [0..end, start..bins].map(|reaching| profile.deviance(reaching, start..end)) {
        [first, last] if first.min(last) > INTERVAL_DEVIANCE => [start, end],
        [first, last] if first < last => [0, end],
        _ => [start, bins],
    };
    let edges = edges.map(|bin| candidates.cut_at(bin));
    let edges =
        if edges == [None; 2] { [inside.start, inside.end].map(|bin| candidates.cut_at(bin)) } else { edges };
    edges.into_iter().flatten().map(|cut| cut.position).collect()
}
