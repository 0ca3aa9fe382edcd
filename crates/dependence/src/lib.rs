#![doc = include_str!("../README.md")]

mod autocorrelation;
mod estimate;
mod periodogram;
mod steps;

pub use autocorrelation::{Autocorrelation, Spacing};
pub use estimate::{Floor, estimate};
