//! The main job: outliers, change points and turning points, then what changed and what each segment is like.

mod change;
mod moves;
mod node_events;
mod segment;
mod sensitivity;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::changepoint::{Detection, Detector};
use crate::diagnostics::fingerprint::{self, Fingerprint};
use crate::diagnostics::outliers::Outlier;
pub use crate::events::TurningPoint;
use crate::input::Input;
use crate::measure::Pace;
use crate::overview::Overview;
use crate::pisces::{Event, Flow};
pub use crate::search::AnalyzeError;
use crate::search::Search;
use crate::{Outcome, Run};
pub use change::{Change, ChangedNode};
pub use node_events::NodeEvent;
pub use segment::{BlockModel, Segment};
pub use sensitivity::Sensitivity;

/// The answer in one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A change is proven.
    Changed,
    /// None is, but the network differs over time by more than noise.
    Drifting,
    /// Neither.
    Steady,
}

/// Everything that was found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Analysis {
    /// Whether the network changed, drifts or is steady.
    pub verdict: Verdict,
    /// The search, with each change described.
    #[serde(flatten)]
    pub detection: Detection<Change>,
    /// The events: every change, and the largest turning points given those, largest first.
    pub turning_points: Vec<TurningPoint>,
    /// The jumps of single nodes, the most important first.
    pub node_events: Vec<NodeEvent>,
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
    if options.as_published {
        return Err(AnalyzeError::AsPublished);
    }
    let (series, search) = (&input.series, Search::run(input, options, run)?);
    let (model, options, points) = (&search.model, &search.options, &search.detection.change_points);
    let stretches = model.design().whole().split(points.iter().map(|change| change.position));
    let described = || -> Result<_, AnalyzeError> {
        let mut tracks = segment::communities(model, &stretches, options.k, &run.child("segments"))?;
        Ok((Segment::describe_all(&search, &stretches, std::mem::take(&mut tracks.labels), run)?, tracks))
    };
    let (described, (turning_points, node_events)) =
        rayon::join(described, || rayon::join(|| search.events(), || node_events::find(&search)));
    let (segments, tracks) = described?;
    let context = change::Context {
        model,
        options,
        segments: &segments,
        events: &tracks.events,
        turning_points: &turning_points,
    };
    let changes = points.par_iter().enumerate().map(|(step, point)| context.describe(step, point, run));
    let changes = Vec::from_par_iter(changes).into_iter().collect::<Result<Vec<Change>, AnalyzeError>>()?;
    let turns = Vec::from_iter(turning_points.iter().map(|point| point.turn.clone()));
    let analysis = Analysis {
        verdict: verdict(&search, &segments),
        node_events: node_events?,
        sensitivity: Sensitivity::new(&search)?,
        pace: search.variation.pace(0..series.layout().times.len()),
        overview: Overview::new(input, &search, &turns),
        fingerprint: fingerprint::measure(series, &options.test, &run.child("fingerprint"))?,
        detection: search.detection.with_change_points(changes),
        turning_points,
        outliers: search.outliers,
        segments,
        flows: tracks.flows,
        events: tracks.events,
        names: series.nodes().names().to_vec(),
    };
    Ok(Outcome::new(input, search.options, run, analysis))
}

fn verdict(search: &Search, segments: &[Segment]) -> Verdict {
    let has_trend =
        segments[0].trend.as_ref().is_some_and(|trend| trend.p_value <= search.options.test.level);
    if !search.detection.change_points.is_empty() {
        Verdict::Changed
    } else if has_trend || search.variation.turns(&[], 1).iter().any(|turn| turn.beyond_noise) {
        Verdict::Drifting
    } else {
        Verdict::Steady
    }
}
