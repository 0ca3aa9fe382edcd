//! Randomisation tests: a statistic on the data as observed, and on random draws from the null.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::{Cancelled, Distribution, Generator, Run, Scheme, TestOptions};

/// After this many draws beat the observed one, the p-value is known to about a fifth of itself
/// (Besag and Clifford, 1991).
const SETTLING_COUNT: f64 = 32.0;

/// Writes a statistic's channels for an order of the units. It may keep working memory, but no score may depend on
/// an earlier call.
pub type Scorer<'a, T = f64> = Box<dyn FnMut(&[u32], &mut [T]) + 'a>;

/// Writes a test's channels for a random draw, or without a generator for the data as observed.
pub type Sampler<'a> = Box<dyn FnMut(Option<&mut Generator>, &mut [f64]) + 'a>;

/// A function of ordered units, with one or more channels. Larger values are more extreme.
pub trait Statistic: Sync {
    /// The number of units.
    fn units(&self) -> usize;

    /// The prior weight of each channel.
    fn weights(&self) -> Vec<f64> {
        vec![1.0]
    }

    /// A scorer for one thread.
    fn scorer(&self) -> Scorer<'_>;
}

/// A statistic together with a way to draw from its null distribution.
pub trait Randomisation: Sync {
    /// The prior weight of each channel.
    fn weights(&self) -> Vec<f64>;

    /// A sampler for one thread.
    fn sampler(&self) -> Sampler<'_>;

    /// The rows of these draws, out of a `total`. Draw 0 is the data as observed, and each of the others depends
    /// on the seed and its number alone, so ranges can be shared among machines.
    fn draw(&self, draws: Range<usize>, total: usize, run: &Run) -> Result<Vec<f64>, Cancelled> {
        let width = self.weights().len();
        let (mut values, done) = (vec![0.0; width * draws.len()], AtomicU64::new(draws.start as u64));
        values.par_chunks_mut(width).zip(draws).try_for_each_init(
            || self.sampler(),
            |sample, (row, draw)| {
                sample((draw > 0).then(|| run.seed.generator(draw as u64)).as_mut(), row);
                run.report("permuting", done.fetch_add(1, Ordering::Relaxed), total as u64)
            },
        )?;
        Ok(values)
    }

    /// Runs the test, looking at the p-value whenever the draws have doubled. It stops early only when that is
    /// well above the level, so stopping never adds a rejection.
    fn test(&self, options: &TestOptions, run: &Run) -> Result<Distribution, Cancelled> {
        let total = options.permutations + 1;
        let mut distribution = Distribution::new(self.weights());
        let mut look = if options.no_early_stop { total } else { total.min(2 * SETTLING_COUNT as usize) };
        loop {
            let drawn = distribution.rows().len();
            distribution.extend(&self.draw(drawn..look, options.permutations, run)?);
            let is_settled =
                |p_value: f64| p_value * look as f64 >= SETTLING_COUNT && p_value > 2.0 * options.level;
            if look == total || is_settled(distribution.p_value().min(distribution.hopeful_p_value())) {
                return Ok(distribution);
            }
            look = (2 * look).min(total);
        }
    }
}

/// A statistic whose units a scheme rearranges.
pub struct Rearranged<S, R>(pub S, pub R);

impl<S: Statistic, R: Scheme> Randomisation for Rearranged<S, R> {
    fn weights(&self) -> Vec<f64> {
        self.0.weights()
    }

    fn sampler(&self) -> Sampler<'_> {
        let (mut score, mut order) = (self.0.scorer(), Vec::new());
        Box::new(move |generator, channels| {
            order.clear();
            order.extend(0..self.0.units() as u32);
            if let Some(generator) = generator {
                self.1.rearrange(&mut order, generator);
            }
            score(&order, channels);
        })
    }
}

impl Scheme for Box<dyn Scheme> {
    fn rearrange(&self, order: &mut [u32], generator: &mut Generator) {
        self.as_ref().rearrange(order, generator);
    }
}

/// Several randomisations as one test, each with its share of the prior weight. Their channels follow each other.
pub struct Joint<'a>(pub Vec<(f64, &'a dyn Randomisation)>);

impl Randomisation for Joint<'_> {
    fn weights(&self) -> Vec<f64> {
        let scaled = |&(share, part): &(f64, &dyn Randomisation)| {
            let weights = part.weights();
            let total: f64 = weights.iter().sum();
            weights.into_iter().map(move |weight| share * weight / total)
        };
        self.0.iter().flat_map(scaled).collect()
    }

    fn sampler(&self) -> Sampler<'_> {
        let mut parts: Vec<_> =
            self.0.iter().map(|(_, part)| (part.weights().len(), part.sampler())).collect();
        Box::new(move |mut generator, mut channels| {
            for (width, sample) in &mut parts {
                let (own, rest) = channels.split_at_mut(*width);
                sample(generator.as_deref_mut(), own);
                channels = rest;
            }
        })
    }
}
