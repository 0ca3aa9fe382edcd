//! Visiting every row of a table, in order or on all threads.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::blocks::Blocks;
use super::rows::Rows;
use super::{Table, is_comment};
use crate::error::{ErrorKind, ReadError, Result, quoted};

/// What is done with the rows that one thread is given.
pub trait Visitor {
    fn row(&mut self, row: &Rows) -> Result<()>;

    /// Called after each block of rows, with the last line that was read.
    fn pause(&mut self, _line: u64) -> Result<()> {
        Ok(())
    }
}

impl<F: FnMut(&Rows) -> Result<()>> Visitor for F {
    fn row(&mut self, row: &Rows) -> Result<()> {
        self(row)
    }
}

struct Walk {
    blocks: Mutex<Blocks>,
    delimiter: u8,
    width: usize,
    is_typed: bool,
    after: u64,
}

/// What one thread came across.
#[derive(Default)]
struct Trail {
    last_row: u64,
    /// The first line of prose, which is a fault unless no row follows it.
    remark: Option<ReadError>,
    fault: Option<ReadError>,
}

impl Table {
    /// Visits every row after line `after` in order, but for comments and a closing remark.
    pub fn for_each_row(self, after: u64, mut visit: impl FnMut(&Rows) -> Result<()>) -> Result<()> {
        first_fault(vec![self.walk(after).follow(&mut visit)])
    }

    /// Shares those rows out among a visitor per thread. The fault that is reported is the first in the file.
    pub fn share_rows<V: Visitor + Send>(self, after: u64, visitor: impl Fn() -> V + Sync) -> Result<Vec<V>> {
        let threads = if self.stream.is_whole() { 1 } else { rayon::current_num_threads() };
        let walk = self.walk(after);
        let follow = |_| {
            let mut visitor = visitor();
            (walk.follow(&mut visitor), visitor)
        };
        let (trails, visitors) = (0..threads).into_par_iter().map(follow).unzip();
        first_fault(trails).map(|()| visitors)
    }

    fn walk(self, after: u64) -> Walk {
        let Self { stream, delimiter, width, is_typed, .. } = self;
        Walk {
            blocks: Mutex::new(Blocks::new(stream.into_reader(), delimiter)),
            delimiter,
            width,
            is_typed,
            after,
        }
    }
}

impl Walk {
    fn follow(&self, visitor: &mut impl Visitor) -> Trail {
        let blocks = || self.blocks.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut trail, mut buffer) = (Trail::default(), Vec::new());
        let mut follow = || loop {
            let Some(lines_read) = blocks().next(&mut buffer)? else { return Ok(()) };
            let mut rows = Rows::new(std::mem::take(&mut buffer), self.delimiter, self.is_typed, lines_read);
            self.visit(&mut rows, visitor, &mut trail)?;
            visitor.pause(rows.line())?;
            buffer = rows.into_buffer();
        };
        let fault = follow().inspect_err(|_: &ReadError| blocks().stop()).err();
        Trail { fault, ..trail }
    }

    #[inline]
    fn visit(&self, rows: &mut Rows, visitor: &mut impl Visitor, trail: &mut Trail) -> Result<()> {
        while rows.advance()? {
            let first = rows.cell(0);
            let is_marked = !self.is_typed && matches!(first, [b'#' | b'%', ..]);
            if rows.line() <= self.after || is_marked && (is_comment(first) || rows.width() != self.width) {
                continue;
            }
            if !self.is_typed && self.width > 1 && rows.cell(1).is_empty() && is_remark(rows) {
                let found = || format!("{} stands alone amid the rows", quoted(first));
                let fault = || ErrorKind::Malformed.error(found(), "complete the row, or remove it");
                trail.remark.get_or_insert_with(|| fault().at_line(rows.line()));
                continue;
            }
            trail.last_row = rows.line();
            visitor.row(rows).map_err(|error| error.at_line(rows.line()))?;
        }
        Ok(())
    }
}

fn first_fault(trails: Vec<Trail>) -> Result<()> {
    let last_row = trails.iter().map(|trail| trail.last_row).max();
    let faults = trails
        .into_iter()
        .flat_map(|trail| [trail.remark.filter(|remark| remark.line < last_row), trail.fault]);
    faults.flatten().min_by_key(|fault| fault.line.unwrap_or(u64::MAX)).map_or(Ok(()), Err)
}

/// Whether a row is one cell of prose. A single word may be what is left of a cut row.
fn is_remark(row: &Rows) -> bool {
    let text = String::from_utf8_lossy(row.cell(0));
    row.cells().skip(1).all(<[u8]>::is_empty)
        && text.contains(' ')
        && !text.starts_with(|c: char| c.is_ascii_digit())
}
