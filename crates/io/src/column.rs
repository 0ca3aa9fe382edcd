//! The typed columns of a table in memory, and how a file would spell them.

use std::fmt::Write;
use std::ops::Range;

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::Offset;

use crate::table::Text;

const SECOND: i64 = 1_000_000_000;
const DAY: i64 = 86_400 * SECOND;

/// A column of a table.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Column<'a> {
    /// Whole numbers.
    Integers(&'a [i64]),
    /// Any numbers.
    Numbers(&'a [f64]),
    /// Names, or dates as text.
    Texts(&'a [String]),
    /// Each row's place in a list of texts, as in a categorical column.
    Coded(&'a [u32], &'a [String]),
    /// The same for an ordered category, whose list gives the order of times.
    Ordered(&'a [u32], &'a [String]),
    /// Dates, or dates with a time of day.
    Instants(Instants<'a>),
}

/// Times that are counted in ticks from the start of 1970.
#[derive(Debug, Clone, Copy)]
pub struct Instants<'a> {
    ticks: &'a [i64],
    tick: i64,
    is_utc: bool,
    are_days: bool,
}

impl<'a> Instants<'a> {
    /// The count that stands for a missing time, as in NumPy.
    pub const MISSING: i64 = i64::MIN;

    /// Ticks of so many `nanoseconds`, in UTC or else on a clock that is not named.
    pub fn new(ticks: &'a [i64], nanoseconds: i64, is_utc: bool) -> Self {
        let tick = nanoseconds.max(1);
        let is_midnight = |run: &[i64]| run[0] == Self::MISSING || run[0] % (DAY / tick) == 0;
        let are_days = !is_utc && DAY % tick == 0 && ticks.chunk_by(|a, b| a == b).all(is_midnight);
        Self { ticks, tick, is_utc, are_days }
    }

    fn spell(&self, row: usize, out: &mut String) -> std::fmt::Result {
        let ticks = self.ticks[row];
        if ticks == Self::MISSING {
            return Ok(());
        }
        let Ok(instant) = Timestamp::from_nanosecond(i128::from(ticks) * i128::from(self.tick)) else {
            return out.write_str("a date beyond the calendar");
        };
        let (time, printer) = (Offset::UTC.to_datetime(instant), DateTimePrinter::new().separator(b' '));
        let printed = match self.are_days {
            true => printer.print_date(&time.date(), &mut *out),
            false => printer.print_datetime(&time, &mut *out),
        };
        printed.map_err(|_| std::fmt::Error)?;
        out.write_str(if self.is_utc { "+00:00" } else { "" })
    }
}

impl Column<'_> {
    /// The key of a cell that is not known to be like any other.
    pub(crate) const UNIQUE: u64 = u64::MAX;

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Integers(cells) | Self::Instants(Instants { ticks: cells, .. }) => cells.len(),
            Self::Numbers(cells) => cells.len(),
            Self::Texts(cells) => cells.len(),
            Self::Coded(cells, _) | Self::Ordered(cells, _) => cells.len(),
        }
    }

    /// A cell as a file would spell it; empty if it is missing.
    pub(crate) fn spell<'a>(&'a self, row: usize, buffer: &'a mut String) -> &'a [u8] {
        buffer.clear();
        // Writing to a `String` cannot fail.
        let _ = match self {
            Self::Texts(cells) => return cells[row].trim().as_bytes(),
            Self::Coded(cells, texts) | Self::Ordered(cells, texts) => {
                return texts.get(cells[row] as usize).map_or("", |text| text.trim()).as_bytes();
            }
            Self::Numbers(cells) if cells[row].is_nan() => Ok(()),
            Self::Numbers(cells) => write!(buffer, "{}", cells[row]),
            Self::Integers(cells) => write!(buffer, "{}", cells[row]),
            Self::Instants(instants) => instants.spell(row, buffer),
        };
        buffer.as_bytes()
    }

    /// A cell that is a number.
    #[inline]
    pub(crate) fn number(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(cells) => Some(cells[row]).filter(|number| !number.is_nan()),
            Self::Integers(cells) => Some(cells[row] as f64),
            _ => None,
        }
    }

    /// A key for each of some cells. Those that share one are spelled alike or, if they are instants, lie in the
    /// same stretch of so many `seconds`.
    pub(crate) fn keys(&self, rows: Range<usize>, seconds: Option<u32>) -> Vec<u64> {
        let mut keys = Vec::new();
        match *self {
            Self::Texts(_) => keys.resize(rows.len(), Self::UNIQUE),
            Self::Coded(cells, _) | Self::Ordered(cells, _) => {
                keys.extend(cells[rows].iter().map(|&code| u64::from(code)));
            }
            Self::Integers(cells) => keys.extend(cells[rows].iter().map(|&cell| cell as u64)),
            // Ids are small whole numbers as a rule, and small keys are found fastest.
            Self::Numbers(cells) => keys.extend(cells[rows].iter().map(|&cell| match cell.to_bits() {
                bits if f64::from(cell as u32).to_bits() == bits => u64::from(cell as u32),
                bits if bits <= u32::MAX.into() => Self::UNIQUE,
                bits => bits,
            })),
            Self::Instants(Instants { ticks, tick, is_utc, .. }) => {
                let stretch = seconds.filter(|_| !is_utc && SECOND % tick == 0);
                match stretch.map(|seconds| i64::from(seconds) * (SECOND / tick)) {
                    Some(stretch) => keys.extend(ticks[rows].iter().map(|&own| match own {
                        Instants::MISSING => Self::UNIQUE,
                        _ => own.div_euclid(stretch) as u64,
                    })),
                    None => keys.extend(ticks[rows].iter().map(|&own| own as u64)),
                }
            }
        }
        keys
    }
}

/// Adds a row to a text, with `missing` in its empty cells.
pub fn spell_row(columns: &[Column], row: usize, missing: &[u8], buffer: &mut String, text: &mut Text) {
    for column in columns {
        let cell = column.spell(row, buffer);
        text.cell(if cell.is_empty() { missing } else { cell });
    }
    text.end_row();
}
