//! Columns that the user gave no role, and that split just where a change lies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::io::UnusedColumn;
use crate::linalg::dot;
use crate::measure::Turn;

/// A column splits at a change if it explains over this share of who lies on which side.
const LEAST_SHARE: f64 = 0.5;

/// An unused column that differs on the two sides of a change, and so may be its cause.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confound {
    /// The column's name.
    pub column: String,
    /// The index of the change.
    pub index: usize,
    /// Its commonest value before the change, or the median of numbers.
    pub before: String,
    /// The same after it.
    pub after: String,
}

/// A scan's cell and time, and whether that is after the change.
struct Scan<'a> {
    cell: &'a str,
    time: f64,
    is_after: f64,
}

/// The confounds of a change, between its neighbours.
pub(crate) fn find(input: &Input, &Turn { index, ref within, .. }: &Turn) -> Vec<Confound> {
    let layout = input.series.layout();
    let confound = |UnusedColumn { name, cells }: &UnusedColumn| {
        let scans = Vec::from_iter(cells.iter().zip(&layout.time_of).filter_map(|(cell, &time)| {
            let (cell, time) = (cell.as_deref()?, Some(time as usize).filter(|time| within.contains(time))?);
            Some(Scan { cell, time: layout.times[time].position, is_after: f64::from(time >= index) })
        }));
        let [before, after] = split(&scans)?;
        Some(Confound { column: name.clone(), index, before: before.to_owned(), after: after.to_owned() })
    };
    input.summary.account.unused.iter().filter_map(confound).collect()
}

/// The typical cell on each side, if the cells tell the sides apart.
fn split<'a>(scans: &[Scan<'a>]) -> Option<[&'a str; 2]> {
    let sides = Vec::from_iter(scans.iter().map(|scan| scan.is_after));
    let numbers: Option<Vec<f64>> = scans.iter().map(|scan| scan.cell.parse().ok()).collect();
    if let Some(numbers) = numbers {
        // A number that merely grows with time, such as the age in months, splits everywhere and nowhere.
        let by_time = shared_variance(&numbers, &Vec::from_iter(scans.iter().map(|scan| scan.time)));
        let median = |side: f64| {
            let mut own = Vec::from_iter(numbers.iter().zip(scans).filter(|own| own.1.is_after == side));
            own.sort_by(|a, b| a.0.total_cmp(b.0));
            own[own.len() / 2].1.cell
        };
        return (shared_variance(&numbers, &sides) > by_time.max(LEAST_SHARE))
            .then(|| [0.0, 1.0].map(median));
    }
    let mut counts = BTreeMap::<&str, [f64; 2]>::new();
    scans.iter().for_each(|scan| counts.entry(scan.cell).or_default()[scan.is_after as usize] += 1.0);
    let after = Vec::from_iter(scans.iter().map(|scan| counts[scan.cell]).map(|[a, b]| b / (a + b)));
    // Adjusted as R² is, so that a column of ids explains nothing.
    let left = (1.0 - shared_variance(&after, &sides)) * (scans.len() - 1) as f64;
    let commonest =
        |side: usize| counts.iter().max_by(|a, b| a.1[side].total_cmp(&b.1[side])).map(|own| *own.0);
    let splits =
        counts.len() < scans.len() && left < (1.0 - LEAST_SHARE) * (scans.len() - counts.len()) as f64;
    Some([commonest(0)?, commonest(1)?]).filter(|_| splits)
}

/// The squared correlation; NaN, which passes no comparison, if either is constant.
fn shared_variance(a: &[f64], b: &[f64]) -> f64 {
    let [a, b] = [a, b].map(|values| {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        Vec::from_iter(values.iter().map(|value| value - mean))
    });
    dot(&a, &b).powi(2) / (dot(&a, &a) * dot(&b, &b))
}
