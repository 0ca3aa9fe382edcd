//! What can go wrong.

use blockshift_embedding::ModelError;
use blockshift_network::SeriesError;

/// A watcher cannot be made, fed or resumed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WatchError {
    /// The rate of false alarms is no rate.
    #[error("`false_alarm_every={0}` is too few snapshots\nhint: give 10 or more")]
    Rate(u32),
    /// The units are not one network for each time.
    #[error("only one network for each time can be watched\nhint: cut the input into snapshots with `bin`")]
    Sampling,
    /// Directed and undirected snapshots are mixed.
    #[error("some snapshots are directed and others are not\nhint: give `directed` always, or never")]
    Direction,
    /// A snapshot is no later than one that was judged.
    #[error(
        "the snapshot {time:?} is late: {last:?} was judged already\nhint: feed each snapshot once, in time order"
    )]
    Late {
        /// The snapshot's time.
        time: String,
        /// The latest that was judged.
        last: String,
    },
    /// The log ends before the snapshots that were judged.
    #[error(
        "the input ends at {time:?}, but {last:?} was judged already, so it was shortened or replaced\n\
         hint: restore it, or delete the state to start afresh"
    )]
    Shortened {
        /// The log's last time.
        time: String,
        /// The latest that was judged.
        last: String,
    },
    /// The input has other snapshots under the times that were judged.
    #[error(
        "the input has nothing after {last:?}, and its snapshots are not those that were judged\n\
         hint: give each snapshot a time of its own, as in net57.npy, or delete the state to start afresh"
    )]
    Replaced {
        /// The latest that was judged.
        last: String,
    },
    /// The state is in use.
    #[error("another run is using this state\nhint: wait for it to end")]
    Locked,
    /// The state was made with another value of an option.
    #[error(
        "the state was made with {was}, and not {now}\nhint: give the same options, or another `state` to start afresh"
    )]
    Options {
        /// The option as it was.
        was: String,
        /// The option as it is.
        now: String,
    },
    /// The file is no state that this version can open.
    #[error("{0}\nhint: name another file, or delete this one to start afresh")]
    State(&'static str),
    /// The state cannot be read or written.
    #[error("{0}\nhint: check the path of the state, and that its folder can be written to")]
    Io(#[from] std::io::Error),
    /// The snapshots do not make a series.
    #[error(transparent)]
    Series(#[from] SeriesError),
    /// No model fits them.
    #[error(transparent)]
    Model(#[from] ModelError),
}

pub(crate) type Result<T> = std::result::Result<T, WatchError>;
