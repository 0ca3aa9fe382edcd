//! Tables that can be sorted and saved.

use maud::{Markup, html};

use super::files::packed_csv;
use crate::words::{counted, shortened};
use crate::{Cell, Table};

/// The files have the rest.
const MOST_ROWS: usize = 200;
const LONGEST_CELL: usize = 80;
/// Times are in the user's own spelling, which does not sort as text.
const TIME_COLUMNS: [&str; 3] = ["time", "segment", "95% interval"];
const NODE_COLUMNS: [&str; 4] = ["node", "with", "source", "target"];

/// The first rows of a table, without its empty columns. Its name is that of the file with all rows.
pub fn table(title: &str, table: &Table) -> Markup {
    named(title, table, table.name)
}

/// The same, to be saved under another name.
pub fn named(title: &str, whole: &Table, name: &str) -> Markup {
    saved_as(title, whole, whole, name)
}

/// A table whose button saves another `file`, which has the same in a form for spreadsheets.
pub fn saved_as(title: &str, whole: &Table, file: &Table, name: &str) -> Markup {
    let first = |Table { name, columns, rows }: &Table| Table {
        name,
        columns: columns.clone(),
        rows: rows.iter().take(MOST_ROWS).cloned().collect(),
    };
    let table = first(whole);
    let has = |column: usize, is_such: fn(&Cell) -> bool| table.rows.iter().any(|row| is_such(&row[column]));
    let filled = (0..table.columns.len()).filter(|&column| has(column, |cell| *cell != Cell::Empty));
    let columns: Vec<(usize, bool)> =
        filled.map(|column| (column, !has(column, |cell| matches!(cell, Cell::Text(_))))).collect();
    let index = table.columns.iter().position(|&column| column == "index");
    let is_time = |column: usize| TIME_COLUMNS.contains(&table.columns[column]);
    let key = |place: usize, row: &[Cell], column: usize| match row[column] {
        Cell::Real(value) => Some((value as f32).to_string()),
        Cell::Text(_) if is_time(column) => Some(index.map_or(place.to_string(), |index| row[index].shown())),
        _ => None,
    };
    let is_cut = whole.rows.len() > MOST_ROWS;
    html! {
        h3 { (title) span.tools data-csv=(packed_csv(&first(file))) data-name={ (name) @if file.rows.len() > MOST_ROWS { "-first-" (MOST_ROWS) } } {} }
        div.scroll tabindex="0" role="group" aria-label=(title) {
            table.sortable {
                thead { tr { @for &(at, number) in &columns { th.number[number] { (table.columns[at]) } } } }
                tbody {
                    @for (place, row) in table.rows.iter().enumerate() {
                        tr {
                            @for &(at, number) in &columns {
                                td.number[number].time[is_time(at)].node[NODE_COLUMNS.contains(&table.columns[at])]
                                    data-key=[key(place, row, at)] { (shortened(&row[at].shown(), LONGEST_CELL)) }
                            }
                        }
                    }
                }
            }
        }
        @if is_cut {
            @let all = counted(whole.rows.len(), "row", "rows");
            p.note { "The first " (MOST_ROWS) " of " (all) "; " a href="#tables" { (table.name) ".csv" } " has all." }
        }
    }
}
