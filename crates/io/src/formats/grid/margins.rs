//! Telling the names around a table of numbers from the numbers, when both may be digits.

use foldhash::HashSet;

use crate::formats::roles::{TIMES, is_named};
use crate::table::number::{Notation, is_missing, is_number};
use crate::table::{Line, Table};

/// Names of a first column that labels the rows.
const ROW_NAMES: &str = "id name label index unnamed0 node region roi gene geneid genes symbol probe probeid sample sampleid idref";

/// Whether the first row names the columns.
pub fn is_header(table: &Table) -> bool {
    let [first, second, ..] = &table.top[..] else { return false };
    let numbers =
        |row: &Line| -> Vec<f64> { row.cells.iter().filter_map(|cell| Notation::either(cell)).collect() };
    let (names, values) = (numbers(first), numbers(second));
    let are_digits =
        first.cells.iter().all(|cell| !is_number(cell) || cell.bytes().all(|byte| byte.is_ascii_digit()));
    let are_ids =
        are_digits && names.iter().map(|name| name.to_bits()).collect::<HashSet<_>>().len() == names.len();
    let tops_fractions =
        names.len() > 2 && 2 * values.iter().filter(|value| value.fract() != 0.0).count() > values.len();
    let (corner, below) = (first.cell(0), second.cell(0));
    let has_blank_corner = corner.is_empty() && !below.is_empty() && (are_ids || !is_number(below));
    let has_named_corner = corner.len() > 1 && (is_named(corner, ROW_NAMES) || is_named(corner, TIMES));
    // A few odd names, such as genes that a spreadsheet turned into dates, do not make a row of words data.
    let is_word = |cell: &&String| !is_number(cell) && !is_missing(cell.as_bytes());
    let words = first
        .cells
        .iter()
        .zip(&second.cells)
        .filter(|(name, value)| is_word(name) && is_number(value))
        .count();
    let has_fractions = |numbers: &[f64]| numbers.iter().any(|number| number.fract().abs() > 0.0);
    table.is_typed
        || 2 * words > values.len().max(2)
        || words > 0 && has_fractions(&values) && !has_fractions(&names)
        || first.is_words()
        || corner.starts_with('#')
        || first.cells.len() + 1 == table.width
        || has_blank_corner
        || has_named_corner
        || are_ids && (tops_fractions || counts_up(&names) && !counts_up(&values))
}

fn counts_up(numbers: &[f64]) -> bool {
    numbers.len() > 2 && numbers[0] <= 1.0 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
}

/// The columns that hold anything. Without names, an empty one between others still keeps a node's place.
pub fn used_columns(header: Option<&Line>, body: &[Line], width: usize) -> Vec<usize> {
    let is_used = |&column: &usize| header.into_iter().chain(body).any(|row| !row.cell(column).is_empty());
    let used: Vec<usize> =
        (0..width.max(header.map_or(0, |header| header.cells.len()))).filter(is_used).collect();
    match (header, &used[..]) {
        (None, &[first, .., last]) => (first..=last).collect(),
        _ => used,
    }
}

/// Whether the header shows the first column to label the rows.
pub fn has_row_names(header: &Line, columns: &[usize]) -> bool {
    let [first, rest @ ..] = columns else { return false };
    let corner = header.cell(*first);
    let stands_out = !is_number(corner) && rest.iter().all(|&column| is_number(header.cell(column)));
    corner.is_empty() || is_named(corner, ROW_NAMES) || stands_out
}
