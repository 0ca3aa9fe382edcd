//! Whether counts may be taken as Poisson. Contacts come in bursts, and the Poisson model can only explain
//! those by giving almost every node a block of its own.

use blockshift_resample::{Cancelled, Run};

use crate::{Chain, Network, Prior};

/// Up to this ratio of variance to mean, blocks that only fit the excess are few and merge again.
const LARGEST_DISPERSION: f64 = 2.0;
/// As long as a short warm-up.
const PILOT_SWEEPS: u64 = 40;

/// Whether a pilot chain fails to find a modest number of blocks within which the counts look Poisson.
pub(crate) fn is_overdispersed(network: &Network, run: &Run) -> Result<bool, Cancelled> {
    let ties = (0..network.len()).flat_map(|node| network.sent.of(node));
    let listed: f64 = ties.map(|tie| f64::from(tie.count).powi(2)).sum();
    let squares = if network.is_directed() { listed } else { listed / 2.0 };
    let mut chain = Chain::start(network, Prior::default(), 0, run.seed.generator(0));
    for sweep in 0..PILOT_SWEEPS {
        // With more blocks than this there are two rates for every node, and anything can be fitted.
        if chain.block_count().pow(2) > 4 * network.len() {
            break;
        }
        if squares - explained(&chain) <= LARGEST_DISPERSION * network.total as f64 {
            return Ok(false);
        }
        run.report("looking at the counts", sweep, PILOT_SWEEPS)?;
        chain.sweep(chain.block_count() + 1);
    }
    Ok(true)
}

/// The sum over pairs of nodes of their squared mean count.
fn explained(Chain { network, model, tally, .. }: &Chain<'_>) -> f64 {
    let squared = |(from, to)| {
        let pairs = model.exposure(tally, from, to) / (2 * network.layers);
        (tally.ties(from, to) as f64).powi(2) / pairs.max(1) as f64
    };
    tally.pairs().map(squared).sum()
}
