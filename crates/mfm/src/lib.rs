#![doc = include_str!("../README.md")]

mod bisection;
mod chain;
mod check;
mod communities;
mod conditional;
mod consensus;
mod dispersion;
mod fit;
mod model;
mod network;
mod options;
mod prior;
mod rates;
mod sampling;
mod split_merge;
mod tally;

pub use chain::Chain;
pub use check::Check;
pub use consensus::{Chance, Estimate};
pub use fit::{Fit, fit};
pub use network::Network;
pub use options::{Beta, Likelihood, MfmError, MfmOptions, Prior};
pub use rates::Rate;
pub use sampling::{Convergence, Trace};
pub use split_merge::Proposal;
pub use tally::{Block, MOST_BLOCKS};

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_network::{Series, SeriesError};
pub use blockshift_resample::{self as resample, Run};
