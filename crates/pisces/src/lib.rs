#![doc = include_str!("../README.md")]

mod chain;
mod cloud;
mod cluster;
mod confirm;
mod count;
mod frames;
mod holdout;
mod lasting;
mod options;
mod profile;
mod projectors;
mod smoother;
mod stability;
mod subspace;
mod tracking;

pub use cluster::{Communities, Smoothed, cluster, cluster_frames};
pub use confirm::{Confirmed, confirmed};
pub use frames::{frames, laplacian, pooled};
pub use holdout::Trial;
pub use options::{PiscesError, PiscesOptions, Smoothing};
pub use projectors::smooth_bases;
pub use tracking::{Event, EventKind, Flow, Numbering, Tracks, labels_of, members_of, track, track_members};

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_network::{self as network, Series, SeriesError};
pub use blockshift_resample::{self as resample, Run};
pub use faer;
