#![doc = include_str!("../README.md")]

pub mod compare;
mod error;
pub mod fingerprint;
mod geometry;
pub mod outliers;
mod pooling;
mod quantities;

pub mod trend;

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_embedding as embedding;
pub use blockshift_measure::Difference;
pub use blockshift_network::{self as network, Series, SeriesError};
pub use blockshift_pisces::Smoothing;
pub use blockshift_resample::{self as resample, Run, TestOptions};
pub use blockshift_twosample::KindTest;
pub use error::DiagnosticError;
pub use pooling::Pooling;
