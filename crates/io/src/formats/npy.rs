//! NumPy's `.npy`.

use super::binary::{Encoding, take};
use crate::error::{ErrorKind, ReadError, Result};
use crate::{Array, limits};

pub const MAGIC: &[u8] = b"\x93NUMPY";

struct Header {
    encoding: Encoding,
    fortran_order: bool,
    shape: Vec<usize>,
}

pub fn parse(mut bytes: &[u8]) -> Result<Array> {
    let version = take(&mut bytes, MAGIC.len() + 2)?[MAGIC.len()];
    let length = take(&mut bytes, if version == 1 { 2 } else { 4 })?;
    let length = length.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    let text = String::from_utf8_lossy(take(&mut bytes, length)?);
    if field(&text, "descr").is_some_and(|descr| descr.starts_with('[') || descr.starts_with("'|O")) {
        let found = "the array holds records or pickled objects";
        return Err(ErrorKind::Unsupported.error(found, "save plain numbers, as with numpy.stack(matrices)"));
    }
    let Header { encoding, fortran_order, shape } =
        header(&text).ok_or_else(|| ReadError::damaged("the array's header cannot be read"))?;
    let count = limits::CELLS.product(&shape)?;
    let values = encoding.decode(take(&mut bytes, count.saturating_mul(encoding.size))?)?;
    if fortran_order { Array::column_major(&shape, values) } else { Array::new(&shape, values) }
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
        fortran_order: field(text, "fortran_order")?.starts_with("True"),
        shape: sizes
            .map(|size| size.parse().ok())
            .collect::<Option<_>>()
            .filter(|shape: &Vec<_>| shape.len() <= 32)?,
    })
}
