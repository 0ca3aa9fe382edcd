//! Data that a language has handed over. It is a copy, since the work may outlast the call.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use blockshift::input::Input;
use blockshift::io::memory::{self, Column, Graph, Instants};
use blockshift::io::{self, Array, Design, Names, ReadError};
use blockshift::{ReadOptions, Run};

/// The cells of a column.
#[derive(Debug)]
pub enum Cells {
    /// Whole numbers.
    Integers(Vec<i64>),
    /// Any numbers. NaN is missing.
    Numbers(Vec<f64>),
    /// Each row's place among some labels.
    Coded {
        /// One past the labels is missing.
        codes: Vec<u32>,
        /// The distinct cells.
        labels: Vec<String>,
        /// Whether the labels give the order of times.
        is_ordered: bool,
    },
    /// Times, as in [`Instants`].
    Instants {
        /// Counted from the start of 1970.
        ticks: Vec<i64>,
        /// The length of a tick.
        nanoseconds: i64,
        /// Whether the clock is known to be UTC.
        is_utc: bool,
    },
}

/// Named columns.
pub type Table = Vec<(String, Cells)>;

/// Data that waits to be read.
#[derive(Debug)]
pub enum Source {
    /// Files, or a folder.
    Paths(Vec<PathBuf>),
    /// An input that has been read already.
    Read(Arc<Input>),
    /// The content of a file.
    File(Vec<u8>),
    /// See [`memory::array`].
    Array(Array, Names),
    /// See [`memory::scans`].
    Arrays(Vec<(Array, Names)>, Design),
    /// See [`memory::graphs`].
    Graphs(Vec<Graph>, Design),
    /// See [`memory::samples`].
    Samples(Array, Names, Design),
    /// See [`memory::table`].
    Table(Table),
    /// See [`memory::tables`].
    Tables(Vec<Table>, Design),
}

impl Source {
    /// Reads it, and frees the copy.
    pub fn read(self, options: &ReadOptions, run: &Run) -> Result<Arc<Input>> {
        ensure!(
            !options.manifest || matches!(self, Self::Paths(_) | Self::Read(_)),
            "`manifest` is an option of files\nhint: for data in memory, give time, subject or group"
        );
        let reading = match self {
            Self::Paths(paths) => return Ok(Arc::new(Input::read(&paths, options, run)?)),
            Self::Read(input) => {
                ensure!(
                    *options == ReadOptions::default(),
                    "this series has been read already, and takes no input options\nhint: give them when it is read"
                );
                return Ok(input);
            }
            Self::File(bytes) => io::read_bytes(bytes, options, run),
            Self::Array(array, names) => memory::array(array, names, options),
            Self::Arrays(arrays, design) => memory::scans(arrays, &design, options),
            Self::Graphs(graphs, design) => memory::graphs(&graphs, &design, options),
            Self::Samples(array, names, design) => memory::samples(array, names, design, options),
            Self::Table(table) => memory::table(&columns(&table), options, run).map_err(without_header),
            Self::Tables(tables, design) => {
                memory::tables(tables.iter().map(columns).collect(), &design, options, run)
                    .map_err(without_header)
            }
        };
        Ok(Arc::new(Input::new(reading?, options)))
    }
}

fn columns(table: &Table) -> Vec<(&str, Column<'_>)> {
    table.iter().map(|(name, cells)| (name.as_str(), cells.column())).collect()
}

impl Cells {
    fn column(&self) -> Column<'_> {
        match self {
            Self::Integers(cells) => Column::Integers(cells),
            Self::Numbers(cells) => Column::Numbers(cells),
            Self::Coded { codes, labels, is_ordered: true } => Column::Ordered(codes, labels),
            Self::Coded { codes, labels, is_ordered: false } => Column::Coded(codes, labels),
            Self::Instants { ticks, nanoseconds, is_utc } => {
                Column::Instants(Instants::new(ticks, *nanoseconds, *is_utc))
            }
        }
    }
}

/// The reader counts the header as a line.
fn without_header(error: ReadError) -> ReadError {
    ReadError { line: error.line.map(|line| line.saturating_sub(1)).filter(|&row| row > 0), ..error }
}
