#![doc = include_str!("../README.md")]

mod null;
mod run;
mod seed;
mod table;
mod test;

pub use null::{
    Arrangement, BlockPermutation, Null, Permutation, StationaryBootstrap, SubjectPermutation, members,
};
pub use run::{Cancelled, Progress, Run};
pub use seed::{Generator, Seed};
pub use table::{Table, Verdict, false_discovery_rates};
pub use test::{OptionError, Statistic, Test, TestOptions};
