//! The options that say what snapshots are compared against.

use blockshift_embedding::Period;
use serde::{Deserialize, Serialize};

/// The pooled model that a diagnostic's [`NullModel`](blockshift_embedding::NullModel) is built with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Pooling {
    /// The number of communities [default: chosen from the data]
    #[cfg_attr(feature = "clap", arg(short))]
    pub k: Option<usize>,
    /// The length of a cycle in time steps, such as 7 for days, or auto or none; only snapshots of the same phase are compared
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value = "auto"))]
    pub period: Period,
}
