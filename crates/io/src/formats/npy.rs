//! NumPy's `.npy`.

use std::io::{self, Write};

use blockshift_network::binning::Unit;

use super::binary::{Encoding, take};
use super::variables::Value;
use crate::error::{ReadError, Result};
use crate::{Array, Values, limits};

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The header is padded to a multiple of this.
const ALIGNMENT: usize = 64;
/// The units of `datetime64`, in seconds.
const STEPS: [(&str, f64); 7] = [
    ("[D]", 86_400.0),
    ("[h]", 3600.0),
    ("[m]", 60.0),
    ("[s]", 1.0),
    ("[ms]", 1e-3),
    ("[us]", 1e-6),
    ("[ns]", 1e-9),
];

struct Header {
    encoding: Encoding,
    /// For dates, how many seconds make a step.
    step: Option<f64>,
    fortran_order: bool,
    shape: Vec<usize>,
}

pub fn parse(mut file: Vec<u8>) -> Result<Value> {
    let mut bytes = &file[..];
    let version = take(&mut bytes, MAGIC.len() + 2)?[MAGIC.len()];
    let length = take(&mut bytes, if version == 1 { 2 } else { 4 })?;
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let text = String::from_utf8_lossy(take(&mut bytes, length)?);
    if field(&text, "descr").is_some_and(|descr| descr.starts_with('[') || descr.starts_with("'|O")) {
        return Ok(Value::Other("records or pickled objects"));
    }
    let Header { mut encoding, step, fortran_order, shape } =
        header(&text).ok_or_else(|| ReadError::damaged("the array's header cannot be read"))?;
    if encoding.kind == b'U' {
        encoding.size = encoding.size.saturating_mul(4);
    }
    let data = take(&mut bytes, limits::CELLS.product(&shape)?.saturating_mul(encoding.size))?;
    if !bytes.is_empty() {
        return Err(ReadError::damaged("more data follow the array than its header says"));
    }
    let texts = |text: &dyn Fn(&[u8]) -> String| {
        Value::Texts(
            data.chunks(encoding.size.max(1))
                .map(|cell| text(cell).trim_end_matches('\0').to_owned())
                .collect(),
        )
    };
    Ok(match (encoding.kind, step) {
        (b'S', _) => texts(&|cell| String::from_utf8_lossy(cell).into_owned()),
        (b'U', _) => texts(&|cell| {
            encoding.each(cell, u32::from_le_bytes).into_iter().filter_map(char::from_u32).collect()
        }),
        (b'M', Some(step)) => {
            let moments = encoding.each(data, |count| (i64::from_le_bytes(count) as f64 * step).round());
            let is_daily = moments.iter().all(|moment| moment % Unit::Day.seconds() == 0.0);
            Value::Texts(
                moments
                    .into_iter()
                    .map(|moment| if is_daily { Unit::Day } else { Unit::Second }.label(moment))
                    .collect(),
            )
        }
        (b'b' | b'u' | b'i' | b'f', _) => {
            file.drain(..file.len() - data.len());
            let arranged = if fortran_order { Array::column_major } else { Array::new };
            Value::Dense(arranged(&shape, encoding.decode(file)?)?)
        }
        _ => Value::Other("not real numbers"),
    })
}

pub fn write(array: &Array, out: &mut dyn Write) -> io::Result<()> {
    let descr = match array.values {
        Values::U8(_) => "|u1",
        Values::F32(_) => "<f4",
        Values::F64(_) => "<f8",
    };
    let order = if array.is_row_major() { "False" } else { "True" };
    let shape: String = array.shape.iter().map(|size| format!("{size}, ")).collect();
    let dictionary = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': ({shape})}}");
    let before = MAGIC.len() + 4;
    let length = (before + dictionary.len() + 1).next_multiple_of(ALIGNMENT) - before;
    out.write_all(&[MAGIC, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
    writeln!(out, "{dictionary:0$}", length - 1)?;
    match &array.values {
        Values::U8(values) => out.write_all(values),
        Values::F32(values) => values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes())),
        Values::F64(values) => values.iter().try_for_each(|value| out.write_all(&value.to_le_bytes())),
    }
}

/// What follows a key of the header's dictionary.
fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    Some(text.split_once(key)?.1.split_once(':')?.1.trim_start())
}

fn header(text: &str) -> Option<Header> {
    let descr = field(text, "descr")?.split(['\'', '"']).nth(1)?;
    let [order, kind, ..] = *descr.as_bytes() else { return None };
    let size = descr.get(2..)?.split('[').next()?.parse().ok()?;
    let sizes = field(text, "shape")?.strip_prefix('(')?.split_once(')')?.0.split(',');
    let sizes = sizes.map(|size| size.trim().trim_end_matches('L')).filter(|size| !size.is_empty());
    Some(Header {
        encoding: Encoding { kind, size, big_endian: order == b'>' },
        step: STEPS.into_iter().find(|(unit, _)| descr.ends_with(unit)).map(|(_, step)| step),
        fortran_order: field(text, "fortran_order")?.starts_with("True"),
        shape: sizes
            .map(|size| size.parse().ok())
            .collect::<Option<_>>()
            .filter(|shape: &Vec<_>| shape.len() <= 32)?,
    })
}
