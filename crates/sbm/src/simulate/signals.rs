//! Measurements whose correlations follow the planted communities.

use blockshift_resample::{Generator, Run};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::check::{fits_in_memory, in_range};
use super::{Simulation, SimulationError, Truth};

/// How the signals behave, beside their correlations.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Signals {
    /// Rows of measurements for each snapshot or scan
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().rows))]
    pub rows: usize,
    /// The lag-1 autocorrelation of the rows
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().memory))]
    pub memory: f64,
    /// The standard deviation of each node's mean, which is drawn afresh for every snapshot or scan
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().mean_shift))]
    pub mean_shift: f64,
}

impl Default for Signals {
    fn default() -> Self {
        Self { rows: 48, memory: 0.0, mean_shift: 0.0 }
    }
}

/// Gaussian factors that keep some of their value from row to row: one per node, one per community and one
/// for all.
pub(super) struct Factors {
    values: Vec<f64>,
    signals: Signals,
    rng: Generator,
}

impl Factors {
    pub fn new(plan: &Simulation, signals: Signals, mut rng: Generator) -> Self {
        Self {
            values: (&mut rng).sample_iter(StandardNormal).take(plan.nodes + plan.k + 1).collect(),
            signals,
            rng,
        }
    }

    /// The next rows, one after another, with variance 1 and these correlations within and between communities.
    pub fn rows(&mut self, labels: &[u32], (within, between): (f64, f64)) -> Vec<f32> {
        let Signals { rows, memory, mean_shift } = self.signals;
        let means: Vec<f64> =
            labels.iter().map(|_| mean_shift * self.rng.sample::<f64, _>(StandardNormal)).collect();
        let [own, community, all, fresh] =
            [1.0 - within, within - between, between, 1.0 - memory * memory].map(f64::sqrt);
        let mut table = Vec::with_capacity(rows * labels.len());
        for _ in 0..rows {
            for value in &mut self.values {
                *value = memory * *value + fresh * self.rng.sample::<f64, _>(StandardNormal);
            }
            let (noises, shared) = self.values.split_at(labels.len());
            table.extend(labels.iter().zip(noises).zip(&means).map(|((&label, noise), mean)| {
                (mean + own * noise + community * shared[1 + label as usize] + all * shared[0]) as f32
            }));
        }
        table
    }
}

impl Simulation {
    /// Draws `signals.rows` rows for each snapshot, with a value for each node in every row. The rates
    /// within and between communities are taken as correlations.
    pub fn measure(&self, signals: Signals, run: &Run) -> Result<(Vec<f32>, Truth), SimulationError> {
        self.check_signals(signals, self.snapshots)?;
        let truth = Truth::draw(self, run.seed);
        let mut factors = Factors::new(self, signals, run.seed.child("signals").generator(0));
        let mut table = Vec::with_capacity(self.snapshots * signals.rows * self.nodes);
        for (t, labels) in truth.labels.iter().enumerate() {
            run.report("simulating", t as u64, self.snapshots as u64)?;
            table.extend(factors.rows(labels, self.rates(t)));
        }
        Ok((table, truth))
    }

    /// Checks that this many batches of rows can be drawn.
    pub(super) fn check_signals(&self, signals: Signals, batches: usize) -> Result<(), SimulationError> {
        self.check()?;
        SimulationError::unless_unused(
            "measurements",
            [
                ("`counts`", self.counts),
                ("`directed`", self.directed),
                ("`persistence`", self.persistence > 0.0),
                ("`degree_spread`", self.degree_spread > 0.0),
                ("`wander`", self.wander > 0.0),
            ],
        )?;
        in_range("`rows`", signals.rows as f64, 2.0..=1e7)?;
        in_range("`memory`", signals.memory, 0.0..=0.999)?;
        in_range("`mean_shift`", signals.mean_shift, 0.0..=1e3)?;
        for (within, between) in (0..self.snapshots).map(|t| self.rates(t)) {
            in_range("`activity_at` times the correlation", within, 0.0..=1.0)?;
            in_range("`between`, which may not exceed `within`", between, 0.0..=within)?;
        }
        fits_in_memory("measurements", batches as f64 * signals.rows as f64 * self.nodes as f64)
    }
}
