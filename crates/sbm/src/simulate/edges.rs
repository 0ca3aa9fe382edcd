//! Drawing one network without visiting the pairs that get no edge.

use blockshift_network::{Edge, Snapshot};
use blockshift_resample::{Generator, Seed};
use rand::RngExt;
use rand_distr::{Exp1, Poisson};

/// One snapshot's block model. A pair's rate is its block's times the activities of its two nodes.
pub(super) struct Model<'a> {
    pub labels: &'a [u32],
    pub activity: &'a [f64],
    pub within: f64,
    pub between: f64,
    pub counts: bool,
    pub directed: bool,
}

#[derive(Clone, Copy)]
struct Node {
    id: u32,
    label: u32,
    activity: f64,
}

impl Model<'_> {
    pub fn draw(&self, k: usize, rng: &mut Generator) -> Vec<Edge> {
        let described = (0..).zip(self.labels).zip(self.activity);
        let mut nodes: Vec<Node> =
            described.map(|((id, &label), &activity)| Node { id, label, activity }).collect();
        nodes.sort_by(|a, b| b.activity.total_cmp(&a.activity));
        let mut edges = Vec::new();
        if k > 1 {
            self.link(&nodes, self.between, |a, b| a.label != b.label, rng, &mut edges);
        }
        nodes.sort_by_key(|node| node.label);
        for community in nodes.chunk_by(|a, b| a.label == b.label) {
            self.link(community, self.within, |a, b| a.id != b.id, rng, &mut edges);
        }
        edges
    }

    /// Miller and Hagberg's method. With `nodes` sorted by falling activity, the chance of an edge never rises
    /// along a row, so one can skip ahead at the last chance seen and thin to the true one.
    fn link(
        &self,
        nodes: &[Node],
        rate: f64,
        eligible: fn(Node, Node) -> bool,
        rng: &mut Generator,
        edges: &mut Vec<Edge>,
    ) {
        for (place, &source) in nodes.iter().enumerate() {
            let mut next = if self.directed { 0 } else { place + 1 };
            let mean = |target: Node| rate * source.activity * target.activity;
            let mut bound = nodes.get(next).map_or(0.0, |&target| self.chance(mean(target)));
            while bound > 0.0 {
                let skip = rng.sample::<f64, _>(Exp1) / -(-bound).ln_1p();
                next = next.saturating_add(skip as usize);
                let Some(&target) = nodes.get(next) else { break };
                let chance = self.chance(mean(target));
                if eligible(source, target) && rng.random::<f64>() * bound < chance {
                    let weight = if self.counts { positive_count(mean(target), rng) } else { 1.0 };
                    edges.push(Edge { source: source.id, target: target.id, weight });
                }
                (bound, next) = (chance, next + 1);
            }
        }
    }

    /// The chance that a pair with this rate has an edge.
    fn chance(&self, rate: f64) -> f64 {
        if self.counts { -(-rate).exp_m1() } else { rate.min(1.0) }
    }
}

/// A Poisson count given that it is not zero: the first arrival, and those in the time it leaves.
fn positive_count(mean: f64, rng: &mut Generator) -> f32 {
    let first = -(rng.random::<f64>() * (-mean).exp_m1()).ln_1p();
    1.0 + Poisson::new(mean - first).map_or(0.0, |later| rng.sample(later)) as f32
}

/// Each pair takes its state from `before` with probability `persistence`, and otherwise from `fresh`.
pub(super) fn carry_over(
    before: &Snapshot,
    fresh: &Snapshot,
    persistence: f64,
    directed: bool,
    seed: Seed,
) -> Snapshot {
    // A hash tosses each pair's coin, so that pairs with no edge in either need no visit.
    let lasts = |edge: Edge| {
        let pair = u64::from(edge.source) << 32 | u64::from(edge.target);
        (seed.nth(pair).0 as f64) < persistence * u64::MAX as f64
    };
    let mut edges = Vec::new();
    before.for_each_edge(directed, |edge| edges.extend(lasts(edge).then_some(edge)));
    fresh.for_each_edge(directed, |edge| edges.extend((!lasts(edge)).then_some(edge)));
    Snapshot::from_edges(edges, directed)
}
