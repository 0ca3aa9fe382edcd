#![doc = include_str!("../README.md")]

pub mod count;
pub mod fit;
pub mod likelihood;
pub mod simulate;
mod spectrum;

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_network as network;
pub use blockshift_resample as resample;
