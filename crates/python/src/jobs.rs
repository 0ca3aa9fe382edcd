//! The jobs that start from an input.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use blockshift::changepoint::Scores;
use blockshift::communities::{self, Known};
use blockshift::input::{self, Input};
use blockshift::{Detector, Run, analyze, compare, detect, outliers, trend};
use blockshift_report::Report;
use clap::Args;
use pyo3::prelude::*;

use crate::options::{Call, Keywords, describe, parse};
use crate::results::Outcome;
use crate::source::{Networks, Source};
use crate::{refused, simulation, worker};

/// What the Python side has for every job.
#[derive(FromPyObject)]
pub struct Request<'py> {
    source: Bound<'py, Source>,
    keywords: Keywords,
    show: Bound<'py, PyAny>,
}

impl Request<'_> {
    fn answer<O: Args + Send + 'static, T: Send + 'static>(
        self,
        job: impl FnOnce(Arc<Input>, &O, &Run) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let Call { options, running, reading } = parse(&self.keywords)?;
        let read = Source::reader(self.source.try_borrow_mut()?)?;
        worker::wait_for(running, &self.show, move |run| job(read(&reading, run)?, &options, run))
    }

    fn report<
        O: Args + Send + 'static,
        R: Report + Send + Sync + 'static,
        E: Into<anyhow::Error> + 'static,
    >(
        self,
        job: fn(&Input, &O, &Run) -> Result<R, E>,
    ) -> PyResult<Outcome> {
        self.answer(move |input, options, run| {
            Outcome::new(job(&input, options, run).map_err(Into::into)?, &input.files)
        })
    }
}

/// Known communities.
#[derive(FromPyObject)]
pub enum Truth {
    File(PathBuf),
    Rows(Vec<Vec<String>>),
}

/// Does the job that a subcommand is named for. Only `communities` looks at the `truth`.
#[pyfunction]
#[pyo3(signature = (job, request, truth = None))]
pub fn perform(job: &str, request: Request<'_>, truth: Option<Truth>) -> PyResult<Outcome> {
    match job {
        "analyze" => request.report(analyze::analyze),
        "detect" => request.report(detect::detect),
        "outliers" => request.report(outliers::outliers),
        "trend" => request.report(trend::trend),
        "compare" => request.report(compare::compare),
        "communities" => {
            request.answer(|input, options, run| scored_communities(&input, options, truth, run))
        }
        _ => Err(refused(format!("there is no job called {job}"))),
    }
}

fn scored_communities(
    input: &Input,
    options: &communities::Options,
    truth: Option<Truth>,
    run: &Run,
) -> Result<Outcome> {
    let mut files = input.files.clone();
    let known = match truth {
        Some(Truth::File(path)) => {
            files.push(path.clone());
            Some(Known::from_rows(&blockshift::io::read_table(&path)?)?)
        }
        Some(Truth::Rows(rows)) => Some(Known::from_rows(&rows)?),
        None => None,
    };
    let mut outcome = communities::communities(input, options, run)?;
    known.iter().try_for_each(|known| outcome.findings.score(known))?;
    Outcome::new(outcome, &files)
}

/// Reads an input, and describes it as `inspect` does.
#[pyfunction]
pub fn read(request: Request<'_>) -> PyResult<(Outcome, Networks)> {
    request.answer(|input, (): &(), run| {
        Ok((Outcome::new(input::inspect(&input, run), &input.files)?, Networks(input)))
    })
}

/// The scores of a range of permutations, as JSON.
#[pyfunction]
pub fn score(request: Request<'_>, start: usize, stop: usize) -> PyResult<String> {
    request.answer(move |input, detector: &Detector, run| {
        Ok(serde_json::to_string(&detector.score(&input.series, start..stop, run)?)?)
    })
}

/// The p-value from the scores of all ranges.
#[pyfunction]
pub fn p_value(parts: Vec<String>) -> PyResult<f64> {
    let parts = parts.iter().map(|part| serde_json::from_str(part)).collect::<Result<_, _>>();
    Scores::p_value(parts.map_err(refused)?).map_err(refused)
}

/// The name and help of each of a function's options.
#[pyfunction]
pub fn describe_options(function: &str) -> Vec<(String, String)> {
    match function {
        "analyze" | "detect" | "score_permutations" => describe::<Call<Detector>>(),
        "outliers" => describe::<Call<outliers::Options>>(),
        "trend" => describe::<Call<trend::Options>>(),
        "compare" => describe::<Call<compare::Options>>(),
        "communities" => describe::<Call<communities::Options>>(),
        "simulate" => describe::<simulation::Call>(),
        _ => describe::<Call<()>>(),
    }
}
