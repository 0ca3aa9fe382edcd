//! The jobs that start from an input.

use std::sync::Arc;

use blockshift::changepoint::Scores;
use blockshift::job::Keywords;
use blockshift::{Detector, ReadOptions};
use blockshift_frontend::{Finished, Task};
use pyo3::prelude::*;

use crate::options::refused;
use crate::results::Outcome;
use crate::source::{Networks, Source};
use crate::worker::wait_for;

/// What the Python side has for every job.
#[derive(FromPyObject)]
pub struct Request<'py> {
    source: Bound<'py, Source>,
    /// As JSON.
    options: String,
    show: Bound<'py, PyAny>,
}

/// Does the job that a subcommand is named for.
#[pyfunction]
pub fn perform(job: &str, request: Request<'_>) -> PyResult<Outcome> {
    wait_for(Task::job(job, &request.options, Source::take(&request.source)?, Outcome::new), &request.show)
}

/// Reads an input, and describes it as `inspect` does.
#[pyfunction]
pub fn read(request: Request<'_>) -> PyResult<(Outcome, Networks)> {
    let convert = |finished: Finished| {
        let networks = Networks(Arc::clone(&finished.input));
        Ok((Outcome::new(finished)?, networks))
    };
    wait_for(Task::job("inspect", &request.options, Source::take(&request.source)?, convert), &request.show)
}

/// The scores of a range of permutations, as JSON.
#[pyfunction]
pub fn score(request: Request<'_>, start: usize, stop: usize) -> PyResult<String> {
    let source = Source::take(&request.source)?;
    let begin = || {
        let mut keywords: Keywords = request.options.parse()?;
        let (detector, reading, running): (Detector, ReadOptions, _) =
            (keywords.take()?, keywords.take()?, keywords.take()?);
        keywords.finish()?;
        Task::start(running, move |run| {
            Ok(serde_json::to_string(&detector.score(
                &source.read(&reading, run)?.series,
                start..stop,
                run,
            )?)?)
        })
    };
    wait_for(begin(), &request.show)
}

/// The p-value from the scores of all ranges.
#[pyfunction]
pub fn p_value(parts: Vec<String>) -> PyResult<f64> {
    let parts = parts.iter().map(|part| serde_json::from_str(part)).collect::<Result<_, _>>();
    Scores::p_value(parts.map_err(refused)?).map_err(refused)
}
