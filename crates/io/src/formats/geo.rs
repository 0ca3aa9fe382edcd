//! GEO series matrices: a table of probes by samples, below lines that describe the samples.

use crate::Account;
use crate::error::{ReadError, Result};
use crate::table::Table;

const BEGIN: &str = "!series_matrix_table_begin";
const END: &str = "!series_matrix_table_end";
const CHARACTERISTICS: &str = "!Sample_characteristics";

/// What is known about each sample, under its name.
pub type Characteristics = Vec<(String, Vec<String>)>;

pub fn is_series_matrix(opening: &str) -> bool {
    ["!Series_", BEGIN].iter().any(|start| opening.trim_start().starts_with(start))
}

pub fn parse(text: &str, account: &mut Account) -> Result<(Table, Characteristics)> {
    let parts = text.split_once(BEGIN).and_then(|(above, rest)| Some((above, rest.split_once(END)?.0)));
    let (above, body) =
        parts.ok_or_else(|| ReadError::damaged("the table of the series does not begin and end"))?;
    // Empty lines keep the numbers of the rows true.
    let body = "\n".repeat(above.lines().count()) + body;
    let characteristics =
        above.lines().filter(|line| line.starts_with(CHARACTERISTICS)).filter_map(characteristic);
    Ok((Table::new(body.into_bytes().into(), account)?, characteristics.collect()))
}

/// A line such as `"age: 12"  "age: 14"`, if all its cells are about the same thing.
fn characteristic(line: &str) -> Option<(String, Vec<String>)> {
    let cells = line.trim_end().split('\t').skip(1).map(|cell| cell.trim_matches('"').split_once(':'));
    let cells: Vec<(&str, &str)> = cells.collect::<Option<_>>()?;
    let name = cells.first().map(|first| first.0).filter(|&name| cells.iter().all(|cell| cell.0 == name))?;
    Some((name.trim().to_owned(), cells.iter().map(|cell| cell.1.trim().to_owned()).collect()))
}
