//! What kind of change it was, and who changed.

use std::collections::HashSet;

use serde::Serialize;

use super::{AnalyzeError, BlockModel, Portrait, Segment};
use crate::changepoint::ChangePoint;
use crate::embedding::{Difference, Embedder, Frame, Kind, KindTest, NamedNode, Question};
use crate::pisces::{Event, EventKind};
use crate::resample::Cancelled;
use crate::{Detector, Run};

/// Every node is looked at in every cell, so a large network is described in fewer, wider cells.
const NODE_CELLS: usize = 1 << 19;
/// These still have over ten thousand splits to compare the observed one with.
const LEAST_CELLS: usize = 18;
const MOST_CELLS: usize = 64;

/// A node that changed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ChangedNode {
    /// Its name.
    pub name: String,
    /// Adjusted for the false discovery rate among all nodes.
    pub p_value: f64,
    /// How it changed.
    pub kind: Kind,
    /// Its community before; none if it was absent.
    pub from: Option<u32>,
    /// Its community after; none if it is absent.
    pub to: Option<u32>,
}

/// A change, described.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    /// When it happened.
    #[serde(flatten)]
    pub point: ChangePoint,
    /// What changed: the kinds that are significant, or failing that the likeliest one.
    pub kinds: Vec<Kind>,
    /// The largest share of a kind's variation that the change explains.
    pub effect: f64,
    /// The test of each kind.
    pub tests: Vec<KindTest>,
    /// Who changed: by membership, then by activity, then by ties, and the strongest first.
    pub nodes: Vec<ChangedNode>,
    /// The nodes that were never there before.
    pub entered: Vec<String>,
    /// The nodes that are never there after.
    pub left: Vec<String>,
    /// The block model of the segment before.
    pub before: BlockModel,
    /// The block model of the segment after.
    pub after: BlockModel,
    /// The earlier segment, if any, that the new regime is a return to.
    pub returns_to: Option<usize>,
    /// The mean network on each side, for a figure.
    #[serde(skip)]
    pub portrait: Portrait,
}

impl Change {
    /// Whether some kind is significant by itself. If not, `kinds` only has the likeliest.
    pub fn is_explained(&self) -> bool {
        self.tests.iter().any(|test| test.significant)
    }
}

pub(super) struct Context<'a> {
    pub embedder: &'a Embedder<'a>,
    pub options: &'a Detector,
    pub segments: &'a [Segment],
    pub events: &'a [Event],
}

impl Context<'_> {
    /// Describes the change that follows segment `step`.
    pub fn describe(&self, step: usize, point: &ChangePoint, run: &Run) -> Result<Change, AnalyzeError> {
        let (before, after) = (&self.segments[step], &self.segments[step + 1]);
        let cells = (NODE_CELLS / self.embedder.series().node_count()).clamp(LEAST_CELLS, MOST_CELLS);
        let frame = Frame::split_coarsely(
            self.embedder.timeline(),
            before.atoms.start..after.atoms.end,
            point.atom,
            cells,
        )?;
        let Difference { tests, turnover } =
            self.difference(step, &frame, &run.child("kinds").nth(step as u64))?;
        let mut found: Vec<&KindTest> = tests.iter().filter(|test| test.significant).collect();
        if found.is_empty() {
            found.extend(likeliest(&tests));
        }
        let name = |node: &u32| self.embedder.series().nodes().names()[*node as usize].clone();
        let mut listed = HashSet::new();
        let named = [Kind::Membership, Kind::Activity, Kind::Ties]
            .into_iter()
            .filter_map(|kind| found.iter().find(|test| test.kind == kind))
            .flat_map(|test| test.nodes.iter().map(|named| (test.kind, named)))
            .filter(|(_, named)| listed.insert(named.node));
        let changed = |(kind, &NamedNode { node, p_value, .. }): (Kind, &NamedNode)| ChangedNode {
            name: name(&node),
            p_value,
            kind,
            from: before.labels[node as usize],
            to: after.labels[node as usize],
        };
        Ok(Change {
            point: point.clone(),
            kinds: found.iter().map(|test| test.kind).collect(),
            effect: found.iter().map(|test| test.effect).fold(0.0, f64::max),
            nodes: named.map(changed).collect(),
            entered: turnover.absent[0].iter().map(name).collect(),
            left: turnover.absent[1].iter().map(name).collect(),
            before: before.model.clone(),
            after: after.model.clone(),
            returns_to: after.returns_to,
            portrait: Portrait::new(self.embedder, [before, after], self.segments.len() - 1),
            tests,
        })
    }

    /// When a whole group leaves its community, the pooled model holds it as a block of its own, whose
    /// rates then change. If nothing else is left of that change of connectivity, it is one of membership.
    fn difference(&self, step: usize, frame: &Frame, run: &Run) -> Result<Difference, Cancelled> {
        let at = frame.cuts[0].cell;
        let embedder = self.embedder.fitted_to(frame.atoms.clone(), self.options.k, run.seed);
        let moved = self.movers(step, |_, _| true);
        let question = Question {
            frame,
            parts: &[0..at, at..frame.cells.len()],
            kinds: &self.options.kinds,
            moved: &moved,
            regrouped: &[],
            test: self.options.test,
        };
        let plain = embedder.difference(&question, run)?;
        let regrouped =
            self.movers(step, |from, to| self.events.iter().any(|event| regroups(event, step, from, to)));
        let Some(blocks) = plain.significant(Kind::Connectivity).filter(|_| !regrouped.is_empty()) else {
            return Ok(plain);
        };
        let mut without = embedder.difference(&Question { regrouped: &regrouped, ..question }, run)?;
        if without.significant(Kind::Connectivity).is_some() {
            return Ok(plain);
        }
        let Some(membership) = without.tests.iter_mut().find(|test| test.kind == Kind::Membership) else {
            return Ok(plain);
        };
        membership.nodes.extend(regrouped.into_iter().map(|node| NamedNode {
            node,
            p_value: blocks.p_value,
            score: 0.0,
        }));
        (membership.significant, membership.p_value) = (true, membership.p_value.min(blocks.p_value));
        membership.effect = membership.effect.max(blocks.effect);
        Ok(without)
    }

    /// The nodes whose fitted community differs across a change, in a way that `counts`.
    fn movers(&self, step: usize, counts: impl Fn(u32, u32) -> bool) -> Vec<u32> {
        let labels = self.segments[step].labels.iter().zip(&self.segments[step + 1].labels);
        let moved = |(from, to): (&Option<u32>, &Option<u32>)| {
            from.zip(*to).is_some_and(|(from, to)| from != to && counts(from, to))
        };
        (0..).zip(labels).filter(|(_, labels)| moved(*labels)).map(|(node, _)| node).collect()
    }
}

/// Among kinds with about the least p-value, the one that could account for the others.
fn likeliest(tests: &[KindTest]) -> Option<&KindTest> {
    let least = tests.iter().map(|test| test.p_value).fold(1.0, f64::min);
    let near_least = |kind: Kind| tests.iter().find(|test| test.kind == kind && test.p_value <= 2.0 * least);
    [Kind::Membership, Kind::Activity, Kind::Connectivity, Kind::Ties].into_iter().find_map(near_least)
}

fn regroups(event: &Event, step: usize, from: u32, to: u32) -> bool {
    let is_regrouping = matches!(event.kind, EventKind::Split | EventKind::Merge);
    is_regrouping && event.step == step + 1 && event.from.contains(&from) && event.to.contains(&to)
}
