//! Binary segmentation: from one test to all the changes.
//!
//! A piece is only tested if the span around it was split, and gets the share of the level that it has of the series.
//! That keeps the chance of splitting any unchanged piece within the level (Meinshausen, 2008).

use blockshift_embedding::Span;
use blockshift_resample::Run;

use crate::DetectError;
use crate::localise::{self, Evidence, Location};
use crate::segment_test::{Problem, SegmentTest};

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
    /// How many changes were accepted before it.
    pub rank: usize,
    /// Whether it was found as an edge of an episode.
    pub is_edge: bool,
    evidence: Evidence,
    /// The span in which it was the only change when it was placed.
    placed_in: Span,
}

/// The changes that would split a span.
struct Proposal {
    span: Span,
    changes: Vec<Found>,
    p_value: f64,
    strength: f64,
}

impl Proposal {
    fn new(
        problem: Problem,
        span: Span,
        test: &SegmentTest,
        p_value: f64,
        run: &Run,
    ) -> Result<Self, DetectError> {
        let argmax = test.argmax(run)?;
        let strength = argmax.neg_log_p.iter().map(|own| own.max(0.0)).sum();
        let placed = localise::changes(problem, span, &argmax)?;
        let (pieces, is_edge) = (span.split(placed.iter().map(|(own, _)| own.position)), placed.len() > 1);
        let found = |((location, evidence), around): ((Location, Evidence), &[Span])| {
            let placed_in = Span::new(around[0].start, around[1].end);
            Found { location, p_value, rank: 0, is_edge, evidence, placed_in }
        };
        let mut changes: Vec<Found> = placed.into_iter().zip(pieces.windows(2)).map(found).collect();
        if is_edge {
            confirm_edges(problem, &mut changes, run)?;
        }
        Ok(Self { span, changes, p_value, strength })
    }

    /// The proposal for a piece of a span that had this p-value, if the rule lets it be split.
    fn for_piece(
        problem: Problem,
        piece: Span,
        rule: StoppingRule,
        outer: f64,
        run: &Run,
    ) -> Result<Option<Self>, DetectError> {
        if rule != StoppingRule::Level {
            return SegmentTest::splitting(problem, piece)?
                .map(|test| Self::new(problem, piece, &test, 0.0, run))
                .transpose();
        }
        let Some(test) = SegmentTest::searching(problem, piece)? else { return Ok(None) };
        let share = piece.length() as f64 / problem.design.whole().length() as f64;
        let p_value = (test.run(&problem.options.test.sharing(share), run)?.p_value() / share).max(outer);
        (p_value <= problem.options.test.level)
            .then(|| Self::new(problem, piece, &test, p_value, run))
            .transpose()
    }
}

/// An episode that differs from the rest proves one change, and not two. So the two sides of each edge are compared
/// too, and the edge with the larger p-value gets no less than that. Like their places, that does not depend on the seed.
fn confirm_edges(problem: Problem, edges: &mut Vec<Found>, run: &Run) -> Result<(), DetectError> {
    let (options, run) = (problem.options.test, run.unseeded());
    let mut weakest = (0, 0.0);
    for (place, edge) in edges.iter().enumerate() {
        let test = SegmentTest::at(problem, edge.placed_in, edge.location.position)?;
        let p_value = test.map(|test| test.run(&options, &run)).transpose()?.map_or(1.0, |own| own.p_value());
        if p_value > weakest.1 {
            weakest = (place, p_value);
        }
    }
    let (place, p_value) = weakest;
    edges[place].p_value = edges[place].p_value.max(p_value);
    if p_value > options.level {
        edges.remove(place);
        edges[0].is_edge = false;
    }
    Ok(())
}

/// All changes in order, given the whole series' test and its p-value. The strongest proposal is accepted first.
pub(crate) fn segment(
    problem: Problem,
    rule: StoppingRule,
    whole: &SegmentTest,
    p_value: f64,
    run: &Run,
) -> Result<Vec<Found>, DetectError> {
    let most = match rule {
        StoppingRule::Level => problem.options.max_changes.unwrap_or(usize::MAX),
        StoppingRule::Count(count) => count,
    };
    let (mut proposals, mut found) =
        (vec![Proposal::new(problem, problem.design.whole(), whole, p_value, run)?], Vec::new());
    while let Some(Proposal { span, changes, p_value, .. }) = proposals.pop() {
        let pieces = span.split(changes.iter().map(|change| change.location.position));
        found.extend((found.len()..).zip(changes).map(|(rank, change)| Found { rank, ..change }));
        if found.len() >= most {
            found.truncate(most);
            break;
        }
        for piece in pieces.into_iter().filter(|&piece| piece != span) {
            proposals.extend(Proposal::for_piece(problem, piece, rule, p_value, run)?);
        }
        proposals.sort_by(|a, b| b.p_value.total_cmp(&a.p_value).then(a.strength.total_cmp(&b.strength)));
    }
    found.sort_by_key(|change| change.location.position);
    refine(problem, &mut found)?;
    Ok(found)
}

/// A change that was placed while its span held others is placed again between its neighbours.
fn refine(problem: Problem, changes: &mut [Found]) -> Result<(), DetectError> {
    let whole = problem.design.whole();
    for at in 0..changes.len() {
        let start = at.checked_sub(1).map_or(whole.start, |before| changes[before].location.position);
        let span = Span::new(start, changes.get(at + 1).map_or(whole.end, |after| after.location.position));
        let Found { location, evidence, placed_in, .. } = &mut changes[at];
        if span != *placed_in {
            *location = localise::between(problem, span, *location, evidence)?;
        }
    }
    Ok(())
}
