#![doc = include_str!("../README.md")]

mod cycle;
mod volume;

pub use cycle::cycle;
pub use volume::{volume, volumes};
