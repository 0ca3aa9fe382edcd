//! Who belongs where, and when that changes.

use blockshift_resample::{Generator, Seed};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Simulation;

/// What a simulation planted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Truth {
    /// Each node's community in each snapshot, as `labels[snapshot][node]`.
    pub labels: Vec<Vec<u32>>,
    /// The first snapshot of each new regime, in order. Drift is not counted.
    pub change_points: Vec<usize>,
    /// The outlying snapshots, in order.
    pub outliers: Vec<usize>,
    /// For each change point.
    movers: Vec<Vec<usize>>,
}

impl Truth {
    /// The nodes that a planted change moved at snapshot `index`. Drift and outliers are not counted.
    pub fn moved(&self, index: usize) -> &[usize] {
        self.change_points.binary_search(&index).map_or(&[], |change| &self.movers[change])
    }

    pub(super) fn draw(plan: &Simulation, seed: Seed) -> Self {
        let k = plan.k as u32;
        let mut current: Vec<u32> = (0..plan.nodes as u32).map(|node| node % k).collect();
        let mut truth = Self::default();
        for t in 0..plan.snapshots {
            let rng = &mut seed.child("labels").generator(t as u64);
            if t > 0 {
                redraw(&mut current, k, plan.drift, rng);
            } else if let Ok(shares) = WeightedIndex::new(&plan.shares) {
                current.fill_with(|| rng.sample(&shares) as u32);
            } else {
                current.shuffle(rng);
            }
            let mut labels = current.clone();
            for step in plan.redraws.iter().filter(|step| step.index == t) {
                redraw(&mut labels, k, step.value, rng);
            }
            for step in plan.moves.iter().filter(|step| step.index == t) {
                move_exactly(&mut labels, k, step.value, rng);
            }
            if labels != current || t > 0 && plan.rates(t) != plan.rates(t - 1) {
                truth.change_points.push(t);
                truth.movers.push((0..plan.nodes).filter(|&node| labels[node] != current[node]).collect());
            }
            current.clone_from(&labels);
            if plan.outliers.contains(&t) {
                redraw(&mut labels, k, plan.outlier_share, rng);
                truth.outliers.push(t);
            }
            truth.labels.push(labels);
        }
        truth
    }
}

fn redraw(labels: &mut [u32], k: u32, share: f64, rng: &mut Generator) {
    for label in labels {
        if rng.random_bool(share) {
            *label = rng.random_range(0..k);
        }
    }
}

fn move_exactly(labels: &mut [u32], k: u32, count: usize, rng: &mut Generator) {
    for node in rand::seq::index::sample(rng, labels.len(), count) {
        labels[node] = (labels[node] + rng.random_range(1..k)) % k;
    }
}
