//! What a watcher reports.

use blockshift_embedding::Kind;
use blockshift_measure::Difference;
use serde::{Deserialize, Serialize};

/// A snapshot's place in all that was fed, from 0, and its time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// Its place.
    pub index: usize,
    /// Its time's label.
    pub time: String,
}

/// What an alarm is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// One odd snapshot, which may be the start of a change.
    Outlier,
    /// Several snapshots in a row.
    Change,
    /// Time steps without any snapshot.
    Silence,
}

/// The newest snapshots are unlike those before them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alarm {
    /// The snapshot that raised it.
    #[serde(flatten)]
    pub raised: Moment,
    /// Whether that is the only unusual one.
    pub event: Event,
    /// The first unusual snapshot, as far as can be told by then. For a silence, the last one before it.
    pub began: Moment,
    /// The length of a silence, in time steps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub silent_steps: Option<usize>,
    /// The kinds of difference that passed their limits first.
    pub kinds: Vec<Kind>,
    /// The usual snapshots, and the unusual ones.
    pub measured: Difference,
}
