//! The posterior predictive check: do networks drawn from the fit look like the one observed?
//!
//! All statistics are of the simple graph in which a pair is tied if it ever is, in either direction.

use blockshift_resample::{Cancelled, Generator, Run};
use blockshift_sbm::simulate::{Member, for_each_tie};
use rand::RngExt;
use rand_distr::Exp1;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

use crate::consensus::Draw;
use crate::model::Model;
use crate::network::{Lists, Tie};
use crate::rates::{RatePosterior, gamma};
use crate::tally::Tally;
use crate::{Likelihood, Network, Prior};

/// The range of 39 replicates holds a fortieth with probability 0.95.
const REPLICATES: usize = 39;
/// With three statistics and an estimated spread, a true model is this far off in under 1% of checks.
const MISFIT_DEVIATIONS: f64 = 3.3;
/// A smaller relative miss is no misfit. The prior alone, which adds a tie to each pair of blocks, causes such.
const MISFIT_SHARE: f64 = 0.1;
/// Past this many paths of length two, triangles are counted at evenly spaced nodes and scaled up.
const MOST_PATHS: usize = 5_000_000;
const STATISTICS: [&str; 3] = ["tied pairs", "spread of degrees", "triangles"];

/// Under its own name, serde would borrow it from the JSON.
type Name = &'static str;

fn known_statistic<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Name, D::Error> {
    let name = String::deserialize(from)?;
    let known = STATISTICS.into_iter().find(|&known| known == name);
    known.ok_or_else(|| serde::de::Error::unknown_variant(&name, &STATISTICS))
}

/// One statistic of the network, beside what the fitted model gives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// "tied pairs", "spread of degrees" (their standard deviation) or "triangles".
    #[serde(deserialize_with = "known_statistic")]
    pub statistic: Name,
    /// In the data.
    pub observed: f64,
    /// The mean over networks drawn from the posterior.
    pub expected: f64,
    /// Their 95% range.
    pub interval: [f64; 2],
    /// False if the data lie far outside that range.
    pub fits: bool,
}

pub(crate) fn predictive(network: &Network, draws: &[Draw], run: &Run) -> Result<Vec<Check>, Cancelled> {
    let nodes = network.len();
    let paths: usize = (0..nodes).map(|node| network.around(node).count().pow(2)).sum();
    let spacing = paths.div_ceil(MOST_PATHS).min(nodes);
    let ties =
        (0..nodes).flat_map(|node| network.sent.of(node).iter().map(move |tie| [node as u32, tie.node]));
    let observed = statistics(ties.collect(), nodes, spacing);
    let replicate = |index: usize| {
        run.report("checking the fit", index as u64, REPLICATES as u64)?;
        let draw = &draws[index * draws.len() / REPLICATES];
        Ok(statistics(simulate(network, draw, &mut run.seed.generator(index as u64)), nodes, spacing))
    };
    let replicates = (0..REPLICATES).into_par_iter().map(replicate).collect::<Result<Vec<_>, Cancelled>>()?;
    let check = |(place, statistic): (usize, &'static str)| {
        let values: &[f64] = &replicates.iter().map(|replicate| replicate[place]).collect::<Vec<_>>();
        let (observed, expected) = (observed[place], values.mean());
        // A count that never varied in the replicates may still be off by one.
        let allowance = (MISFIT_DEVIATIONS * values.std_dev()).max(MISFIT_SHARE * expected).max(1.0);
        let fits = (observed - expected).abs() <= allowance;
        Check { statistic, observed, expected, interval: [values.min(), values.max()], fits }
    };
    Ok(STATISTICS.into_iter().enumerate().map(check).collect())
}

/// The tied pairs of a network drawn from the posterior, given these blocks.
fn simulate(network: &Network, blocks: &Draw, rng: &mut Generator) -> Vec<[u32; 2]> {
    let model = Model::new(network, network.likelihood(), Prior::default());
    let senders = members(network, &network.sent, blocks, rng);
    let receivers = network.received.as_ref().map(|lists| members(network, lists, blocks, rng));
    let mut ties = Vec::new();
    for posterior in RatePosterior::all(&model, &Tally::new(network, &blocks.labels)) {
        let rate = posterior.draw(rng);
        let hazard = network.layers as f64
            * if network.likelihood() == Likelihood::Bernoulli { -(-rate).ln_1p() } else { rate };
        let sources = &senders[usize::from(posterior.from)];
        let targets = &receivers.as_ref().unwrap_or(&senders)[usize::from(posterior.to)];
        let is_triangle = !network.is_directed() && posterior.from == posterior.to;
        if network.likelihood() != Likelihood::DegreeCorrected {
            // All pairs are alike, so the gaps between ties run on from one source to the next.
            let pairs = sources.len() * targets.len();
            let mut gap = || (rng.sample::<f64, _>(Exp1) / hazard) as usize;
            let mut pair = gap();
            while pair < pairs {
                let (source, target) = (pair / targets.len(), pair % targets.len());
                ties.extend(
                    (!is_triangle || source < target).then(|| [sources[source].node, targets[target].node]),
                );
                pair = pair.saturating_add(gap()).saturating_add(1);
            }
            continue;
        }
        for (place, &source) in sources.iter().enumerate() {
            let targets = &targets[if is_triangle { place + 1 } else { 0 }..];
            let chance = |activity: f64| -(-hazard * source.activity * activity).exp_m1();
            for_each_tie(targets, chance, rng, |target, _| ties.push([source.node, target.node]));
        }
    }
    ties
}

/// Each block's nodes by falling activity, which is 1 unless degrees are corrected.
fn members(network: &Network, lists: &Lists, blocks: &Draw, rng: &mut Generator) -> Vec<Vec<Member>> {
    let corrected = network.likelihood() == Likelihood::DegreeCorrected;
    let mut members = vec![Vec::new(); blocks.count];
    for (node, &block) in blocks.labels.iter().enumerate() {
        let activity = if corrected { gamma(1.0 + lists.total(node) as f64, rng) } else { 1.0 };
        members[usize::from(block)].push(Member { node: node as u32, activity });
    }
    for block in &mut members {
        let mean = block.iter().map(|member| member.activity).mean();
        block.iter_mut().for_each(|member| member.activity /= mean);
        block.sort_by(|a, b| b.activity.total_cmp(&a.activity));
    }
    members
}

fn statistics(mut ties: Vec<[u32; 2]>, nodes: usize, spacing: usize) -> [f64; 3] {
    ties.retain(|[source, target]| source != target);
    ties.iter_mut().for_each(|pair| pair.sort_unstable());
    ties.sort_unstable_by_key(|&[low, high]| u64::from(low) << 32 | u64::from(high));
    ties.dedup();
    let mut degrees = vec![0.0; nodes];
    ties.iter().flatten().for_each(|&node| degrees[node as usize] += 1.0);

    let later = Lists::new(nodes, ties.iter().map(|&[low, node]| (low, Tie { node, count: 1 })));
    let (mut marks, mut triangles) = (vec![usize::MAX; nodes], 0);
    for first in (0..nodes).step_by(spacing) {
        later.of(first).iter().for_each(|tie| marks[tie.node as usize] = first);
        let thirds = later.of(first).iter().flat_map(|second| later.of(second.node as usize));
        triangles += thirds.filter(|third| marks[third.node as usize] == first).count();
    }
    [ties.len() as f64, degrees.population_std_dev(), (triangles * spacing) as f64]
}
