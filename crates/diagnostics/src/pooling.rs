//! The options that say what snapshots are compared against.

use serde::{Deserialize, Serialize};

/// The pooled model that a diagnostic's [`Embedder`](blockshift_embedding::Embedder) is built with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Pooling {
    /// The number of communities [default: chosen from the data]
    #[cfg_attr(feature = "clap", arg(short))]
    pub k: Option<usize>,
    /// The length of a cycle, such as 7 for days; only snapshots of the same phase are compared
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub period: Option<usize>,
}
