//! MATLAB's version 5 files, which it writes up to `-v7`.

use std::io::Read;

use flate2::read::ZlibDecoder;

use super::binary::{Encoding, take};
use super::sparse::Sparse;
use super::variables::{Value, Variables};
use crate::error::{ReadError, Result};
use crate::file::Limited;
use crate::{Array, Values, limits};

const HEADER: usize = 128;

// Types of element, and classes of array, as in "MAT-File Format".
const MATRIX: usize = 14;
const COMPRESSED: usize = 15;
const UTF8: usize = 16;
const CELL: usize = 1;
const STRUCT: usize = 2;
const CHAR: usize = 4;
const SPARSE: usize = 5;
const NUMERIC: std::ops::RangeInclusive<usize> = 6..=15;
const COMPLEX_FLAG: usize = 0x800;
const LOGICAL_FLAG: usize = 0x200;

/// The version in the header: 1 up to `-v7`, and 2 for `-v7.3`.
pub fn version(head: &[u8]) -> Option<u8> {
    match *head.get(HEADER - 4..HEADER)? {
        [0, version @ 1..=2, b'I', b'M'] | [version @ 1..=2, 0, b'M', b'I'] => Some(version),
        _ => None,
    }
}

pub fn parse(mut bytes: &[u8]) -> Result<Variables> {
    let big_endian = take(&mut bytes, HEADER)?.ends_with(b"MI");
    let mut file = Elements { bytes, big_endian };
    let (mut all, mut loaded) = (Vec::new(), 0);
    while !file.bytes.is_empty() {
        let mut element = file.next()?;
        let mut expanded = Vec::new();
        if element.kind == COMPRESSED {
            loaded +=
                Limited::new(ZlibDecoder::new(element.bytes), limits::LOADED).read_to_end(&mut expanded)?;
            limits::LOADED.check(loaded)?;
            element = Elements { bytes: &expanded, big_endian }.next()?;
        }
        let (name, value) = element.matrix(None, 0, &mut all)?;
        // MATLAB keeps the insides of its objects in a variable without a name.
        all.extend((!name.is_empty()).then_some((name, value)));
    }
    Ok(Variables { all, time_is_last: true })
}

struct Elements<'a> {
    bytes: &'a [u8],
    big_endian: bool,
}

struct Element<'a> {
    kind: usize,
    bytes: &'a [u8],
    big_endian: bool,
}

impl<'a> Elements<'a> {
    fn word(&mut self) -> Result<usize> {
        let bytes = take(&mut self.bytes, 4)?.iter();
        let shift = |word: usize, &byte: &u8| word << 8 | usize::from(byte);
        Ok(if self.big_endian { bytes.fold(0, shift) } else { bytes.rfold(0, shift) })
    }

    fn next(&mut self) -> Result<Element<'a>> {
        let tag = self.word()?;
        // Up to four bytes share eight with their tag.
        let (kind, size, block) =
            if tag >> 16 == 0 { (tag, self.word()?, 8) } else { (tag & 0xffff, tag >> 16, 4) };
        let bytes = take(&mut self.bytes, size)?;
        if kind != COMPRESSED {
            self.bytes = self.bytes.get(size.next_multiple_of(block) - size..).unwrap_or_default();
        }
        Ok(Element { kind, bytes, big_endian: self.big_endian })
    }

    fn numbers(&mut self) -> Result<Vec<f64>> {
        self.next()?.values().map(Values::into_f64)
    }
}

impl Element<'_> {
    fn values(&self) -> Result<Values> {
        let (kind, size) = match self.kind {
            1 => (b'i', 1),
            2 | UTF8 => (b'u', 1),
            3 => (b'i', 2),
            4 | 17 => (b'u', 2),
            5 => (b'i', 4),
            6 | 18 => (b'u', 4),
            7 => (b'f', 4),
            9 => (b'f', 8),
            12 => (b'i', 8),
            13 => (b'u', 8),
            other => return Err(ReadError::damaged(format!("an element has the unknown type {other}"))),
        };
        Encoding { kind, size, big_endian: self.big_endian }.decode(self.bytes)
    }

    /// An array and its name. The fields of a single structure join `all`, as `name.field`.
    fn matrix(
        &self,
        path: Option<&str>,
        depth: usize,
        all: &mut Vec<(String, Value)>,
    ) -> Result<(String, Value)> {
        limits::NESTING.check(depth)?;
        if self.kind != MATRIX {
            return Err(ReadError::damaged("a variable is not an array"));
        }
        let other = |kind| Ok((path.unwrap_or_default().to_owned(), Value::Other(kind)));
        if self.bytes.is_empty() {
            return other("empty");
        }
        let mut parts = Elements { bytes: self.bytes, big_endian: self.big_endian };
        let flags = parts.numbers()?.first().map_or(0, |&flags| flags as usize);
        if flags & 0xff > *NUMERIC.end() {
            return other("an object");
        }
        let shape: Vec<usize> = parts.numbers()?.into_iter().take(32).map(|size| size as usize).collect();
        let own_name = String::from_utf8_lossy(parts.next()?.bytes);
        let name = path.unwrap_or(&own_name).to_owned();
        let value = match (flags & 0xff, &shape[..]) {
            _ if flags & COMPLEX_FLAG != 0 => Value::Other("complex"),
            (CELL, _) => {
                let cell = |_| Ok(parts.next()?.matrix(None, depth + 1, &mut Vec::new())?.1);
                Value::List((0..limits::CELLS.product(&shape)?).map(cell).collect::<Result<_>>()?)
            }
            (STRUCT, [1, 1]) => {
                let length = parts.numbers()?.first().map_or(1, |&length| length as usize).max(1);
                for field in parts.next()?.bytes.chunks(length) {
                    let field: String = field
                        .iter()
                        .take_while(|&&byte| byte != 0)
                        .take(64)
                        .map(|&byte| char::from(byte))
                        .collect();
                    let variable =
                        parts.next()?.matrix(Some(&format!("{name:.256}.{field}")), depth + 1, all)?;
                    all.push(variable);
                }
                Value::Other("a structure")
            }
            (CHAR, &[rows, _]) => Value::Texts(parts.next()?.texts(rows)?),
            (SPARSE, &[rows, columns]) => {
                let (indices, starts) = (parts.numbers()?, parts.numbers()?);
                // MATLAB stores truth values as bytes, whatever type it states.
                let values =
                    if flags & LOGICAL_FLAG == 0 { parts.numbers()? } else { vec![1.0; indices.len()] };
                Value::Sparse(Sparse::compressed([rows, columns], &starts, &indices, &values, false)?)
            }
            (class, _) if NUMERIC.contains(&class) => {
                Value::Dense(Array::column_major(&shape, parts.next()?.values()?)?)
            }
            _ => Value::Other("a structure or object"),
        };
        Ok((name, value))
    }

    /// The rows of a character matrix.
    fn texts(&self, rows: usize) -> Result<Vec<String>> {
        let letters: Vec<char> = if self.kind == UTF8 {
            String::from_utf8_lossy(self.bytes).chars().collect()
        } else {
            let codes = self.values()?.into_f64().into_iter();
            codes.map(|code| char::from_u32(code as u32).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        };
        let row = |row: usize| {
            letters[row..].iter().step_by(rows).collect::<String>().trim_matches([' ', '\0']).to_owned()
        };
        Ok((0..rows.min(letters.len())).map(row).collect())
    }
}
