//! Change points in words and tables.

use blockshift::changepoint::{ChangePoint, Detection, Period};
use blockshift::detect::Detected;
use blockshift::overview::Overview;
use blockshift::{Detector, Outcome};

use crate::words::{counted, rounded};
use crate::{Cell, Report, Table, describe_input};

impl Report for Outcome<Detector, Detected> {
    fn text(&self) -> String {
        let Detection { change_points, p_value, .. } = &self.findings.detection;
        let mut lines = vec![describe_input(&self.input), verdict(change_points.len(), *p_value)];
        lines.extend(cycle_note(&self.findings.overview, &self.settings.options));
        let table = if change_points.is_empty() { String::new() } else { self.tables()[0].text() };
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
pub(crate) fn verdict(changes: usize, p_value: f64) -> String {
    match changes {
        0 => format!("No change was found (p = {}).", rounded(p_value)),
        _ => format!(
            "Found {} (any change at all: p = {}).",
            counted(changes, "change", "changes"),
            rounded(p_value)
        ),
    }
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
