//! Each family's residuals: what a cell holds, against what the pooled cells and its coarser sums predict.

use std::ops::Range;

use crate::Family;
use crate::tally::{Amount, Counter, Table};

/// Keeps the residual of a rare tie from being huge.
const CONTINUITY: f32 = 0.5;
/// Block tables are small and close to the pooled one, so fitting their margins settles quickly.
const MARGIN_ROUNDS: usize = 12;

/// How a coarser change carries over to finer sums.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    /// Nonnegative weights scale, and their variance grows with their mean.
    Proportional,
    /// Signed weights shift, and their variance grows with the number of pairs.
    Additive,
}

impl Link {
    /// Scales or shifts the expected amounts until they add up to the observed ones.
    fn match_sum(self, expected: &mut [Amount], observed: &[Amount]) {
        let (have, want): (Amount, Amount) = (expected.iter().sum(), observed.iter().sum());
        let (scale, shift) = match self {
            Self::Proportional => (want.weight / have.weight.max(f32::MIN_POSITIVE), 0.0),
            Self::Additive => (1.0, (want.weight - have.weight) / want.pairs.max(1.0)),
        };
        expected.iter_mut().for_each(|amount| amount.weight = scale * amount.weight + shift * amount.pairs);
    }

    fn residual(self, observed: Amount, expected: Amount) -> f32 {
        let variance = if self == Self::Proportional { expected.weight } else { observed.pairs };
        (observed.weight - expected.weight) / (variance + CONTINUITY).sqrt()
    }

    /// The mean squared residual, in one of `cells` cells, of a node that has another community's shares.
    pub fn distance_between_rows(self, blocks: &Table, sizes: &[usize], cells: usize) -> f64 {
        let typical = |(row, &size): (&[Amount], &usize)| -> Vec<Amount> {
            let count = (size * cells) as f32;
            row.iter()
                .map(|amount| Amount { weight: amount.weight / count, pairs: amount.pairs / count })
                .collect()
        };
        let rows: Vec<Vec<Amount>> = blocks.rows().zip(sizes).map(typical).collect();
        let (mut sum, mut moves) = (0.0, 0.0);
        for (from, to) in (0..rows.len())
            .flat_map(|from| (0..rows.len()).map(move |to| (from, to)))
            .filter(|(from, to)| from != to)
        {
            let mut other: Vec<Amount> = rows[to]
                .iter()
                .zip(&rows[from])
                .map(|(&other, &own)| self.carry_over(other, own, 1.0))
                .collect();
            self.match_sum(&mut other, &rows[from]);
            // Residuals are taken against the mean of before and after, and so are half the move.
            let half = |(&own, other): (&Amount, Amount)| {
                self.residual(own, Amount { weight: own.weight.midpoint(other.weight), ..own })
            };
            let squares: f32 = rows[from].iter().zip(other).map(half).map(|half| 4.0 * half * half).sum();
            sum += (sizes[from] * sizes[to]) as f64 * f64::from(squares);
            moves += (sizes[from] * sizes[to]) as f64;
        }
        sum / f64::max(moves, 1.0)
    }

    /// The pooled amount, as a first guess at the observed one.
    fn carry_over(self, pooled: Amount, observed: Amount, contrast: f32) -> Amount {
        match self {
            Self::Proportional => pooled,
            Self::Additive => Amount { weight: contrast * pooled.per_pair() * observed.pairs, ..observed },
        }
    }
}

/// A table of rows, and the same summed over the rows of each community.
struct Level {
    rows: Table,
    blocks: Table,
}

/// One cell's amounts towards buckets and towards whole communities.
pub(crate) struct Sums {
    by_bucket: Level,
    by_community: Level,
    units: usize,
}

impl Sums {
    pub fn new(table: Table, units: usize, counter: &Counter, k: usize) -> Self {
        let level = |rows: Table| Level { blocks: rows.merge_rows(&counter.community_of_row, k), rows };
        let by_community = level(table.merge_columns(&counter.groups));
        Self { by_bucket: level(table), by_community, units }
    }
}

/// The pooled sums that every cell of a frame is compared with.
pub(crate) struct Baseline<'a> {
    pub link: Link,
    pub counter: &'a Counter<'a>,
    pub watched: usize,
    pub k: usize,
    pub pooled: Sums,
}

impl Baseline<'_> {
    /// The rows of a family, and the features in each.
    pub fn shape(&self, family: Family) -> (usize, usize) {
        let groups = self.counter.groups.len();
        match family {
            Family::Total => (1, 1),
            Family::Degree => (self.watched, groups / self.k),
            Family::Connectivity => (1, self.k * groups),
            Family::Membership => (self.watched, groups),
            Family::Ties => (self.watched, self.pooled.by_bucket.rows.columns),
        }
    }

    pub fn residuals(&self, family: Family, cell: &Sums, out: &mut [f32]) {
        let (pooled, contrast) = (&self.pooled, self.contrast(cell));
        match family {
            Family::Total => out[0] = self.total(cell),
            Family::Degree => self.degrees(cell, contrast, out),
            Family::Connectivity => self.connectivity(&cell.by_community.blocks, out),
            Family::Membership => {
                self.shares(&cell.by_community, &pooled.by_community, &self.directions(), contrast, out);
            }
            Family::Ties => {
                self.shares(&cell.by_bucket, &pooled.by_bucket, &self.counter.groups, contrast, out)
            }
        }
    }

    fn directions(&self) -> Vec<Range<usize>> {
        (0..self.counter.groups.len()).step_by(self.k).map(|start| start..start + self.k).collect()
    }

    /// How strongly a cell shows the pooled block pattern. Noise shrinks all of a scan's correlations by one
    /// factor, and that must not look like nodes changing their place.
    fn contrast(&self, cell: &Sums) -> f32 {
        let blocks = cell.by_community.blocks.amounts.iter().zip(&self.pooled.by_community.blocks.amounts);
        let (shared, whole) = blocks.fold((0.0, f32::MIN_POSITIVE), |(shared, whole), (now, pooled)| {
            (shared + now.weight * pooled.per_pair(), whole + now.pairs * pooled.per_pair().powi(2))
        });
        (shared / whole).clamp(0.0, 2.0)
    }

    fn total(&self, cell: &Sums) -> f32 {
        let total = |sums: &Sums| sums.by_community.blocks.amounts.iter().sum::<Amount>();
        let (observed, pooled) = (total(cell), total(&self.pooled));
        // Every edge was counted at both ends.
        std::f32::consts::FRAC_1_SQRT_2
            * match self.link {
                Link::Proportional => {
                    let expected = pooled.weight * cell.units as f32 / self.pooled.units as f32;
                    expected.sqrt() * ((observed.weight + 1.0) / (expected + 1.0)).ln()
                }
                Link::Additive => self.link.residual(observed, self.link.carry_over(pooled, observed, 1.0)),
            }
    }

    fn degrees(&self, cell: &Sums, contrast: f32, out: &mut [f32]) {
        let degrees = |sums: &Sums| sums.by_community.rows.merge_columns(&self.directions()).amounts;
        let (observed, mut expected) = (degrees(cell), degrees(&self.pooled));
        for (expected, &observed) in expected.iter_mut().zip(&observed) {
            *expected = self.link.carry_over(*expected, observed, contrast);
        }
        self.link.match_sum(&mut expected, &observed);
        self.write(&observed, &expected, out);
    }

    /// The pooled block table is fitted to the cell's row and column sums in turn.
    fn connectivity(&self, observed: &Table, out: &mut [f32]) {
        let pooled = self.pooled.by_community.blocks.amounts.iter().zip(&observed.amounts);
        let amounts =
            pooled.map(|(&pooled, &observed)| self.link.carry_over(pooled, observed, 1.0)).collect();
        let mut expected = Table { amounts, columns: observed.columns };
        let mut observed = observed.clone();
        for _ in 0..2 * MARGIN_ROUNDS {
            for (expected, observed) in
                expected.amounts.chunks_exact_mut(observed.columns).zip(observed.rows())
            {
                self.link.match_sum(expected, observed);
            }
            (expected, observed) = (transposed(&expected), transposed(&observed));
        }
        self.write(&observed.amounts, &expected.amounts, out);
    }

    /// A row's pooled shares, tilted as its whole community is in this cell, and scaled to the row's own sum
    /// within each of the `parts`.
    fn shares(&self, cell: &Level, pooled: &Level, parts: &[Range<usize>], contrast: f32, out: &mut [f32]) {
        let columns = cell.rows.columns;
        let tilt = |(now, usual): (&Amount, &Amount)| match self.link {
            Link::Proportional => now.weight / usual.weight.max(f32::MIN_POSITIVE),
            Link::Additive => now.per_pair() - contrast * usual.per_pair(),
        };
        let tilts: Vec<f32> = cell.blocks.amounts.iter().zip(&pooled.blocks.amounts).map(tilt).collect();
        let mut expected = vec![Amount::default(); columns];
        for (row, out) in out.chunks_exact_mut(columns).enumerate() {
            let tilts = &tilts[self.counter.community_of_row[row] as usize * columns..][..columns];
            let observed = cell.rows.row(row);
            let known = pooled.rows.row(row).iter().zip(observed).zip(tilts);
            for (expected, ((&usual, &observed), tilt)) in expected.iter_mut().zip(known) {
                *expected = self.link.carry_over(usual, observed, contrast);
                match self.link {
                    Link::Proportional => expected.weight *= tilt,
                    Link::Additive => expected.weight += tilt * observed.pairs,
                }
            }
            for part in parts {
                self.link.match_sum(&mut expected[part.clone()], &observed[part.clone()]);
            }
            self.write(observed, &expected, out);
        }
    }

    fn write(&self, observed: &[Amount], expected: &[Amount], out: &mut [f32]) {
        for ((out, &observed), &expected) in out.iter_mut().zip(observed).zip(expected) {
            *out = self.link.residual(observed, expected);
        }
    }
}

fn transposed(table: &Table) -> Table {
    let amounts = (0..table.columns).flat_map(|column| table.rows().map(move |row| row[column])).collect();
    Table { columns: table.rows().len(), amounts }
}
