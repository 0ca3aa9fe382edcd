//! From one rejected test to all the changes.
//!
//! Nothing is reported unless the whole series' test rejects, so the chance of any false alarm on an
//! unchanged series is the level. Segments then share the level by their lengths.

use std::ops::Range;

use blockshift_embedding::{Comparison, Family};
use blockshift_resample::{Run, TestOptions};

use crate::DetectError;
use crate::gauge::Gauge;
use crate::survey::Survey;
use crate::trial::{Examiner, Place};

/// A change while the search goes on.
#[derive(Debug, Clone)]
pub(crate) struct Found {
    pub place: Place,
    /// Of the test that found it.
    pub p_value: f64,
    /// The features that showed it.
    pub families: Vec<Family>,
    /// The segment it was last placed in, and its p-value there.
    confirmed: Option<(Range<usize>, f64)>,
}

/// What a rejected test points at.
struct Proposal {
    segment: Range<usize>,
    changes: Vec<Found>,
    p_value: f64,
    score: f64,
}

impl<G: Gauge> Examiner<'_, G> {
    /// All changes, in order, given the whole series' trial.
    pub fn changes(&self, whole: &Survey<G::Reading>, run: &Run) -> Result<Vec<Found>, DetectError> {
        if whole.p_value > self.options.test.level {
            return Ok(Vec::new());
        }
        let mut changes = self.bisect(whole, &run.child("bisection"))?;
        changes.sort_by_key(|change| change.place.atom);
        self.settle(&mut changes, &run.child("confirmation"))?;
        Ok(changes)
    }

    /// Accepts the strongest proposal and tests the pieces it leaves, until none rejects.
    fn bisect(&self, whole: &Survey<G::Reading>, run: &Run) -> Result<Vec<Found>, DetectError> {
        let (most, test) = (self.options.max_changes.unwrap_or(usize::MAX), self.options.test);
        let (mut proposals, mut changes) = (vec![self.propose(whole, 0.0)?], Vec::new());
        while let Some(Proposal { segment, changes: accepted, p_value, .. }) = proposals.pop() {
            let edges = accepted.iter().map(|change| change.place.atom);
            let edges: Vec<usize> = [segment.start].into_iter().chain(edges).chain([segment.end]).collect();
            changes.extend(accepted);
            if changes.len() >= most {
                changes.truncate(most);
                break;
            }
            for piece in edges.windows(2).map(|edge| edge[0]..edge[1]).filter(|piece| *piece != segment) {
                let level = (test.level * piece.len() as f64 / self.timeline.whole().len() as f64)
                    .max(test.least_p_value());
                let survey = self.survey(piece, &TestOptions { level, ..test }, run)?;
                if let Some(survey) = survey.filter(|survey| survey.p_value <= level) {
                    proposals.push(self.propose(&survey, p_value)?);
                }
            }
            proposals.sort_by(|a, b| b.p_value.total_cmp(&a.p_value).then(a.score.total_cmp(&b.score)));
        }
        Ok(changes)
    }

    /// A piece is only tested because the segment around it rejected, so it cannot be surer than that one.
    fn propose(&self, survey: &Survey<G::Reading>, outer_p_value: f64) -> Result<Proposal, DetectError> {
        let (segment, p_value) = (survey.overall.frame.atoms.clone(), survey.p_value.max(outer_p_value));
        let trial = survey.decisive();
        let lead = trial.lead();
        let found =
            |place, confirmed| Found { place, p_value, families: lead.families(&trial.reading), confirmed };
        let changes = match lead.comparison {
            Comparison::Split { start: 0, end, .. } if end == trial.frame.cells.len() => {
                vec![found(self.place(trial, &lead)?, Some((trial.frame.atoms.clone(), 0.0)))]
            }
            _ => self
                .edges(trial, &lead)
                .into_iter()
                .map(|atom| found(Place { atom, first: atom, last: atom }, None))
                .collect(),
        };
        Ok(Proposal { segment, changes, p_value, score: lead.evidence() })
    }

    /// Places each change again between its neighbours, and drops the weakest whose two sides do not differ there,
    /// until all do. This removes the echoes of a change that was first placed badly.
    /// The last one stays, since the whole series' test did reject.
    fn settle(&self, changes: &mut Vec<Found>, run: &Run) -> Result<(), DetectError> {
        let test = self.options.test.deciding(self.options.test.level);
        loop {
            for index in 0..changes.len() {
                let segment = self.between_neighbours(changes, index);
                if changes[index].confirmed.as_ref().is_none_or(|(known, _)| *known != segment) {
                    let trial = self.confirm(segment.clone(), changes[index].place.atom, &test, run)?;
                    let p_value = trial.as_ref().map_or(1.0, |trial| trial.verdict.p_value);
                    // The last change stays whatever its p-value, and needs an interval.
                    if let Some(trial) = trial.filter(|_| p_value <= test.level || changes.len() == 1) {
                        let lead = trial.lead();
                        changes[index].place = self.place(&trial, &lead)?;
                        changes[index].families = lead.families(&trial.reading);
                    }
                    changes[index].confirmed = Some((segment, p_value));
                }
            }
            let p_value = |index: &usize| changes[*index].confirmed.as_ref().map_or(1.0, |known| known.1);
            let weakest = (0..changes.len()).max_by(|a, b| p_value(a).total_cmp(&p_value(b)));
            match weakest.filter(|index| p_value(index) > test.level && changes.len() > 1) {
                Some(index) => changes.remove(index),
                None => return Ok(()),
            };
        }
    }

    fn between_neighbours(&self, changes: &[Found], index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| changes[before].place.atom);
        start..changes.get(index + 1).map_or(self.timeline.whole().end, |after| after.place.atom)
    }
}
