//! How the parts of a frame differ: in which kinds, and at which nodes.
//!
//! A node that moves or leaves also changes its neighbours' degrees, ties and block totals. So the kinds
//! are tested in turn, each without the nodes that explain the ones before.

use std::ops::Range;

use blockshift_network::Weights;
use blockshift_resample::{Cancelled, Run, Test, TestOptions};
use serde::Serialize;

use crate::turnover::Turnover;
use crate::{
    Class, Comparison, Contrasts, Embedder, Family, Features, Frame, Kind, NamedNode, Whitening, apply, dot,
};

/// If more than this share of the nodes moved, the rest cannot say what else changed.
const MOST_SET_ASIDE: f64 = 0.75;

/// Up to this ratio of activity, roots shift no share noticeably.
const BENDING_RATIO: f64 = 1.25;

/// The test of one kind of difference.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct KindTest {
    /// What was tested.
    pub kind: Kind,
    /// Not adjusted for the number of kinds, nor for how the parts were chosen.
    pub p_value: f64,
    /// Whether it passes the level shared among the kinds.
    pub significant: bool,
    /// The share of its features' variation that the parts explain, beyond chance.
    pub effect: f64,
    /// The nodes that differ in this way, strongest first; none unless it is significant.
    #[serde(skip)]
    pub nodes: Vec<NamedNode>,
}

/// What is asked about a frame's parts.
#[derive(Debug, Clone, Copy)]
pub struct Question<'a> {
    /// The frame.
    pub frame: &'a Frame,
    /// Two or more stretches of its cells that cover it.
    pub parts: &'a [Range<usize>],
    /// The kinds to test; all if empty.
    pub kinds: &'a [Kind],
    /// Nodes that seem to have changed community, in order. They are set aside if membership does differ.
    pub moved: &'a [u32],
    /// Nodes that are set aside in any case.
    pub regrouped: &'a [u32],
    /// The level of all kinds together, and the most permutations.
    pub test: TestOptions,
}

/// How the parts differ.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// One test per kind, from the coarsest to the finest.
    pub tests: Vec<KindTest>,
    /// The nodes that are missing from a whole part.
    pub turnover: Turnover,
}

impl Difference {
    /// A kind's test, if it is significant.
    pub fn significant(&self, kind: Kind) -> Option<&KindTest> {
        self.tests.iter().find(|test| test.kind == kind && test.significant)
    }
}

impl Embedder<'_> {
    /// Tests each kind of difference between fixed parts, and names the nodes behind those it finds.
    pub fn difference(&self, question: &Question, run: &Run) -> Result<Difference, Cancelled> {
        let asked = |kind: &Kind| question.kinds.is_empty() || question.kinds.contains(kind);
        let level = question.test.level / Kind::ALL.into_iter().filter(asked).count() as f64;
        let turnover = Turnover::new(self.series(), question.frame, question.parts, question.test.level);
        let (mut tests, mut moved, mut rest) = (Vec::new(), question.regrouped.to_vec(), self.clone());
        for kind in
            [Kind::Membership, Kind::Activity, Kind::Connectivity, Kind::Ties].into_iter().filter(asked)
        {
            let mut without = if kind == Kind::Membership { Vec::new() } else { moved.clone() };
            if kind != Kind::Activity {
                without.extend(&turnover.missing);
            }
            without.sort_unstable();
            without.dedup();
            if without.len() as f64 > MOST_SET_ASIDE * self.series().node_count() as f64 {
                without.clone_from(&turnover.missing);
                without.retain(|_| kind != Kind::Activity);
            }
            rest = rest.without(&without);
            let test = rest.test_kind(question, kind, level, &run.child(kind.name()))?;
            if kind == Kind::Membership && test.significant {
                moved.extend(test.nodes.iter().map(|named| named.node).chain(question.moved.iter().copied()));
            }
            tests.push(test);
        }
        tests.sort_by_key(|test| test.kind);
        Ok(Difference { tests, turnover })
    }

    /// Whether one part's snapshots weigh so much more than another's that roots would bend them differently.
    fn activity_differs(&self, frame: &Frame, parts: &[Range<usize>]) -> bool {
        let mean = |part: &Range<usize>| {
            let units = frame.cells[part.clone()].iter().flat_map(|cell| &cell.units);
            units.clone().map(|&unit| self.series().sums(unit).total).sum::<f64>() / units.count() as f64
        };
        let means: Vec<f64> = parts.iter().map(mean).collect();
        self.series().weights() != Weights::Signed
            && means.iter().any(|high| means.iter().any(|low| *high > BENDING_RATIO * low))
    }

    fn test_kind(
        &self,
        question: &Question,
        kind: Kind,
        level: f64,
        run: &Run,
    ) -> Result<KindTest, Cancelled> {
        let Question { frame, parts, .. } = *question;
        let families = Family::seeing(&[kind]);

        let as_they_are =
            kind == Kind::Connectivity || kind != Kind::Activity && self.activity_differs(frame, parts);
        let embedding = if as_they_are {
            self.without_roots().embed(frame, &families, Whitening::Full)
        } else {
            self.embed(frame, &families, Whitening::Full)
        };
        // With two parts, each against the rest is the same comparison.
        let parts = if parts.len() == 2 { &parts[..1] } else { parts };
        let classes = Class::only(parts.iter().cloned().map(Comparison::Episode).collect());
        let statistic = Contrasts::new(&embedding.families, frame.cells.len(), &classes);
        let (observed, null, options) =
            (frame.observed(), frame.permutation(), question.test.deciding(level));
        let (verdict, _) =
            Test { statistic: &statistic, observed: &observed, null: &null }.run(&options, run)?;
        let significant = verdict.p_value <= options.level;
        let family = families.iter().copied().find(|family| significant && family.is_per_node());
        let name = |without: &[u32]| match family {
            Some(family) => self.without(without).differing_nodes(
                frame,
                parts,
                family,
                &embedding.memory,
                question.test.level,
                run,
            ),
            None => Ok(Vec::new()),
        };
        let mut nodes = name(&self.without)?;
        let has_moved = |named: &NamedNode| question.moved.binary_search(&named.node).is_ok();
        if kind == Kind::Membership && nodes.iter().any(has_moved) && !nodes.iter().all(has_moved) {
            // A mover also changes how others are tied to two communities. They must still differ without it.
            nodes.retain(has_moved);
            let movers = nodes.iter().map(|named| named.node);
            nodes.extend(name(&movers.chain(self.without.iter().copied()).collect::<Vec<_>>())?);
        }
        let effect =
            embedding.families.iter().map(|features| explained(features, frame, parts)).fold(0.0, f64::max);
        Ok(KindTest { kind, p_value: verdict.p_value, significant, effect, nodes })
    }
}

/// The largest adjusted R² of a part against the rest.
fn explained(features: &Features, frame: &Frame, parts: &[Range<usize>]) -> f64 {
    let gram = features.gram();
    let (total, freedom) = (gram.diagonal().column_vector().sum(), frame.freedom());
    let share = |part: &Range<usize>| {
        let contrast = frame.contrast(part.clone());
        let share = dot(&apply(&gram, &contrast), &contrast) / (dot(&contrast, &contrast) * total).max(1e-12);
        1.0 - (1.0 - share) * freedom / (freedom - 1.0).max(1.0)
    };
    parts.iter().map(share).fold(0.0, f64::max).min(1.0)
}
