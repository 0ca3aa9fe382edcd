//! The rates between blocks, given a partition.

use blockshift_resample::Generator;
use rand::RngExt;
use rand_distr::Gamma;
use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::tally::Tally;
use crate::{Beta, Block, Likelihood};

/// Quantiles come from draws, which stay accurate at counts where series for the beta function do not.
/// This many place a 2.5% point to about a twentieth of a standard deviation.
const QUANTILE_DRAWS: usize = 2000;

/// The chance of a tie, or the mean count, for a pair of nodes in one network.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rate {
    /// The sender's block; in an undirected network, the smaller of the two.
    pub from: u32,
    /// The receiver's block.
    pub to: u32,
    /// The posterior mean.
    pub mean: f64,
    /// The central 95% interval, given the blocks.
    pub interval: [f64; 2],
}

/// The beta or gamma posterior of one rate.
pub(crate) struct RatePosterior {
    pub from: Block,
    pub to: Block,
    /// Ties and chances for one, with the prior's added.
    ties: f64,
    chances: f64,
    is_chance: bool,
}

impl RatePosterior {
    /// One for each pair of blocks.
    pub fn all(model: &Model, tally: &Tally) -> Vec<Self> {
        let is_chance = model.likelihood == Likelihood::Bernoulli;
        let Beta(a, b) = model.beta;
        let (ties, chances) = if is_chance { (a, a + b) } else { (1.0, model.prior_exposure / 2.0) };
        let posterior = |(from, to): (Block, Block)| {
            let exposure = model.exposure(tally, from, to);
            Self {
                from,
                to,
                ties: tally.ties(from, to) as f64 + ties,
                chances: exposure as f64 / 2.0 + chances,
                is_chance,
            }
        };
        tally.pairs().map(posterior).collect()
    }

    pub fn draw(&self, rng: &mut Generator) -> f64 {
        let ties = gamma(self.ties, rng);
        ties / if self.is_chance { ties + gamma(self.chances - self.ties, rng) } else { self.chances }
    }

    pub fn summary(&self, rng: &mut Generator) -> Rate {
        let mut draws: Vec<f64> = (0..QUANTILE_DRAWS).map(|_| self.draw(rng)).collect();
        let tail = QUANTILE_DRAWS / 40;
        let interval = [tail, QUANTILE_DRAWS - 1 - tail]
            .map(|rank| *draws.select_nth_unstable_by(rank, f64::total_cmp).1);
        Rate { from: self.from.into(), to: self.to.into(), mean: self.ties / self.chances, interval }
    }
}

/// A gamma variate of scale 1. Shapes here are positive, so they are never refused.
pub(crate) fn gamma(shape: f64, rng: &mut Generator) -> f64 {
    Gamma::new(shape, 1.0).map_or(shape, |gamma| rng.sample(gamma))
}
