#![doc = include_str!("../README.md")]

pub mod analyze;
pub mod communities;
pub mod compare;
mod confounds;
pub mod detect;
mod events;
pub mod input;
pub mod inspect;
pub mod job;
mod outcome;
pub mod outliers;
pub mod overview;
mod parts;
pub mod periods;
mod search;
pub mod simulate;
pub mod strength;
pub mod trend;

use blockshift_dependence as dependence;
use blockshift_design as design;
use blockshift_linalg as linalg;
pub use changepoint::Detector;
pub use input::read;
pub use io::ReadOptions;
pub use network::Series;
pub use outcome::{Outcome, Saved, Settings};
pub use parts::{
    changepoint, diagnostics, embedding, io, measure, mfm, network, pisces, resample, sbm, twosample, watch,
};
pub use resample::Run;
