//! What the interface takes from the crates below: the types of inputs, options, results and errors.
//!
//! The globs are private. They give this crate's own code the rest under the same paths.

/// The options and results of the search for changes.
pub mod changepoint {
    pub(crate) use blockshift_changepoint::*;
    pub use blockshift_changepoint::{
        BisectionStep, Calibration, ChangePoint, DetectError, Detection, Detector, GivenTime, JoinError,
        Kind, Method, Period, Resampling, Scores, Search, Shape, Smoothing, Window,
    };
}

/// The options and results of the tests for outliers, trend and groups.
pub mod diagnostics {
    pub use blockshift_diagnostics::{DiagnosticError, Pooling, compare, fingerprint, outliers, trend};
}

/// The kinds of change.
pub mod embedding {
    pub(crate) use blockshift_embedding::*;
    pub use blockshift_embedding::{Component, Kind, ModelError, Period, has_tangent};
}

/// Reading and writing series.
pub mod io {
    pub use blockshift_io::{
        Account, Array, Columns, Decimal, Design, ErrorKind, Names, ReadError, ReadOptions, Reading, Role,
        SideTable, TimeFormat, UnusedColumn, Values, limits, memory, read, read_bytes, read_table, write,
    };
}

/// What is measured at an event.
pub mod measure {
    pub(crate) use blockshift_measure::*;
    pub use blockshift_measure::{
        Difference, Direction, Histories, Moment, NodeDifference, Pace, PairDifference, PartialBin, Quantity,
        Reversal, Shift, Sides, Turn,
    };
}

/// The options and results of the Bayesian block model.
pub mod mfm {
    pub use blockshift_mfm::{
        Beta, Chance, Check, Convergence, Estimate, Fit, Likelihood, MOST_BLOCKS, MfmError, MfmOptions,
        Prior, Rate, Trace, fit,
    };
}

/// The parts of a series.
pub mod network {
    pub(crate) use blockshift_network::*;
    pub use blockshift_network::{
        Covariate, Edge, Factor, Layout, Nodes, Sampling, Series, SeriesError, Side, Snapshot, Tie, Time,
        Weights, binning, correlation, natural_order,
    };
}

/// The options of spectral clustering, and the flows and events between communities.
pub mod pisces {
    pub(crate) use blockshift_pisces::*;
    pub use blockshift_pisces::{
        Confirmed, Event, EventKind, Flow, PiscesError, PiscesOptions, Smoothing, Trial,
    };
}

/// Seeds, progress, and the options of a test.
pub mod resample {
    pub(crate) use blockshift_resample::*;
    pub use blockshift_resample::{Cancelled, Generator, OptionError, Progress, Run, Seed, TestOptions};
}

/// Simulated block models.
pub mod sbm {
    pub use blockshift_sbm::simulate;
    pub(crate) use blockshift_sbm::*;
}

/// The tests of each kind of change.
pub mod twosample {
    pub(crate) use blockshift_twosample::*;
    pub use blockshift_twosample::{KindTest, NamedNode};
}

/// Alarms on a growing series.
pub mod watch {
    pub use blockshift_watch::{Alarm, Event, FALSE_ALARM_EVERY, Late, Lock, Moment, WatchError, Watcher};
}
