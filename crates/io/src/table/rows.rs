//! Splitting text into rows of cells.
//!
//! The `csv` crate cannot split on runs of blanks, which SNAP, KONECT and AFNI files need.

use std::io::Read;
use std::ops::Range;

use crate::error::{ErrorKind, Result};
use crate::limits;

/// As a delimiter, this stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';
const CHUNK: u64 = 1 << 17;

/// A cursor over the rows that hold anything. Cells come without quotes and outer blanks.
pub struct Rows<R> {
    source: Option<R>,
    delimiter: u8,
    ends_cell: [bool; 256],
    buffer: Vec<u8>,
    next: usize,
    cells: Vec<Range<usize>>,
    /// The cells that hold doubled quotes.
    escaped: Vec<usize>,
    line: u64,
    lines_read: u64,
}

impl<R: Read> Rows<R> {
    pub fn new(source: R, delimiter: u8) -> Self {
        let mut ends_cell = [false; 256];
        for byte in [b'\n', b'\r', delimiter, if delimiter == BLANKS { b'\t' } else { delimiter }] {
            ends_cell[usize::from(byte)] = true;
        }
        let (buffer, cells, escaped) = Default::default();
        Self {
            source: Some(source),
            delimiter,
            ends_cell,
            buffer,
            next: 0,
            cells,
            escaped,
            line: 0,
            lines_read: 0,
        }
    }

    /// Moves to the next row, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.line = self.lines_read + 1;
            if self.split_plain().is_some() {
                return Ok(true);
            } else if self.split().is_none() {
                if !self.refill().map_err(|error| error.at_line(self.line))? {
                    return Ok(false);
                }
            } else if self.cells.iter().any(|cell| !cell.is_empty()) {
                self.unescape();
                return Ok(true);
            }
        }
    }

    /// The line on which this row starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell of this row; empty beyond its end.
    #[inline]
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| &self.buffer[cell.clone()])
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.width()).map(|column| self.cell(column))
    }

    /// Splits off a row with no quotes, padding or empty cells, as most are, eight bytes at a time.
    #[inline]
    fn split_plain(&mut self) -> Option<()> {
        let (text, delimiter) = (&self.buffer[..], self.delimiter);
        self.cells.clear();
        let (mut start, mut at) = (self.next, self.next);
        loop {
            let marks = first_mark(u64::from_le_bytes(*text.get(at..)?.first_chunk()?), delimiter);
            at += marks.trailing_zeros() as usize / 8;
            if marks == 0 {
                continue;
            } else if at == start {
                return None;
            }
            self.cells.push(start..at);
            start = match text[at..] {
                [mark, ..] if mark == delimiter => at + 1,
                [b'\n', ..] | [b'\r', b'\n', ..] => {
                    self.next = at + 1 + usize::from(text[at] == b'\r');
                    self.lines_read += 1;
                    return Some(());
                }
                _ => return None,
            };
            at = start;
        }
    }

    /// Splits off any row, unless the buffer ends first.
    #[inline(never)]
    fn split(&mut self) -> Option<()> {
        let (text, delimiter) = (&self.buffer[..], self.delimiter);
        let is_padding = |byte: u8| byte == b' ' || byte == b'\t' && delimiter != b'\t';
        self.cells.clear();
        self.escaped.clear();
        let (mut at, mut lines) = (self.next, 1);
        loop {
            while is_padding(*text.get(at)?) {
                at += 1;
            }
            let start = at;
            if text[start] == b'"' {
                at = closing_quote(text, start)? + 1;
                lines += text[start..at].iter().filter(|&&byte| byte == b'\n').count() as u64;
            }
            let after_quote = at;
            while !self.ends_cell[usize::from(*text.get(at)?)] {
                at += 1;
            }
            let mut end = at;
            while end > start && is_padding(text[end - 1]) {
                end -= 1;
            }
            if end > start && end == after_quote {
                if text[start + 1..end - 1].contains(&b'"') {
                    self.escaped.push(self.cells.len());
                }
                let inner = text[start + 1..end - 1].trim_ascii_start();
                let first = end - 1 - inner.len();
                self.cells.push(first..first + inner.trim_ascii_end().len());
            } else if end > start || delimiter != BLANKS {
                self.cells.push(start..end);
            }
            at += 1;
            match text[at - 1] {
                b'\n' => break,
                b'\r' => {
                    at += usize::from(*text.get(at)? == b'\n');
                    break;
                }
                _ => {}
            }
        }
        (self.next, self.lines_read) = (at, self.lines_read + lines);
        Some(())
    }

    #[inline]
    fn unescape(&mut self) {
        for &column in &self.escaped {
            let cell = &mut self.cells[column];
            let (mut from, mut to) = (cell.start, cell.start);
            while from < cell.end {
                let byte = self.buffer[from];
                self.buffer[to] = byte;
                (from, to) = (from + 1 + usize::from(byte == b'"'), to + 1);
            }
            cell.end = to;
        }
    }

    /// Reads on, and tells whether there is anything new to split.
    #[cold]
    fn refill(&mut self) -> Result<bool> {
        self.buffer.drain(..self.next);
        self.next = 0;
        limits::LINE.check(self.buffer.len())?;
        let Some(source) = &mut self.source else {
            let unclosed = ErrorKind::Malformed.error("a quote is never closed", "close it, or remove it");
            return if self.buffer.is_empty() { Ok(false) } else { Err(unclosed) };
        };
        // Doubling keeps the cost of splitting a long line again and again linear.
        if source.take(CHUNK.max(self.buffer.len() as u64)).read_to_end(&mut self.buffer)? == 0 {
            self.source = None;
            self.buffer.push(b'\n');
        }
        Ok(true)
    }
}

/// Sets the top bit of the first byte that is the delimiter, a quote, a blank or a control character.
#[inline]
fn first_mark(word: u64, delimiter: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
    below(word, b'"' + 1) | below(word ^ (ONES * u64::from(delimiter)), 1)
}

fn closing_quote(text: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += text.get(at..)?.iter().position(|&byte| byte == b'"')?;
        if *text.get(at + 1)? != b'"' {
            return Some(at);
        }
        at += 2;
    }
}
