//! Change points in words and tables.

use blockshift::changepoint::{ChangePoint, Detection};
use blockshift::{Detector, Outcome};

use crate::words::{counted, rounded};
use crate::{Cell, Report, Table, describe_input};

impl Report for Outcome<Detector, Detection> {
    fn text(&self) -> String {
        let changes = &self.findings.change_points;
        let table = if changes.is_empty() { String::new() } else { self.tables()[0].text() };
        format!(
            "{}\n{}\n\n{table}",
            describe_input(&self.input),
            verdict(changes.len(), self.findings.p_value)
        )
    }

    fn tables(&self) -> Vec<Table> {
        let Detection { change_points, curve, scores, times, .. } = &self.findings;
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
