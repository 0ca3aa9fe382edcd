//! Communities of each snapshot under a dynamic block model, in time linear in the edges.
//!
//! The fit to the pooled series is the start, and each node then follows its own path through the blocks. Ever
//! shorter stretches are offered a fit of their own, and take it if it describes them more briefly.

pub mod lasting;
mod stretch;

use std::ops::Range;

use blockshift_network::operator::Transform;
use blockshift_network::{Series, Side};
use blockshift_resample::{Cancelled, Run};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::candidate::Candidate;
use crate::fit::{Blocks, MOST_GIVEN, Partition, fit_sampled};
use crate::graph::Graph;
use crate::join::joined;
use crate::markov::Markov;
use crate::mixing::{Block, MOST_BLOCKS};
use crate::order::node_order;
use crate::pool::Pool;

/// A stretch is divided into this many at the next scale.
const BRANCHES: usize = 4;
/// Sweeps after each change of the labels, unless they settle sooner.
const SWEEPS: usize = 12;
/// The search of a scale ends once the fits that it has refused in a row have cost this many edges.
const PATIENCE: usize = 100_000;
/// K equal eigenvalues λ among n nodes look like noise of radius 2λ √(K / n), which hides them if blocks have four
/// nodes. With this many on average, the radius is 0.7 λ.
const SMALL_BLOCK: usize = 8;

/// The nodes that have a tie in one network, in ascending order, each with its community.
pub type Members = Vec<(u32, u32)>;

/// The communities of a series.
#[derive(Debug, Clone, PartialEq)]
pub struct Dynamic {
    /// One for each unit. A number stays with a community while it lasts, and may then go to another.
    pub members: Vec<Members>,
    /// For each of those members, the posterior probability of its community, given everybody else's.
    pub stability: Vec<Vec<f32>>,
    /// What was estimated on the way.
    pub estimates: Estimates,
}

/// How fast the model takes a series to change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Estimates {
    /// The chance that a tie is simply kept from the snapshot before.
    pub persistence: f64,
    /// The chance that a node redraws its block, averaged over the steps.
    pub redraw: f64,
    /// Passes over the nodes.
    pub sweeps: usize,
    /// Whether the last changed less than a thousandth of the labels.
    pub settled: bool,
}

/// Finds `k` communities in each unit, or as many as it has. Units must be undirected and in order of time,
/// no weight may be negative, and `k` may be at most [`MOST_GIVEN`]. No random numbers are used.
pub fn communities(series: &Series, k: Option<usize>, run: &Run) -> Result<Dynamic, Cancelled> {
    let blocks = Blocks::given_or_at_least(k.map(|k| k.min(MOST_GIVEN)), 1);
    let all: Vec<usize> = (0..series.unit_count()).collect();
    run.report("fitting the pooled network", 0, 1)?;
    let (discounted, persistence) = lasting::discounted(series);
    let evidence = discounted.as_ref().unwrap_or(series);
    let order = || node_order(evidence, &all, &[]);
    let (pooled, networks) =
        rayon::join(|| fit(evidence, &all, blocks, &[]), || Networks::new(evidence, order()));
    let mut model = Markov::new(&networks.graphs, &networks.ranked(&pooled.labels));
    let (mut sweeps, mut settled) = settle(&mut model, run)?;
    for stretches in scales(all.len()) {
        if search(&mut model, &networks, stretches, blocks, run)? {
            model.restart();
            (sweeps, settled) = settle(&mut model, run).map(|(more, settled)| (sweeps + more, settled))?;
        }
    }
    let mut is_extended = false;
    for backwards in [true, false] {
        if model.extend(backwards) {
            model.restart();
            is_extended = true;
        }
    }
    if is_extended {
        (sweeps, settled) = settle(&mut model, run).map(|(more, settled)| (sweeps + more, settled))?;
    }
    let steps = model.chances.iter().skip(1).filter(|_| model.k > 1);
    let redraw = steps.fold(0.0, |sum, chance| sum + chance / (all.len() - 1) as f64);
    let estimates = Estimates { persistence, redraw, sweeps, settled };
    // Whether two blocks are one community is a matter of all their ties, new or not.
    let inflation = lasting::inflation(persistence, all.len());
    let names = match (k, &discounted) {
        (Some(_), _) => vec![Vec::from_iter(0..model.k); all.len()],
        (None, None) => joined(&model.mixings, &model.dispersions, inflation),
        (None, Some(_)) => {
            let (mixings, dispersions) = model.tables(&Networks::new(series, networks.order.clone()).graphs);
            joined(&mixings, &dispersions, inflation)
        }
    };
    let stability = model.stability(&names);
    let members = |time: usize| networks.members(&model, time, &names[time], &stability[time]);
    let (members, stability) = (0..all.len()).into_par_iter().map(members).unzip();
    Ok(Dynamic { members, stability, estimates })
}

/// The units as graphs on the nodes' ranks in their canonical order.
struct Networks<'a> {
    series: &'a Series,
    order: Vec<usize>,
    graphs: Vec<Graph>,
}

impl<'a> Networks<'a> {
    fn new(series: &'a Series, order: Vec<usize>) -> Self {
        let mut ranks = vec![0; series.node_count()];
        (0..).zip(&order).for_each(|(rank, &node)| ranks[node] = rank);
        let sides: Vec<Side> = order.iter().filter_map(|&node| Some(series.nodes().sides()?[node])).collect();
        let graph = |room: &mut Vec<u32>, time: usize| {
            Graph::new(&lasting::listed(series.unit(time)), |node| ranks[node as usize], &sides, room)
        };
        let graphs =
            (0..series.unit_count()).into_par_iter().map_init(|| vec![0; order.len()], graph).collect();
        Self { series, order, graphs }
    }

    /// The nodes at a time with the `names` of their blocks, and the `stability` of its rows in the same order.
    fn members(
        &self,
        model: &Markov,
        time: usize,
        names: &[usize],
        stability: &[f32],
    ) -> (Members, Vec<f32>) {
        let member = |(&rank, &block): (&u32, &Block)| {
            (self.order[rank as usize] as u32, names[usize::from(block)] as u32)
        };
        let members = self.graphs[time].nodes.iter().zip(&model.labels[time]).map(member);
        let mut members: Vec<_> = members.zip(stability.iter().copied()).collect();
        members.sort_unstable_by_key(|&((node, _), _)| node);
        members.into_iter().unzip()
    }

    /// Each node's last block at these times.
    fn latest(&self, model: &Markov, times: Range<usize>) -> Vec<u32> {
        let mut labels = vec![0; self.series.node_count()];
        for (&rank, &block) in times.flat_map(|time| self.graphs[time].nodes.iter().zip(&model.labels[time]))
        {
            labels[self.order[rank as usize]] = u32::from(block);
        }
        labels
    }

    /// The nodes' labels in order of rank.
    fn ranked(&self, labels: &[u32]) -> Vec<Block> {
        self.order.iter().map(|&node| labels[node] as Block).collect()
    }
}

/// The fit to some units, whose weights are already tamed.
fn fit(series: &Series, units: &[usize], blocks: Blocks, near: &[u32]) -> Partition {
    let found = fit_sampled(series, units, blocks, near, Transform::Raw);
    // In a short stretch, small blocks are passing cliques.
    let is_long = units.len() >= (series.unit_count() / BRANCHES).max(2).min(series.unit_count());
    let may_divide =
        is_long && matches!(blocks, Blocks::AtLeast(_)) && series.node_count() <= SMALL_BLOCK * MOST_BLOCKS;
    may_divide.then(|| small_blocks(series, units, &found)).flatten().unwrap_or(found)
}

/// Small blocks within those that were `found`, such as the divisions of a league's conferences. Modularity stops
/// at the larger ones, and the eigenvalues of so many small ones pass for each other's noise.
fn small_blocks(series: &Series, units: &[usize], found: &Partition) -> Option<Partition> {
    let pool = Pool::transformed(series, units, &[], Transform::Raw);
    let graph = pool.graph().filter(|graph| graph.len() > 0)?;
    let rows: Vec<u32> = pool.nodes.iter().map(|&node| found.labels[node]).collect();
    let divided = Candidate::refined(&graph, &rows).divided(&graph, graph.len().div_ceil(SMALL_BLOCK))?;
    let mut labels = vec![0; found.labels.len()];
    pool.nodes.iter().zip(&divided.labels).for_each(|(&node, &label)| labels[node] = label);
    Some(Partition { labels, k: divided.k })
}

/// The sweeps that were made, and whether the labels have settled.
fn settle(model: &mut Markov, run: &Run) -> Result<(usize, bool), Cancelled> {
    for sweep in 1..=SWEEPS {
        run.report("following the nodes", sweep as u64, SWEEPS as u64)?;
        if model.sweep() {
            return Ok((sweep, true));
        }
    }
    Ok((SWEEPS, false))
}

/// The whole of a series as one stretch, then ever more stretches, and at last each time by itself.
fn scales(length: usize) -> impl Iterator<Item = Vec<Range<usize>>> {
    let finer = move |&count: &usize| {
        (count < length).then_some(if 2 * BRANCHES * count > length { length } else { BRANCHES * count })
    };
    let stretches = move |count: usize| {
        (0..count).map(|place| place * length / count..(place + 1) * length / count).collect()
    };
    std::iter::successors(Some(1), finer).map(stretches)
}

/// Offers the stretches their own fits, beginning with those whose ties the present blocks explain least.
/// Says whether any took one.
fn search(
    model: &mut Markov,
    networks: &Networks,
    stretches: Vec<Range<usize>>,
    blocks: Blocks,
    run: &Run,
) -> Result<bool, Cancelled> {
    let edges =
        |times: &Range<usize>| networks.graphs[times.clone()].iter().map(Graph::edge_count).sum::<usize>();
    let mut ranked: Vec<(f64, Range<usize>)> = (stretches.into_iter().filter(|times| edges(times) > 0))
        .map(|times| (model.explained(times.clone()), times))
        .collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (whole, mut wasted, mut changed) = (model.overall(), 0, false);
    for (done, (_, times)) in ranked.iter().enumerate() {
        run.report("fitting stretches", done as u64, ranked.len() as u64)?;
        let is_pruned =
            matches!(blocks, Blocks::AtLeast(_)) && times.len() > 1 && model.prune(times.clone(), &whole);
        // The whole series has had its own fit.
        let is_refitted = times.len() < networks.graphs.len() && {
            let own = fit(
                networks.series,
                &Vec::from_iter(times.clone()),
                blocks,
                &networks.latest(model, times.clone()),
            );
            model.offer(times.clone(), &networks.ranked(&own.labels), own.k, &whole)
        };
        if is_pruned || is_refitted {
            (wasted, changed) = (0, true);
        } else {
            wasted += edges(times) + networks.order.len();
        }
        if wasted > PATIENCE {
            break;
        }
    }
    Ok(changed)
}
