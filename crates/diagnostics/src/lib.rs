#![doc = include_str!("../README.md")]

pub mod compare;
mod error;
pub mod fingerprint;
mod geometry;
pub mod outliers;
mod pooling;
mod student;
pub mod trend;

pub use error::DiagnosticError;
pub use pooling::Pooling;
