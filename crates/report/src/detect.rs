//! Change points in words and tables.

use blockshift::changepoint::{ChangePoint, Detection, Period};
use blockshift::detect::Detected;
use blockshift::measure::PartialBin;
use blockshift::overview::Overview;
use blockshift::{Detector, Outcome};

use crate::words::{counted, listed, percent, printable, rounded};
use crate::{Cell, Report, Table, describe_input};

impl Report for Outcome<Detector, Detected> {
    fn text(&self) -> String {
        let Detected { detection, overview } = &self.findings;
        let mut lines = vec![describe_input(&self.input), verdict(detection)];
        lines.extend(cycle_note(overview, &self.settings.options));
        lines.extend(partial_note(overview, &detection.times));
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
pub(crate) fn verdict<C>(detection: &Detection<C>) -> String {
    let (changes, p_value) = (detection.change_points.len(), rounded(detection.p_value));
    let place = match detection.given.len() {
        0 => String::new(),
        1 => " at the given time".to_owned(),
        count => format!(" at the {count} given times"),
    };
    match changes {
        0 => format!("No change was found{place} (p = {p_value})."),
        _ => format!(
            "Found {}{place} (any change at all: p = {p_value}).",
            counted(changes, "change", "changes")
        ),
    }
}

/// The bins that were left out for being partial.
pub(crate) fn partial_note(overview: &Overview, times: &[String]) -> Option<String> {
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
pub(crate) fn cycle_note(overview: &Overview, options: &Detector) -> Option<String> {
    let cycle = overview.cycle?;
    Some(match options.period {
        Period::Steps(period) if period.is_multiple_of(cycle) => {
            format!("Activity repeats every {cycle} time steps, so only like phases were compared.")
        }
        _ => format!("Activity repeats every {cycle} time steps; `period={cycle}` compares like with like."),
    })
}
