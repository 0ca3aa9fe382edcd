#![doc = include_str!("../README.md")]

mod run;
mod seed;

pub use run::{Cancelled, Progress, Run};
pub use seed::{Generator, Seed};
