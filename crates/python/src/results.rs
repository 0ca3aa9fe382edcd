//! A job's result, and everything that is made from it.

use std::path::PathBuf;

use blockshift_frontend::Finished;
use blockshift_report::{Files, Report};
use pyo3::prelude::*;

use crate::options::{refused, with_keywords};

/// A result as JSON. The rest is only rendered when it is asked for.
#[pyclass(frozen, module = "blockshift._core")]
pub struct Outcome {
    #[pyo3(get)]
    json: String,
    finished: Finished,
}

impl Outcome {
    pub fn new(finished: Finished) -> anyhow::Result<Self> {
        Ok(Self { json: serde_json::to_string(&finished.report)?, finished })
    }

    fn rendering(&self) -> anyhow::Result<Rendering> {
        let Finished { report, input, files } = &self.finished;
        let layout = input.series.layout();
        let (labels, positions): (Vec<_>, Vec<_>) =
            layout.times.iter().map(|time| (&time.label, time.position)).unzip();
        Ok(Rendering {
            text: with_keywords(&report.text()),
            tables: serde_json::to_string(&report.tables())?,
            times: serde_json::to_string(&(labels, positions, &layout.time_unit))?,
            files: blockshift_report::files(report)?,
            inputs: files.clone(),
        })
    }
}

#[pymethods]
impl Outcome {
    fn render(&self, py: Python<'_>) -> PyResult<Rendering> {
        py.detach(|| self.rendering()).map_err(refused)
    }
}

/// A result's text, its tables and times as JSON, and the files of `--out`. Unlike the result, it can be pickled.
#[pyclass(frozen, get_all, module = "blockshift._core")]
pub struct Rendering {
    text: String,
    tables: String,
    times: String,
    files: Files,
    inputs: Vec<PathBuf>,
}

#[pymethods]
impl Rendering {
    #[new]
    fn new(text: String, tables: String, times: String, files: Files, inputs: Vec<PathBuf>) -> Self {
        Self { text, tables, times, files, inputs }
    }

    fn __getnewargs__(&self) -> (&str, &str, &str, &Files, &[PathBuf]) {
        (&self.text, &self.tables, &self.times, &self.files, &self.inputs)
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> PyResult<()> {
        py.detach(|| blockshift::io::write::folder(&self.files, &folder, &self.inputs)).map_err(refused)
    }
}
