//! Parquet. Its rows become delimited text as they are read, so that they are understood just as a CSV would be.

mod arrow;
mod kind;

use std::io::{self, Cursor, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;

use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};

use self::kind::Kind;
use crate::error::{ErrorKind, ReadError, Result, quoted, some_of};
use crate::file::{Limited, Stream};
use crate::table::{Table, Text};
use crate::{Account, ReadOptions, limits};

pub const MAGIC: &[u8] = b"PAR1\x15";
/// Cells that are decoded at a time.
const BATCH: usize = 1 << 16;
/// A run of equal rows takes almost no room, so beyond this many the rows count as merely implied.
const ROWS_PER_BYTE: i64 = 8;

pub fn table(bytes: Vec<u8>, options: &ReadOptions, account: &mut Account) -> Result<Table> {
    let plausible = ROWS_PER_BYTE * bytes.len() as i64;
    let file = guarded(|| SerializedFileReader::new(Bytes::from(bytes)))?;
    let about = file.metadata().file_metadata();
    let rows =
        file.metadata().row_groups().iter().fold(0i64, |rows, group| rows.saturating_add(group.num_rows()));
    limits::IMPLIED_EDGES.check(rows.saturating_sub(plausible).max(0))?;
    let durations = arrow::durations(about.key_value_metadata().map_or(&[], Vec::as_slice));
    let (mut columns, mut names, mut lists) = (Vec::new(), Vec::<String>::new(), Vec::new());
    for (leaf, column) in about.schema_descr().columns().iter().enumerate() {
        if column.max_rep_level() == 0 {
            let name = column.path().string();
            let kind =
                durations.get(&name).map_or_else(|| Kind::of(column), |&decimals| Kind::Decimal(decimals));
            columns.push(Some(Column { leaf, kind, present: column.max_def_level() }));
            // pandas keeps an index that has no name under this one.
            names.push(if name.starts_with("__index_level_") { String::new() } else { name });
        } else if let Some(name) = column.path().parts().first().filter(|&name| lists.last() != Some(name)) {
            lists.push(name.clone());
            // An edge list keeps its name and place, so that no other column takes its role.
            if !options.samples && !options.vectorised {
                columns.push(None);
                names.push(name.clone());
            }
        }
    }
    if !lists.is_empty() {
        account.note(format!("Columns of lists were left out: {}.", some_of(lists)));
    }
    if options.time_zone.is_none()
        && columns.iter().flatten().any(|own| matches!(own.kind, Kind::Instant(_, true)))
    {
        account.note(
            "Times with a zone are read in UTC; `time_zone` chooses the clock that days are counted on.",
        );
    }
    let mut header = Text::default();
    names.iter().for_each(|name| header.cell(name.as_bytes()));
    header.end_row();
    let unread = (0..columns.len()).filter(|&column| columns[column].is_none()).collect();
    let rows = Rows { file, columns, next_group: 0, readers: Vec::new(), text: Cursor::new(header.0) };
    let mut table = Table::typed(Stream::new(Limited::new(rows, limits::EXPANDED))?)?;
    table.lists = unread;
    Ok(table)
}

/// The library checks less than it assumes of a damaged file.
fn guarded<T>(read: impl FnOnce() -> Result<T, ParquetError>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(read))
        .map_err(|_| ReadError::damaged("the Parquet file is not sound"))?;
    outcome.map_err(|error| match error {
        ParquetError::NYI(what) | ParquetError::General(what) if what.contains("feature") => {
            ErrorKind::Unsupported.error(
                format!("the Parquet file cannot be read: {}", quoted(what)),
                "save it with snappy or zstd compression",
            )
        }
        other => ReadError::damaged(other),
    })
}

/// A column with one value in a row.
struct Column {
    /// Its place in the file.
    leaf: usize,
    kind: Kind,
    /// The definition level of a value that is not null.
    present: i16,
}

/// The rows of a file as text.
struct Rows {
    file: SerializedFileReader<Bytes>,
    /// A column of lists is none, and its cells stay empty.
    columns: Vec<Option<Column>>,
    next_group: usize,
    readers: Vec<ColumnReader>,
    text: Cursor<Vec<u8>>,
}

impl Read for Rows {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.text = Cursor::new(guarded(|| self.next_batch()).map_err(io::Error::other)?.0);
        }
        self.text.read(buffer)
    }
}

impl Rows {
    /// Some more rows; none at the end of the file.
    fn next_batch(&mut self) -> Result<Text, ParquetError> {
        loop {
            let count = BATCH.div_ceil(self.columns.len().max(1));
            let read = |(reader, column)| cells(reader, column, count);
            let columns: Vec<Cells> = self
                .readers
                .iter_mut()
                .zip(self.columns.iter().flatten())
                .map(read)
                .collect::<Result<_, _>>()?;
            let (mut text, rows) =
                (Text::default(), columns.first().map_or(0, |first| first.starts.len() - 1));
            if columns.iter().any(|column| column.starts.len() != rows + 1) {
                return Err(ParquetError::EOF("the columns differ in length".to_owned()));
            }
            text.0
                .reserve(columns.iter().map(|own| own.text.len()).sum::<usize>() + rows * self.columns.len());
            for row in 0..rows {
                let mut cells = columns.iter().map(|own| &own.text[own.starts[row]..own.starts[row + 1]]);
                for column in &self.columns {
                    text.cell(column.as_ref().and_then(|_| cells.next()).unwrap_or_default());
                }
                text.end_row();
            }
            if rows > 0 || self.next_group == self.file.num_row_groups() {
                return Ok(text);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.readers = self
                .columns
                .iter()
                .flatten()
                .map(|column| group.get_column_reader(column.leaf))
                .collect::<Result<_, _>>()?;
            self.next_group += 1;
        }
    }
}

/// A stretch of one column, spelled out.
struct Cells {
    text: Vec<u8>,
    starts: Vec<usize>,
}

fn cells(reader: &mut ColumnReader, column: &Column, count: usize) -> Result<Cells, ParquetError> {
    let (kind, batch) = (column.kind, Batch { present: column.present, count });
    match reader {
        ColumnReader::BoolColumnReader(own) => batch.spell(own, |value, out| write!(out, "{value}")),
        ColumnReader::FloatColumnReader(own) => batch.spell(own, |value, out| write!(out, "{value}")),
        ColumnReader::DoubleColumnReader(own) => batch.spell(own, |value, out| write!(out, "{value}")),
        ColumnReader::Int32ColumnReader(own) => {
            batch.spell(own, |&value, out| kind.spell(value.into(), 32, out))
        }
        ColumnReader::Int64ColumnReader(own) => {
            batch.spell(own, |&value, out| kind.spell(value.into(), 64, out))
        }
        ColumnReader::Int96ColumnReader(own) => {
            batch.spell(own, |value, out| kind.spell(kind::nanoseconds(value), 64, out))
        }
        ColumnReader::ByteArrayColumnReader(own) => {
            batch.spell(own, |value, out| kind.spell_bytes(value.data(), out))
        }
        ColumnReader::FixedLenByteArrayColumnReader(own) => {
            batch.spell(own, |value, out| kind.spell_bytes(value.data(), out))
        }
    }
}

struct Batch {
    present: i16,
    count: usize,
}

impl Batch {
    fn spell<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        spell: impl Fn(&T::T, &mut Vec<u8>) -> io::Result<()>,
    ) -> Result<Cells, ParquetError> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let (rows, ..) = reader.read_records(self.count, Some(&mut levels), None, &mut values)?;
        let (mut cells, mut values) = (Cells { text: Vec::new(), starts: vec![0] }, values.iter());
        cells.starts.reserve(rows);
        for row in 0..rows {
            if levels.get(row).is_none_or(|&level| level == self.present)
                && let Some(value) = values.next()
            {
                spell(value, &mut cells.text)?;
            }
            cells.starts.push(cells.text.len());
            limits::LINE.check(cells.text.len()).map_err(io::Error::other)?;
        }
        Ok(cells)
    }
}
