//! The main job: outliers, change points and turning points, then what changed and what each segment is like.

mod change;
mod planting;
mod recurrence;
mod segment;
mod sensitivity;

use serde::Serialize;

use crate::changepoint::{DetectError, Detection, Detector, Method};
use crate::detect::{resolved, without_partial_bins};
use crate::diagnostics::DiagnosticError;
use crate::diagnostics::fingerprint::{self, Fingerprint};
use crate::diagnostics::outliers::{self, Outlier, OutlierOptions};
use crate::embedding::{NullModel, TooManyBins};
use crate::input::Input;
use crate::measure::Pace;
use crate::network::Sampling;
use crate::overview::Overview;
use crate::pisces::{Event, Flow};
use crate::resample::Cancelled;
pub use crate::turning::TurningPoint;
use crate::turning::{Turns, search_in_full};
use crate::{Outcome, Run};
pub use change::{Change, ChangedNode};
pub use segment::{BlockModel, Segment};
pub use sensitivity::Sensitivity;

/// The analysis cannot be run as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AnalyzeError {
    /// The search cannot be run.
    #[error(transparent)]
    Detect(#[from] DetectError),
    /// A diagnostic cannot be run.
    #[error(transparent)]
    Diagnostic(#[from] DiagnosticError),
    /// A segment is too long for the resolution asked for.
    #[error(transparent)]
    TooLong(#[from] TooManyBins),
    /// The caller stopped it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Everything that was found.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Analysis {
    /// The search, with each change described.
    #[serde(flatten)]
    pub detection: Detection<Change>,
    /// Where the series turns most, and every change, largest first.
    pub turning_points: Vec<TurningPoint>,
    /// How fast the pattern of ties turns over in the series as a whole.
    pub pace: Option<Pace>,
    /// The snapshots that were set aside before the search.
    pub outliers: Vec<Outlier>,
    /// The stretches between the changes.
    pub segments: Vec<Segment>,
    /// How nodes went from the communities of one segment to those of the next.
    pub flows: Vec<Flow>,
    /// The births, deaths, splits and merges of communities between segments.
    pub events: Vec<Event>,
    /// The node names, in the order of each segment's labels.
    pub names: Vec<String>,
    /// If no change was found, about how small a one would have been.
    pub sensitivity: Option<Sensitivity>,
    /// For repeat visits, how often a scan's nearest scan is the same person's.
    pub fingerprint: Option<Fingerprint>,
    /// The series at a glance, outliers included.
    #[serde(flatten)]
    pub overview: Overview,
}

/// Runs the whole pipeline.
pub fn analyze(
    input: &Input,
    options: &Detector,
    run: &Run,
) -> Result<Outcome<Detector, Analysis>, AnalyzeError> {
    let series = &input.series;
    let everything = options.fit(series)?;
    let options = &resolved(options, &everything);
    let (whole, partial_bins) = without_partial_bins(&everything, input, options);
    let (model, mut outliers) = without_outliers(&whole, options, run)?;
    let mut detection = search_in_full(&model, options, run)?;

    let turns = Turns::new(&whole, &detection);
    turns.keep_largest(
        &mut detection.change_points,
        options.max_changes.unwrap_or(usize::MAX),
        model.design(),
    );
    if options.method == Method::Scan {
        turns.align(&mut detection.change_points, model.design(), options.min_segment_in(series));
    }
    let aside: Vec<usize> = outliers.iter().map(|outlier| outlier.unit).collect();
    let turning_points = turns.measure(&detection.change_points, whole.design().period(), &aside);
    // Outliers were counted without a partial first bin.
    let skipped = usize::from(partial_bins.first().is_some_and(|bin| bin.index == 0));
    outliers.iter_mut().for_each(|outlier| outlier.unit += skipped);

    let stretches =
        model.design().whole().split(detection.change_points.iter().map(|change| change.position));
    let tracks = segment::communities(&model, &stretches, options.k, &run.child("segments"))?;
    let segments = Segment::describe_all(
        &model,
        &detection.change_points,
        tracks.labels,
        &turns.variation,
        options,
        run,
    )?;
    let context = change::Context {
        model: &model,
        options,
        segments: &segments,
        events: &tracks.events,
        turning_points: &turning_points,
    };
    let changes =
        detection.change_points.iter().enumerate().map(|(step, point)| context.describe(step, point, run));
    let changes = changes.collect::<Result<Vec<Change>, AnalyzeError>>()?;

    let analysis = Analysis {
        sensitivity: changes
            .is_empty()
            .then(|| Sensitivity::new(&model, options, &detection, &run.child("sensitivity")))
            .transpose()?
            .flatten(),
        detection: detection.with_change_points(changes),
        turning_points,
        pace: turns.variation.pace(0..series.layout().times.len()),
        outliers,
        segments,
        flows: tracks.flows,
        events: tracks.events,
        names: series.nodes().names().to_vec(),
        fingerprint: fingerprint::measure(series, &options.test, &run.child("fingerprint"))?,
        overview: Overview::new(&everything, partial_bins)?,
    };
    Ok(Outcome::new(input, options.clone(), run, analysis))
}

/// The model of what is left when the outliers are set aside, if that can still be searched. A batch of replicates
/// is no snapshot of its own, and an unusual time among them is two changes.
fn without_outliers(
    model: &NullModel,
    options: &Detector,
    run: &Run,
) -> Result<(NullModel, Vec<Outlier>), DiagnosticError> {
    let (series, none) = (model.series(), (model.clone(), Vec::new()));
    if series.layout().sampling == Sampling::Replicates || series.unit_count() < outliers::LEAST_SNAPSHOTS {
        return Ok(none);
    }
    let level = options.test.level;
    let outliers =
        outliers::find(model, &OutlierOptions { level, ..Default::default() }, &run.child("outliers"))?
            .outliers;
    if outliers.is_empty() {
        return Ok(none);
    }
    let kept = series
        .select((0..series.unit_count()).filter(|&unit| outliers.iter().all(|outlier| outlier.unit != unit)));
    Ok(options.design(&kept).map_or(none, |design| (model.for_selection(kept, design), outliers)))
}
