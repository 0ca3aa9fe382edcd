//! Units summed into one network, which is the same to the last bit whatever the names and the order were.

mod merge;

use blockshift_network::operator::{Adjacency, Transform};
use blockshift_network::{Edge, Series, Side, Snapshot, Weights};
use blockshift_resample::Seed;
use faer::Mat;

use self::merge::merged;
use crate::graph::Graph;
use crate::order::node_order;

/// The sum of some units, with square roots of their weights unless signed, and with both directions added.
///
/// An iterative eigensolver amplifies rounding, so it is not enough that renaming should change nothing else.
pub(crate) struct Pool {
    /// The nodes with a tie, in their canonical order. The network numbers them by their places here.
    pub nodes: Vec<usize>,
    pub network: Snapshot,
    /// The pairs with a weight, once for each unit.
    pub ties: u64,
    /// The samples behind a correlation network, less one for each unit's mean; or 0.
    pub samples: usize,
    pub is_signed: bool,
    /// The set of each node of a bipartite network; empty for any other.
    pub sides: Vec<Side>,
}

impl Pool {
    /// `labels`, of all nodes or none, tell apart nodes that the ties do not.
    pub fn new(series: &Series, units: &[usize], labels: &[u32]) -> Self {
        Self::transformed(series, units, labels, usual_transform(series))
    }

    /// The sum of all these units, with their weights transformed.
    pub fn transformed(series: &Series, units: &[usize], labels: &[u32], transform: Transform) -> Self {
        let nodes = node_order(series, units, labels);
        let factor = |&unit: &usize| {
            if let Snapshot::LowRank(factor) = series.unit(unit) { Some(factor) } else { None }
        };
        let factors: Vec<&Mat<f32>> = units.iter().filter_map(factor).collect();
        let ties = units.iter().map(|&unit| series.sums(unit).edges).sum();
        let samples = factors.iter().map(|factor| factor.ncols().saturating_sub(1).max(1)).sum();
        let network = if series.is_low_rank() {
            side_by_side(&factors, &nodes)
        } else {
            summed(series, units, &nodes, ties, transform)
        };
        let sides = nodes.iter().filter_map(|&node| Some(series.nodes().sides()?[node])).collect();
        Self { sides, nodes, network, ties, samples, is_signed: series.weights() == Weights::Signed }
    }

    pub fn adjacency(&self) -> Adjacency<'_> {
        Adjacency::weighted(self.nodes.len(), false, [(&self.network, 1.0)], Transform::Raw)
    }

    /// As lists of neighbours, unless weights may be negative.
    pub fn graph(&self) -> Option<Graph> {
        if self.is_signed || self.samples > 0 {
            return None;
        }
        let mut edges = Vec::new();
        if self.listed().is_empty() {
            self.network.for_each_edge(false, |edge| edges.push(edge));
        }
        let edges = if edges.is_empty() { self.listed() } else { &edges };
        Some(Graph::new(edges, |node| node, &self.sides, &mut vec![0; self.nodes.len()]))
    }

    /// The edges that a product visits, if they are listed.
    pub fn listed(&self) -> &[Edge] {
        if let Snapshot::Sparse(edges) = &self.network { edges } else { &[] }
    }
}

/// Square roots keep a few heavy ties from deciding the blocks.
pub(crate) fn usual_transform(series: &Series) -> Transform {
    if matches!(series.weights(), Weights::Binary | Weights::Signed) {
        Transform::Raw
    } else {
        Transform::Sqrt
    }
}

/// Repeats of a pair are added in `f64`, where their order does not show.
fn summed(series: &Series, units: &[usize], nodes: &[usize], ties: u64, transform: Transform) -> Snapshot {
    let units = units.iter().map(|&unit| series.unit(unit));
    let (size, mut places) = (nodes.len(), vec![0; series.node_count()]);
    (0..).zip(nodes).for_each(|(place, &node)| places[node] = place);
    let renumber = |edge: Edge| {
        let [a, b]: [u32; 2] = [edge.source, edge.target].map(|node| places[node as usize]);
        Edge { source: a.min(b), target: a.max(b), weight: transform.of(edge.weight) }
    };
    if (size * size) as u64 <= 4 * ties {
        let mut sums = vec![0.0; size * size / 2];
        let cell = |low: usize, high: usize| high * (high - 1) / 2 + low;
        for unit in units {
            unit.scatter_edges(series.is_directed(), renumber, |edge| {
                sums[cell(edge.source as usize, edge.target as usize)] += f64::from(edge.weight);
            });
        }
        let entry = |i: usize, j: usize| if i == j { 0.0 } else { sums[cell(i.min(j), i.max(j))] as f32 };
        return Snapshot::Dense(Mat::from_fn(size, size, entry));
    }
    Snapshot::Sparse(merged(&units.collect::<Vec<_>>(), series.is_directed(), size, renumber))
}

/// The samples of all units, in an order given by their values.
fn side_by_side(factors: &[&Mat<f32>], nodes: &[usize]) -> Snapshot {
    let mut samples: Vec<&[f32]> = factors
        .iter()
        .flat_map(|factor| (0..factor.ncols()).map(|sample| factor.col_as_slice(sample)))
        .collect();
    let hash = |sample: &&[f32]| {
        nodes.iter().take(16).fold(Seed(0), |seed, &node| seed.nth(sample[node].to_bits().into())).0
    };
    samples.sort_by_cached_key(hash);
    Snapshot::LowRank(Mat::from_fn(nodes.len(), samples.len(), |i, j| samples[j][nodes[i]]))
}
