//! Sparse matrices, as SciPy, MATLAB and Matrix Market hold them.

use crate::error::{ReadError, Result};
use crate::limits;

/// A matrix given by its entries: row, column and value.
#[derive(Debug)]
pub struct Sparse {
    pub shape: [usize; 2],
    pub entries: Vec<(u32, u32, f64)>,
}

impl Sparse {
    /// Takes indices from 0, as they were decoded.
    pub fn new(shape: [usize; 2], entries: impl Iterator<Item = (f64, f64, f64)>) -> Result<Self> {
        limits::NODES.check(shape[0].max(shape[1]))?;
        let index = |value: f64, size: usize| {
            (value.fract() == 0.0 && (0.0..size as f64).contains(&value)).then_some(value as u32)
        };
        let checked = entries
            .map(|(row, column, value)| Some((index(row, shape[0])?, index(column, shape[1])?, value)));
        let outside =
            || ReadError::damaged(format!("an entry lies outside the {} × {} matrix", shape[0], shape[1]));
        let entries: Vec<_> = checked.collect::<Option<_>>().ok_or_else(outside)?;
        limits::ISOLATED.check(shape[0].saturating_sub(2 * entries.len()))?;
        Ok(Self { shape, entries })
    }

    /// Takes compressed columns or, if `by_rows`, compressed rows.
    pub fn compressed(
        shape: [usize; 2],
        starts: &[f64],
        indices: &[f64],
        values: &[f64],
        by_rows: bool,
    ) -> Result<Self> {
        let fits = starts.len().checked_sub(1) == Some(shape[usize::from(!by_rows)]) && starts.is_sorted();
        if !fits || starts[starts.len() - 1] > indices.len().min(values.len()) as f64 {
            return Err(ReadError::damaged("the index of a sparse matrix does not fit its entries"));
        }
        let places = starts
            .windows(2)
            .enumerate()
            .flat_map(|(line, ends)| (ends[0] as usize..ends[1] as usize).map(move |at| (line as f64, at)));
        Self::new(
            shape,
            places.map(|(line, at)| {
                if by_rows { (line, indices[at], values[at]) } else { (indices[at], line, values[at]) }
            }),
        )
    }
}
