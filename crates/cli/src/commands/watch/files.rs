//! Following a log from file to file. A file is known by its content, so it is found again when it has been renamed,
//! copied or compressed.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use blockshift_io::live::Source;
use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};

use crate::output::remark;

/// The most that is read at once. The first piece decides how the log is read.
pub const PIECE: usize = 1 << 20;
/// A file is known by so many bytes at its start, and before the place up to which it was read.
const MARK: usize = 1024;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// What is done with a log's text.
pub trait Sink {
    /// Starts the file that follows another.
    fn begin(&mut self, before: &mut Source) -> Source;
    fn take(&mut self, source: &mut Source, text: &[u8]) -> Result<()>;
}

/// How far one file has been read.
#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    offset: u64,
    head: Vec<u8>,
    tail: Vec<u8>,
    modified: Option<SystemTime>,
    pub source: Source,
    /// While it is open, the file can be read on wherever it is moved.
    #[serde(skip)]
    file: Option<File>,
}

impl Cursor {
    /// A header alone is not enough to tell one file from the next.
    fn is_distinct(&self) -> bool {
        self.source.has_rows()
    }

    /// What follows the cursor, if this is its file.
    fn rest<'a>(&self, mut file: &'a File) -> io::Result<Option<Box<dyn Read + 'a>>> {
        let is_next = |from: &mut dyn Read, mark: &[u8]| {
            let mut bytes = Vec::new();
            from.take(mark.len() as u64).read_to_end(&mut bytes).map(|_| bytes == mark)
        };
        let before_tail = self.offset - self.tail.len() as u64;
        file.rewind()?;
        let is_packed = is_next(&mut file, &GZIP)?;
        let at = |offset: u64| -> io::Result<Box<dyn Read + 'a>> {
            let mut file = file;
            file.seek(SeekFrom::Start(if is_packed { 0 } else { offset }))?;
            if !is_packed {
                return Ok(Box::new(file));
            }
            let mut text = MultiGzDecoder::new(file);
            io::copy(&mut text.by_ref().take(offset), &mut io::sink())?;
            Ok(Box::new(text))
        };
        if !is_next(&mut at(0)?, &self.head)? {
            return Ok(None);
        }
        let mut rest = at(before_tail)?;
        Ok(is_next(&mut rest, &self.tail)?.then_some(rest))
    }

    fn fits(&self, file: &File) -> bool {
        matches!(self.rest(file), Ok(Some(_)))
    }

    /// Reads to the end of a file, if it is the cursor's.
    fn read_on(&mut self, file: File, sink: &mut impl Sink) -> Result<bool> {
        let modified = file.metadata()?.modified().ok();
        let Some(mut rest) = self.rest(&file)? else { return Ok(false) };
        let mut piece = Vec::new();
        while rest.by_ref().take(PIECE as u64).read_to_end(&mut piece)? > 0 {
            self.offset += piece.len() as u64;
            self.head.extend(piece.iter().take(MARK - self.head.len()));
            self.tail.extend(&piece[piece.len().saturating_sub(MARK)..]);
            self.tail.drain(..self.tail.len().saturating_sub(MARK));
            sink.take(&mut self.source, &piece)?;
            piece.clear();
        }
        drop(rest);
        (self.modified, self.file) = (modified, Some(file));
        Ok(true)
    }

    /// Reads on in the file that is open, if there is one.
    fn read_held(&mut self, sink: &mut impl Sink) -> Result<bool> {
        self.file.take().map_or(Ok(false), |file| self.read_on(file, sink))
    }
}

/// The file that is being written, and the one before, to which a slow writer may still add.
#[derive(Default, Serialize, Deserialize)]
pub struct Files {
    pub current: Cursor,
    previous: Option<Cursor>,
}

impl Files {
    /// Reads all that is new: in the files that the log was rotated to, and then at its `path`.
    pub fn catch_up(&mut self, path: &Path, live: Option<File>, sink: &mut impl Sink) -> Result<()> {
        if let Some(mut previous) = self.previous.take() {
            let is_found = previous.read_held(sink)? || {
                let found =
                    relatives(path, previous.modified).into_iter().find(|own| previous.fits(&own.file));
                found.map_or(Ok(false), |own| previous.read_on(own.file, sink))?
            };
            self.previous = is_found.then_some(previous);
        }
        let since = self.current.modified;
        self.current.read_held(sink)?;
        if !(self.current.is_distinct() && live.as_ref().is_some_and(|live| self.current.fits(live))) {
            self.read_rotated(relatives(path, since), since, sink)?;
        }
        match live {
            Some(live) if self.current.fits(&live) => self.current.read_on(live, sink).map(drop),
            Some(live) if live.metadata()?.len() > 0 => {
                remark("note: The file was rotated or rewritten, and is read from its start.");
                self.move_to(live, sink)
            }
            _ => Ok(()),
        }
    }

    /// Reads the rest of the current file, and any that came and went `since` it was last seen.
    fn read_rotated(
        &mut self,
        mut files: Vec<Relative>,
        since: Option<SystemTime>,
        sink: &mut impl Sink,
    ) -> Result<()> {
        files.retain(|own| self.previous.as_ref().is_none_or(|previous| !previous.fits(&own.file)));
        if self.current.is_distinct() {
            for own in Vec::from_iter(files.extract_if(.., |own| self.current.fits(&own.file))) {
                self.current.read_on(own.file, sink)?;
            }
        }
        for own in files.into_iter().filter(|own| own.is_rotated && Some(own.modified) > since) {
            match self.current.fits(&own.file) {
                true => self.current.read_on(own.file, sink).map(drop)?,
                false => self.move_to(own.file, sink)?,
            }
        }
        Ok(())
    }

    fn move_to(&mut self, file: File, sink: &mut impl Sink) -> Result<()> {
        let source = sink.begin(&mut self.current.source);
        let before = std::mem::replace(&mut self.current, Cursor { source, ..Cursor::default() });
        if before.is_distinct() {
            self.previous = Some(before);
        }
        self.current.read_on(file, sink).map(drop)
    }
}

/// A file beside the log whose name starts alike.
struct Relative {
    file: File,
    modified: SystemTime,
    /// Whether it is named like `log.csv.1`, `log.csv-20240101.gz` or `log-2024-01-01.csv`.
    is_rotated: bool,
}

/// Those that were written `since` a time, the oldest first.
fn relatives(path: &Path, since: Option<SystemTime>) -> Vec<Relative> {
    let (Some(since), Some(name), Some(stem)) = (since, path.file_name(), path.file_stem()) else {
        return Vec::new();
    };
    let (name, stem) = (name.to_string_lossy(), stem.to_string_lossy());
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let relative = |other: PathBuf| {
        let own = other.file_name()?.to_string_lossy().into_owned();
        let added = own.strip_prefix(&*stem).filter(|_| own != name)?;
        let modified = fs::metadata(&other).ok().filter(|about| about.is_file())?.modified().ok()?;
        let (kind, added) = (&name[stem.len()..], added.trim_end_matches(".gz"));
        // `log-2.csv` may be another log, but not `log.csv.2` or one with a date.
        let is_count = |mark: &str, digits: usize| {
            mark.starts_with(['.', '-', '_'])
                && !mark.contains(|c: char| c.is_alphabetic() && c != 'T')
                && mark.matches(|c: char| c.is_ascii_digit()).count() >= digits
        };
        let is_rotated = added.strip_prefix(kind).is_some_and(|mark| is_count(mark, 1))
            || added
                .strip_suffix(kind)
                .is_some_and(|mark| is_count(mark, if mark.starts_with('.') { 1 } else { 6 }));
        (modified >= since)
            .then(|| Some((own.clone(), Relative { file: File::open(&other).ok()?, modified, is_rotated })))?
    };
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(|entry| relative(entry.path())).collect();
    found.sort_by(|a, b| a.1.modified.cmp(&b.1.modified).then(b.0.cmp(&a.0)));
    found.into_iter().map(|own| own.1).collect()
}
