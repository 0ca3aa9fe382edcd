//! The `detect` job.

use serde::Serialize;

use crate::changepoint::{DetectError, Detection, Detector};
use crate::embedding::NullModel;
use crate::input::Input;
use crate::measure::PartialBin;
use crate::overview::Overview;
use crate::turning::{Turns, search_in_full};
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
    let everything = options.fit(&input.series)?;
    let (model, partial_bins) = without_partial_bins(&everything, input, &resolved(options, &everything));
    let mut detection = search_in_full(&model, options, run)?;
    if let Some(count) = options.max_changes.filter(|&count| count < detection.change_points.len()) {
        Turns::new(&model, &detection).keep_largest(&mut detection.change_points, count, model.design());
    }
    let detected = Detected { detection, overview: Overview::new(&everything, partial_bins)? };
    let k = options.k.or(Some(model.k()));
    Ok(Outcome::new(input, Detector { k, ..resolved(options, &model) }, run, detected))
}

/// The options with the defaults that depend on the series filled in.
pub(crate) fn resolved(options: &Detector, model: &NullModel) -> Detector {
    let min_segment = Some(options.min_segment_in(model.series()));
    Detector { period: model.design().period().into(), min_segment, ..options.clone() }
}

/// The model without a first or last bin that the data only partly cover, and those bins. They stay if the rest
/// could not be searched.
pub(crate) fn without_partial_bins(
    model: &NullModel,
    input: &Input,
    options: &Detector,
) -> (NullModel, Vec<PartialBin>) {
    let (series, partial) = (model.series(), &input.summary.account.partial_bins);
    let is_whole =
        |&unit: &usize| partial.iter().all(|bin| bin.index != series.layout().time_of[unit] as usize);
    let whole = series.select((0..series.unit_count()).filter(is_whole));
    match options.design(&whole) {
        Ok(design) if !partial.is_empty() => (model.for_selection(whole, design), partial.clone()),
        _ => (model.clone(), Vec::new()),
    }
}
