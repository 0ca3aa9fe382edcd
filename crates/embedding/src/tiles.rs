//! Inner products of cells for sixteen rows at a time, laid out so that a permutation only has to add.

use rayon::prelude::*;

use crate::Features;
use crate::lanes::{LANES, Lanes};

/// The pairs of cells times rows that one family may cost a permutation. It keeps the work in cache.
const MOST_PRODUCTS: usize = 1 << 18;
/// Even a long frame keeps this many rows.
const LEAST_ROWS: usize = 64;

/// Where the product of two cells is kept.
pub(crate) fn pair(s: usize, t: usize) -> usize {
    s.max(t) * (s.max(t) + 1) / 2 + s.min(t)
}

/// The products of every pair of cells, without self-products and centred so that each cell's add up to
/// zero. Any sum of them then has mean zero under permutation, and the same for a window as for the rest.
#[derive(Debug, Clone)]
pub(crate) struct Tile(pub Vec<Lanes>);

impl Tile {
    /// A lane for each family as a whole, scaled to unit mean square.
    pub fn of_families(families: &[Features], cells: usize) -> Self {
        let mut products = vec![Lanes::default(); pair(cells, 0)];
        for (lane, gram) in families.iter().map(Features::gram).enumerate() {
            for (s, t) in pairs(cells) {
                products[pair(s, t)].0[lane] = gram[(s, t)] as f32;
            }
        }
        let mut tile = Self::centred(products, cells);
        tile.divide(tile.mean_squares(cells).map(f32::sqrt));
        tile
    }

    /// A lane for each of the family's rows that vary most, and which rows those are.
    pub fn of_rows(features: &Features) -> (Vec<Self>, Vec<usize>) {
        let cells = features.values.ncols();
        let mut rows: Vec<usize> = (0..features.rows()).collect();
        let energies = features.row_energies();
        rows.retain(|&row| energies[row] > 0.0);
        rows.sort_by(|&a, &b| energies[b].total_cmp(&energies[a]));
        rows.truncate((MOST_PRODUCTS / pair(cells, 0)).max(LEAST_ROWS).next_multiple_of(LANES));
        let mut tiles: Vec<Self> =
            rows.par_chunks(LANES).map(|rows| Self::centred(row_products(features, rows), cells)).collect();
        // A row's own mean square includes its change, so it only counts half.
        let common = tiles.iter().map(|tile| tile.mean_squares(cells).sum()).sum::<f32>() / rows.len() as f32;
        for tile in &mut tiles {
            tile.divide(tile.mean_squares(cells).map(|own| own.midpoint(common).sqrt()));
        }
        (tiles, rows)
    }

    fn centred(mut products: Vec<Lanes>, cells: usize) -> Self {
        let mut margins = vec![Lanes::default(); cells];
        for (s, t) in pairs(cells) {
            margins[s] = margins[s] + products[pair(s, t)];
            margins[t] = margins[t] + products[pair(s, t)];
        }
        let others = (cells as f32 - 2.0).max(1.0);
        let overall =
            margins.iter().copied().fold(Lanes::default(), |a, b| a + b).map(|sum| sum / (others + 1.0));
        for (s, t) in pairs(cells) {
            let mean = (margins[s] + margins[t]).combine(overall, |both, all| (both - all) / others);
            products[pair(s, t)] = products[pair(s, t)].combine(mean, |product, mean| product - mean);
        }
        Self(products)
    }

    fn mean_squares(&self, cells: usize) -> Lanes {
        let squares = self.0.iter().fold(Lanes::default(), |sum, &next| sum + next * next);
        squares.map(|sum| sum / (pair(cells, 0) - cells).max(1) as f32)
    }

    fn divide(&mut self, spreads: Lanes) {
        let factors = spreads.map(|spread| if spread > 0.0 { spread.recip() } else { 0.0 });
        self.0.iter_mut().for_each(|products| *products = *products * factors);
    }

    /// The sum over all pairs within each stretch of up to `longest` positions, at `stretch(end, length)`.
    /// `places` has the pair of each position with the ones before it, nearest first.
    #[inline(always)]
    pub fn sum_stretches(&self, places: &[u32], longest: usize, sums: &mut [Lanes]) {
        let mut places = places;
        for last in 1..sums.len() / longest {
            let (before, now) = sums[(last - 1) * longest..].split_at_mut(longest);
            let (mine, rest) = places.split_at(last.min(longest - 1));
            let mut with_last = Lanes::default();
            for ((&place, &shorter), sum) in mine.iter().zip(&*before).zip(&mut now[1..]) {
                with_last = with_last + self.0[place as usize];
                *sum = shorter + with_last;
            }
            places = rest;
        }
    }
}

/// Where [`Tile::sum_stretches`] puts the stretch of `length` positions that ends before `end`.
pub(crate) fn stretch(end: usize, length: usize, longest: usize) -> usize {
    (end - 1) * longest + length - 1
}

fn pairs(cells: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..cells).flat_map(|t| (0..t).map(move |s| (s, t)))
}

fn row_products(features: &Features, rows: &[usize]) -> Vec<Lanes> {
    let (cells, width) = (features.values.ncols(), features.width);
    let mut values = vec![Lanes::default(); cells * width];
    for (cell, column) in features.cells().enumerate() {
        for (lane, row) in rows.iter().enumerate() {
            let own = column[*row..].iter().step_by(features.rows());
            values[cell * width..].iter_mut().zip(own).for_each(|(lanes, &value)| lanes.0[lane] = value);
        }
    }
    pulp::Arch::new().dispatch(Products { values: &values, width })
}

/// The inner products of all pairs of cells, each of which has `width` of the `values`.
struct Products<'a> {
    values: &'a [Lanes],
    width: usize,
}

impl pulp::WithSimd for Products<'_> {
    type Output = Vec<Lanes>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Vec<Lanes> {
        let cells = self.values.chunks_exact(self.width);
        let mut products = vec![Lanes::default(); pair(cells.len(), 0)];
        for (t, later) in cells.clone().enumerate() {
            for (earlier, product) in cells.clone().take(t).zip(&mut products[pair(0, t)..]) {
                let mut sum = Lanes::default();
                for (&a, &b) in earlier.iter().zip(later) {
                    sum = sum + a * b;
                }
                *product = sum;
            }
        }
        products
    }
}
