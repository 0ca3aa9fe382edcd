//! The `detect` job.

use serde::Serialize;

use crate::changepoint::{DetectError, Detection, Detector};
use crate::embedding::{Embedder, Timeline};
use crate::input::Input;
use crate::overview::Overview;
use crate::{Outcome, Run};

/// The change points, beside the series at a glance.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Detected {
    /// What the search found.
    #[serde(flatten)]
    pub detection: Detection,
    /// The series at a glance.
    #[serde(flatten)]
    pub overview: Overview,
}

/// Finds the change points. The settings in the result name the number of communities that was used.
pub fn detect(
    input: &Input,
    options: &Detector,
    run: &Run,
) -> Result<Outcome<Detector, Detected>, DetectError> {
    options.check(&input.series)?;
    let timeline = Timeline::new(input.series.layout(), options.period);
    let embedder = Embedder::new(&input.series, &timeline, options.k, run);
    let detected =
        Detected { detection: options.detect_embedded(&embedder, run)?, overview: Overview::new(&embedder)? };
    let k = options.k.or(Some(embedder.k()));
    Ok(Outcome::new(input, Detector { k, ..options.clone() }, run, detected))
}
