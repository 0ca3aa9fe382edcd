//! Each family's residuals: what a cell holds, against what the pooled cells and its coarser sums predict.

use std::ops::Range;

use crate::Family;
use crate::link::Link;
use crate::table::{Amount, Table, Tall, add_to};
use crate::tally::Counter;

/// Block tables are small and close to the pooled one, so fitting their margins settles quickly.
const MARGIN_ROUNDS: usize = 12;

/// A table of rows, and the same summed over the rows of each community.
struct Level {
    rows: Tall,
    blocks: Table,
}

/// One cell's amounts towards buckets and towards whole communities.
pub(crate) struct Sums {
    by_bucket: Level,
    by_community: Level,
    units: usize,
}

impl Sums {
    pub fn new(rows: Tall, units: usize, counter: &Counter, k: usize) -> Self {
        let (blocks, groups) = (rows.merge_rows(&counter.runs, k), &counter.groups);
        let by_community = Level { rows: rows.merge_columns(groups), blocks: blocks.merge_columns(groups) };
        Self { by_bucket: Level { rows, blocks }, by_community, units }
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
            Family::Ties => (self.watched, self.pooled.by_bucket.blocks.columns),
        }
    }

    /// Writes the first feature of every row, then the second, and so on.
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
                Link::Additive => {
                    self.link.residual(observed, self.link.carry_over(pooled, observed, 1.0).weight)
                }
            }
    }

    fn degrees(&self, cell: &Sums, contrast: f32, out: &mut [f32]) {
        let degrees = |sums: &Sums| -> Vec<Amount> {
            let merged = sums.by_community.rows.merge_columns(&self.directions());
            (0..merged.columns()).flat_map(|direction| merged.amounts(direction)).collect()
        };
        let (observed, mut expected) = (degrees(cell), degrees(&self.pooled));
        for (expected, &observed) in expected.iter_mut().zip(&observed) {
            *expected = self.link.carry_over(*expected, observed, contrast);
        }
        self.link.match_sum(&mut expected, &observed);
        let height = self.watched + self.k;
        for (first, out) in (0..).step_by(height).zip(out.chunks_exact_mut(self.watched)) {
            self.write(&observed[first..], &expected[first..], out);
        }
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
            (expected, observed) = (expected.transposed(), observed.transposed());
        }
        self.write(&observed.amounts, &expected.amounts, out);
    }

    /// A row's pooled shares, tilted as its whole community is in this cell, and scaled to the row's own sum
    /// within each of the `parts`.
    fn shares(&self, cell: &Level, pooled: &Level, parts: &[Range<usize>], contrast: f32, out: &mut [f32]) {
        let (link, rows) = (self.link, self.watched);
        let tilt = |now: Amount, usual: Amount| match link {
            Link::Proportional => now.weight / usual.weight.max(f32::MIN_POSITIVE),
            Link::Additive => now.per_pair() - contrast * usual.per_pair(),
        };
        let mut tilts = vec![0.0; self.counter.rows()];
        for part in parts {
            let out = &mut out[part.start * rows..part.end * rows];
            let mut have = vec![0.0; rows];
            for (column, expected) in part.clone().zip(out.chunks_exact_mut(rows)) {
                for (community, run) in &self.counter.runs {
                    let at = community * cell.blocks.columns + column;
                    tilts[run.clone()].fill(tilt(cell.blocks.amounts[at], pooled.blocks.amounts[at]));
                }
                link.expect(
                    pooled.rows.column(column),
                    cell.rows.column(column).1,
                    contrast,
                    &tilts,
                    expected,
                );
                add_to(&mut have, expected, 1.0);
            }
            let want = cell.rows.merge_columns(std::slice::from_ref(part));
            let corrections = link.corrections(have, want.column(0));
            for (column, expected) in part.clone().zip(out.chunks_exact_mut(rows)) {
                link.to_residuals(cell.rows.column(column), &corrections, expected);
            }
        }
    }

    fn write(&self, observed: &[Amount], expected: &[Amount], out: &mut [f32]) {
        for ((out, &observed), &expected) in out.iter_mut().zip(observed).zip(expected) {
            *out = self.link.residual(observed, expected.weight);
        }
    }
}
