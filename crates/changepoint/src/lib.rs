#![doc = include_str!("../README.md")]

mod as_published;
mod calibration;
mod candidates;
mod curve;
mod detect;
mod detection;
mod error;
mod filter;
mod fit;
mod given;
mod jumps;
mod localise;
mod options;
pub mod published;
mod scan;
mod scores;
mod segment_test;
mod segmentation;
mod spectral;
mod statistic;
mod validate;

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_embedding as embedding;
pub use blockshift_embedding::{Kind, Period};
pub use blockshift_linalg::Gram;
pub use blockshift_network::{self as network, Series, SeriesError};
pub use blockshift_pisces::Smoothing;
pub use blockshift_resample::{self as resample, Run};
pub use blockshift_sbm as sbm;
pub use blockshift_twosample as twosample;
pub use calibration::Calibration;
pub use detection::{BisectionStep, ChangePoint, Detection, GivenTime, Shape};
pub use error::DetectError;
pub use jumps::Jumps;
pub use options::{Detector, Method, Resampling, Search, Window};
pub use scores::{JoinError, Scores};
pub use statistic::{ChangeStatistic, SegmentStatistic};
