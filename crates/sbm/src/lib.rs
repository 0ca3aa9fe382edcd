#![doc = include_str!("../README.md")]

pub mod count;
pub mod fit;
pub mod likelihood;
pub mod simulate;
mod spectrum;
