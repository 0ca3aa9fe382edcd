#![doc = include_str!("../README.md")]

mod autocorrelation;
mod estimate;
mod periodogram;
mod steps;

pub use autocorrelation::{Autocorrelation, Spacing};
pub use estimate::{Estimate, Floor, estimate};
pub use steps::{LONGEST_BURST, longest_burst};
