//! Opening a file: standard input, gzip and the encoding of text.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::Result;
use crate::limits::{self, Limit};

/// Formats, dialects and column roles are guessed from this many bytes.
pub const HEAD: usize = 1 << 20;

/// The path that stands for standard input.
pub const STANDARD_INPUT: &str = "-";

/// A stream of bytes whose start can be looked at.
pub struct Stream {
    pub head: Vec<u8>,
    /// What follows the head, if anything may.
    rest: Option<Box<dyn Read + Send>>,
}

impl Stream {
    /// Opens a file, and undoes gzip.
    pub fn open(path: &Path) -> Result<Self> {
        let raw = if path == Path::new(STANDARD_INPUT) {
            Self::new(io::stdin())
        } else {
            Self::new(File::open(path)?)
        }?;
        raw.expanded()
    }

    pub fn expanded(self) -> Result<Self> {
        if self.head.starts_with(&[0x1f, 0x8b]) {
            return Self::new(Limited::new(MultiGzDecoder::new(self.into_reader()), limits::EXPANDED));
        }
        Ok(self)
    }

    pub fn new(mut source: impl Read + Send + 'static) -> Result<Self> {
        let mut head = Vec::with_capacity(HEAD);
        source.by_ref().take(HEAD as u64).read_to_end(&mut head)?;
        Ok(Self { rest: (head.len() == HEAD).then(|| Box::new(source) as _), head })
    }

    /// Whether the head is all there is.
    pub fn is_whole(&self) -> bool {
        self.rest.is_none()
    }

    /// Reads on until the head holds so many lines, for those of a wide table are long.
    pub fn extend_head(&mut self, lines: usize) -> Result<()> {
        let count = |head: &[u8], end: u8| head.iter().filter(|&&byte| byte == end).take(lines).count();
        while let Some(rest) = &mut self.rest
            && count(&self.head, b'\n').max(count(&self.head, b'\r')) < lines
            && self.head.len() as u64 <= limits::LINE.most
        {
            if rest.take(self.head.len() as u64).read_to_end(&mut self.head)? == 0 {
                self.rest = None;
            }
        }
        Ok(())
    }

    /// The same text in UTF-8.
    pub fn decoded(self) -> Result<Self> {
        if self.head.is_ascii() {
            return Ok(self);
        }
        // The detector is slow, and takes whatever is valid UTF-8 for that. The head may end within a character.
        let is_utf8 = str::from_utf8(&self.head)
            .err()
            .is_none_or(|error| error.error_len().is_none() && !self.is_whole());
        let guess = || {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&self.head, self.is_whole());
            detector.guess(None, Utf8Detection::Allow)
        };
        let encoding = if is_utf8 { encoding_rs::UTF_8 } else { guess() };
        let mut decoder = DecodeReaderBytesBuilder::new();
        Self::new(
            decoder.encoding(Some(encoding)).bom_override(true).strip_bom(true).build(self.into_reader()),
        )
    }

    pub fn into_reader(self) -> Box<dyn Read + Send> {
        match self.rest {
            Some(rest) => Box::new(Cursor::new(self.head).chain(rest)),
            None => Box::new(Cursor::new(self.head)),
        }
    }

    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        if let Some(rest) = self.rest {
            Limited::new(rest, limits::LOADED).read_to_end(&mut self.head)?;
        }
        Ok(self.head)
    }
}

impl From<Vec<u8>> for Stream {
    fn from(mut head: Vec<u8>) -> Self {
        let rest = (head.len() > HEAD).then(|| Box::new(Cursor::new(head.split_off(HEAD))) as _);
        Self { head, rest }
    }
}

/// A reader that fails, rather than stops, at a limit.
pub struct Limited<R> {
    source: R,
    limit: Limit,
    count: u64,
}

impl<R> Limited<R> {
    pub fn new(source: R, limit: Limit) -> Self {
        Self { source, limit, count: 0 }
    }
}

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.count += count as u64;
        self.limit.check(self.count).map_err(io::Error::other)?;
        Ok(count)
    }
}
