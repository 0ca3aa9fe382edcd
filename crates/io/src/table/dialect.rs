//! Which delimiter a table uses, and where its body starts.

use foldhash::HashMap;

use super::Line;
use super::number::is_number;
use super::rows::BLANKS;

/// In order of preference: a file with semicolons may have commas in its numbers, but not the reverse.
const DELIMITERS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// The delimiter that splits most rows alike, and otherwise blanks.
pub fn delimiter(glance: impl Fn(u8) -> Vec<Line>) -> u8 {
    let agreement = |delimiter: u8| {
        let mut lines = glance(delimiter);
        lines.retain(|line| !line.is_comment());
        let (_, count) = commonest(lines.iter().map(|line| line.cells.len()).filter(|&width| width > 1));
        // KONECT mixes tabs and spaces within a row.
        let packs_numbers = |cell: &String| cell.contains(' ') && cell.split(' ').all(is_number);
        let is_mixed = delimiter != b';' && lines.iter().all(|line| line.cells.iter().any(packs_numbers));
        (2 * count > lines.len() && !is_mixed).then(|| count as f64 / lines.len() as f64)
    };
    let scored =
        DELIMITERS.into_iter().rev().filter_map(|delimiter| Some((delimiter, agreement(delimiter)?)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(BLANKS, |best| best.0)
}

/// The commonest value, the largest of those, and its count.
pub fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = HashMap::<usize, usize>::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|&(value, count)| (count, value)).unwrap_or_default()
}

/// The first row below titles and comments, and whether it is words above numbers.
pub fn body_start(lines: &[Line], width: usize, delimiter: u8) -> Option<(usize, bool)> {
    let usual = commonest(lines.iter().filter(|line| !line.is_comment()).map(Line::filled)).0;
    let fits = |line: &Line| {
        let is_prose =
            delimiter == BLANKS && line.cells.len().abs_diff(width) > 1 && !is_number(line.cell(0));
        let is_marked = line.cell(0).starts_with(['#', '%']) && line.cells.len() != width;
        !(line.is_comment() || is_prose || is_marked) && line.filled() >= usual.min(2)
    };
    let is_data = |line: &Line| fits(line) && line.filled() >= usual && !line.is_words();
    let first_data = lines.iter().position(is_data);
    let mostly_data = 2 * lines.iter().filter(|line| is_data(line)).count()
        >= lines.iter().filter(|line| fits(line)).count();
    let above = &lines[..first_data.filter(|_| mostly_data).unwrap_or(0)];
    let is_header = |line: &Line| fits(line) && line.is_words() && line.filled() + 1 >= usual;
    // Of two lines of words the first is the header, unless it is short or set apart. The second may be
    // a row whose only number is missing.
    let is_title = |at: usize| {
        let is_short = above[at].filled() < usual && !above[at].cell(0).is_empty();
        above
            .get(at + 1)
            .is_some_and(|next| is_header(next) && (is_short || next.number > above[at].number + 1))
    };
    let header = (0..above.len()).find(|&at| is_header(&above[at]) && !is_title(at));
    header.map(|header| (header, true)).or_else(|| Some((lines.iter().position(fits)?, false)))
}
