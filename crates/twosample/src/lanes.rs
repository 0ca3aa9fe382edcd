//! Sixteen numbers that are worked on together.

use std::ops::Add;

pub(crate) const LANES: usize = 16;

/// One number for each of sixteen rows. It fills a cache line exactly, which halves the cost of loading it.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn combine(mut self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..LANES {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn plus(self, weight: f32, other: Self) -> Self {
        self.combine(other, |own, other| own + weight * other)
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let (low, high) = self.0.split_at(LANES / 2);
        low.iter().zip(high).map(|(a, b)| a + b).sum()
    }
}

impl Add for Lanes {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.combine(other, |a, b| a + b)
    }
}
