//! Why a series cannot be modelled as asked.

/// The null model cannot be fitted as asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The user's partition is too fine.
    #[error(
        "the nodes are in {groups} groups, but the tests take at most {most}\nhint: join small groups, or drop `groups`"
    )]
    Groups {
        /// How many there are.
        groups: usize,
        /// The limit.
        most: usize,
    },
    /// The number of communities does not fit the nodes.
    #[error(
        "`k` is {k}, but {nodes} nodes allow 1 to {most} communities\n\
         hint: leave `k` out, and it is chosen from the data"
    )]
    Communities {
        /// As asked.
        k: usize,
        /// In the series.
        nodes: usize,
        /// The limit.
        most: usize,
    },
    /// There is no pair of nodes.
    #[error("no snapshot has an edge\nhint: inspect the input to see what was read")]
    NoEdges,
    /// The period does not fit the series.
    #[error(
        "`period` is {0}, but must be at least 2 and at most half the series\n\
         hint: count it in time steps, empty ones included"
    )]
    Period(usize),
    /// Independent samples have no cycle.
    #[error("`period` cannot be combined with replicates or a manifest\nhint: leave it out")]
    NoCycle,
    /// The series cannot be pooled into few enough bins.
    #[error(transparent)]
    TooLong(#[from] TooManyBins),
}

/// A segment cannot be pooled into a workable number of bins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "{bins} snapshots would have to be compared one by one, and the limit is {most}\n\
     hint: use a wider `bin` or `window`, a shorter `period`, or fewer strata"
)]
pub struct TooManyBins {
    pub(crate) bins: usize,
    pub(crate) most: usize,
}
