//! Binary segmentation: from the jumps and one test to all the changes.
//!
//! A piece is only tested if the span around it was split, and gets the share of the level that it has of the series.
//! That keeps the chance of splitting any unchanged piece within the level (Meinshausen, 2008). With the published
//! statistics, a piece that is too short to reject is not tested, and leaves its share to its neighbour.

use blockshift_dependence::Jump;
use blockshift_embedding::{Position, Span};
use blockshift_resample::Run;
use blockshift_twosample::Contrast;
use rayon::prelude::*;

use crate::localise::{Location, place};
use crate::segment_test::{Peak, Problem, SegmentTest};
use crate::{BisectionStep, DetectError, Method, Shape};

/// When the splitting stops.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum StoppingRule {
    /// When no piece's test rejects, or at the options' most changes.
    Level,
    /// At so many changes. Nothing is tested.
    Count(usize),
}

/// A change while the search goes on.
#[derive(Debug, Clone)]
pub(crate) struct Found {
    pub location: Location,
    /// Adjusted, so that it can be compared with the level.
    pub p_value: f64,
    /// Where its test saw it, and in which of the statistic's views.
    seen: Position,
    views: Vec<usize>,
    /// The positions at which its evidence lets it lie.
    among: Span,
    /// The span in which it was the only change when it was last placed.
    placed_in: Option<Span>,
}

impl Found {
    fn near(position: Position, among: Span, p_value: f64) -> Self {
        Self {
            location: Location::unclear(position, among),
            p_value,
            seen: position,
            views: Vec::new(),
            among,
            placed_in: None,
        }
    }

    /// A jump may lie a quarter of a window from where its move peaks.
    pub fn of_jump(jump: &Jump) -> Self {
        let reach = jump.windows.len().div_ceil(8);
        let among = Span::new(Position(jump.at) - reach, Position(jump.at + reach + 1));
        Self::near(Position(jump.at), among, jump.p_value)
    }
}

/// The changes that would split a span.
struct Proposal {
    span: Span,
    changes: Vec<Found>,
    p_value: f64,
    strength: f64,
    /// The span's share of the level over its share of the series.
    inherited: f64,
}

impl Proposal {
    fn new(
        problem: Problem,
        span: Span,
        test: &SegmentTest,
        p_value: f64,
        run: &Run,
    ) -> Result<Self, DetectError> {
        let (scale, Peak { contrast, strength, views }) = test.argmax(problem, run)?;
        let (segment, bins) = (&scale.segment, scale.segment.bins().len());
        let (places, start, end) = match contrast {
            Contrast::Split { start, at, end } => (vec![at], start, end),
            Contrast::Episode(inside) => (vec![inside.start, inside.end], 0, bins),
        };
        // A burst at an end looks like a step, though the test gave it no weight.
        let burst = if scale.calibration.trim > 0 { scale.calibration.trim + 2 } else { 0 };
        let near = |at: usize| {
            let [first, last] = [(start + burst).min(at), (end + 1).saturating_sub(burst).clamp(at + 1, end)];
            let among = Span::new(segment.start_of(first), segment.start_of(last));
            Found { views: views.clone(), ..Found::near(segment.start_of(at), among, p_value) }
        };
        let mut changes = Vec::from_iter(places.into_iter().map(near));
        refine(problem, span, &mut changes)?;
        // An episode proves one change. Unless the fit shows both edges as steps, the weaker is left to the test of its piece.
        if let [a, b] = &changes[..]
            && [a, b].iter().any(|edge| edge.location.shape != Shape::Abrupt)
        {
            changes.remove(usize::from(b.location.evidence < a.location.evidence));
            changes[0].among = changes[0].location.interval;
        }
        Ok(Self { span, changes, p_value, strength, inherited: 1.0 })
    }

    /// The proposal for a piece of a span that had this p-value, if the rule lets it be split.
    fn for_piece(
        problem: Problem,
        (piece, inherited): (Span, f64),
        rule: StoppingRule,
        outer: f64,
        steps: &mut Vec<BisectionStep>,
        run: &Run,
    ) -> Result<Option<Self>, DetectError> {
        if rule != StoppingRule::Level {
            return SegmentTest::splitting(problem, piece)?
                .map(|test| Self::new(problem, piece, &test, 0.0, run))
                .transpose();
        }
        let rejected = rejection(problem, piece, inherited, steps, run)?;
        rejected.map(|(test, p_value)| Self::new(problem, piece, &test, p_value.max(outer), run)).transpose()
    }
}

/// Whether so many positions can be split in enough ways for the best split, and its mirror image, to be significant.
fn can_reject(length: usize, level: f64) -> bool {
    let ways: f64 = (0..length / 2).map(|taken| (length - taken) as f64 / (taken + 1) as f64).product();
    2.0 / ways <= level
}

/// A piece's test and its adjusted p-value, if it rejects.
fn rejection(
    problem: Problem,
    piece: Span,
    inherited: f64,
    steps: &mut Vec<BisectionStep>,
    run: &Run,
) -> Result<Option<(SegmentTest, f64)>, DetectError> {
    let Some(test) = SegmentTest::searching(problem, piece)? else { return Ok(None) };
    let share = inherited * problem.share * piece.length() as f64 / problem.design.whole().length() as f64;
    let options = problem.options.test.sharing(share);
    let distribution =
        if problem.shows_steps() { test.run(&options, run) } else { test.decide(&options, run) }?;
    let p_value = distribution.p_value() / share;
    steps.extend(problem.step(&test, distribution.draws(), p_value.min(1.0), run));
    Ok((p_value <= problem.options.test.level).then_some((test, p_value)))
}

/// All changes in order. The `jumps` cut the series first; without any, the `whole` series' test does. The strongest
/// proposal is accepted first. Each further test is added to the `steps`.
pub(crate) fn segment(
    problem: Problem,
    rule: StoppingRule,
    (whole, p_value): (&SegmentTest, f64),
    mut jumps: Vec<Found>,
    steps: &mut Vec<BisectionStep>,
    run: &Run,
) -> Result<Vec<Found>, DetectError> {
    let span = problem.design.whole();
    let most = match rule {
        StoppingRule::Level => problem.options.max_changes.unwrap_or(usize::MAX),
        StoppingRule::Count(count) => count,
    };
    refine(problem, span, &mut jumps)?;
    let first = match jumps.is_empty() {
        true => Proposal::new(problem, span, whole, p_value, run)?,
        false => Proposal { span, changes: jumps, p_value, strength: 0.0, inherited: 1.0 },
    };
    let (mut proposals, mut found) = (vec![first], Vec::new());
    // The order matters only if the search stops at a number of changes, or is shown.
    let at_once = if most == usize::MAX && !problem.shows_steps() { usize::MAX } else { 1 };
    while !proposals.is_empty() {
        let mut open = Vec::new();
        for Proposal { span, mut changes, p_value, mut inherited, .. } in
            proposals.split_off(proposals.len().saturating_sub(at_once))
        {
            let mut pieces = pieces(span, &changes);
            if rule == StoppingRule::Level && problem.options.method != Method::Scan {
                pieces.retain(|piece| can_reject(piece.length(), problem.options.test.level));
                inherited *= span.length() as f64
                    / pieces.iter().map(|piece| piece.length()).sum::<usize>().max(1) as f64;
            }
            changes.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
            found.extend(changes);
            open.extend(pieces.into_iter().map(|piece| (piece, inherited, p_value)));
        }
        if found.len() >= most {
            found.truncate(most);
            break;
        }
        let propose = |(piece, inherited, outer): (Span, f64, f64)| {
            let mut steps = Vec::new();
            let proposal = Proposal::for_piece(problem, (piece, inherited), rule, outer, &mut steps, run)?;
            Ok((proposal.map(|own| Proposal { inherited, ..own }), steps))
        };
        for tested in open.into_par_iter().map(propose).collect::<Vec<Result<_, DetectError>>>() {
            let (proposal, own_steps) = tested?;
            proposals.extend(proposal);
            steps.extend(own_steps);
        }
        proposals.sort_by(|a, b| b.p_value.total_cmp(&a.p_value).then(a.strength.total_cmp(&b.strength)));
    }
    found.sort_by_key(|change| change.location.position);
    if rule == StoppingRule::Level {
        drop_echoes(problem, &mut found, steps, run)?;
    }
    refine(problem, span, &mut found)?;
    if rule == StoppingRule::Level {
        join_ramps(problem, &mut found)?;
    }
    Ok(found)
}

/// What the `changes` leave of a span.
fn pieces(span: Span, changes: &[Found]) -> Vec<Span> {
    let starts = [span.start].into_iter().chain(changes.iter().map(|change| change.location.partway.end));
    let ends = changes.iter().map(|change| change.location.partway.start).chain([span.end]);
    starts.zip(ends).map(|(start, end)| Span::new(start, end.max(start))).collect()
}

/// The part of a span that lies between the neighbours of one of its `changes`.
fn between(span: Span, changes: &[Found], at: usize) -> Span {
    let (own, pieces) = (changes[at].location.position, pieces(span, changes));
    Span::new(pieces[at].start.min(own - 1), pieces[at + 1].end.max(own + 1))
}

/// Places each of a span's changes between its neighbours, unless it has been placed between just those.
fn refine(problem: Problem, span: Span, changes: &mut [Found]) -> Result<(), DetectError> {
    for at in 0..changes.len() {
        let (around, change) = (between(span, changes, at), &mut changes[at]);
        if change.placed_in.replace(around) != Some(around) {
            change.location = place(problem, around, change.among, change.location.position, &change.views)?;
        }
    }
    Ok(())
}

/// If another change lies nearer to where a change's test saw one, that test proved the other. So it needs one of its own.
fn drop_echoes(
    problem: Problem,
    changes: &mut Vec<Found>,
    steps: &mut Vec<BisectionStep>,
    run: &Run,
) -> Result<(), DetectError> {
    for at in (0..changes.len()).rev() {
        let distance = |change: &Found| change.location.position.0.abs_diff(changes[at].seen.0);
        if changes.iter().any(|other| distance(other) < distance(&changes[at])) {
            match rejection(problem, between(problem.design.whole(), changes, at), 1.0, steps, run)? {
                Some((_, p_value)) => changes[at].p_value = changes[at].p_value.max(p_value),
                None => drop(changes.remove(at)),
            }
        }
    }
    Ok(())
}

/// Binary segmentation has to cut a long transition somewhere, and may do so more than once. Jumps stay apart.
fn join_ramps(problem: Problem, changes: &mut Vec<Found>) -> Result<(), DetectError> {
    let (whole, mut at) = (problem.design.whole(), 1);
    while at < changes.len() {
        let (a, b) = (changes[at - 1].location, changes[at].location);
        let span = Span::new(between(whole, changes, at - 1).start, between(whole, changes, at).end);
        let may_be_one = changes[at - 1..=at]
            .iter()
            .all(|own| own.location.shape != Shape::Abrupt && !own.views.is_empty());
        let one =
            may_be_one.then(|| place(problem, span, span, a.position, &changes[at].views)).transpose()?;
        match one.filter(|one| {
            one.shape == Shape::Gradual && [a, b].iter().all(|own| one.interval.holds(own.position))
        }) {
            Some(location) => {
                let p_value = changes.remove(at).p_value.min(changes[at - 1].p_value);
                (changes[at - 1].location, changes[at - 1].p_value) = (location, p_value);
            }
            None => at += 1,
        }
    }
    Ok(())
}
