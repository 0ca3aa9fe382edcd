//! Splitting text into rows of cells.
//!
//! The `csv` crate cannot split on runs of blanks, which SNAP, KONECT and AFNI files need.

use std::ops::Range;

use crate::error::{ErrorKind, ReadError, Result};

/// As a delimiter, this stands for any run of spaces and tabs.
pub const BLANKS: u8 = b' ';

/// A cursor over the rows of a text that hold anything. Cells come without quotes and outer blanks.
pub struct Rows {
    delimiter: u8,
    /// Whether a cell in quotes is known to be one cell, however much it looks like several rows.
    trusts_quotes: bool,
    ends_cell: [bool; 256],
    buffer: Vec<u8>,
    next: usize,
    cells: Vec<Range<usize>>,
    /// The cells that hold doubled quotes.
    escaped: Vec<usize>,
    line: u64,
    lines_read: u64,
}

impl Rows {
    /// The rows of a text that follows so many lines.
    pub fn new(mut buffer: Vec<u8>, delimiter: u8, trusts_quotes: bool, lines_read: u64) -> Self {
        let mut ends_cell = [false; 256];
        for byte in [b'\n', b'\r', delimiter, if delimiter == BLANKS { b'\t' } else { delimiter }] {
            ends_cell[usize::from(byte)] = true;
        }
        buffer.push(b'\n');
        let (cells, escaped) = Default::default();
        Self { delimiter, trusts_quotes, ends_cell, buffer, next: 0, cells, escaped, line: 0, lines_read }
    }

    pub fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }

    /// Moves to the next row, if there is one.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            self.line = self.lines_read + 1;
            let start = self.next;
            if self.split_plain().is_some() {
                return Ok(true);
            } else if start == self.buffer.len() {
                return Ok(false);
            } else if self.split().is_none() {
                return Err(self.stray_quote("a quote is never closed"));
            } else if self.lines_read > self.line && self.has_swallowed_rows(start) {
                return Err(self.stray_quote("a stray quote takes in the rows below it"));
            } else if self.cells.iter().any(|cell| !cell.is_empty()) {
                self.unescape();
                return Ok(true);
            }
        }
    }

    #[cold]
    fn stray_quote(&self, found: &str) -> ReadError {
        ErrorKind::Malformed.error(found, "close it, or remove it").at_line(self.line)
    }

    /// Whether a row of several lines is really several rows: its quotes do not enclose a whole cell, or each of its
    /// lines has the cells of a row, with digits in the same ones.
    #[cold]
    fn has_swallowed_rows(&self, start: usize) -> bool {
        let is_loose = |cell: &Range<usize>| {
            self.buffer[cell.start - usize::from(cell.start > 0)] != b'"'
                && self.buffer[cell.clone()].starts_with(b"\"")
                && self.buffer[cell.clone()].contains(&b'\n')
        };
        let shape = |line: &[u8]| -> Vec<bool> {
            let cells = line.split(|&byte| byte == self.delimiter);
            cells
                .map(|cell| cell.iter().find(|&&byte| byte != b'"').is_some_and(u8::is_ascii_digit))
                .collect()
        };
        let shapes: Vec<_> =
            self.buffer[start..self.next].trim_ascii_end().split(|&b| b == b'\n').map(shape).collect();
        let are_alike = shapes.windows(2).all(|pair| pair[0] == pair[1]) && shapes[0].len() > 1;
        !self.trusts_quotes
            && (self.cells.iter().any(is_loose) || are_alike && shapes.len() + shapes[0].len() > 4)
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
            } else if at == start || text[start] == b' ' || text[at - 1] == b' ' {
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
}

/// Sets the top bit of the first byte that is the delimiter, a quote or a control character.
#[inline]
fn first_mark(word: u64, delimiter: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES << 7);
    let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
    below(word, b' ') | equal(b'"') | equal(delimiter)
}

pub fn closing_quote(text: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr::memchr(b'"', text.get(at..)?)?;
        if *text.get(at + 1)? != b'"' {
            return Some(at);
        }
        at += 2;
    }
}
