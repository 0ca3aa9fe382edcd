//! Running several chains, and judging whether they agree.

use std::sync::atomic::{AtomicU64, Ordering};

use blockshift_resample::{Cancelled, Run};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::statistics::Statistics;

use crate::consensus::Draw;
use crate::{Chain, MfmOptions, Network, Proposal};

/// Warm-up goes in rounds of this many sweeps, in which each block can expect two spectral tries at a split.
/// It ends with a round that is on average no better than the one before.
const ROUND: usize = 12;
const MOST_ROUNDS: usize = 20;
/// The default length of a chain, in ties and pairs of blocks visited: some hundredths of a second.
/// Small networks have the vaguest posteriors and the cheapest sweeps, so they get the most.
const WORK: usize = 3_000_000;
const FEWEST_DEFAULT_SWEEPS: usize = 50;
const MOST_DEFAULT_SWEEPS: usize = 1000;
/// Chains of the default length that disagree go on for this many times the work.
const SECOND_ATTEMPT: usize = 6;
/// With more blocks than this, most are hopeless for any one node, and not worth weighing in every sweep.
const WEIGHED: usize = 8;
/// Sweeps of a large network for each try at a split or merge, which then take about a quarter of the time.
const SWEEPS_PER_TRY: u32 = 4;
/// Partitions kept over all chains, and those of a large network. A share of them has a standard error of at most
/// 0.035 and 0.08.
const DRAWS: (usize, usize) = (200, 40);
/// Gelman and Rubin's usual bound.
const LARGEST_R_HAT: f64 = 1.1;
/// Log posteriors that differ by less are taken as equal: a chain that never moves still shows rounding.
const RESOLUTION: f64 = 0.1;

/// The course of one chain after its warm-up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// The sweeps that were discarded first.
    pub warm_up: usize,
    /// The number of blocks after each sweep.
    pub blocks: Vec<usize>,
    /// The log posterior after each sweep, less a constant.
    pub log_posterior: Vec<f64>,
    /// False if it never reached the lowest log posterior of the best chain. It was then stuck in a
    /// minor mode, and is left out of the estimates.
    pub used: bool,
}

/// Whether chains from different starts found the same posterior.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Convergence {
    /// The split R̂ of the log posterior over all chains: near 1 if they agree.
    pub r_hat: f64,
    /// Whether R̂ is at most 1.1.
    pub agreed: bool,
    /// Sweeps of each chain after its warm-up.
    pub sweeps: usize,
    /// One for each chain.
    pub traces: Vec<Trace>,
}

/// Runs the chains, and returns evenly spaced draws from those that are used.
pub(crate) fn sample(
    network: &Network,
    options: &MfmOptions,
    run: &Run,
) -> Result<(Vec<Draw>, Convergence), Cancelled> {
    let warmed = AtomicU64::new(0);
    let start = |index: usize| {
        let mut chain = Chain::start(network, options.prior, index, run.seed.generator(index as u64));
        let report = || run.report("warming up", warmed.load(Ordering::Relaxed), options.chains as u64);
        let sweeps = warm_up(&mut chain, report)?;
        warmed.fetch_add(1, Ordering::Relaxed);
        Ok((chain, sweeps))
    };
    let mut chains = (0..options.chains).into_par_iter().map(start).collect::<Result<Vec<_>, Cancelled>>()?;

    // The number of moves may no longer depend on the state, or the posterior would not be kept.
    let blocks = chains.iter().map(|(chain, _)| chain.block_count()).max().unwrap_or(1);
    let affordable = WORK / work_per_sweep(network, blocks);
    let sweeps = options.sweeps.unwrap_or(affordable.clamp(FEWEST_DEFAULT_SWEEPS, MOST_DEFAULT_SWEEPS));
    let (draws, convergence) = record(&mut chains, sweeps, blocks.div_ceil(2), run)?;
    let longer = SECOND_ATTEMPT * affordable.min(MOST_DEFAULT_SWEEPS);
    if convergence.agreed || options.sweeps.is_some() || longer < 2 * sweeps {
        return Ok((draws, convergence));
    }
    record(&mut chains, longer, blocks.div_ceil(2), run)
}

/// Follows each chain, which comes with the sweeps it has had, for so many more.
fn record(
    chains: &mut [(Chain<'_>, usize)],
    sweeps: usize,
    tries: usize,
    run: &Run,
) -> Result<(Vec<Draw>, Convergence), Cancelled> {
    let (done, total) = (AtomicU64::new(0), sweeps * chains.len());
    let kept = if chains.iter().any(|(chain, _)| chain.network.is_large()) { DRAWS.1 } else { DRAWS.0 };
    let spacing = (total / kept).clamp(1, sweeps);
    let follow = |(chain, age): &mut (Chain<'_>, usize)| {
        let mut trace = Trace { warm_up: *age, blocks: Vec::new(), log_posterior: Vec::new(), used: true };
        let mut draws = Vec::new();
        for sweep in 1..=sweeps {
            chain.sweep(tries);
            trace.blocks.push(chain.block_count());
            trace.log_posterior.push(chain.log_posterior());
            draws.extend((sweep % spacing == 0).then(|| Draw::new(chain.labels())));
            run.report("sampling", done.fetch_add(1, Ordering::Relaxed) + 1, total as u64)?;
        }
        *age += sweeps;
        Ok((trace, draws))
    };
    let (mut traces, draws): (Vec<_>, Vec<_>) =
        chains.par_iter_mut().map(follow).collect::<Result<_, Cancelled>>()?;

    mark_stuck(&mut traces);
    let draws =
        traces.iter().zip(draws).filter(|(trace, _)| trace.used).flat_map(|(_, draws)| draws).collect();
    let r_hat = split_r_hat(&traces, sweeps / 2);
    Ok((draws, Convergence { r_hat, agreed: r_hat <= LARGEST_R_HAT, sweeps, traces }))
}

impl Chain<'_> {
    /// One sweep over the nodes, and this many tries at a split or merge, each of a random kind. In a large network
    /// a try costs more than a whole sweep, so there is one now and then.
    pub fn sweep(&mut self, mut tries: usize) {
        if self.network.is_large() {
            self.conditional_sweep();
            tries = tries.min(usize::from(self.rng.random_ratio(1, SWEEPS_PER_TRY)));
        } else {
            self.quick_sweep(WEIGHED);
        }
        for _ in 0..tries {
            let kind = self.rng.random_range(0..Proposal::ALL.len());
            self.split_or_merge(Proposal::ALL[kind]);
        }
    }
}

/// Climbs with the help of pruning, then without, to get back any faint block that pruning took.
/// Says how many sweeps that took.
fn warm_up(chain: &mut Chain<'_>, report: impl Fn() -> Result<(), Cancelled>) -> Result<usize, Cancelled> {
    let (mut sweeps, is_large) = (0, chain.network.is_large());
    for prunes in [true, false].into_iter().take(if is_large { 1 } else { 2 }) {
        let mut previous = f64::NEG_INFINITY;
        for _ in 0..MOST_ROUNDS {
            let mut values = Vec::new();
            for _ in 0..ROUND {
                chain.sweep(chain.block_count() + 1);
                values.push(chain.log_posterior());
                report()?;
            }
            sweeps += ROUND;
            if prunes {
                chain.prune();
            }
            // A large network's chain creeps on for hundreds of sweeps, by less than it wavers.
            let margin = if is_large { Statistics::std_dev(&values) } else { 0.0 };
            let mean = values.mean();
            if mean - margin <= std::mem::replace(&mut previous, mean) {
                break;
            }
        }
    }
    Ok(sweeps)
}

fn work_per_sweep(network: &Network, blocks: usize) -> usize {
    let ties: usize = (0..network.len()).map(|node| network.around(node).count()).sum();
    ties + network.len() * (blocks + 1) * (blocks.min(WEIGHED) + 1)
}

fn mark_stuck(traces: &mut [Trace]) {
    let floors = traces.iter().map(|trace| Statistics::min(&trace.log_posterior));
    let floor = floors.fold(f64::NEG_INFINITY, f64::max);
    for trace in traces {
        trace.used = Statistics::max(&trace.log_posterior) >= floor - RESOLUTION;
    }
}

fn split_r_hat(traces: &[Trace], half: usize) -> f64 {
    let halves = || traces.iter().flat_map(|trace| trace.log_posterior.chunks_exact(half));
    let within = halves().map(Statistics::variance).mean() + RESOLUTION.powi(2);
    let between = halves().map(Statistics::mean).variance();
    (1.0 + between / within).sqrt()
}
