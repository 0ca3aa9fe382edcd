//! The `simulate` job, and its data in memory.

use std::path::PathBuf;
use std::sync::Arc;

use blockshift::input::Input;
use blockshift::job::Keywords;
use blockshift::simulate::{Data, SimulateOptions};
use blockshift_frontend::Task;
use pyo3::prelude::*;

use crate::options::refused;
use crate::source::Networks;
use crate::worker;

/// Simulated data, and what was planted in it.
#[pyclass(frozen, module = "blockshift._core")]
pub struct Simulated(blockshift::simulate::Simulated);

/// Measurements are the bytes of `float32` rows.
#[derive(IntoPyObject)]
enum Drawn<'a> {
    Networks {
        networks: Networks,
    },
    Samples {
        values: Vec<u8>,
        time: &'a [String],
    },
    Cohort {
        scans: Vec<Vec<u8>>,
        time: Vec<&'a str>,
        subject: Vec<usize>,
        group: Vec<usize>,
        motion: Vec<f64>,
    },
}

fn bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_ne_bytes()).collect()
}

#[pymethods]
impl Simulated {
    #[getter]
    fn json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(refused)
    }

    #[getter]
    fn text(&self) -> String {
        blockshift_report::describe_simulation(&self.0)
    }

    fn communities(&self) -> Vec<(&str, &[u32])> {
        self.0.truth.communities().collect()
    }

    fn data(&self) -> Drawn<'_> {
        match &self.0.data {
            Data::Networks(series) => {
                Drawn::Networks { networks: Networks(Arc::new(Input::from((**series).clone()))) }
            }
            Data::Samples { times, values } => Drawn::Samples { values: bytes(values), time: times },
            Data::Cohort(scans) => Drawn::Cohort {
                scans: scans.iter().map(|(_, scan)| bytes(&scan.values)).collect(),
                time: scans.iter().map(|(age, _)| age.as_str()).collect(),
                subject: scans.iter().map(|(_, scan)| scan.subject).collect(),
                group: scans.iter().map(|(_, scan)| scan.group).collect(),
                motion: scans.iter().map(|(_, scan)| scan.motion).collect(),
            },
        }
    }

    fn save(&self, py: Python<'_>, path: PathBuf, truth: Option<PathBuf>) -> PyResult<()> {
        py.detach(|| self.0.save(&path, truth.as_deref())).map_err(refused)
    }
}

/// Draws data with known changes.
#[pyfunction]
pub fn simulate(options: &str, show: &Bound<'_, PyAny>) -> PyResult<Simulated> {
    let begin = || {
        let mut keywords: Keywords = options.parse()?;
        let (options, running): (SimulateOptions, _) = (keywords.take()?, keywords.take()?);
        keywords.finish()?;
        Task::start(running, move |run| Ok(Simulated(blockshift::simulate::simulate(&options, run)?)))
    };
    worker::wait_for(begin(), show)
}
