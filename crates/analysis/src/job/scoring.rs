//! The known labels that communities are scored against.

use std::collections::HashMap;

use super::JobError;
use crate::communities::Known;
use crate::input::Input;
use crate::io::{SideTable, read_table};

pub fn known(truth: &SideTable, input: &Input) -> Result<Known, JobError> {
    let rows = match truth {
        SideTable::Path(path) => read_table(path)?,
        SideTable::Rows(rows) => with_own_times(rows.clone(), input),
    };
    Ok(Known::from_rows(&rows)?)
}

/// A data frame spells a date in full, where the series may have "2024-03" for that month.
fn with_own_times(mut rows: Vec<Vec<String>>, input: &Input) -> Vec<Vec<String>> {
    let layout = input.series.layout();
    let mut own = HashMap::<String, Option<String>>::new();
    let spell = |time: &String| {
        Some(layout.times_at(time).filter(|times| times.len() == 1)?.start)
            .map(|index| layout.times[index].label.clone())
    };
    let column =
        rows.first().and_then(|header| header.iter().position(|name| name.eq_ignore_ascii_case("time")));
    for cell in rows.iter_mut().filter_map(|row| row.get_mut(column?)) {
        own.entry(cell.clone()).or_insert_with_key(spell).iter().for_each(|label| cell.clone_from(label));
    }
    rows
}
