//! Zip archives, and among them NumPy's and SciPy's `.npz`.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::npy;
use super::sparse::Sparse;
use super::variables::{Value, Variables};
use crate::error::{ErrorKind, ReadError, Result};
use crate::file::Limited;
use crate::limits;

pub const MAGIC: &[u8] = b"PK\x03\x04";

pub struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

impl<'a> Archive<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(ReadError::damaged)?;
        limits::LOADED.check(archive.decompressed_size().unwrap_or(0))?;
        Ok(Self(archive))
    }

    pub fn has(&self, ending: &str) -> bool {
        self.0.file_names_raw().any(|name| name.ends_with(ending.as_bytes()))
    }

    /// Expands each member in turn, which proves its checksum and its stated size.
    pub fn for_each(&mut self, mut visit: impl FnMut(&str, &[u8]) -> Result<()>) -> Result<()> {
        let mut total = 0;
        for index in 0..self.0.len() {
            let member = self.0.by_index(index).map_err(ReadError::damaged)?;
            let (name, size) = (member.name().map_err(ReadError::damaged)?.into_owned(), member.size());
            let mut bytes = Vec::new();
            Limited::new(member.take(size.saturating_add(1)), limits::LOADED).read_to_end(&mut bytes)?;
            if bytes.len() as u64 != size {
                return Err(ReadError::damaged(format!("{name} is not of its stated size")));
            }
            total += size;
            limits::LOADED.check(total)?;
            visit(&name, &bytes)?;
        }
        Ok(())
    }

    pub fn arrays(mut self) -> Result<Variables> {
        let mut all = Vec::new();
        self.for_each(|name, bytes| {
            if let Some(name) = name.strip_suffix(".npy") {
                all.push((name.to_owned(), npy::parse(bytes.to_vec())?));
            }
            Ok(())
        })?;
        Ok(sparse(&all)?.map_or(Variables { all, time_is_last: false }, |sparse| {
            Variables::single(Value::Sparse(sparse))
        }))
    }
}

/// The matrix that `scipy.sparse.save_npz` spread over several arrays, if these are they.
fn sparse(all: &[(String, Value)]) -> Result<Option<Sparse>> {
    let find = |wanted: &str| all.iter().find(|(name, _)| name == wanted).map(|(_, value)| value);
    let numbers = |name: &str| match find(name) {
        Some(Value::Dense(array)) => Ok(array.clone().into_rows()),
        _ => Err(ReadError::damaged(format!("the sparse matrix has no real numbers in {name:?}"))),
    };
    let (Some(Value::Texts(format)), Some(_)) = (find("format"), find("shape")) else { return Ok(None) };
    let (&[rows, columns], data) = (&numbers("shape")?[..], numbers("data")?) else {
        return Err(
            ErrorKind::Unsupported.error("the sparse array is not a matrix", "save one file per snapshot")
        );
    };
    let shape = [rows as usize, columns as usize];
    let matrix = match format.concat().as_str() {
        layout @ ("csr" | "csc") => {
            Sparse::compressed(shape, &numbers("indptr")?, &numbers("indices")?, &data, layout == "csr")
        }
        "coo" => {
            let places = numbers("coords")
                .or_else(|_| Ok::<_, ReadError>([numbers("row")?, numbers("col")?].concat()))?;
            if places.len() != 2 * data.len() {
                return Err(ReadError::damaged("the index of a sparse matrix does not fit its entries"));
            }
            Sparse::new(shape, (0..data.len()).map(|at| (places[at], places[data.len() + at], data[at])))
        }
        other => Err(ErrorKind::Unsupported
            .error(format!("the sparse layout {other:?} is not supported"), "save matrix.tocsr()")),
    };
    matrix.map(Some)
}
