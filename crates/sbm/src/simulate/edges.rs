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

/// A node, and the factor by which its rates are multiplied.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Member {
    /// Its place in the series.
    pub node: u32,
    /// Not negative.
    pub activity: f64,
}

/// Visits each of the `targets` with the `chance` of its activity, in time linear in those visited.
///
/// This is Miller and Hagberg's method. The targets must be sorted so that the chance never rises: one can
/// then skip ahead at the last chance seen, and thin to the true one.
pub fn for_each_tie(
    targets: &[Member],
    chance: impl Fn(f64) -> f64,
    rng: &mut Generator,
    mut visit: impl FnMut(Member, &mut Generator),
) {
    let Some(first) = targets.first() else { return };
    let level = |activity: f64| {
        let chance = chance(activity);
        (activity, chance, -(-chance).ln_1p())
    };
    let (mut activity, mut bound, mut hazard) = level(first.activity);
    let mut next = 0usize;
    while bound > 0.0 {
        next = next.saturating_add((rng.sample::<f64, _>(Exp1) / hazard) as usize);
        let Some(&target) = targets.get(next) else { break };
        let threshold = rng.random::<f64>() * bound;
        if target.activity != activity {
            (activity, bound, hazard) = level(target.activity);
        }
        if threshold < bound {
            visit(target, rng);
        }
        next += 1;
    }
}

impl Model<'_> {
    pub fn draw(&self, k: usize, rng: &mut Generator) -> Vec<Edge> {
        let label = |member: &Member| self.labels[member.node as usize];
        let mut members: Vec<Member> =
            (0..).zip(self.activity).map(|(node, &activity)| Member { node, activity }).collect();
        members.sort_by(|a, b| b.activity.total_cmp(&a.activity));
        let mut edges = Vec::new();
        if k > 1 {
            self.link(&members, self.between, |a, b| label(a) != label(b), rng, &mut edges);
        }
        members.sort_by_key(label);
        for community in members.chunk_by(|a, b| label(a) == label(b)) {
            self.link(community, self.within, |a, b| a.node != b.node, rng, &mut edges);
        }
        edges
    }

    /// Ties the eligible pairs of `members`, which are sorted by falling activity.
    fn link(
        &self,
        members: &[Member],
        rate: f64,
        eligible: impl Fn(&Member, &Member) -> bool,
        rng: &mut Generator,
        edges: &mut Vec<Edge>,
    ) {
        for (place, source) in members.iter().enumerate() {
            let targets = &members[if self.directed { 0 } else { place + 1 }..];
            let mean = |activity: f64| rate * source.activity * activity;
            for_each_tie(
                targets,
                |activity| self.chance(mean(activity)),
                rng,
                |target, rng| {
                    if eligible(source, &target) {
                        let weight =
                            if self.counts { positive_count(mean(target.activity), rng) } else { 1.0 };
                        edges.push(Edge { source: source.node, target: target.node, weight });
                    }
                },
            );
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
