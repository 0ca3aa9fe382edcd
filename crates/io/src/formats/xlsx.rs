//! Excel workbooks. A sheet becomes delimited text, so that it is understood just as its CSV would be.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx};
use jiff::SignedDuration;
use jiff::civil::Time;

use crate::error::{ErrorKind, ReadError, Result, quoted, some_of};
use crate::{Account, ReadOptions, limits};

/// The size of an Excel sheet.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;
/// A sheet with this many times the cells of every other is the data, and the others are notes.
const CLEAR_LEAD: usize = 10;

/// The sheet that `variable` names, or else the one that holds the data.
pub fn text(bytes: &[u8], options: &ReadOptions, account: &mut Account) -> Result<Vec<u8>> {
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(ReadError::damaged)?;
    let names = workbook.sheet_names();
    let mut sheets = Vec::new();
    for name in names.iter().filter(|&name| options.variable.as_ref().is_none_or(|wanted| wanted == name)) {
        let cells = cells(&mut workbook, name)?;
        sheets.extend((!cells.is_empty()).then_some((name, cells)));
    }
    sheets.sort_by_key(|(_, cells)| std::cmp::Reverse(cells.len()));
    let hint = format!("choose one of {} with `variable`", some_of(&names));
    match &sheets[..] {
        [] => Err(ErrorKind::Malformed.error("there is no such sheet, or it is empty", hint)),
        [(_, first), (_, second), ..] if first.len() < CLEAR_LEAD * second.len() => {
            Err(ErrorKind::Ambiguous.error("several sheets hold data", hint))
        }
        [(name, cells), others @ ..] => {
            if !others.is_empty() {
                account.note(format!("Read the sheet {}; `variable` chooses another.", quoted(name)));
            }
            delimited(cells)
        }
    }
}

/// A row, a column and what stands there.
type Cell = (u32, u32, String);

fn cells(workbook: &mut Xlsx<Cursor<&[u8]>>, name: &str) -> Result<Vec<Cell>> {
    let mut reader = match workbook.worksheet_cells_reader(name) {
        Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(Vec::new()),
        other => other.map_err(ReadError::damaged)?,
    };
    let (mut cells, mut size) = (Vec::new(), 0);
    while let Some(cell) = reader.next_cell().map_err(ReadError::damaged)? {
        let ((row, column), text) = (cell.get_position(), spell(cell.get_value()));
        if row >= MOST_ROWS || column >= MOST_COLUMNS {
            return Err(ReadError::damaged("a cell lies outside its sheet"));
        }
        size += size_of::<Cell>() + text.len();
        limits::LOADED.check(size)?;
        cells.extend((!text.is_empty()).then_some((row, column, text)));
    }
    cells.sort_by_key(|cell| (cell.0, cell.1));
    Ok(cells)
}

fn spell(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(clock) if !clock.is_duration() && (0.0..1.0).contains(&clock.as_f64()) => {
            time_of_day(clock.as_f64()).to_string()
        }
        DataRef::DateTime(span) if span.is_duration() || !(1.0..3e6).contains(&span.as_f64()) => {
            (span.as_f64() * 86_400.0).round().to_string()
        }
        DataRef::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, ..) => format!("{year}-{month:02}-{day:02} {}", time_of_day(moment.as_f64())),
        },
    }
}

/// The clock that a count of days shows, to the millisecond that a workbook keeps.
fn time_of_day(days: f64) -> Time {
    Time::midnight().wrapping_add(SignedDuration::from_millis((days.fract() * 86_400_000.0).round() as i64))
}

/// Tab-separated lines of equal width, one for each row of the sheet.
fn delimited(cells: &[Cell]) -> Result<Vec<u8>> {
    let width = cells.iter().map(|cell| cell.1 as usize + 1).max().unwrap_or(0);
    let rows = || cells.chunk_by(|a, b| a.0 == b.0);
    limits::IMPLIED_CELLS.check((rows().count() * width).saturating_sub(cells.len()))?;
    let (mut text, mut lines) = (String::new(), 0);
    for row in rows() {
        let mut line = vec![String::new(); width];
        row.iter().for_each(|(_, column, cell)| {
            line[*column as usize] = format!("\"{}\"", cell.replace('"', "\"\""))
        });
        text.extend(["\n".repeat((row[0].0 - lines) as usize), line.join("\t")]);
        lines = row[0].0;
    }
    Ok(text.into_bytes())
}
