//! Numbers stored as bytes.

use crate::Values;
use crate::error::{ReadError, Result};

/// How each number is stored.
#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    /// NumPy's letter: `b`, `u`, `i` or `f`.
    pub kind: u8,
    pub size: usize,
    pub big_endian: bool,
}

impl Encoding {
    pub fn decode(self, stored: impl AsRef<[u8]> + Into<Vec<u8>>) -> Result<Values> {
        use Values::{F32, F64, U8};
        let bytes = stored.as_ref();
        Ok(match (self.kind, self.size) {
            (b'b' | b'u', 1) => U8(stored.into()),
            (b'i', 1) => F32(self.each(bytes, |b| i8::from_le_bytes(b).into())),
            (b'u', 2) => F32(self.each(bytes, |b| u16::from_le_bytes(b).into())),
            (b'i', 2) => F32(self.each(bytes, |b| i16::from_le_bytes(b).into())),
            (b'f', 2) => F32(self.each(bytes, |b| half::f16::from_le_bytes(b).into())),
            (b'f', 4) => F32(self.each(bytes, f32::from_le_bytes)),
            (b'u', 4) => F64(self.each(bytes, |b| u32::from_le_bytes(b).into())),
            (b'i', 4) => F64(self.each(bytes, |b| i32::from_le_bytes(b).into())),
            (b'u', 8) => F64(self.each(bytes, |b| u64::from_le_bytes(b) as f64)),
            (b'i', 8) => F64(self.each(bytes, |b| i64::from_le_bytes(b) as f64)),
            (b'f', 8) => F64(self.each(bytes, f64::from_le_bytes)),
            (kind, size) => {
                let found = format!("numbers of type {}{size} are not supported", kind.escape_ascii());
                return Err(crate::ErrorKind::Unsupported
                    .error(found, "save real numbers, as with array.astype(float)"));
            }
        })
    }

    pub fn each<const SIZE: usize, T>(
        self,
        bytes: &[u8],
        from_little_endian: impl Fn([u8; SIZE]) -> T,
    ) -> Vec<T> {
        let convert = |&(mut number): &[u8; SIZE]| {
            if self.big_endian {
                number.reverse();
            }
            from_little_endian(number)
        };
        bytes.as_chunks().0.iter().map(convert).collect()
    }
}

/// Splits off the next so many bytes.
pub fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    bytes.split_off(..count).ok_or_else(|| ReadError::damaged("the data end sooner than their header says"))
}
