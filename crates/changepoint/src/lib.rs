#![doc = include_str!("../README.md")]

mod calibrate;
mod comparisons;
mod detect;
mod error;
mod gauge;
mod locate;
mod options;
mod place;
pub mod published;
mod scan;
mod scores;
mod search;
mod shape;
mod spectral;
mod trial;

pub use calibrate::Calibration;
pub use detect::{ChangePoint, Detection};
pub use error::DetectError;
pub use options::{Detector, Method, Resampling, Search, Window};
pub use scores::{JoinError, Scores};
pub use shape::Shape;
