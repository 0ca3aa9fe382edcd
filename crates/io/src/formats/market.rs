//! Matrix Market.

use super::sparse::Sparse;
use super::variables::Value;
use crate::error::{ErrorKind, ReadError, Result, quoted};
use crate::{Array, Values, limits};

/// Network Repository writes the banner with one percent sign, or with two.
pub fn is_banner(head: &[u8]) -> bool {
    let marks = head.iter().take_while(|&&byte| byte == b'%').count();
    marks > 0 && head[marks..].get(..12).is_some_and(|word| word.eq_ignore_ascii_case(b"MatrixMarket"))
}

pub fn parse(text: &str) -> Result<Value> {
    let banner = text.lines().next().unwrap_or_default().to_lowercase();
    let says = |word: &str| banner.split_whitespace().any(|own| own == word);
    if says("complex") || says("hermitian") {
        return Err(ErrorKind::Unsupported.error("the matrix is complex", "save its real part, or its size"));
    }
    let mirror = [("symmetric", 1.0), ("skew-symmetric", -1.0)]
        .into_iter()
        .find(|kind| says(kind.0))
        .map(|kind| kind.1);
    let lines =
        (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty() && !line.starts_with('%'));
    let mut lines = lines.map(|(number, line)| numbers(line).map_err(|error| error.at_line(number)));
    let (rows, columns, stated) = match lines.next().transpose()? {
        Some([Some(rows), Some(columns), stated]) => (rows as usize, columns as usize, stated),
        _ => return Err(ReadError::damaged("the size of the matrix is missing")),
    };
    if says("array") {
        let values = lines.map(|line| Ok(line?[0].unwrap_or_default())).collect::<Result<_>>()?;
        return dense([rows, columns], values, mirror).map(Value::Dense);
    }
    let (mut entries, mut count) = (Vec::new(), 0.0);
    for line in lines {
        let (row, column, value) = match line? {
            [Some(row), Some(column), Some(value)] => (row - 1.0, column - 1.0, value),
            [Some(row), Some(column), None] if says("pattern") => (row - 1.0, column - 1.0, 1.0),
            _ => return Err(ReadError::damaged(format!("entry {} is incomplete", count + 1.0))),
        };
        entries.push((row, column, value));
        entries.extend(mirror.filter(|_| row != column).map(|sign| (column, row, sign * value)));
        count += 1.0;
    }
    if stated != Some(count) {
        return Err(ReadError::damaged(format!(
            "there are {count} entries, but the header promises {}",
            stated.unwrap_or_default()
        )));
    }
    Sparse::new([rows, columns], entries.into_iter()).map(Value::Sparse)
}

fn numbers(line: &str) -> Result<[Option<f64>; 3]> {
    let mut numbers = [None; 3];
    for (number, word) in numbers.iter_mut().zip(line.split_whitespace()) {
        *number =
            Some(word.parse().map_err(|_| ReadError::damaged(format!("{} is not a number", quoted(word))))?);
    }
    Ok(numbers)
}

/// Values come column by column; for a symmetric matrix, those of its lower half.
fn dense(shape: [usize; 2], values: Vec<f64>, mirror: Option<f64>) -> Result<Array> {
    let Some(sign) = mirror else { return Array::column_major(&shape, Values::F64(values)) };
    let (n, skipped) = (shape[0], usize::from(sign < 0.0));
    let cells = limits::CELLS.product(&[n, n])?;
    if values.len() + skipped * n != (cells + n) / 2 {
        return Err(ReadError::damaged(format!(
            "{} values do not fill half a matrix of {n} rows",
            values.len()
        )));
    }
    let mut full = vec![0.0; cells];
    for ((i, j), value) in (0..n).flat_map(|j| (j + skipped..n).map(move |i| (i, j))).zip(values) {
        (full[i * n + j], full[j * n + i]) = (sign * value, value);
    }
    Array::column_major(&shape, Values::F64(full))
}
