//! Reproducible random streams.

use rand::SeedableRng;

/// The generator behind every random choice.
pub type Generator = rand_pcg::Pcg64Mcg;

/// The root of a tree of independent random streams.
///
/// Each permutation, chain or replicate takes its own generator, so results do not depend on how work is
/// shared between threads.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// An independent seed for a named purpose.
    #[must_use]
    pub fn child(self, purpose: &str) -> Self {
        purpose.bytes().fold(self, |seed, byte| seed.nth(u64::from(byte)))
    }

    /// An independent seed for each index.
    #[must_use]
    #[inline]
    pub fn nth(self, index: u64) -> Self {
        Self(split_mix(split_mix(self.0) ^ index))
    }

    /// The generator of the `index`-th draw.
    pub fn generator(self, index: u64) -> Generator {
        Generator::seed_from_u64(self.nth(index).0)
    }
}

/// The SplitMix64 finaliser. PCG's own stream numbers give correlated streams, so seeds are hashed.
#[inline]
fn split_mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let value = (value ^ (value >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ (value >> 31)
}
