//! What can be asked for, and what cannot.

use blockshift_network::SeriesError;
use blockshift_resample::Cancelled;
use blockshift_sbm::fit::MOST_GIVEN;
use serde::{Deserialize, Serialize};

/// Every node takes about 400 bytes in every snapshot, with a tie or without.
const MOST_NODES_IN_ALL: usize = 30_000_000;
/// The snapshots' eigenvalues are at most 1, and beside a larger α they are lost to rounding.
const LARGEST_ALPHA: f64 = 1000.0;

/// How strongly, and how far, snapshots borrow from their neighbours in time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Smoothing {
    /// PisCES's α: how strongly a snapshot's communities lean on its neighbours' (0.1 is mild, 1 strong)
    #[cfg_attr(feature = "clap", arg(long, value_name = "ALPHA"))]
    pub smoothing: Option<f64>,
    /// Smooth each snapshot within a window of this many: 5 is two before and two after [default: all]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub smoothing_window: Option<usize>,
}

impl Smoothing {
    /// Refuses an α out of range, and a window without a middle.
    pub fn check(&self) -> Result<(), PiscesError> {
        match (self.smoothing, self.smoothing_window) {
            (Some(alpha), _) if !(0.0..=LARGEST_ALPHA).contains(&alpha) => Err(PiscesError::Alpha(alpha)),
            (_, Some(window)) if window % 2 == 0 => Err(PiscesError::Window(window)),
            _ => Ok(()),
        }
    }
}

/// The options of [`cluster`](crate::cluster). Whatever is not given is chosen from the data.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct PiscesOptions {
    /// The number of communities [default: chosen for each snapshot]
    #[cfg_attr(feature = "clap", arg(short))]
    pub k: Option<usize>,
    /// With an α of 0, each snapshot is clustered alone.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub smoothing: Smoothing,
}

impl PiscesOptions {
    /// Fixes the number of communities.
    #[must_use]
    pub fn k(self, k: usize) -> Self {
        Self { k: Some(k), ..self }
    }

    /// Fixes α.
    #[must_use]
    pub fn smoothing(self, alpha: f64) -> Self {
        Self { smoothing: Smoothing { smoothing: Some(alpha), ..self.smoothing }, ..self }
    }

    /// Smooths within a sliding window.
    #[must_use]
    pub fn smoothing_window(self, window: usize) -> Self {
        Self { smoothing: Smoothing { smoothing_window: Some(window), ..self.smoothing }, ..self }
    }

    pub(crate) fn check(&self, nodes: usize, networks: usize) -> Result<(), PiscesError> {
        if nodes.saturating_mul(networks) > MOST_NODES_IN_ALL {
            return Err(PiscesError::TooLarge { nodes, networks });
        }
        self.check_for(nodes)
    }

    /// Refuses a K that so many nodes cannot have, and a smoothing out of range.
    pub fn check_for(&self, nodes: usize) -> Result<(), PiscesError> {
        let most = nodes.min(MOST_GIVEN);
        match self.k {
            Some(k) if !(1..=most).contains(&k) => Err(PiscesError::Communities { k, nodes, most }),
            _ => self.smoothing.check(),
        }
    }
}

/// Why a series was not clustered.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PiscesError {
    /// K is out of range.
    #[error(
        "`k`: cannot look for {k} communities among {nodes} nodes\n\
         hint: give a number from 1 to {most}, or leave it out to have it chosen"
    )]
    Communities {
        /// What was asked for.
        k: usize,
        /// The size of the series.
        nodes: usize,
        /// The largest that is allowed.
        most: usize,
    },
    /// The eigenvectors of all the networks would not fit in memory.
    #[error(
        "the spectral methods hold all {nodes} nodes in each of {networks} networks, and at most {MOST_NODES_IN_ALL} in all\n\
         hint: use `method=dynamic`, or a longer `bin`"
    )]
    TooLarge {
        /// The size of the series.
        nodes: usize,
        /// Its length.
        networks: usize,
    },
    /// α is out of range.
    #[error("`smoothing`: {0} is not from 0 to {LARGEST_ALPHA}\nhint: 0.1 is mild, and 1 is strong")]
    Alpha(f64),
    /// The window is even.
    #[error(
        "`smoothing_window`: a window of {0} snapshots has no middle\n\
         hint: give an odd number, such as 5 for two before and two after"
    )]
    Window(usize),
    /// The units of one time do not pool into a network.
    #[error(transparent)]
    Series(#[from] SeriesError),
    /// The caller asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
