//! What kind of change it was, and who changed.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::moves;
use super::segment::{BlockModel, Segment};
use crate::changepoint::ChangePoint;
use crate::embedding::{BinnedSegment, Kind, NullModel, Span};
use crate::events::TurningPoint;
use crate::measure::Difference;
use crate::pisces::{Event, EventKind};
use crate::search::AnalyzeError;
use crate::twosample::{KindTest, NamedNode, Samples, Suspects};
use crate::{Detector, Run};

/// Every node is looked at in every bin, so a large network is described in fewer, wider bins.
const NODE_BINS: usize = 1 << 19;
/// These still have over ten thousand splits to compare the observed one with.
const LEAST_BINS: usize = 16;

/// A node that changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChangedNode {
    /// Its label, or else its name.
    pub name: String,
    /// Adjusted for the false discovery rate among all nodes.
    pub p_value: f64,
    /// How it changed.
    pub kind: Kind,
    /// Its community before; none if it was absent.
    pub from: Option<u32>,
    /// Its community after; none if it is absent.
    pub to: Option<u32>,
    /// Whether it is named for its membership, and its ties did move from the one community to the other.
    pub moved: bool,
}

/// A change, described.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Change {
    /// When it happened.
    #[serde(flatten)]
    pub point: ChangePoint,
    /// The share of the series' variation that it explains.
    pub size: f64,
    /// What differs on its two sides, whatever the tests say.
    pub measured: Difference,
    /// What changed: the kinds that are significant, or failing that the likeliest one. A change of connectivity in
    /// which a community splits or two merge is one of membership too.
    pub kinds: Vec<Kind>,
    /// The largest share of a kind's variation that the change explains.
    pub effect: f64,
    /// The test of each kind.
    pub tests: Vec<KindTest>,
    /// Who changed: by membership, then by activity, then by ties, and the strongest first.
    pub nodes: Vec<ChangedNode>,
    /// The nodes that entered, as in `measured`.
    pub entered: Vec<String>,
    /// The nodes that left, as in `measured`.
    pub left: Vec<String>,
    /// The block model of the segment before.
    pub before: BlockModel,
    /// The block model of the segment after.
    pub after: BlockModel,
    /// The earlier segment, if any, that the new regime is a return to.
    pub returns_to: Option<usize>,
    /// The splits and merges of fitted communities that the ties bear out.
    pub regroupings: Vec<Event>,
}

impl Change {
    /// Whether some kind is significant by itself. If not, `kinds` only has the likeliest.
    pub fn is_explained(&self) -> bool {
        self.tests.iter().any(|test| test.significant)
    }
}

pub(super) struct Context<'a> {
    pub model: &'a NullModel,
    pub options: &'a Detector,
    pub segments: &'a [Segment],
    pub events: &'a [Event],
    pub turning_points: &'a [TurningPoint],
}

impl Context<'_> {
    /// Describes the change that follows segment `step`.
    pub fn describe(&self, step: usize, point: &ChangePoint, run: &Run) -> Result<Change, AnalyzeError> {
        let (before, after) = (&self.segments[step], &self.segments[step + 1]);
        let turning = self
            .turning_points
            .iter()
            .find(|turning| turning.turn.index == point.index)
            .expect("every change is a turning point");
        let tests = self.attribute(
            [before, after],
            &turning.measured.rescaled,
            &run.child("kinds").nth(point.index as u64),
        )?;
        let mut found: Vec<&KindTest> = tests.iter().filter(|test| test.significant).collect();
        if found.is_empty() {
            found.extend(likeliest(&tests));
        }
        let mut kinds: Vec<Kind> = found.iter().map(|test| test.kind).collect();
        let membership = found.iter().filter(|test| test.kind == Kind::Membership);
        let movers: HashSet<u32> = membership.flat_map(|test| &test.nodes).map(|named| named.node).collect();
        let [early, late] = [before, after].map(|segment| self.model.design().units(segment.span));
        let is_named = |node: usize| movers.contains(&(node as u32));
        let routes =
            moves::confirmed(self.model.series(), [&early, &late], [&before.labels, &after.labels], is_named);
        let regroups = |event: &&Event| {
            event.step == step + 1
                && matches!(event.kind, EventKind::Split | EventKind::Merge)
                && routes.iter().any(|(from, to, _)| event.from.contains(from) && event.to.contains(to))
        };
        let regroupings = Vec::from_iter(self.events.iter().filter(regroups).cloned());
        let is_sought = tests.iter().any(|test| test.kind == Kind::Membership);
        if is_sought && kinds.contains(&Kind::Connectivity) && !regroupings.is_empty() {
            kinds.push(Kind::Membership);
            kinds.sort_unstable();
            kinds.dedup();
        }
        let name = |node: &u32| self.model.series().nodes().labels()[*node as usize].clone();
        let mut listed = HashSet::new();
        let named = [Kind::Membership, Kind::Activity, Kind::Ties]
            .into_iter()
            .filter_map(|kind| found.iter().find(|test| test.kind == kind))
            .flat_map(|test| test.nodes.iter().map(|named| (test.kind, named)))
            .filter(|(_, named)| listed.insert(named.node));
        let changed = |(kind, &NamedNode { node, p_value, .. }): (Kind, &NamedNode)| {
            let [from, to] = [before, after].map(|segment| segment.labels[node as usize]);
            let moved = kind == Kind::Membership
                && from.zip(to).is_some_and(|(from, to)| routes.contains(&(from, to, true)));
            ChangedNode { name: name(&node), p_value, kind, from, to, moved }
        };
        Ok(Change {
            point: point.clone(),
            size: turning.turn.size,
            measured: turning.measured.clone(),
            kinds,
            effect: found.iter().map(|test| test.effect).fold(0.0, f64::max),
            nodes: named.map(changed).collect(),
            entered: turning.measured.entered.clone(),
            left: turning.measured.left.clone(),
            before: before.model.clone(),
            after: after.model.clone(),
            returns_to: after.returns_to,
            regroupings,
            tests,
        })
    }

    /// Compares two neighbouring segments in a model of their own.
    fn attribute(
        &self,
        [before, after]: [&Segment; 2],
        rescaled: &[u32],
        run: &Run,
    ) -> Result<Vec<KindTest>, AnalyzeError> {
        let both = Span::new(before.span.start, after.span.end);
        let bins = most_bins(self.model.series().node_count(), both.length());
        let segment = BinnedSegment::split_at(self.model.design(), both, after.span.start, bins)?;
        let (model, at) = (self.model.refitted_to(segment.span(), self.options.k), segment.cuts()[0].bin);
        let has_moved =
            |(from, to): (&Option<u32>, &Option<u32>)| from.zip(*to).is_some_and(|(from, to)| from != to);
        let labels = (0..).zip(before.labels.iter().zip(&after.labels));
        let movers: Vec<u32> =
            labels.filter(|(_, labels)| has_moved(*labels)).map(|(node, _)| node).collect();
        let samples = Samples { model: &model, segment: &segment, parts: &[0..at, at..segment.bins().len()] };
        Ok(samples.attribute(
            &self.options.kinds,
            Suspects { movers: &movers, rescaled },
            &self.options.test,
            run,
        )?)
    }
}

/// The most bins for so many `positions`. A bin holds a whole number of those, so as few as half may come of it.
fn most_bins(nodes: usize, positions: usize) -> usize {
    let widest = (positions / LEAST_BINS).max(1);
    (NODE_BINS / nodes).max(positions.div_ceil(widest))
}

/// Among kinds with about the least p-value, the one that could account for the others.
fn likeliest(tests: &[KindTest]) -> Option<&KindTest> {
    let least = tests.iter().map(|test| test.p_value).fold(1.0, f64::min);
    let near_least = |kind: Kind| tests.iter().find(|test| test.kind == kind && test.p_value <= 2.0 * least);
    [Kind::Membership, Kind::Activity, Kind::Connectivity, Kind::Ties].into_iter().find_map(near_least)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_network_keeps_enough_bins_to_name_its_nodes() {
        for positions in 2..200_usize {
            let width = positions.div_ceil(most_bins(1_000_000, positions));
            assert!((LEAST_BINS.min(positions)..2 * LEAST_BINS).contains(&positions.div_ceil(width)));
        }
    }
}
