//! Delimited text: its dialect, where its body starts, and a first look at its rows.

mod blocks;
mod dialect;
mod line;
pub mod number;
pub mod rows;
mod walk;

use std::borrow::Cow;
use std::iter::repeat_n;

use self::dialect::{body_start, commonest, delimiter};

pub use self::line::{Line, is_comment};
use self::number::Notation;
use self::rows::Rows;
pub use self::walk::Visitor;
use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::file::{HEAD, Stream};
use crate::labels::{plain, utf8};
use crate::time::Clues;
use crate::{Account, ReadOptions};

/// Rows that are enough to tell the dialect; a wide table needs fewer.
const GLANCE: usize = 200;
const GLANCE_CELLS: usize = 4000;
const FEWEST_ROWS: usize = 12;
/// Text counts as one cell for every so many bytes.
const LONG_CELL: usize = 16;

/// How a Zeek log starts. Its header is one of several lines that are marked with `#`.
const ZEEK: &[u8] = b"#separator \\x09";

/// A table that has been looked at, but not yet read.
pub struct Table {
    stream: Stream,
    pub delimiter: u8,
    /// The usual number of cells in a row.
    pub width: usize,
    /// The first rows below any title and comments. The first of them may be a header.
    pub top: Vec<Line>,
    /// Whether the first row is words above numbers.
    pub starts_with_words: bool,
    /// The comment just above the first row, if it has a word for each column.
    pub commented_header: Option<Line>,
    /// Whether it came with a header and typed cells, so that nothing about its text needs guessing.
    pub is_typed: bool,
    /// The columns that are ordered categories, and their levels.
    pub orders: Vec<(usize, Vec<String>)>,
    /// The columns of lists, whose cells were not read.
    pub lists: Vec<usize>,
    /// The comments above the first row.
    pub comments: Vec<Line>,
}

/// Cells that come from somewhere other than text, spelled out so that they are understood just as text would be.
#[derive(Default)]
pub struct Text(pub Vec<u8>);

impl Text {
    #[inline]
    pub fn cell(&mut self, cell: &[u8]) {
        if cell.iter().any(|byte| matches!(byte, b'\t' | b'\n' | b'\r' | b'"')) {
            self.0.push(b'"');
            cell.iter().for_each(|&byte| self.0.extend(repeat_n(byte, 1 + usize::from(byte == b'"'))));
            self.0.push(b'"');
        } else {
            self.0.extend_from_slice(cell);
        }
        self.0.push(b'\t');
    }

    pub fn end_row(&mut self) {
        self.0.pop_if(|last| *last == b'\t');
        self.0.push(b'\n');
    }
}

impl Table {
    pub fn new(mut stream: Stream, account: &mut Account) -> Result<Self> {
        stream.extend_head(FEWEST_ROWS)?;
        let glance = |delimiter| look(&stream, delimiter, GLANCE, GLANCE_CELLS);
        let is_zeek = stream.head.starts_with(ZEEK);
        let delimiter = if is_zeek { b'\t' } else { delimiter(glance) };
        let mut lines = glance(delimiter);
        let directives: Vec<Line> =
            lines.extract_if(.., |line| is_zeek && line.cell(0).starts_with('#')).collect();
        let fields = directives.into_iter().find(|line| line.cell(0) == "#fields");
        let fields = fields.map(|line| Line { cells: line.cells[1..].to_vec(), ..line });
        let width = commonest(lines.iter().filter(|line| !line.is_comment()).map(|line| line.cells.len())).0;
        let Some((start, starts_with_words)) = body_start(&lines, width, delimiter) else {
            // The first fault of an unreadable file says more than that it has no rows.
            let mut rows = Rows::new(stream.head, delimiter, false, 0);
            (0..GLANCE).try_for_each(|_| rows.advance().map(drop))?;
            return Err(
                ErrorKind::Empty.error("there are no rows of data", "check that this is the right file")
            );
        };
        let is_marked = |line: &&Line| line.cell(0).starts_with(['#', '%']);
        if let Some(title) = lines[..start].iter().find(|line| !is_marked(line)) {
            let title = quoted(title.cells.join(" ").trim());
            account.note(format!("Skipped the title above line {}: {title}.", lines[start].number));
        }
        let above = lines[..start].last().filter(is_marked).map(|line| line.unmarked(delimiter));
        let commented_header = fields.or(above).filter(|line| line.cells.len() == width);
        Ok(Self {
            stream,
            delimiter,
            width,
            top: lines[start..].to_vec(),
            starts_with_words,
            commented_header,
            is_typed: false,
            orders: Vec::new(),
            lists: Vec::new(),
            comments: lines[..start].iter().filter(is_marked).cloned().collect(),
        })
    }

    /// A table of [`Text`], whose first row is its header.
    pub fn typed(mut stream: Stream) -> Result<Self> {
        stream.extend_head(FEWEST_ROWS)?;
        let top = look(&stream, b'\t', GLANCE, GLANCE_CELLS);
        let [header, _, ..] = &top[..] else {
            return Err(
                ErrorKind::Empty.error("there are no rows of data", "check that this is the right table")
            );
        };
        let (width, orders, comments) = (header.cells.len(), Vec::new(), Vec::new());
        Ok(Self {
            stream,
            delimiter: b'\t',
            width,
            top,
            starts_with_words: true,
            commented_header: None,
            is_typed: true,
            orders,
            lists: Vec::new(),
            comments,
        })
    }

    /// The first row as a header.
    pub fn first_row(&self) -> Line {
        let first = &self.top[0];
        let mut header =
            if first.cell(0).starts_with('#') { first.unmarked(self.delimiter) } else { first.clone() };
        // R gives the column of row names no cell in the header.
        if header.cells.len() + 1 == self.width {
            header.cells.insert(0, String::new());
        }
        header
    }

    /// Up to so many rows after line `after`, as far as the head of the file goes.
    pub fn preview(&self, after: u64, rows: usize) -> Vec<Line> {
        let mut lines = look(&self.stream, self.delimiter, rows + after as usize, HEAD);
        lines.retain(|line| line.number > after && !line.is_comment());
        lines
    }

    /// Whether a preview of so many rows, which was asked for `wanted`, is the whole table.
    pub fn is_all(&self, rows: usize, wanted: usize) -> bool {
        self.stream.is_whole() && rows < wanted
    }

    /// What is known about the times in a column.
    pub fn clues(&self, column: usize, header: Option<&Line>) -> Clues {
        let order = self.orders.iter().find(|order| order.0 == column).map(|order| order.1.clone());
        Clues { column: header.map(|header| header.cell(column).to_owned()), order, ..Clues::default() }
    }

    /// The decimal mark of these cells.
    pub fn notation<'a>(
        &self,
        cells: impl Iterator<Item = &'a str>,
        options: &ReadOptions,
    ) -> Result<Notation> {
        if self.is_typed {
            return Ok(Notation::default());
        }
        Notation::of(cells, self.delimiter == b';', options.decimal)
    }

    /// Every row after line `after`.
    pub fn into_lines(self, after: u64) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        self.for_each_row(after, |row| {
            let cells = row.cells().map(|cell| Ok(utf8(cell)?.trim().to_owned())).collect::<Result<_>>()?;
            lines.push(Line { number: row.line(), cells });
            Ok(())
        })?;
        Ok(lines)
    }
}

/// The column that a name or a position from 1 stands for.
pub fn find_column(wanted: &str, header: Option<&Line>, width: usize) -> Result<usize> {
    let names = header.map_or(&[][..], |header| &header.cells);
    let by_position = wanted.parse::<usize>().ok().filter(|position| (1..=width).contains(position));
    let by_name = || names.iter().position(|name| name == wanted);
    let loosely = || names.iter().position(|name| plain(name) == plain(wanted));
    by_position.map(|position| position - 1).or_else(by_name).or_else(loosely).ok_or_else(|| {
        let known = if names.is_empty() { String::new() } else { format!("one of {}, or ", some_of(names)) };
        ErrorKind::Options.error(
            format!("there is no column {}", quoted(wanted)),
            format!("give {known}a position from 1 to {width}"),
        )
    })
}

/// The words of a header name in lower case: `startStation_id` has three.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let words = letters
        .chunk_by(|a, b| a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase()));
    words
        .filter(|word| word[0].is_alphabetic())
        .map(|word| word.iter().collect::<String>().to_lowercase())
        .collect()
}

fn look(stream: &Stream, delimiter: u8, most_rows: usize, most_cells: usize) -> Vec<Line> {
    let mut rows = Rows::new(stream.head.clone(), delimiter, true, 0);
    let (mut lines, mut counted, mut cells) = (Vec::new(), 0, 0);
    while counted < most_rows && (cells < most_cells || counted < FEWEST_ROWS) {
        if !rows.advance().unwrap_or(false) {
            // The head may end in the middle of a row.
            lines.truncate(lines.len() - usize::from(!stream.is_whole() && lines.len() > 1));
            break;
        }
        let texts = rows.cells().map(|cell| {
            utf8(cell).map_or_else(|_| String::from_utf8_lossy(cell), Cow::from).trim().to_owned()
        });
        let line = Line { number: rows.line(), cells: texts.collect() };
        if !line.is_comment() {
            // A row that the wrong delimiter leaves in one piece costs as much to look at.
            let bytes: usize = line.cells.iter().map(String::len).sum();
            (counted, cells) = (counted + 1, cells + line.cells.len().max(bytes / LONG_CELL));
        }
        lines.push(line);
    }
    lines
}
