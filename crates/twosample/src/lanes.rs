//! Numbers of several rows that are worked on together.

use std::ops::Add;

/// The rows that are looked at side by side. Their products fill a cache line.
pub(crate) const ROWS: usize = 32;
/// Room for every component.
pub(crate) const WHOLES: usize = 8;

/// One number for each of some rows. It starts a cache line, which halves the cost of loading it.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Lanes<const N: usize, T = f32>(pub [T; N]);

impl<const N: usize> Lanes<N> {
    pub const ZERO: Self = Self([0.0; N]);

    #[inline(always)]
    pub fn combine(mut self, other: Self, operation: impl Fn(f32, f32) -> f32) -> Self {
        for lane in 0..N {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn plus(self, weight: f32, other: Self) -> Self {
        self.combine(other, |own, other| own + weight * other)
    }

    #[inline(always)]
    pub fn times(self, weight: f32) -> Self {
        self.combine(self, |own, _| weight * own)
    }

    /// Halves are added, so that the sums do not wait for each other.
    #[inline(always)]
    pub fn sum(mut self) -> f32 {
        for half in [16, 8, 4, 2, 1] {
            for lane in 0..if half < N { half } else { 0 } {
                self.0[lane] += self.0[lane + half];
            }
        }
        self.0[0]
    }
}

impl<const N: usize> Add for Lanes<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.combine(other, |a, b| a + b)
    }
}
