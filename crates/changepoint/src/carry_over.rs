//! A test for a jump amid turnover.
//!
//! Where ties last, a jump is one large innovation, which is as large in any order of the bins. What marks an event
//! is that many nodes change at once, so this test flips the signs of nodes instead.

mod windows;

use std::f64::consts::SQRT_2;

use blockshift_embedding::{BinnedSegment, Cut, Table};
use blockshift_linalg::dense::multiply;
use blockshift_linalg::{Gram, RunSums, dot, median};
use blockshift_resample::{Randomisation, Sampler};
use faer::{Mat, MatRef};
use rand::RngExt;
use rayon::prelude::*;

use windows::{LEAST_SPLITS, Windows};

/// One table's loss of pattern at each candidate.
struct Losses {
    /// The split of each candidate, and its score.
    scores: Vec<(usize, f64)>,
    /// The nodes' parts in each candidate's loss, in columns of unit length.
    parts: Mat<f32>,
}

/// The share of the pattern that is lost across each split beyond the usual turnover, in units of its spread
/// over nodes.
pub struct CarryOver(Vec<Losses>);

impl CarryOver {
    /// The test at some `cuts` of a segment, with a channel for each table in which neighbours have anything in
    /// common.
    pub(crate) fn new(segment: &BinnedSegment, cuts: &[Cut], tables: &[&Table]) -> Option<Self> {
        let channels = tables.iter().map(|table| Losses::new(segment, cuts, table));
        let channels: Vec<Losses> = channels.filter(|losses| !losses.scores.is_empty()).collect();
        (!channels.is_empty()).then_some(Self(channels))
    }

    /// Each channel's largest score at the split before a bin.
    pub(crate) fn scores_at(&self, bin: usize) -> Vec<f64> {
        self.0.iter().map(|losses| losses.at(bin).fold(0.0, f64::max)).collect()
    }

    /// The evidence that a jump lies at the split before a bin: the sum of the squared scores of all widths.
    pub(crate) fn evidence_at(&self, bin: usize) -> f64 {
        self.0.iter().flat_map(|losses| losses.at(bin)).map(|score| score.max(0.0).powi(2)).sum()
    }
}

impl Losses {
    fn new(segment: &BinnedSegment, cuts: &[Cut], table: &Table) -> Self {
        let norms = table.values().col_iter().map(|bin| f64::from(bin.norm_l2()));
        let scales: Vec<f64> = norms.map(|norm| if norm > 0.0 { norm.recip() } else { 0.0 }).collect();
        let whole = cosines(table.values(), &scales);
        let mut all = Windows::all(scales.len());
        all.retain(|windows| windows.products(&whole).iter().all(|&product| product > 0.0));
        let widths = || all.chunk_by(|a, b| a.width == b.width).filter(|alike| alike.len() >= LEAST_SPLITS);
        let candidates: Vec<(Windows, f64)> =
            widths().flat_map(|alike| with_usual(alike, segment, &whole)).collect();

        let slopes: Vec<[f64; 4]> =
            candidates.iter().map(|(windows, usual)| windows.slopes(&whole, *usual)).collect();
        let of_node = |row: usize| -> Vec<f64> {
            let own = cosines(table.row(row), &scales);
            candidates
                .iter()
                .zip(&slopes)
                .map(|((windows, _), slopes)| dot(&windows.products(&own), slopes))
                .collect()
        };
        let nodes: Vec<Vec<f64>> = (0..table.rows()).into_par_iter().map(of_node).collect();
        let column = |at: usize| nodes.iter().map(move |parts| parts[at]);
        // Identical snapshots leave only rounding error.
        let length = |at: usize| column(at).map(|part| part * part).sum::<f64>().sqrt().max(1e-4);
        let lengths: Vec<f64> = (0..candidates.len()).map(length).collect();
        let sums: Vec<f64> = (0..candidates.len()).map(|at| column(at).sum::<f64>() / lengths[at]).collect();

        let (mut scores, mut tested, mut first) = (Vec::new(), Vec::new(), 0);
        for alike in widths() {
            let spread = spread(&sums[first..first + alike.len()]);
            for at in (first..first + alike.len())
                .filter(|&at| cuts.iter().any(|cut| cut.bin == candidates[at].0.at))
            {
                let ((windows, usual), score) = (candidates[at], sums[at] / spread);
                scores.push((
                    windows.at,
                    if windows.is_undone(&whole, usual, scales.len()) { score.min(0.0) } else { score },
                ));
                tested.push(at);
            }
            first += alike.len();
        }
        let parts = Mat::from_fn(nodes.len(), tested.len(), |node, at| {
            (nodes[node][tested[at]] / lengths[tested[at]]) as f32
        });
        Self { scores, parts }
    }

    fn at(&self, bin: usize) -> impl Iterator<Item = f64> {
        self.scores.iter().filter(move |(at, _)| *at == bin).map(|(_, score)| *score)
    }
}

/// What some features add to the cosines between the bins, given one over each bin's norm.
fn cosines(features: MatRef<f32>, scales: &[f64]) -> RunSums {
    let Gram(mut products) = Gram::of(features);
    for (t, scale) in scales.iter().enumerate() {
        products
            .col_as_slice_mut(t)
            .iter_mut()
            .zip(scales)
            .for_each(|(product, other)| *product *= scale * other);
    }
    Gram(products).run_sums()
}

/// Windows of one width, each with the median carry-over at its phase, over the time that it spans.
fn with_usual(alike: &[Windows], segment: &BinnedSegment, whole: &RunSums) -> Vec<(Windows, f64)> {
    let phase = |windows: &Windows| segment.bins()[windows.at].stratum;
    let distance = |windows: &Windows| windows.distance(segment.gaps());
    let rates: Vec<f64> = alike.iter().map(|own| own.carry_over(whole).powf(distance(own).recip())).collect();
    let usual = |own: &Windows| {
        let in_phase = alike.iter().zip(&rates).filter(|(other, _)| phase(other) == phase(own));
        median(in_phase.map(|(_, rate)| *rate)).min(1.0).powf(distance(own))
    };
    alike.iter().map(|own| (*own, usual(own))).collect()
}

/// The spread of the scores of one width. Each pair counts for both its nodes, and nodes may move together beyond
/// that. By chance a split gains pattern as often as it loses it, so the gains show the spread, and no jump hides it.
fn spread(scores: &[f64]) -> f64 {
    let gains = scores.iter().map(|score| score.min(0.0).powi(2)).sum::<f64>();
    (2.0 * gains / scores.len() as f64).sqrt().max(SQRT_2)
}

impl Randomisation for CarryOver {
    fn weights(&self) -> Vec<f64> {
        vec![1.0; self.0.len()]
    }

    fn sampler(&self) -> Sampler<'_> {
        let room =
            |losses: &Losses| (Mat::zeros(losses.parts.nrows(), 1), Mat::zeros(losses.scores.len(), 1));
        let mut rooms: Vec<(Mat<f32>, Mat<f32>)> = self.0.iter().map(room).collect();
        Box::new(move |mut generator, channels| {
            for ((losses, (signs, sums)), channel) in self.0.iter().zip(&mut rooms).zip(channels) {
                let Some(generator) = generator.as_deref_mut() else {
                    *channel = losses.scores.iter().map(|(_, score)| *score).fold(f64::MIN, f64::max);
                    continue;
                };
                for signs in signs.col_as_slice_mut(0).chunks_mut(64) {
                    let bits: u64 = generator.random();
                    (0..).zip(signs).for_each(|(bit, sign)| *sign = 1.0 - 2.0 * (bits >> bit & 1) as f32);
                }
                multiply(sums.as_mut(), losses.parts.transpose(), signs.as_ref(), 1.0);
                *channel = f64::from(sums.col_as_slice(0).iter().copied().fold(f32::MIN, f32::max));
            }
        })
    }
}
