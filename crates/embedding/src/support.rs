//! The features of a segment that have any weight. In a log most pairs are silent and most nodes absent, and the
//! residuals of those are zero in every bin.

use faer::Mat;
use rayon::prelude::*;

use crate::Counts;
use crate::link::Link;
use crate::table::{Amounts, Table, even_starts};

/// A node's weight towards one community in one layer.
pub(crate) struct Cell {
    pub feature: u32,
    /// The place of the degree that it is part of.
    pub degree: u32,
    /// Its feature in the table of blocks.
    pub block: u32,
}

/// The cells and degrees that are kept.
pub(crate) struct Support {
    pub cells: Vec<Cell>,
    /// The sums of those cells, for each node and layer.
    pub degrees: Amounts,
    /// For each of the pairs that were counted, the place of its cell. A silent pair may have none, and then has that of another.
    pub cell_of_pair: Vec<u32>,
}

impl Support {
    /// It has every feature if it is to be `whole`, and where zero is a measurement like any other.
    pub fn new(counts: &Counts, whole: bool) -> Self {
        let (table, k, layers, bins) = (&counts.tables[1], counts.k, counts.layers, counts.shares.len());
        let (is_whole, mut cells, mut places) =
            (whole || counts.link == Link::Identity, Vec::new(), Vec::new());
        for (place, pooled) in table.pooled[0].chunks_exact(k).enumerate() {
            let (degree, block) =
                (places.len() as u32, (counts.rows[place / layers].1 * layers + place % layers) * k);
            let cell =
                |to: usize| Cell { feature: (place * k + to) as u32, degree, block: (block + to) as u32 };
            cells.extend((0..k).filter(|&to| is_whole || pooled[to] != 0.0).map(cell));
            places.extend(cells.last().is_some_and(|last| last.degree == degree).then_some(place as u32));
        }
        let mut degrees = Amounts {
            weights: Table::zeros_at(even_starts(counts.rows.len(), layers), &places, bins),
            pairs: Mat::zeros(table.pairs.nrows() / k, bins),
            pooled: table
                .pooled
                .each_ref()
                .map(|own| by_degree(&cells, |cell| own.get(cell.feature as usize).copied().unwrap_or(0.0))),
        };
        degrees.bins_mut().into_par_iter().enumerate().for_each(|(bin, sums)| {
            let columns = [&table.weights.values, &table.pairs].map(|own| own.col_as_slice(bin));
            for (sums, column) in sums.into_iter().zip(columns).filter(|(sums, _)| !sums.is_empty()) {
                sums.copy_from_slice(&by_degree(&cells, |cell| column[cell.feature as usize]));
            }
        });
        let (groups, mut place) = (counts.index.groups(), 0);
        let cell_of = |&pair: &u32| {
            let is_past =
                |cell: &Cell| groups.get(cell.feature as usize + 1).is_some_and(|&end| end <= pair as usize);
            while place + 1 < cells.len() && is_past(&cells[place]) {
                place += 1;
            }
            place as u32
        };
        let cell_of_pair = counts.kept.iter().map(cell_of).collect();
        Self { cells, degrees, cell_of_pair }
    }
}

/// Adds up a value of the `cells` for each degree. The running sum starts again without a branch, which would be hard to guess.
#[inline]
pub(crate) fn by_degree(cells: &[Cell], mut value: impl FnMut(&Cell) -> f32) -> Vec<f32> {
    let (mut sums, mut sum, mut last) =
        (vec![0.0; cells.last().map_or(0, |last| last.degree as usize + 1)], 0.0_f32, 0);
    for cell in cells {
        let kept = sum.to_bits() & u32::from(cell.degree == last).wrapping_neg();
        (sum, last) = (f32::from_bits(kept) + value(cell), cell.degree);
        sums[last as usize] = sum;
    }
    sums
}
