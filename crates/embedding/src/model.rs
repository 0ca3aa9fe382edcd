//! The null model: one block model for all of a series.

mod baseline;
mod memo;
mod tangent;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use blockshift_network::{Series, Snapshot};
use blockshift_sbm::fit::{Blocks, Partition, fit_near, groups_or_fit};
use blockshift_sbm::order::node_order;
use rayon::prelude::*;

pub use self::baseline::Baseline;
use self::memo::Memo;
use self::tangent::Whitener;
pub use self::tangent::has_tangent;
use crate::counts::fill;
use crate::link::Link;
use crate::pairs::{self, PairIndex};
use crate::screening::{MOST_ROWS, most_varied, sample_first};
use crate::table::{Amounts, Table, even_starts};
use crate::tally::Tally;
use crate::weighing::Weighing;
use crate::{BinnedSegment, Component, Counts, Kind, ModelError, PermutationDesign, Span};

/// Features grow with the number of communities, and block tables with its square.
const MOST_COMMUNITIES: usize = 256;
/// The median of so many counts is right even if two of their spans hold a change.
pub const COUNTED_SPANS: usize = 5;
/// The pairs that get a feature in a test: all of up to 362 nodes, or of more if they are sparse.
const MOST_PAIRS: usize = 1 << 17;
/// The products of two samples that forming those pairs' correlations may take.
const MOST_PRODUCTS: usize = 1 << 32;
/// The numbers held at once while visiting every node, or one for each edge if that is more.
const BATCH_NUMBERS: usize = 1 << 23;

/// A series, its permutation design, and the communities of its pooled network. The fit ignores the order of the
/// units, so it does not disturb a permutation test. Clones are cheap.
#[derive(Clone)]
pub struct NullModel {
    series: Arc<Series>,
    design: Arc<PermutationDesign>,
    partition: Arc<Partition>,
    is_k_given: bool,
    weighing: Weighing,
    /// The units that it was fitted to.
    units: Arc<[usize]>,
    /// Each node's edges in those.
    edges: Arc<[usize]>,
    /// The nodes that get rows, in an order that does not depend on their names.
    ranked: Arc<[u32]>,
    /// Nodes that are treated as if they did not exist.
    excluded: Arc<[u32]>,
    most_pairs: usize,
    rows: Arc<OnceLock<Rows>>,
    whitener: Arc<OnceLock<Option<Whitener>>>,
    memo: Arc<Memo>,
}

/// Nodes that get rows, the first of which get a feature for each partner too.
struct Rows {
    nodes: Vec<u32>,
    pairs: Arc<PairIndex>,
}

impl NullModel {
    /// Fails unless the series can be fitted with `k` communities.
    pub fn check(series: &Series, k: Option<usize>) -> Result<(), ModelError> {
        let (nodes, most) = (series.node_count(), series.node_count().min(MOST_COMMUNITIES));
        let groups = series.nodes().groups().map_or(0, |groups| groups.levels.len());
        match k.filter(|k| !(1..=most).contains(k)) {
            _ if groups > MOST_COMMUNITIES => Err(ModelError::Groups { groups, most: MOST_COMMUNITIES }),
            _ if series.edge_count() == 0 => Err(ModelError::NoEdges),
            Some(k) => Err(ModelError::Communities { k, nodes, most }),
            None => Ok(()),
        }
    }

    /// Fits `k` communities to the pooled network, or as many as it shows, and at least two; or takes the user's groups. The `design` is one
    /// of the series' layout.
    pub fn fit(series: &Series, design: PermutationDesign, k: Option<usize>) -> Result<Self, ModelError> {
        Self::check(series, k)?;
        let units = Vec::from_iter(0..series.unit_count());
        let (partition, (weighing, edges)) = rayon::join(
            || groups_or_fit(series, &units, Blocks::given_or_at_least(k, 2)),
            || weigh(series, &units),
        );
        let samples = |unit: &Snapshot| if let Snapshot::LowRank(factor) = unit { factor.ncols() } else { 0 };
        let model = Self {
            series: Arc::new(series.clone()),
            design: Arc::new(design),
            partition: Arc::new(partition),
            is_k_given: k.is_some(),
            weighing,
            units: units.into(),
            edges: edges.into(),
            ranked: Arc::default(),
            excluded: Arc::default(),
            most_pairs: MOST_PAIRS.min(MOST_PRODUCTS / series.units().map(samples).sum::<usize>().max(1)),
            rows: Arc::default(),
            whitener: Arc::default(),
            memo: Arc::default(),
        };
        let ranked = if series.node_count() <= MOST_ROWS {
            node_order(series, &model.units, &[]).into_iter().map(|node| node as u32).collect()
        } else {
            let segment = BinnedSegment::new(model.design(), model.design().whole())?;
            most_varied(model.counts_in_batches(&segment, Component::Membership)).into()
        };
        Ok(Self { ranked, ..model })
    }

    /// The same model for some of its series' units, as [`Series::select`] gives them, or under another design.
    #[must_use]
    pub fn for_selection(&self, series: Series, design: PermutationDesign) -> Self {
        // The index of pairs is shared, so it has to be made from all units.
        self.rows();
        let units = (0..series.unit_count()).collect();
        Self { series: Arc::new(series), design: Arc::new(design), units, ..self.clone() }
    }

    /// The model fitted again to a span alone, outside which it cannot be used. After many changes, that of the whole series fits no part of it.
    #[must_use]
    pub fn refitted_to(&self, span: Span, k: Option<usize>) -> Self {
        if span == self.design.whole() || self.series.nodes().groups().is_some() {
            return self.clone();
        }
        let (units, blocks) = (self.design.units(span), Blocks::given_or_at_least(k, 2));
        let partition = Arc::new(fit_near(&self.series, &units, blocks, self.communities()));
        let edges = weigh(&self.series, &units).1.into();
        Self {
            partition,
            units: units.into(),
            edges,
            rows: Arc::default(),
            whitener: Arc::default(),
            ..self.clone()
        }
    }

    /// The number of communities at any one time, unless it was given: the median over five of these `spans`, each fitted alone. A pooled
    /// network shows those of all its regimes, and so has more. It depends on the order, so no permutation test may use it.
    pub fn typical_k(&self, spans: &[Span]) -> usize {
        if self.is_k_given {
            return self.k();
        }
        let picked = spans.len().min(COUNTED_SPANS);
        let count =
            |pick: usize| self.refitted_to(spans[(2 * pick + 1) * spans.len() / (2 * picked)], None).k();
        let mut counts: Vec<usize> = (0..picked).into_par_iter().map(count).collect();
        counts.sort_unstable();
        counts.get(picked / 2).map_or(self.k(), |&median| median.min(self.k()))
    }

    /// The same model, as if these nodes did not exist either.
    #[must_use]
    pub fn without(&self, nodes: &[u32]) -> Self {
        let excluded = BTreeSet::from_iter(self.excluded.iter().chain(nodes).copied());
        Self { excluded: excluded.into_iter().collect(), ..self.clone() }
    }

    /// The model for a test of these `kinds`, or of all if none is given. One that ignores activity takes the weights
    /// as they are: E √X is not proportional to E X for small counts, so with roots a rise in all rates would look
    /// like a change in their ratios.
    #[must_use]
    pub fn seeing(&self, kinds: &[Kind]) -> Self {
        let mut model = self.clone();
        if self.weighing.rooted && !Component::seeing(kinds).contains(&Component::Total) {
            (model.weighing.rooted, model.weighing.scale) =
                (false, self.weighing.scale.powi(2).min(f32::MAX));
        }
        model
    }

    /// The same model with features for fewer pairs, for a job that counts so many `segments`.
    #[must_use]
    pub fn for_many(&self, segments: usize) -> Self {
        if segments <= 1 {
            return self.clone();
        }
        Self { most_pairs: self.most_pairs / segments.min(16), rows: Arc::default(), ..self.clone() }
    }

    /// The series.
    pub fn series(&self) -> &Series {
        &self.series
    }

    /// What may be permuted.
    pub fn design(&self) -> &PermutationDesign {
        &self.design
    }

    /// Whether the weights are measurements, such as correlations, whose variance does not follow from their mean.
    pub fn is_measured(&self) -> bool {
        self.weighing.link == Link::Identity
    }

    /// Each node's community in the pooled network.
    pub fn communities(&self) -> &[u32] {
        &self.partition.labels
    }

    /// The number of communities in the pooled network.
    pub fn k(&self) -> usize {
        self.partition.k
    }

    /// A segment's weights, with rows for all nodes or for the few thousand that vary most.
    pub fn counts<'a>(&self, segment: &'a BinnedSegment) -> Counts<'a> {
        self.count(segment, self.rows())
    }

    /// The same with a row of a `component` for every node, in batches that fit in memory.
    pub fn counts_in_batches<'a>(
        &self,
        segment: &'a BinnedSegment,
        component: Component,
    ) -> impl Iterator<Item = Counts<'a>> {
        let paired = component == Component::Ties;
        let listed = if self.series.is_low_rank() { 0 } else { self.series.edge_count() as usize };
        let room = BATCH_NUMBERS.max(listed) / segment.bins().len().max(1);
        let (mut batches, mut used) = (vec![Vec::new()], 0);
        for node in 0..self.series.node_count() as u32 {
            if used >= room {
                batches.push(Vec::new());
                used = 0;
            }
            used += self.weighing.layers() * self.k() + if paired { self.pair_width(node) } else { 0 };
            batches.last_mut().into_iter().for_each(|batch| batch.push(node));
        }
        batches.into_iter().map(move |nodes| {
            let count = if paired { nodes.len() } else { 0 };
            self.count(segment, &self.rows_of(nodes, count))
        })
    }

    /// Up to `count` nodes, in increasing order: those that vary most over a segment, in whatever order its bins are.
    pub fn most_varied(&self, segment: &BinnedSegment, count: usize) -> Vec<usize> {
        if self.series.node_count() <= count {
            return (0..self.series.node_count()).collect();
        }
        let ranked = most_varied(self.counts_in_batches(segment, Component::Membership));
        let mut nodes: Vec<usize> = ranked.into_iter().take(count).map(|node| node as usize).collect();
        nodes.sort_unstable();
        nodes
    }

    fn pair_width(&self, node: u32) -> usize {
        pairs::width(self.weighing, self.series.node_count(), self.edges[node as usize])
    }

    fn rows(&self) -> &Rows {
        self.rows.get_or_init(|| {
            let mut nodes = self.ranked.to_vec();
            let paired = sample_first(&mut nodes, |node| self.pair_width(node), self.most_pairs);
            self.rows_of(nodes, paired)
        })
    }

    fn rows_of(&self, nodes: Vec<u32>, paired: usize) -> Rows {
        let partition = (self.communities(), self.k());
        let pairs = PairIndex::new(
            (&self.series, &self.units),
            self.weighing,
            partition,
            &nodes[..paired],
            &self.edges,
        );
        Rows { nodes, pairs: Arc::new(pairs) }
    }

    fn count<'a>(&self, segment: &'a BinnedSegment, Rows { nodes, pairs }: &Rows) -> Counts<'a> {
        let (link, layers, k, labels) =
            (self.weighing.link, self.weighing.layers(), self.k(), self.communities());
        let mut tally = Tally::new(&self.series, self.weighing, (labels, k), (nodes, pairs), &self.excluded);
        let (kept, bins) = (tally.narrow_to(segment), segment.bins().len());
        let [blocks, communities] =
            [k, nodes.len()].map(|rows| Table::zeros(even_starts(rows, layers * k), bins));
        let mut tables = [blocks, communities, Table::zeros_at(pairs.starts.clone(), &kept, bins)]
            .map(|own| Amounts::new(own, link));
        fill(&mut tables, &tally, segment, link);
        let rows = nodes.iter().map(|&node| (node, labels[node as usize] as usize)).collect();
        Counts {
            segment,
            link,
            k,
            layers,
            rows,
            index: Arc::clone(pairs),
            kept,
            shares: self.shares(segment),
            tables,
        }
    }

    /// The share of the weight that each bin is expected to hold. A week that lacks its Sunday lacks the mean Sunday.
    fn shares(&self, segment: &BinnedSegment) -> Vec<f64> {
        let period = self.design.period().filter(|_| segment.width() > 1);
        let mut phases = vec![(0.0, 0.0); period.unwrap_or(1)];
        let phase = |tick: usize| tick % period.unwrap_or(1);
        for member in self.design.within(segment.span()).iter().filter(|_| period.is_some()) {
            let (sum, count) = &mut phases[phase(member.tick)];
            (*sum, *count) = (*sum + self.series.sums(member.units[0]).edges as f64, *count + 1.0);
        }
        let expected = |position| {
            let member = self.design.at(position);
            let (sum, count) = phases[phase(member.tick)];
            if period.is_some() { sum / count } else { member.units.len() as f64 }
        };
        let weights: Vec<f64> =
            segment.bins().iter().map(|bin| bin.positions.iter().copied().map(expected).sum()).collect();
        let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        weights.into_iter().map(|weight| weight / total).collect()
    }
}

/// The weighing under which the mean edge counts 1, and each node's number of edges.
fn weigh(series: &Series, units: &[usize]) -> (Weighing, Vec<usize>) {
    let (mut weighing, mut edges, mut total) = (Weighing::of(series), vec![0; series.node_count()], 0.0);
    if series.is_low_rank() {
        return (weighing, edges);
    }
    for &unit in units {
        series.unit(unit).for_each_edge(series.is_directed(), |edge| {
            total += f64::from(weighing.weight(edge).abs());
            edges[edge.source as usize] += 1;
            edges[edge.target as usize] += 1;
        });
    }
    weighing.scale = ((edges.iter().sum::<usize>() as f64 / 2.0 / total) as f32).min(f32::MAX);
    (weighing, edges)
}
