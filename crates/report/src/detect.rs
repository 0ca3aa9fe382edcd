//! Change points in words and tables.

use blockshift::changepoint::{ChangePoint, Detection, Period};
use blockshift::detect::Detected;
use blockshift::diagnostics::outliers::Outlier;
use blockshift::measure::PartialBin;
use blockshift::overview::{Confound, Overview};
use blockshift::{Detector, Outcome};

use crate::words::{counted, listed, percent, printable, rounded, some_of};
use crate::{Cell, Report, Table, describe_input};

const OUTLIERS_LISTED: usize = 4;
const AS_PUBLISHED: &str = "This is the paper's own procedure, and its p-values are too small: they allow neither for \
                            the choice of the best split nor for ties that last.";

impl Report for Outcome<Detector, Detected> {
    fn text(&self) -> String {
        let Detected { detection, outliers, overview, .. } = &self.findings;
        let mut lines = vec![describe_input(&self.input), verdict(detection)];
        lines.extend(self.settings.options.as_published.then(|| AS_PUBLISHED.to_owned()));
        lines.extend(left_out(outliers, overview, &self.settings.options, &detection.times));
        let table = if detection.change_points.is_empty() { String::new() } else { self.tables()[0].text() };
        format!("{}\n\n{table}", lines.join("\n"))
    }

    fn tables(&self) -> Vec<Table> {
        let Detection { change_points, curve, scores, times, .. } = &self.findings.detection;
        let row = |change: &ChangePoint| {
            let shape = change.shape.name().into();
            [
                change.time.clone().into(),
                change.index.into(),
                change.p_value.into(),
                interval(change, times),
                shape,
            ]
        };
        let columns = ["time", "index", "p-value", "95% interval", "shape"];
        vec![Table::new("changes", columns, change_points.iter().map(row)), curve_table(times, curve, scores)]
    }
}

/// The answer to "did anything change?".
fn verdict(detection: &Detection) -> String {
    let (changes, p_value) = (detection.change_points.len(), rounded(detection.p_value));
    let place = match detection.given.len() {
        0 => String::new(),
        1 => " at the given time".to_owned(),
        count => format!(" at the {count} given times"),
    };
    match changes {
        0 => format!("No single change is proven{place} (p = {p_value})."),
        _ => format!(
            "Found {}{place} (any change at all: p = {p_value}).",
            counted(changes, "change", "changes")
        ),
    }
}

/// "once", "twice", "3 times".
pub(crate) fn times_over(count: usize) -> String {
    ["once", "twice"].get(count - 1).map_or(format!("{count} times"), |&word| word.to_owned())
}

/// What else may explain a change, and what was set aside or allowed for before the search.
pub(crate) fn left_out(
    outliers: &[Outlier],
    overview: &Overview,
    options: &Detector,
    times: &[String],
) -> Vec<String> {
    let names = Vec::from_iter(outliers.iter().map(crate::outliers::name));
    let aside = format!(
        "Set aside {}: {}.",
        counted(names.len(), "outlier", "outliers"),
        some_of(&names, OUTLIERS_LISTED)
    );
    let confound = |Confound { column, index, before, after, .. }: &Confound| {
        let [column, time, before, after] =
            [column, &times[*index], before, after].map(|text| printable(text));
        format!(
            "At {time} the unused column {column} changes too, from mostly {before} to mostly {after}, and may be the cause; see `adjust`."
        )
    };
    let notes =
        [(!names.is_empty()).then_some(aside), cycle_note(overview, options), partial_note(overview, times)];
    overview.confounds.iter().map(confound).chain(notes.into_iter().flatten()).collect()
}

/// The bins that were left out for being partial.
fn partial_note(overview: &Overview, times: &[String]) -> Option<String> {
    let bin = |bin: &PartialBin| {
        let end = if bin.index == 0 { "first" } else { "last" };
        format!("{} of the {end} bin ({})", percent(bin.covered), printable(&times[bin.index]))
    };
    let bins: Vec<String> = overview.partial_bins.iter().map(bin).collect();
    let which = if bins.len() == 1 { "it was" } else { "they were" };
    (!bins.is_empty()).then(|| format!("The data cover only about {}, so {which} left out.", listed(&bins)))
}

/// A change's interval in the user's own times.
pub(crate) fn interval(change: &ChangePoint, times: &[String]) -> Cell {
    match change.interval {
        [first, last] if first == last => times[first].clone().into(),
        [first, last] => format!("{} to {}", times[first], times[last]).into(),
    }
}

pub(crate) fn curve_table(times: &[String], curve: &[f64], scores: &[f64]) -> Table {
    let row = |index: usize| {
        [times[index].clone().into(), index.into(), curve[index - 1].into(), scores[index - 1].into()]
    };
    Table::new("curve", ["time", "index", "statistic", "score"], (1..times.len()).map(row))
}

/// The cycle that was allowed for, or advice on one that was not.
fn cycle_note(overview: &Overview, options: &Detector) -> Option<String> {
    let cycle = overview.cycle?;
    Some(match options.period {
        Period::Steps(period) if period.is_multiple_of(cycle) => {
            format!("Activity repeats every {cycle} time steps, so only like phases were compared.")
        }
        _ if options.as_published => {
            format!("Activity repeats every {cycle} time steps, which was not allowed for.")
        }
        _ => format!("Activity repeats every {cycle} time steps; `period={cycle}` compares like with like."),
    })
}
