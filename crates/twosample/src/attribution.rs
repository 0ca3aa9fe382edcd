//! How fixed parts of a segment differ: in which kinds, and at which nodes.
//!
//! A node that moves or leaves also changes its neighbours' degrees, ties and block totals. So membership is tested
//! first, and the other kinds without the nodes that moved.

use std::ops::Range;

use blockshift_embedding::{BinnedSegment, Component, Kind, NullModel};
use blockshift_linalg::dot;
use blockshift_resample::{
    Cancelled, Distribution, Permutation, Randomisation, Rearranged, Run, TestOptions,
};
use serde::{Deserialize, Serialize};

use crate::naming::differing_nodes;
use crate::{
    Contrast, ContrastClass, Features, Maxima, NamedNode, Prewhitening, Samples, Standardised, UStatistic,
};

/// If more than this share of the nodes moved, the rest cannot say what else changed.
const MOST_SET_ASIDE: f64 = 0.75;

/// Where more than one node in so many is rescaled, that is the work of their communities.
const RESCALED_ONE_IN: usize = 10;

/// What is known of some nodes before the kinds are tested. Both lists are in increasing order.
#[derive(Debug, Clone, Copy, Default)]
pub struct Suspects<'a> {
    /// Those whose fitted community differs between the parts. They are set aside if membership or connectivity does differ.
    pub movers: &'a [u32],
    /// Those that differ mostly in how active they are, such as a new hub. A few such are tested for that alone.
    pub rescaled: &'a [u32],
}

/// The test of one kind of difference.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct KindTest {
    /// What was tested.
    pub kind: Kind,
    /// Adjusted for the number of kinds, but not for how the parts were chosen.
    pub p_value: f64,
    /// Whether that is at most the level.
    pub significant: bool,
    /// The share of its features' variation that the parts explain, beyond chance.
    pub effect: f64,
    /// The nodes that differ in this way, strongest first. None is surer than the kind.
    #[serde(skip)]
    pub nodes: Vec<NamedNode>,
}

impl Samples<'_> {
    /// Tests for any difference of these `kinds`, or of any kind if none is given.
    pub fn test(self, kinds: &[Kind], options: &TestOptions, run: &Run) -> Result<Distribution, Cancelled> {
        self.statistic(&self.features(&self.model.seeing(kinds)), kinds).test(options, run)
    }

    /// Tests each of those kinds, and names the nodes behind the differences.
    pub fn attribute(
        self,
        kinds: &[Kind],
        Suspects { movers, rescaled }: Suspects,
        options: &TestOptions,
        run: &Run,
    ) -> Result<Vec<KindTest>, Cancelled> {
        let mut order = vec![Kind::Membership, Kind::Connectivity, Kind::Activity, Kind::Ties];
        order.retain(|kind| kinds.is_empty() || kinds.contains(kind));
        let series = self.model.series();
        let are_few = |nodes: &[u32]| nodes.len() <= (series.node_count() / RESCALED_ONE_IN).max(1);
        // A node that moves with a crowd, as when a community splits, owes its activity to that.
        let is_alone = |node: &u32| are_few(movers) || movers.binary_search(node).is_err();
        let is_sought = are_few(rescaled) && order.contains(&Kind::Activity);
        let rescaled =
            &Vec::from_iter(rescaled.iter().copied().filter(|node| is_sought && is_alone(node)))[..];
        let movers =
            Vec::from_iter(movers.iter().copied().filter(|node| rescaled.binary_search(node).is_err()));
        let missing = [&self.missing(), rescaled].concat();
        let (mut tests, mut moved) = (Vec::new(), Vec::new());
        let mut known: Vec<(NullModel, Features)> = Vec::new();
        for &kind in &order {
            let (missing, suspects) =
                if kind == Kind::Activity { (&[][..], rescaled) } else { (&missing[..], &movers[..]) };
            let model = self.model.seeing(&[kind]).without(&[missing, &moved].concat());
            // Kinds that set the same nodes aside share their features.
            known.retain(|(other, _)| other.is(&model) || kind == Kind::Activity);
            let place = known.iter().position(|(other, _)| other.is(&model)).unwrap_or(known.len());
            if place == known.len() {
                known.push((model.clone(), self.features(&model)));
            }
            let test = self.test_kind(
                &known[place],
                (kind, order.len()),
                suspects,
                options,
                &run.child(kind.name()),
            )?;
            // Where a community splits, its halves are two blocks of the pooled model, and only their rates differ.
            if matches!(kind, Kind::Membership | Kind::Connectivity) && test.significant {
                moved.extend(test.nodes.iter().map(|named| named.node).chain(movers.iter().copied()));
                moved.sort_unstable();
                moved.dedup();
                if moved.len() as f64 > MOST_SET_ASIDE * series.node_count() as f64 {
                    moved.clear();
                }
            }
            tests.push(test);
        }
        tests.sort_by_key(|test| test.kind);
        Ok(tests)
    }

    /// The nodes that are there in one part and never in another. They say nothing about any difference but activity.
    fn missing(&self) -> Vec<u32> {
        let presence =
            |part: &Range<usize>| self.model.series().presence(&self.segment.units_in(part.clone()));
        let present = Vec::from_iter(self.parts.iter().map(presence));
        let is_missing =
            |&node: &u32| present.iter().any(|part| part[node as usize] != present[0][node as usize]);
        (0..present[0].len() as u32).filter(is_missing).collect()
    }

    fn features(&self, model: &NullModel) -> Features {
        Features::unfiltered(model.residuals(self.segment), model, self.segment)
    }

    fn statistic(&self, features: &Features, kinds: &[Kind]) -> Rearranged<Maxima<UStatistic>, Permutation> {
        let features = features.prewhitened(self.segment, &Component::seeing(kinds), Prewhitening::Full);
        let contrasts: Vec<Contrast> = self.distinct_parts().iter().cloned().map(Contrast::Episode).collect();
        let statistic = UStatistic::new(features, self.segment, contrasts.clone());
        let maxima =
            Maxima { statistic, classes: ContrastClass::only(contrasts), bins: self.segment.bins().len() };
        Rearranged(maxima, self.segment.permutation())
    }

    fn test_kind(
        &self,
        (model, features): &(NullModel, Features),
        (kind, kinds): (Kind, usize),
        suspects: &[u32],
        options: &TestOptions,
        run: &Run,
    ) -> Result<KindTest, Cancelled> {
        let test = self.statistic(features, &[kind]);
        let p_value =
            (kinds as f64 * test.test(&options.sharing(1.0 / kinds as f64), run)?.p_value()).min(1.0);
        let (significant, Features { components, dependence }) =
            (p_value <= options.level, test.0.statistic.features());
        let mut nodes = Vec::new();
        for component in
            components.iter().map(Standardised::component).filter(|own| significant && own.is_per_node())
        {
            let samples = (self.segment, self.distinct_parts());
            let name = |model: &NullModel| {
                differing_nodes(model, samples, (component, dependence), options.level, &run.child("nodes"))
            };
            nodes = name(model)?;
            let is_suspect = |named: &NamedNode| suspects.binary_search(&named.node).is_ok();
            if kind != Kind::Ties && nodes.iter().any(is_suspect) && !nodes.iter().all(is_suspect) {
                // A mover or a hub also changes the ties of others. They must still differ without it.
                nodes.retain(is_suspect);
                nodes
                    .extend(name(&model.without(&nodes.iter().map(|named| named.node).collect::<Vec<_>>()))?);
                nodes.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
            }
        }
        nodes.iter_mut().for_each(|node| node.p_value = node.p_value.max(p_value));
        let effect = components.iter().map(|own| self.explained(own)).fold(0.0, f64::max);
        Ok(KindTest { kind, p_value, significant, effect, nodes })
    }

    /// The largest adjusted R² of a part against the rest.
    fn explained(&self, Standardised { gram, .. }: &Standardised) -> f64 {
        let freedom = self.segment.projector().trace();
        let share = |part: &Range<usize>| {
            let contrast = self.segment.indicator(part.clone());
            let share =
                gram.squared_norm_of(&contrast) / (dot(&contrast, &contrast) * gram.trace()).max(1e-12);
            1.0 - (1.0 - share) * freedom / (freedom - 1.0).max(1.0)
        };
        self.distinct_parts().iter().map(share).fold(0.0, f64::max).min(1.0)
    }
}

/// One over the number of ways to deal a segment's bins into these `parts`: the least p-value that permuting can
/// give. Two parts that can trade places count each way twice.
pub fn least_p_value(segment: &BinnedSegment, parts: &[Range<usize>]) -> f64 {
    let log_factorial = |count: usize| (2..=count).map(|factor| (factor as f64).ln()).sum::<f64>();
    let (mut log_ways, mut mirrored) = (0.0, parts.len() == 2);
    for stratum in segment.strata() {
        let sizes: Vec<usize> =
            parts.iter().map(|part| stratum.iter().filter(|bin| part.contains(bin)).count()).collect();
        log_ways += log_factorial(stratum.len()) - sizes.iter().copied().map(log_factorial).sum::<f64>();
        mirrored &= sizes.iter().all(|&size| size == sizes[0]);
    }
    ((-log_ways).exp() * if mirrored { 2.0 } else { 1.0 }).min(1.0)
}
