#![doc = include_str!("../README.md")]

pub mod binning;
pub mod correlation;
mod layout;
mod mean;
mod nodes;
pub mod operator;
mod plain;
mod series;
mod snapshot;
mod staged;
mod sums;
mod volume;

// Dense snapshots are its matrices, so a caller needs the same version.
pub use faer;
pub use layout::{Covariate, Factor, Layout, Sampling, Time};
pub use nodes::{Nodes, Side, natural_order};
pub use plain::Tie;
pub use series::{Series, SeriesError};
pub use snapshot::{Edge, Snapshot, for_each_pair};
pub use staged::staged;
pub use sums::{LARGEST_WEIGHT, Sums, Weights};
pub use volume::{volume, volumes};
