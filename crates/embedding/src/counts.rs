//! A segment's summed weights, and each component's Pearson residuals from the pooled ones.
//!
//! A bin's sum is expected to be the pooled one, with the effect that the next coarser sum shows in that bin.

use std::sync::Arc;

use blockshift_linalg::{lag_one, vectorised};
use rayon::prelude::*;

use crate::link::{Amount, Link};
use crate::pairs::PairIndex;
use crate::support::{Support, by_degree};
use crate::table::{Amounts, Table, columns_mut, even_starts};
use crate::tally::{Sums, Tally};
use crate::{BinnedSegment, Component, Residuals};

/// Block tables are close to the pooled one, so iterative proportional fitting settles in a few rounds.
const FITTING_ROUNDS: usize = 12;
/// The 97.5% point of the standardised autocorrelation of a node's presence, which is the runs test.
const RUNS_SCORE: f64 = 1.96;

/// The weights in each bin of a segment: by block, by node and community, and by pair.
pub struct Counts<'a> {
    pub(crate) segment: &'a BinnedSegment,
    pub(crate) link: Link,
    pub(crate) k: usize,
    pub(crate) layers: usize,
    /// Each row's node, and its community.
    pub(crate) rows: Vec<(u32, usize)>,
    pub(crate) index: Arc<PairIndex>,
    /// The features of that index that were counted. The others have no weight.
    pub(crate) kept: Vec<u32>,
    /// The share of the segment's weight that each bin is expected to hold.
    pub(crate) shares: Vec<f64>,
    pub(crate) tables: [Amounts; 3],
}

/// Sums the bins of a segment into the three tables.
pub(crate) fn fill(tables: &mut [Amounts; 3], tally: &Tally, segment: &BinnedSegment, link: Link) {
    let [blocks, communities, pairs] = tables.each_mut().map(Amounts::bins_mut);
    (blocks, communities, pairs, segment.bins()).into_par_iter().for_each(
        |([blocks, block_pairs], [communities, community_pairs], [pairs, pair_counts], bin)| {
            tally.add_weights(&bin.units, &mut Sums { blocks, communities, pairs });
            if link == Link::Identity {
                let mut sums = Sums { blocks: block_pairs, communities: community_pairs, pairs: pair_counts };
                tally.count_pairs(&bin.units, &mut sums);
            }
        },
    );
    tables.par_iter_mut().for_each(Amounts::pool);
}

impl Counts<'_> {
    /// Each node's weight towards each partner. In a large network only some nodes have a row, and in a sparse one
    /// only the pairs that occur have a feature.
    pub fn by_partner(&self) -> &Table {
        &self.tables[2].weights
    }

    /// The residuals of some `components`, which are given from the coarsest to the finest.
    pub fn into_residuals(self, components: &[Component]) -> Vec<Residuals> {
        let (segment, nodes) = (self.segment, Vec::from_iter(self.rows.iter().map(|row| row.0)));
        let support = Support::new(&self, false);
        let turnover = self.turnover(&support);
        let residuals = |(table, &component): (Table, &Component)| {
            let rows = if component.is_per_node() { table.rows() } else { 0 };
            Residuals { turnover, ..Residuals::new(component, nodes[..rows].to_vec(), table, segment) }
        };
        self.into_pearson(&support, components).into_par_iter().zip(components).map(residuals).collect()
    }

    /// The same before they are centred and scaled.
    pub(crate) fn into_pearson(mut self, support: &Support, components: &[Component]) -> Vec<Table> {
        let (rows, columns, bins) = (self.rows.len(), self.layers * self.k, self.shares.len());
        // The residuals of the ties, by far the largest table, are written over their weights.
        let mut ties = Some(std::mem::replace(&mut self.tables[2].weights, Table::zeros(vec![0], 0)));
        let (counts, zeros) = (&self, |rows, width| Table::zeros(even_starts(rows, width), bins));
        let constant = counts.constant_rows(1, &counts.tables[1].weights);
        let pearson = |&component: &Component| match component {
            Component::Total => filled(zeros(1, 1), |bin, out| counts.total(bin, out)),
            Component::Connectivity => {
                filled(zeros(1, counts.k * columns), |bin, out| counts.connectivity(bin, out))
            }
            Component::Degree => {
                filled(support.degrees.weights.clone(), |bin, out| counts.degrees(support, bin, out))
                    .without(&constant)
            }
            Component::Membership => {
                let kept = Vec::from_iter(support.cells.iter().map(|cell| cell.feature));
                let table = Table::zeros_at(even_starts(rows, columns), &kept, bins);
                filled(table, |bin, out| counts.membership(support, bin, out)).without(&constant)
            }
            Component::Ties => {
                let weights = ties.take().expect("no component is given twice");
                let constant = counts.constant_rows(2, &weights);
                filled(weights, |bin, out| counts.ties(support, bin, out)).without(&constant)
            }
            Component::Tangent => unreachable!("it is not made from counts"),
        };
        components.iter().map(pearson).collect()
    }

    /// The share of the nodes that come or go: whose absences follow each other more than by chance.
    fn turnover(&self, support: &Support) -> f64 {
        // Measurements may cancel in a degree.
        let table = if self.link == Link::Log { &support.degrees.weights } else { &self.tables[1].weights };
        let presence = |row| {
            let (features, bins) = (table.features_of(row), 0..self.shares.len());
            let is_present = |bin| {
                table.values.col_as_slice(bin)[features.clone()]
                    .iter()
                    .fold(false, |any, &own| any | (own != 0.0))
            };
            Vec::from_iter(bins.map(|bin| f64::from(is_present(bin))))
        };
        let rows = (0..table.rows()).filter(|&row| !table.features_of(row).is_empty());
        let seen = rows.map(presence).filter(|presence| presence.contains(&1.0));
        let scores = Vec::from_iter(seen.map(|presence| lag_one(&presence) * (presence.len() as f64).sqrt()));
        scores.iter().filter(|&&score| score > RUNS_SCORE).count() as f64 / scores.len().max(1) as f64
    }

    /// Others' changes move what is expected of a node, but one whose own `weights` in a table stay put has not changed. A
    /// silent one has no residual anyway.
    fn constant_rows(&self, table: usize, weights: &Table) -> Vec<usize> {
        let pooled = |row: usize| &self.tables[table].pooled[0][weights.features_of(row)];
        let is_silent = |row: usize| self.link == Link::Log && pooled(row).iter().all(|&own| own == 0.0);
        (0..weights.rows()).filter(|&row| !is_silent(row) && self.is_constant(weights, row)).collect()
    }

    fn is_constant(&self, table: &Table, row: usize) -> bool {
        let per_unit = |bin: usize| {
            let units = self.segment.bins()[bin].units.len() as f32;
            table.values.col_as_slice(bin)[table.features_of(row)].iter().map(move |weight| weight / units)
        };
        self.shares.len() > 1 && (1..self.shares.len()).all(|bin| per_unit(bin).eq(per_unit(0)))
    }

    /// How strongly a bin shows the pooled block pattern. Noise shrinks all of a scan's correlations by one
    /// factor, and that must not look like nodes changing their place.
    fn gain(&self, bin: usize) -> f32 {
        let blocks = self.tables[0].bin(bin).all().zip(self.tables[0].pooled().all());
        let (shared, whole) = blocks.fold((0.0, f32::MIN_POSITIVE), |(shared, whole), (now, pooled)| {
            (shared + now.weight * pooled.rate(), whole + now.pairs * pooled.rate().powi(2))
        });
        (shared / whole).clamp(0.0, 2.0)
    }

    fn effect(&self, pooled: Amount, observed: Amount, gain: f32) -> f32 {
        self.link.effect(self.link.guess(pooled, observed.pairs, gain), observed)
    }

    #[inline]
    fn expected(&self, pooled: Amount, pairs: f32, gain: f32, effect: f32) -> f32 {
        self.link.apply(self.link.guess(pooled, pairs, gain), pairs, effect)
    }

    fn block_effects(&self, bin: usize, gain: f32) -> Vec<f32> {
        let blocks = self.tables[0].pooled().all().zip(self.tables[0].bin(bin).all());
        blocks.map(|(pooled, observed)| self.effect(pooled, observed, gain)).collect()
    }

    fn totals(&self, bin: usize) -> (Amount, Amount) {
        (self.tables[0].pooled().all().sum(), self.tables[0].bin(bin).all().sum())
    }

    /// Activity varies by factors, so counts are compared on the log scale. Every edge was counted at both ends.
    fn total(&self, bin: usize, out: &mut [f32]) {
        let (pooled, observed) = self.totals(bin);
        let expected = pooled.weight * self.shares[bin] as f32;
        out[0] = std::f32::consts::FRAC_1_SQRT_2
            * match self.link {
                Link::Log => expected.sqrt() * ((observed.weight + 1.0) / (expected + 1.0)).ln(),
                Link::Identity => self.link.residual(observed, self.link.guess(pooled, observed.pairs, 1.0)),
            };
    }

    fn degrees(&self, Support { degrees, .. }: &Support, bin: usize, out: &mut [f32]) {
        let ((pooled, observed), gain) = (self.totals(bin), self.gain(bin));
        let effect = self.effect(pooled, observed, gain);
        for ((out, pooled), observed) in
            out.iter_mut().zip(degrees.pooled().all()).zip(degrees.bin(bin).all())
        {
            *out = self.link.residual(observed, self.expected(pooled, observed.pairs, gain, effect));
        }
    }

    /// The pooled block table is fitted to the bin's row and column sums in turn.
    fn connectivity(&self, bin: usize, out: &mut [f32]) {
        let (link, observed, columns) = (self.link, self.tables[0].bin(bin), self.layers * self.k);
        for ((out, pooled), observed) in out.iter_mut().zip(self.tables[0].pooled().all()).zip(observed.all())
        {
            *out = link.guess(pooled, observed.pairs, 1.0);
        }
        for _ in 0..FITTING_ROUNDS {
            for (first, guesses) in (0..).step_by(self.k).zip(out.chunks_exact_mut(self.k)) {
                link.match_sum(guesses, observed.over(first..first + self.k));
            }
            for column in 0..columns {
                let places = (column..out.len()).step_by(columns);
                let guess = places.clone().map(|place| out[place]).sum();
                let effect = link.effect(guess, places.clone().map(|place| observed.at(place)).sum());
                places
                    .for_each(|place| out[place] = link.apply(out[place], observed.at(place).pairs, effect));
            }
        }
        out.iter_mut().zip(observed.all()).for_each(|(out, observed)| *out = link.residual(observed, *out));
    }

    /// A node's pooled weights get the effects of its community's blocks, and then that of its own degree.
    fn membership(&self, Support { cells, degrees, .. }: &Support, bin: usize, out: &mut [f32]) {
        let (link, gain, pooled, observed) =
            (self.link, self.gain(bin), self.tables[1].pooled(), self.tables[1].bin(bin));
        let (effects, mut guesses) = (self.block_effects(bin, gain), out.iter_mut());
        let mut effects = by_degree(cells, |cell| {
            let feature = cell.feature as usize;
            let guess = self.expected(
                pooled.at(feature),
                observed.at(feature).pairs,
                gain,
                effects[cell.block as usize],
            );
            guesses.next().into_iter().for_each(|out| *out = guess);
            guess
        });
        effects
            .iter_mut()
            .zip(degrees.bin(bin).all())
            .for_each(|(own, degree)| *own = link.effect(*own, degree));
        let amounts = Vec::from_iter(out.iter_mut().zip(cells).map(|(out, cell)| {
            let own = observed.at(cell.feature as usize);
            *out = link.apply(*out, own.pairs, effects[cell.degree as usize]);
            own
        }));
        vectorised(
            #[inline(always)]
            || out.iter_mut().zip(&amounts).for_each(|(out, &observed)| *out = link.residual(observed, *out)),
        );
    }

    /// All of a node's pairs are divided by the spread of its degree. A scale taken from a pair's own pooled
    /// weight would make pairs that last look different in the middle of a series than at its ends.
    fn ties(&self, Support { cells, degrees, cell_of_pair }: &Support, bin: usize, weights: &mut [f32]) {
        let ([_, coarser, table], gain) = (&self.tables, self.gain(bin));
        let cells = cells.iter().take(cell_of_pair.last().map_or(0, |&last| last as usize + 1));
        let (mut scales, totals) = (vec![0.0; degrees.weights.values.nrows()], degrees.bin(bin));
        for own in
            (0..self.index.rows()).map(|row| degrees.weights.features_of(row)).filter(|own| !own.is_empty())
        {
            scales[own.clone()].fill(self.link.spread(totals.over(own).sum()).recip());
        }
        let (pooled, observed) = (coarser.pooled(), coarser.bin(bin));
        let factors = Vec::from_iter(cells.map(|cell| {
            let feature = cell.feature as usize;
            [self.effect(pooled.at(feature), observed.at(feature), gain), scales[cell.degree as usize]]
        }));
        let pooled = table.pooled().all().zip(table.pairs_in(bin));
        for ((weight, (pooled, &pairs)), &cell) in weights.iter_mut().zip(pooled).zip(cell_of_pair) {
            let [effect, scale] = factors.get(cell as usize).copied().unwrap_or_default();
            *weight = scale * (*weight - self.expected(pooled, pairs, gain, effect));
        }
    }
}

/// A table with each bin's column written.
pub(crate) fn filled(mut table: Table, write: impl Fn(usize, &mut [f32]) + Sync) -> Table {
    columns_mut(table.values.as_mut()).into_par_iter().enumerate().for_each(|(bin, out)| write(bin, out));
    table
}
