//! Waiting for long work, while minding Ctrl-C and showing progress.

use std::time::Duration;

use blockshift::resample::Progress;
use blockshift_frontend::{Fault, Task};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::options::{refused, with_keywords};

/// Waits without the GIL, and calls `show(stage, done, total)` now and then. An exception from a signal or from
/// `show` ends the call at once, and the work at its next report of progress.
pub fn wait_for<T: Send + 'static>(task: anyhow::Result<Task<T>>, show: &Bound<'_, PyAny>) -> PyResult<T> {
    let mut task = task.map_err(refused)?;
    loop {
        match show.py().detach(|| task.wait()) {
            Ok(Some(outcome)) => return Ok(outcome),
            Ok(None) => show.py().check_signals()?,
            Err(error) if error.is::<Fault>() => return Err(PyRuntimeError::new_err(error.to_string())),
            Err(error) => return Err(refused(error)),
        }
        if let Some(progress) = task.progress() {
            show.call1(progress)?;
        }
    }
}

/// The time left, for the line of progress.
#[pyclass(module = "blockshift._core")]
#[derive(Default)]
pub struct Forecast(blockshift_frontend::Forecast);

#[pymethods]
impl Forecast {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    /// The time left in words, and a warning if that is hours.
    fn update(&mut self, seconds: f64, stage: &str, done: u64, total: u64) -> (String, Option<String>) {
        let outlook = self.0.update(Duration::from_secs_f64(seconds), Progress { stage, done, total });
        let warning =
            outlook.and_then(|outlook| outlook.warning(None)).map(|warning| with_keywords(&warning));
        (outlook.map(|outlook| outlook.describe()).unwrap_or_default(), warning)
    }
}
