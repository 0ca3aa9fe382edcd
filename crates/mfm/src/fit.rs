//! The whole analysis, from a series to a summary of the posterior.

use blockshift_network::Series;
use blockshift_resample::{Cancelled, Run};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::consensus::{Draw, co_clustering, frequencies};
use crate::dispersion::is_overdispersed;
use crate::model::Model;
use crate::rates::RatePosterior;
use crate::tally::Tally;
use crate::{
    Block, Chance, Check, Convergence, Estimate, Likelihood, MfmError, MfmOptions, Network, Prior, Rate,
    check, communities, prior, sampling,
};

/// The co-clustering matrix of more nodes would be megabytes of text.
const MOST_NODES_IN_MATRIX: usize = 500;

/// The posterior of the block model. Every list of nodes follows [`nodes`](Self::nodes).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fit {
    /// The nodes that have a tie, by their places in the series.
    #[serde(skip)]
    pub nodes: Vec<u32>,
    /// Their names.
    pub names: Vec<String>,
    /// The number of networks that share the partition.
    pub networks: usize,
    /// The likelihood that was used.
    pub likelihood: Likelihood,
    /// If the weights were not taken as counts, the share of all pairs that each network could keep as ties.
    pub density: Option<f64>,
    /// The blocks, after those that differ mainly in degree are merged.
    pub communities: Estimate,
    /// The model's own blocks.
    pub blocks: Estimate,
    /// The posterior of the number of mixture components, empty ones included. The Chinese restaurant
    /// process has infinitely many, and no entry here.
    pub components: Vec<Chance>,
    /// The rates between blocks.
    pub rates: Vec<Rate>,
    /// The probability that two nodes share a community, for up to 500 nodes.
    pub co_clustering: Option<Vec<Vec<f32>>>,
    /// Whether the chains agree.
    pub convergence: Convergence,
    /// Whether the model reproduces the network.
    pub checks: Vec<Check>,
}

/// Samples the one partition that all the units of the series share.
pub fn fit(series: &Series, options: &MfmOptions, run: &Run) -> Result<Fit, MfmError> {
    let mut network = Network::new(series, options)?;
    let assumes_poisson = options.likelihood.is_none() && network.likelihood() == Likelihood::Poisson;
    if assumes_poisson && is_overdispersed(&network, &run.child("dispersion"))? {
        network = Network::new(series, &MfmOptions { likelihood: Some(Likelihood::Bernoulli), ..*options })?;
    }
    let (draws, convergence) = sampling::sample(&network, options, &run.child("chains"))?;
    let used = convergence.traces.iter().filter(|trace| trace.used);
    let blocks = Estimate::new(&draws, frequencies(used.flat_map(|trace| trace.blocks.iter().copied())));
    let checks = check::predictive(&network, &draws, &run.child("check"))?;
    let (communities, draws) = if network.likelihood() == Likelihood::DegreeCorrected {
        (blocks.clone(), draws)
    } else {
        let merged = merge_all(&network, &draws, options.prior, &run.child("communities"))?;
        (Estimate::new(&merged, frequencies(merged.iter().map(|draw| draw.count))), merged)
    };
    Ok(Fit {
        nodes: network.nodes().to_vec(),
        names: network.nodes().iter().map(|&node| series.nodes().names()[node as usize].clone()).collect(),
        networks: series.unit_count(),
        likelihood: network.likelihood(),
        density: network.density,
        components: match options.prior {
            Prior::Mfm => prior::components(network.len(), &blocks.posterior),
            Prior::Crp => Vec::new(),
        },
        rates: rates(&network, &blocks, &run.child("rates")),
        co_clustering: (network.len() <= MOST_NODES_IN_MATRIX).then(|| co_clustering(&draws, network.len())),
        communities,
        blocks,
        convergence,
        checks,
    })
}

fn merge_all(network: &Network, draws: &[Draw], prior: Prior, run: &Run) -> Result<Vec<Draw>, Cancelled> {
    let merge = |(index, draw): (usize, &Draw)| {
        run.report("forming communities", index as u64, draws.len() as u64)?;
        Ok(communities::of_blocks(network, draw, prior, run.seed.generator(index as u64)))
    };
    draws.par_iter().enumerate().map(merge).collect()
}

fn rates(network: &Network, blocks: &Estimate, run: &Run) -> Vec<Rate> {
    let labels: Vec<Block> = blocks.labels.iter().map(|&label| label as Block).collect();
    let model = Model::new(network, network.likelihood(), Prior::default());
    let posteriors = RatePosterior::all(&model, &Tally::new(network, &labels));
    let summary =
        |(index, rate): (usize, &RatePosterior)| rate.summary(&mut run.seed.generator(index as u64));
    posteriors.par_iter().enumerate().map(summary).collect()
}
