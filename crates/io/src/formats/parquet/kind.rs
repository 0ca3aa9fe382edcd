//! Parquet's logical types, spelled as a CSV would have them.

use std::fmt::Display;
use std::io::{self, Write};

use blockshift_network::binning::Unit;
use jiff::Timestamp;
use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::data_type::Int96;
use parquet::schema::types::ColumnDescriptor;

const DAY: i128 = 86_400_000_000_000;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;
/// The widest decimal in use has 256 bits, and so 76 digits.
const WIDEST_DECIMAL: usize = 32;
const MOST_DECIMALS: i32 = 76;

/// What a column's whole numbers or bytes stand for.
#[derive(Clone, Copy)]
pub enum Kind {
    Plain,
    /// Bytes that are not said to be text.
    Binary,
    Unsigned,
    /// With so many decimals.
    Decimal(i32),
    /// So many nanoseconds each since 1970, and whether in UTC or on an unnamed clock.
    Instant(i128, bool),
    /// So many nanoseconds each since midnight.
    Clock(i128),
    Day,
    /// Months, days and milliseconds.
    Interval,
    Half,
    Uuid,
}

impl Kind {
    pub fn of(column: &ColumnDescriptor) -> Self {
        let length = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            // Spark and Hive write these in UTC.
            _ if column.physical_type() == Type::INT96 => Self::Instant(1, true),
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
            (_, ConvertedType::INTERVAL) => Self::Interval,
            (_, ConvertedType::DECIMAL) => Self::Decimal(column.type_scale()),
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            (_, ConvertedType::NONE | ConvertedType::BSON) => Self::Binary,
            _ => Self::Plain,
        }
    }

    #[inline]
    pub fn spell(self, value: i128, bits: u32, out: &mut Vec<u8>) -> io::Result<()> {
        let moment = |length: i128| {
            let instant = Timestamp::from_nanosecond(value.saturating_mul(length));
            // A date beyond the calendar stands for one that is far off.
            let far = if value < 0 { Timestamp::MIN } else { Timestamp::MAX };
            jiff::tz::Offset::UTC.to_datetime(instant.unwrap_or(far))
        };
        match self {
            Self::Unsigned => write!(out, "{}", value.rem_euclid(1 << bits)),
            Self::Decimal(decimals) => decimal(value < 0, value.unsigned_abs(), decimals, out),
            Self::Instant(length, is_utc) => {
                write!(out, "{}{}", moment(length), if is_utc { "Z" } else { "" })
            }
            Self::Clock(length) => write!(out, "{}", moment(length).time()),
            Self::Day => write!(out, "{}", moment(DAY).date()),
            _ => out.write_all(itoa::Buffer::new().format(value as i64).as_bytes()),
        }
    }

    pub fn spell_bytes(self, bytes: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        let hexadecimal = |out: &mut Vec<u8>| bytes.iter().try_for_each(|byte| write!(out, "{byte:02x}"));
        match (self, bytes) {
            (Self::Decimal(_), [first, rest @ ..]) if bytes.len() <= size_of::<i128>() => {
                let value =
                    rest.iter().fold(i128::from(*first as i8), |value, &byte| value << 8 | i128::from(byte));
                self.spell(value, 64, out)
            }
            (Self::Decimal(decimals), [first, ..]) if bytes.len() <= WIDEST_DECIMAL => {
                decimal((*first as i8) < 0, BigInt::from_signed_bytes_be(bytes).magnitude(), decimals, out)
            }
            (Self::Decimal(_), _) => Err(io::Error::other("a decimal is empty, or has over 256 bits")),
            (Self::Interval, _) => {
                let counts = bytes.as_chunks().0.iter().map(|&count| f64::from(u32::from_le_bytes(count)));
                let lengths = [Unit::Month.seconds() * 1e3, Unit::Day.seconds() * 1e3, 1.0];
                write!(
                    out,
                    "{}",
                    counts.zip(lengths).map(|(count, length)| count * length).sum::<f64>() / 1e3
                )
            }
            (Self::Half, &[low, high]) => write!(out, "{}", half::f16::from_le_bytes([low, high])),
            (Self::Uuid, _) => hexadecimal(out),
            // Older programs do not mark their text.
            (Self::Binary, _)
                if !str::from_utf8(bytes).is_ok_and(|text| !text.contains(char::is_control)) =>
            {
                out.write_all(b"0x").and_then(|()| hexadecimal(out))
            }
            _ => out.write_all(bytes),
        }
    }
}

/// The nanoseconds since 1970. The library's own overflow outside the years 1677 to 2262.
pub fn nanoseconds(time: &Int96) -> i128 {
    let &[low, high, day] = time.data() else { return 0 };
    (i128::from(day as i32) - JULIAN_DAY_OF_1970) * DAY + (i128::from(high) << 32 | i128::from(low))
}

/// Every digit is kept, since long ids are stored as decimals too.
fn decimal(is_negative: bool, size: impl Display, decimals: i32, out: &mut Vec<u8>) -> io::Result<()> {
    let sign = if is_negative { "-" } else { "" };
    if !(1..=MOST_DECIMALS).contains(&decimals) {
        return if decimals == 0 {
            write!(out, "{sign}{size}")
        } else {
            write!(out, "{sign}{size}e{}", -i64::from(decimals))
        };
    }
    write!(out, "{sign}{size:0>0$}", decimals as usize + 1)?;
    out.insert(out.len() - decimals as usize, b'.');
    while out.pop_if(|last| *last == b'0').is_some() {}
    out.pop_if(|last| *last == b'.');
    Ok(())
}
