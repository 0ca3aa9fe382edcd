#![doc = include_str!("../README.md")]

mod error;
mod geometry;
pub mod outliers;
mod student;
pub mod trend;

pub use error::DiagnosticError;
