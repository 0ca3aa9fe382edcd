//! The `detect` job.

use serde::Serialize;

use crate::changepoint::{DetectError, Detection, Detector};
use crate::embedding::NullModel;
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

/// Finds the change points. The settings in the result name the number of communities and the period that were used.
pub fn detect(
    input: &Input,
    options: &Detector,
    run: &Run,
) -> Result<Outcome<Detector, Detected>, DetectError> {
    let model = options.fit(&input.series)?;
    let detected = Detected { detection: options.detect_in(&model, run)?, overview: Overview::new(&model)? };
    let k = options.k.or(Some(model.k()));
    Ok(Outcome::new(input, Detector { k, ..resolved(options, &model) }, run, detected))
}

/// The options with the defaults that depend on the series filled in.
pub(crate) fn resolved(options: &Detector, model: &NullModel) -> Detector {
    let min_segment = Some(options.min_segment_in(model.series()));
    Detector { period: model.design().period().into(), min_segment, ..options.clone() }
}
