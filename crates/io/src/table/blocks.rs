//! Cutting a stream of text into blocks of whole rows, which threads can split on their own.

use std::io::Read;

use memchr::{memchr, memchr_iter, memrchr};

use super::rows::{BLANKS, closing_quote};
use crate::error::Result;
use crate::limits;

/// Large enough to hold many rows of each time, and small enough to stay in the cache.
const BLOCK: usize = 1 << 20;

pub struct Blocks {
    source: Option<Box<dyn Read + Send>>,
    delimiter: u8,
    /// The start of the row that the last block would have cut.
    carried: Vec<u8>,
    lines_read: u64,
}

impl Blocks {
    pub fn new(source: Box<dyn Read + Send>, delimiter: u8) -> Self {
        Self { source: Some(source), delimiter, carried: Vec::new(), lines_read: 0 }
    }

    /// Fills the buffer with the next block, and gives the number of lines before it.
    pub fn next(&mut self, buffer: &mut Vec<u8>) -> Result<Option<u64>> {
        let (before, Some(mut source)) = (self.lines_read, self.source.take()) else { return Ok(None) };
        buffer.clear();
        buffer.append(&mut self.carried);
        loop {
            // Doubling keeps the cost of searching a long row again and again linear.
            let wanted = BLOCK.max(buffer.len());
            buffer.reserve(wanted + 1);
            if source.by_ref().take(wanted as u64).read_to_end(buffer)? < wanted {
                return Ok(Some(before));
            }
            if let Some(end) = self.end_of_last_row(buffer) {
                self.carried.extend(buffer.drain(end..));
                let count = |mark: u8| memchr_iter(mark, buffer).count() as u64;
                self.lines_read += count(if memchr(b'\n', buffer).is_some() { b'\n' } else { b'\r' });
                self.source = Some(source);
                return Ok(Some(before));
            }
            limits::LINE.check(buffer.len()).map_err(|error| error.at_line(before + 1))?;
        }
    }

    /// Makes this the last block.
    pub fn stop(&mut self) {
        self.source = None;
    }

    /// The place after the last line end that is not within quotes.
    fn end_of_last_row(&self, text: &[u8]) -> Option<usize> {
        // The last byte may be the first of a carriage return and a line feed.
        let line_end = if memchr(b'\n', text).is_some() { b'\n' } else { b'\r' };
        let (text, mut at, mut end) = (&text[..text.len() - 1], 0, None);
        loop {
            let quote = memchr(b'"', &text[at..]).map(|quote| at + quote);
            end = memrchr(line_end, &text[at..quote.unwrap_or(text.len())]).map(|last| at + last + 1).or(end);
            match quote {
                Some(quote) if self.opens_cell(&text[..quote]) => match closing_quote(text, quote) {
                    Some(closing) => at = closing + 1,
                    None => return end,
                },
                Some(quote) => at = quote + 1,
                None => return end,
            }
        }
    }

    /// Whether a quote after this text stands at the start of a cell.
    fn opens_cell(&self, before: &[u8]) -> bool {
        let delimits = |byte: u8| byte == self.delimiter || self.delimiter == BLANKS && byte == b'\t';
        let last = before.iter().rfind(|&&byte| delimits(byte) || byte != b' ' && byte != b'\t');
        last.is_none_or(|&byte| delimits(byte) || byte == b'\n' || byte == b'\r')
    }
}
