//! `blockshift._core`: options and data in, results out. `python/blockshift/_core.pyi` has its types.

mod arrays;
mod jobs;
mod options;
mod results;
mod simulation;
mod source;
mod watcher;
mod worker;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::jobs::{p_value, perform, read, score};
    #[pymodule_export]
    use crate::options::{describe_options, with_keywords};
    #[pymodule_export]
    use crate::results::{Outcome, Rendering};
    #[pymodule_export]
    use crate::simulation::{Simulated, simulate};
    #[pymodule_export]
    use crate::source::{Networks, Source};
    #[pymodule_export]
    use crate::watcher::Watcher;
    #[pymodule_export]
    use crate::worker::Forecast;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, and gives its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| blockshift_cli::run(args))
    }
}
