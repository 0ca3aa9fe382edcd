#![doc = include_str!("../README.md")]

pub mod binning;
pub mod correlation;
mod layout;
mod nodes;
pub mod operator;
mod series;
mod snapshot;

pub use layout::{Covariate, Factor, Layout, Sampling, Time};
pub use nodes::{Nodes, natural_order};
pub use series::{LARGEST_WEIGHT, Series, SeriesError, Weights};
pub use snapshot::{Edge, Snapshot};
