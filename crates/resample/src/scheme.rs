//! Ways to rearrange units that leave their joint distribution unchanged if nothing happened.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Generator;

/// A resampling scheme.
pub trait Scheme: Send + Sync {
    /// Turns the `order`, which arrives as observed, into a random one. A bootstrap repeats some units.
    fn rearrange(&self, order: &mut [u32], generator: &mut Generator);
}

/// Permutes units freely within each stratum.
#[derive(Debug, Clone)]
pub struct Permutation {
    strata: Vec<Vec<usize>>,
}

impl Permutation {
    /// A unit may only take a position of its own stratum.
    pub fn within(stratum_of: &[impl Ord]) -> Self {
        Self { strata: members(stratum_of) }
    }
}

impl Scheme for Permutation {
    fn rearrange(&self, order: &mut [u32], generator: &mut Generator) {
        for positions in &self.strata {
            for last in 1..positions.len() {
                order.swap(positions[last], positions[generator.random_range(0..=last)]);
            }
        }
    }
}

/// Permutes blocks of consecutive units, which keeps most dependence shorter than a block.
#[derive(Debug, Clone, Copy)]
pub struct BlockPermutation {
    /// Units per block; the last may have fewer.
    pub length: usize,
}

impl Scheme for BlockPermutation {
    fn rearrange(&self, order: &mut [u32], generator: &mut Generator) {
        let mut blocks: Vec<&[u32]> = order.chunks(self.length.max(1)).collect();
        blocks.shuffle(generator);
        let shuffled = blocks.concat();
        order.copy_from_slice(&shuffled);
    }
}

/// Politis and Romano's stationary bootstrap: stretches of geometric length, wrapping around the end.
#[derive(Debug, Clone, Copy)]
pub struct StationaryBootstrap {
    /// The mean length of a stretch.
    pub length: f64,
}

impl Scheme for StationaryBootstrap {
    fn rearrange(&self, order: &mut [u32], generator: &mut Generator) {
        let observed = order.to_vec();
        let mut next = 0;
        for (position, unit) in order.iter_mut().enumerate() {
            if position == 0 || generator.random::<f64>() * self.length < 1.0 {
                next = generator.random_range(0..observed.len());
            }
            *unit = observed[next];
            next = (next + 1) % observed.len();
        }
    }
}

/// The positions that share each label, ordered by label.
pub fn members(labels: &[impl Ord]) -> Vec<Vec<usize>> {
    let mut positions: Vec<usize> = (0..labels.len()).collect();
    positions.sort_by_key(|&position| &labels[position]);
    positions.chunk_by(|&a, &b| labels[a] == labels[b]).map(<[usize]>::to_vec).collect()
}
