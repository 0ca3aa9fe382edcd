#![doc = include_str!("../README.md")]

mod candidate;
mod components;
pub mod count;
pub mod dynamic;
pub mod fit;
mod graph;
mod join;
pub mod likelihood;
mod louvain;
mod markov;
mod mixing;
pub mod order;
mod pool;
pub mod simulate;
mod spectrum;

pub use mixing::{MOST_BLOCKS, STRONG_EVIDENCE, naming_cost};

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_network::{self as network, Series, SeriesError};
pub use blockshift_resample::{self as resample, Run};
pub use faer;
