//! Inner products of cells for sixteen rows at a time, laid out so that a permutation only has to add.

use rayon::prelude::*;

use crate::Features;

pub(crate) const LANES: usize = 16;
/// The pairs of cells times rows that one family may cost a permutation. It keeps the work in cache.
const MOST_PRODUCTS: usize = 1 << 18;
/// Even a long frame keeps this many rows.
const LEAST_ROWS: usize = 64;

/// One number for each row of a tile.
pub(crate) type Lanes = [f32; LANES];

#[inline(always)]
pub(crate) fn lanewise(a: Lanes, b: Lanes, combine: impl Fn(f32, f32) -> f32) -> Lanes {
    let mut out = a;
    for lane in 0..LANES {
        out[lane] = combine(a[lane], b[lane]);
    }
    out
}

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
        let mut products = vec![[0.0; LANES]; pair(cells, 0)];
        for (lane, gram) in families.iter().map(Features::gram).enumerate() {
            for (s, t) in pairs(cells) {
                products[pair(s, t)][lane] = gram[(s, t)] as f32;
            }
        }
        let mut tile = Self::centred(products, cells);
        tile.divide(tile.mean_squares(cells).map(f32::sqrt));
        tile
    }

    /// A lane for each of the family's rows that has much to say in any order, and which rows those are.
    pub fn of_rows(features: &Features) -> (Vec<Self>, Vec<usize>) {
        let cells = features.values.ncols();
        let build = |rows: &[usize]| -> Vec<Self> {
            rows.par_chunks(LANES).map(|rows| Self::centred(row_products(features, rows), cells)).collect()
        };
        let squares =
            |tiles: &[Self]| -> Vec<f32> { tiles.iter().flat_map(|tile| tile.mean_squares(cells)).collect() };
        let mut rows: Vec<usize> = (0..features.rows()).collect();
        let energies = features.row_energies();
        rows.retain(|&row| energies[row] > 0.0);
        rows.sort_by(|&a, &b| energies[b].total_cmp(&energies[a]));
        rows.truncate((MOST_PRODUCTS / pair(cells, 0)).max(LEAST_ROWS).next_multiple_of(LANES));
        let mut tiles = build(&rows);
        // A row's own mean square includes its change, so it only counts half.
        let common = squares(&tiles).iter().sum::<f32>() / rows.len() as f32;
        for tile in &mut tiles {
            tile.divide(tile.mean_squares(cells).map(|own| own.midpoint(common).sqrt()));
        }
        (tiles, rows)
    }

    fn centred(mut products: Vec<Lanes>, cells: usize) -> Self {
        let add = |a, b| lanewise(a, b, |a, b| a + b);
        let mut margins = vec![[0.0; LANES]; cells];
        for (s, t) in pairs(cells) {
            margins[s] = add(margins[s], products[pair(s, t)]);
            margins[t] = add(margins[t], products[pair(s, t)]);
        }
        let others = (cells as f32 - 2.0).max(1.0);
        let overall = margins.iter().copied().fold([0.0; LANES], add).map(|sum| sum / (others + 1.0));
        for (s, t) in pairs(cells) {
            let mean = lanewise(add(margins[s], margins[t]), overall, |both, all| (both - all) / others);
            products[pair(s, t)] = lanewise(products[pair(s, t)], mean, |product, mean| product - mean);
        }
        Self(products)
    }

    fn mean_squares(&self, cells: usize) -> Lanes {
        let squares = self.0.iter().fold([0.0; LANES], |sum, &next| lanewise(sum, next, |s, n| s + n * n));
        squares.map(|sum| sum / (pair(cells, 0) - cells).max(1) as f32)
    }

    fn divide(&mut self, spreads: Lanes) {
        let factors = spreads.map(|spread| if spread > 0.0 { spread.recip() } else { 0.0 });
        self.0.iter_mut().for_each(|products| *products = lanewise(*products, factors, |a, b| a * b));
    }

    /// The sum over all pairs within each stretch of up to `longest` positions, at `stretch(end, length)`.
    /// `places` has the pair of each position with the ones before it, nearest first.
    #[inline(always)]
    pub fn sum_stretches(&self, places: &[u32], longest: usize, sums: &mut [Lanes]) {
        let mut places = places;
        for last in 1..sums.len() / longest {
            let (before, now) = sums[(last - 1) * longest..].split_at_mut(longest);
            let (mine, rest) = places.split_at(last.min(longest - 1));
            let mut with_last = [0.0; LANES];
            for ((&place, &shorter), sum) in mine.iter().zip(&*before).zip(&mut now[1..]) {
                with_last = lanewise(with_last, self.0[place as usize], |a, b| a + b);
                *sum = lanewise(shorter, with_last, |a, b| a + b);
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
    let mut values = vec![[0.0; LANES]; cells * width];
    for (cell, column) in features.cells().enumerate() {
        for (lane, row) in rows.iter().enumerate() {
            let own = column[row * width..][..width].iter();
            values[cell * width..].iter_mut().zip(own).for_each(|(lanes, &value)| lanes[lane] = value);
        }
    }
    let mut products = vec![[0.0; LANES]; pair(cells, 0)];
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (t, later) in values.chunks_exact(width).enumerate() {
                for (earlier, product) in values.chunks_exact(width).take(t).zip(&mut products[pair(0, t)..])
                {
                    let mut sum = [0.0; LANES];
                    for (&a, &b) in earlier.iter().zip(later) {
                        sum = lanewise(sum, lanewise(a, b, |a, b| a * b), |a, b| a + b);
                    }
                    *product = sum;
                }
            }
        },
    );
    products
}
