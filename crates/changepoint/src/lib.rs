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
mod survey;
mod trial;

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_network as network;
pub use blockshift_resample as resample;
pub use blockshift_sbm as sbm;
pub use calibrate::Calibration;
pub use detect::{ChangePoint, Detection};
pub use error::DetectError;
pub use options::{Detector, Method, Resampling, Search, Window};
pub use scores::{JoinError, Scores};
pub use shape::Shape;
