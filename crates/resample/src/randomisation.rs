//! Randomisation tests: a statistic on the data as observed, and on random draws from the null.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use crate::{Cancelled, Distribution, Generator, Run, Scheme, TestOptions};

/// After this many draws beat the observed one, the p-value is known to about a fifth of itself
/// (Besag and Clifford, 1991).
const SETTLING_COUNT: f64 = 32.0;
/// The tails are fitted again as the draws grow, which may reorder rows. So it takes this many times the rows that a
/// rejection allows to rule one out.
const CURTAILING_MARGIN: f64 = 2.0;

/// Writes a statistic's channels for an order of the units, or for each of a [batch](Statistic::batch) of orders in turn.
/// It may keep working memory, but no score may depend on another order.
pub type Scorer<'a, T = f64> = Box<dyn FnMut(&[u32], &mut [T]) + 'a>;

/// Writes a row of a test's channels for each generator's random draw, or without one for the data as observed.
pub type Sampler<'a> = Box<dyn FnMut(&mut [Option<Generator>], &mut [f64]) + 'a>;

/// A function of ordered units, with one or more channels. Larger values are more extreme.
pub trait Statistic: Sync {
    /// The number of units.
    fn units(&self) -> usize;

    /// The prior weight of each channel.
    fn weights(&self) -> Vec<f64> {
        vec![1.0]
    }

    /// The most orders that a scorer is given at once. One whose data overflow the cache then reads them once for all.
    fn batch(&self) -> usize {
        1
    }

    /// A scorer for one thread.
    fn scorer(&self) -> Scorer<'_>;
}

/// A statistic together with a way to draw from its null distribution.
pub trait Randomisation: Sync {
    /// The prior weight of each channel.
    fn weights(&self) -> Vec<f64>;

    /// The most draws that a sampler is asked for at once.
    fn batch(&self) -> usize {
        1
    }

    /// A sampler for one thread.
    fn sampler(&self) -> Sampler<'_>;

    /// The rows of these draws, out of a `total`. Draw 0 is the data as observed, and each of the others depends
    /// on the seed and its number alone, so ranges can be shared among machines.
    fn draw(&self, draws: Range<usize>, total: usize, run: &Run) -> Result<Vec<f64>, Cancelled> {
        let (width, batch) = (self.weights().len(), self.batch());
        let (mut values, done) = (vec![0.0; width * draws.len()], AtomicU64::new(draws.start as u64));
        let generator = |draw: usize| (draw > 0).then(|| run.seed.generator(draw as u64));
        values.par_chunks_mut(width * batch).enumerate().try_for_each_init(
            || self.sampler(),
            |sample, (number, rows)| {
                let own = draws.clone().skip(number * batch).take(batch);
                sample(&mut Vec::from_iter(own.clone().map(generator)), rows);
                run.report("permuting", done.fetch_add(own.len() as u64, Ordering::Relaxed), total as u64)
            },
        )?;
        Ok(values)
    }

    /// Runs the test, looking at the p-value whenever the draws have doubled. It stops early only when that is
    /// well above the level, so stopping never adds a rejection.
    fn test(&self, options: &TestOptions, run: &Run) -> Result<Distribution, Cancelled> {
        draw_until(self, SETTLING_COUNT, options, run)
    }

    /// The same for a test whose p-value is of no interest unless it rejects. It stops as soon as too many draws have
    /// beaten the observed one for the rest to make up for (curtailed sampling).
    fn decide(&self, options: &TestOptions, run: &Run) -> Result<Distribution, Cancelled> {
        let allowed = options.level * (options.permutations + 1) as f64;
        draw_until(self, (CURTAILING_MARGIN * allowed).min(SETTLING_COUNT), options, run)
    }
}

/// Draws until the p-value is above twice the level and rests on this `count` of rows, or there are no more permutations.
fn draw_until(
    test: &(impl Randomisation + ?Sized),
    count: f64,
    options: &TestOptions,
    run: &Run,
) -> Result<Distribution, Cancelled> {
    let total = options.permutations + 1;
    let mut distribution = Distribution::new(test.weights());
    let mut look = if options.no_early_stop { total } else { total.min(2 * SETTLING_COUNT as usize) };
    loop {
        let drawn = distribution.rows().len();
        distribution.extend(&test.draw(drawn..look, options.permutations, run)?);
        let is_settled = |p_value: f64| p_value * look as f64 >= count && p_value > 2.0 * options.level;
        if look == total || is_settled(distribution.hopeful_p_value()) && is_settled(distribution.p_value()) {
            return Ok(distribution);
        }
        look = (2 * look).min(total);
    }
}

/// A statistic whose units a scheme rearranges.
pub struct Rearranged<S, R>(pub S, pub R);

impl<S: Statistic, R: Scheme> Randomisation for Rearranged<S, R> {
    fn weights(&self) -> Vec<f64> {
        self.0.weights()
    }

    fn batch(&self) -> usize {
        self.0.batch()
    }

    fn sampler(&self) -> Sampler<'_> {
        let (mut score, mut orders) = (self.0.scorer(), Vec::new());
        Box::new(move |generators, rows| {
            orders.clear();
            for generator in generators {
                let start = orders.len();
                orders.extend(0..self.0.units() as u32);
                if let Some(generator) = generator {
                    self.1.rearrange(&mut orders[start..], generator);
                }
            }
            score(&orders, rows);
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

    fn batch(&self) -> usize {
        self.0.iter().map(|(_, part)| part.batch()).min().unwrap_or(1)
    }

    fn sampler(&self) -> Sampler<'_> {
        let mut parts: Vec<_> =
            self.0.iter().map(|(_, part)| (part.weights().len(), part.sampler())).collect();
        let mut own = Vec::new();
        Box::new(move |generators, rows| {
            let (mut first, all) = (0, rows.len() / generators.len());
            for (width, sample) in &mut parts {
                own.resize(*width * generators.len(), 0.0);
                sample(generators, &mut own);
                for (row, own) in rows.chunks_exact_mut(all).zip(own.chunks_exact(*width)) {
                    row[first..first + *width].copy_from_slice(own);
                }
                first += *width;
            }
        })
    }
}
