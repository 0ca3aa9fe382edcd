//! Parquet. Its rows become delimited text as they are read, so that they are understood just as a CSV would be.

use std::io::{self, Cursor, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use jiff::Timestamp;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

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
    let is_flat = |(_, column): &(usize, ColumnDescPtr)| column.max_rep_level() == 0;
    let (columns, nested): (Vec<_>, Vec<_>) =
        about.schema_descr().columns().iter().cloned().enumerate().partition(is_flat);
    if !nested.is_empty() {
        let names = some_of(nested.iter().filter_map(|(_, column)| column.path().parts().first()));
        account.note(format!("Columns of lists were left out: {names}."));
    }
    if options.time_zone.is_none()
        && columns.iter().any(|(_, own)| matches!(Kind::of(own), Kind::Instant(_, true)))
    {
        account.note(
            "Times with a zone are read in UTC; `time_zone` chooses the clock that days are counted on.",
        );
    }
    let mut header = Text::default();
    for (_, column) in &columns {
        // pandas keeps an index that has no name under this one.
        let name = column.path().string();
        header.cell(if name.starts_with("__index_level_") { b"" } else { name.as_bytes() });
    }
    header.end_row();
    let rows = Rows { file, columns, next_group: 0, readers: Vec::new(), text: Cursor::new(header.0) };
    Table::typed(Stream::new(Limited::new(rows, limits::EXPANDED))?)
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

/// The rows of a file as text.
struct Rows {
    file: SerializedFileReader<Bytes>,
    columns: Vec<(usize, ColumnDescPtr)>,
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
            let read = |(reader, (_, column)): (&mut ColumnReader, &(_, ColumnDescPtr))| {
                cells(reader, column, count)
            };
            let columns: Vec<Cells> =
                self.readers.iter_mut().zip(&self.columns).map(read).collect::<Result<_, _>>()?;
            let (mut text, rows) =
                (Text::default(), columns.first().map_or(0, |first| first.starts.len() - 1));
            if columns.iter().any(|column| column.starts.len() != rows + 1) {
                return Err(ParquetError::EOF("the columns differ in length".to_owned()));
            }
            for row in 0..rows {
                columns
                    .iter()
                    .for_each(|column| text.cell(&column.text[column.starts[row]..column.starts[row + 1]]));
                text.end_row();
            }
            if rows > 0 || self.next_group == self.file.num_row_groups() {
                return Ok(text);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.readers = self
                .columns
                .iter()
                .map(|column| group.get_column_reader(column.0))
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

fn cells(reader: &mut ColumnReader, column: &ColumnDescriptor, count: usize) -> Result<Cells, ParquetError> {
    let (kind, batch) = (Kind::of(column), Batch { present: column.max_def_level(), count });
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
            batch.spell(own, |value, out| Kind::Instant(1, false).spell(value.to_nanos().into(), 64, out))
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
    /// The definition level of a value that is not null.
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

/// What a column's whole numbers or bytes stand for.
#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Unsigned,
    /// With so many decimals.
    Decimal(i32),
    /// So many nanoseconds each since 1970, and whether in UTC or on an unnamed clock.
    Instant(i128, bool),
    /// So many nanoseconds each since midnight.
    Clock(i128),
    Day,
    Half,
    Uuid,
}

impl Kind {
    fn of(column: &ColumnDescriptor) -> Self {
        let length = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Timestamp(own)), _) => {
                Self::Instant(length(&own.unit), own.is_adjusted_to_u_t_c)
            }
            (Some(LogicalType::Time(own)), _) => Self::Clock(length(&own.unit)),
            (Some(LogicalType::Float16), _) => Self::Half,
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Instant(1_000_000, true),
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Instant(1000, true),
            (_, ConvertedType::TIME_MILLIS) => Self::Clock(1_000_000),
            (_, ConvertedType::TIME_MICROS) => Self::Clock(1000),
            (_, ConvertedType::DATE) => Self::Day,
            (_, ConvertedType::DECIMAL) => Self::Decimal(column.type_scale()),
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        }
    }

    fn spell(self, value: i128, bits: u32, out: &mut Vec<u8>) -> io::Result<()> {
        let moment = |length: i128| {
            let instant = Timestamp::from_nanosecond(value.saturating_mul(length));
            // A date beyond the calendar stands for one that is far off.
            jiff::tz::Offset::UTC.to_datetime(instant.unwrap_or(if value < 0 {
                Timestamp::MIN
            } else {
                Timestamp::MAX
            }))
        };
        match self {
            Self::Unsigned => write!(out, "{}", value.rem_euclid(1 << bits)),
            Self::Decimal(decimals) if decimals != 0 => {
                write!(out, "{}", value as f64 / 10f64.powi(decimals))
            }
            Self::Instant(length, is_utc) => {
                write!(out, "{}{}", moment(length), if is_utc { "Z" } else { "" })
            }
            Self::Clock(length) => write!(out, "{}", moment(length).time()),
            Self::Day => write!(out, "{}", moment(86_400_000_000_000).date()),
            _ => write!(out, "{value}"),
        }
    }

    fn spell_bytes(self, bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        match (self, bytes) {
            (Self::Decimal(_), [first, rest @ ..]) => {
                let value =
                    rest.iter().fold(i128::from(*first as i8), |value, &byte| value << 8 | i128::from(byte));
                self.spell(value, 64, out)
            }
            (Self::Half, &[low, high]) => write!(out, "{}", half::f16::from_le_bytes([low, high])),
            (Self::Uuid, _) => bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}")),
            _ => out.write_all(bytes),
        }
    }
}
