//! The `compare` job for stretches of one series.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::analyze::{AnalyzeError, Change, analyze};
use crate::changepoint::DetectError;
use crate::diagnostics::compare::{CompareOptions, Group};
use crate::embedding::Kind;
use crate::input::Input;
use crate::measure::{Difference, Sides, cycle, differences};
use crate::network::Layout;
use crate::resample::members;
use crate::{Detector, Outcome, Run, Series};

/// The options of [`compare`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", group(skip))]
#[serde(default)]
pub struct Options {
    /// Compare these stretches of one series, each a time or FROM..TO, and not its groups
    #[cfg_attr(feature = "clap", arg(long, value_name = "PERIOD", num_args = 1.., value_delimiter = ',', allow_negative_numbers = true))]
    pub periods: Vec<String>,
    /// What is tested, and how.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub testing: CompareOptions,
}

/// The periods cannot be compared as asked.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PeriodsError {
    /// There is nothing to compare with.
    #[error("`periods` takes at least two periods\nhint: give each as a time, or as FROM..TO")]
    TooFew,
    /// A period names nothing.
    #[error(
        "the period {period:?} holds no snapshot\nhint: give a time or FROM..TO, from {:?} to {:?} and written like those",
        range[0], range[1]
    )]
    Empty {
        /// As given.
        period: String,
        /// The series' first and last time.
        range: [String; 2],
    },
    /// A snapshot would be compared with itself.
    #[error(
        "the periods {0:?} and {1:?} overlap\nhint: both ends of FROM..TO are included, so end the one before the other starts"
    )]
    Overlap(String, String),
    /// The test cannot be run.
    #[error(transparent)]
    Test(#[from] AnalyzeError),
}

/// One period against the next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    /// What differs, whatever the test says.
    pub measured: Difference,
    /// Adjusted for the number of steps; none if there are too few snapshots for a test.
    pub p_value: Option<f64>,
    /// The kinds of difference and the nodes that the tests name, if it is significant.
    pub change: Option<Change>,
}

/// What [`compare`] found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PeriodComparison {
    /// Does any period differ from the next? None if no step could be tested.
    pub p_value: Option<f64>,
    /// The periods, in order of time.
    pub groups: Vec<Group>,
    /// The kinds in which they differ.
    pub kinds: Vec<Kind>,
    /// What differs between the first and the last.
    pub measured: Difference,
    /// Each against the next.
    pub steps: Vec<Step>,
}

/// Measures how the periods differ, and tests that where there are enough snapshots.
pub fn compare(
    input: &Input,
    options: &Options,
    run: &Run,
) -> Result<Outcome<Options, PeriodComparison>, PeriodsError> {
    let (series, layout) = (&input.series, input.series.layout());
    options.testing.test.check().map_err(|error| AnalyzeError::from(DetectError::from(error)))?;
    let periods = resolve(&options.periods, layout)?;
    let (steps, ticks) = (periods.len() - 1, layout.ticks());
    let groups = Vec::from_iter(periods.iter().map(|(name, times)| group(name, times, layout)));
    // Shorter periods may well be meant to be parts of the cycle, such as a Sunday and a Monday.
    let length = |group: &Group| ticks[group.indices[group.units - 1]] + 1 - ticks[group.indices[0]];
    let period = cycle(series).filter(|&cycle| groups.iter().all(|group| length(group) >= 2 * cycle));
    let pairs = (0..steps).map(|step| [step, step + 1]).chain((steps > 1).then_some([0, steps]));
    let sides = pairs.map(|pair| Sides::across(layout, pair.map(|own| periods[own].1.clone()), period, &[]));
    let measured = differences(series, &Vec::from_iter(sides));
    let CompareOptions { k, ref kinds, test } = options.testing;
    let detector = Detector { k, kinds: kinds.clone(), test, period: period.into(), ..Detector::default() };
    let step = |(number, measured): (u64, &Difference)| {
        let tested = test_step(
            series,
            &measured.sides,
            detector.clone().level(test.level / steps as f64),
            &run.nth(number),
        )?;
        let (p_value, change) = tested
            .map_or((None, None), |(p_value, change)| (Some((p_value * steps as f64).min(1.0)), change));
        Ok(Step { measured: measured.clone(), p_value, change })
    };
    let steps = (0..).zip(&measured[..steps]).map(step).collect::<Result<Vec<_>, AnalyzeError>>()?;
    let changes =
        || steps.iter().filter_map(|step| step.change.as_ref()).filter(|change| change.is_explained());
    let comparison = PeriodComparison {
        p_value: steps.iter().filter_map(|step| step.p_value).reduce(f64::min),
        kinds: Kind::ALL
            .into_iter()
            .filter(|kind| changes().any(|change| change.kinds.contains(kind)))
            .collect(),
        measured: measured[measured.len() - 1].clone(),
        groups,
        steps,
    };
    Ok(Outcome::new(input, options.clone(), run, comparison))
}

/// Each period with its time indices, in order of time.
fn resolve(given: &[String], layout: &Layout) -> Result<Vec<(String, Range<usize>)>, PeriodsError> {
    let find = |period: &String| {
        let between = |(from, to)| Some(layout.times_at(from)?.start..layout.times_at(to)?.end);
        let times = layout.times_at(period).or_else(|| period.split_once("..").and_then(between));
        let range = || [0, layout.times.len() - 1].map(|end| layout.times[end].label.clone());
        let is_held =
            |times: &Range<usize>| layout.time_of.iter().any(|&time| times.contains(&(time as usize)));
        let times = times
            .filter(is_held)
            .ok_or_else(|| PeriodsError::Empty { period: period.clone(), range: range() })?;
        Ok((period.clone(), times))
    };
    let mut periods = given.iter().map(find).collect::<Result<Vec<_>, PeriodsError>>()?;
    periods.sort_by_key(|(_, times)| times.start);
    match periods.windows(2).find(|pair| pair[0].1.end > pair[1].1.start) {
        Some(pair) => Err(PeriodsError::Overlap(pair[0].0.clone(), pair[1].0.clone())),
        None if periods.len() < 2 => Err(PeriodsError::TooFew),
        None => Ok(periods),
    }
}

fn group(name: &str, times: &Range<usize>, layout: &Layout) -> Group {
    let indices = Vec::from_iter(
        (0..layout.time_of.len()).filter(|&unit| times.contains(&(layout.time_of[unit] as usize))),
    );
    let subjects = layout.select(&indices).subject.map(|subject| members(&subject.codes).len());
    Group { name: name.to_owned(), units: indices.len(), members: subjects.unwrap_or(indices.len()), indices }
}

/// Snapshots of one series depend on each other, so this is the test of a given time, with all else left out.
fn test_step(
    series: &Series,
    sides: &Sides,
    detector: Detector,
    run: &Run,
) -> Result<Option<(f64, Option<Change>)>, AnalyzeError> {
    if sides.before.len().min(sides.after.len()) < 2 {
        return Ok(None);
    }
    let at = vec![series.layout().time(sides.after[0]).label.clone()];
    let options = Detector { at, min_segment: Some(1), ..detector };
    match analyze(&series.select(sides.both().concat()).into(), &options, run) {
        Ok(Outcome { findings, .. }) => {
            let (can_reject, mut detection) =
                (findings.detection.least_p_value <= options.test.level, findings.detection);
            Ok(can_reject.then(|| (detection.p_value, detection.change_points.pop())))
        }
        Err(AnalyzeError::Detect(DetectError::TooShort { .. } | DetectError::NoSuchTime { .. })) => Ok(None),
        Err(error) => Err(error),
    }
}
