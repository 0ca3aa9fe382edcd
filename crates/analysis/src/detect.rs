//! The `detect` job.

use serde::{Deserialize, Serialize};

use crate::changepoint::{Detection, Detector};
use crate::diagnostics::outliers::Outlier;
use crate::input::Input;
use crate::overview::Overview;
use crate::search::{AnalyzeError, Search};
use crate::{Outcome, Run};

/// The change points, beside the series at a glance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Detected {
    /// What the search found.
    #[serde(flatten)]
    pub detection: Detection,
    /// The snapshots that were set aside before it.
    pub outliers: Vec<Outlier>,
    /// The series at a glance.
    #[serde(flatten)]
    pub overview: Overview,
}

/// Finds the change points, as [`analyze`](crate::analyze::analyze) does, and stops there.
pub fn detect(
    input: &Input,
    options: &Detector,
    run: &Run,
) -> Result<Outcome<Detector, Detected>, AnalyzeError> {
    let search = Search::run(input, options, run)?;
    let indices = Vec::from_iter(search.detection.change_points.iter().map(|change| change.index));
    let overview = Overview::new(input, &search, &search.variation.turns(&indices, 0));
    let Search { options, detection, outliers, .. } = search;
    Ok(Outcome::new(input, options, run, Detected { detection, outliers, overview }))
}
