//! A test for a jump amid turnover.
//!
//! Where ties last, a jump is one large innovation, which is as large in any order of the bins. What marks an event
//! is that many nodes change at once, so this test flips the signs of nodes instead.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use blockshift_embedding::{BinnedSegment, Cut, Table};
use blockshift_linalg::dense::{multiply, narrow};
use blockshift_linalg::{Gram, RunSums, median};
use blockshift_resample::{Randomisation, Sampler};
use faer::Mat;
use rand::RngExt;
use rayon::prelude::*;

use crate::candidates::lengths;

/// A median and a spread over fewer splits say too little.
const LEAST_SPLITS: usize = 5;
/// Windows are at most an eighth of the segment, so that the splits of a width are not all near one jump.
const WINDOWS: usize = 8;

/// Four windows A, B | C, D of one width around a split.
#[derive(Debug, Clone, Copy)]
struct Windows {
    at: usize,
    width: usize,
}

impl Windows {
    fn nth(self, window: usize) -> Range<usize> {
        let start = self.at + window * self.width - 2 * self.width;
        start..start + self.width
    }

    /// The products AC and BD, which reach across the split, and AB and CD, which do not.
    fn products(self, sums: &RunSums) -> [f64; 4] {
        [(0, 2), (1, 3), (0, 1), (2, 3)].map(|(a, b)| sums.product(&self.nth(a), &self.nth(b)))
    }

    /// The time from B to C, as a multiple of what it is without missing snapshots.
    fn distance(self, gaps: &[f64]) -> f64 {
        let time = |bin: usize| gaps[bin..bin + self.width].iter().sum::<f64>();
        self.nth(1).map(time).sum::<f64>() / self.width.pow(2) as f64
    }
}

/// One table's loss of pattern at each candidate.
struct Losses {
    /// The split of each candidate, and its score.
    scores: Vec<(usize, f64)>,
    /// The nodes' parts in each candidate's loss, in columns of unit length.
    parts: Mat<f32>,
}

/// The share of the pattern that is lost across each split beyond the usual turnover, in units of its spread over nodes.
pub struct CarryOver(Vec<Losses>);

impl CarryOver {
    /// The test at some `cuts` of a segment, with a channel for each table in which neighbours have anything in common.
    pub(crate) fn new(segment: &BinnedSegment, cuts: &[Cut], tables: &[&Table]) -> Option<Self> {
        let bins = segment.bins().len();
        let widths =
            lengths(1).take_while(|width| WINDOWS * width <= bins && bins >= 4 * width + LEAST_SPLITS - 1);
        let windows: Vec<Windows> = widths
            .flat_map(|width| (2 * width..=bins - 2 * width).map(move |at| Windows { at, width }))
            .collect();
        let channels: Vec<Losses> = (tables.iter().filter(|_| !windows.is_empty()))
            .map(|table| Losses::new(segment, cuts, &windows, table))
            .filter(|losses| !losses.scores.is_empty())
            .collect();
        (!channels.is_empty()).then_some(Self(channels))
    }

    /// Each channel's largest score at the split before a bin.
    pub(crate) fn scores_at(&self, bin: usize) -> Vec<f64> {
        let largest = |losses: &Losses| losses.at(bin).fold(0.0, f64::max);
        self.0.iter().map(largest).collect()
    }

    /// The evidence that a jump lies at the split before a bin: the sum of the squared scores of all widths.
    pub(crate) fn evidence_at(&self, bin: usize) -> f64 {
        self.0.iter().flat_map(|losses| losses.at(bin)).map(|score| score.max(0.0).powi(2)).sum()
    }
}

impl Losses {
    fn new(segment: &BinnedSegment, cuts: &[Cut], windows: &[Windows], table: &Table) -> Self {
        let products = node_products(table, windows);
        let total = |product: usize| products.row(product).iter().map(|&own| f64::from(own)).sum();
        let totals: Vec<[f64; 4]> =
            (0..windows.len()).map(|at| [0, 1, 2, 3].map(|which| total(4 * at + which))).collect();
        let (mut scores, mut parts) = (Vec::new(), Vec::new());
        let usable: Vec<usize> =
            (0..windows.len()).filter(|&at| totals[at].iter().all(|&total| total > 0.0)).collect();
        for alike in usable
            .chunk_by(|&a, &b| windows[a].width == windows[b].width)
            .filter(|all| all.len() >= LEAST_SPLITS)
        {
            let distance = |at: usize| windows[at].distance(segment.gaps());
            let phase = |at: usize| segment.bins()[windows[at].at].stratum;
            let per_step = |&at: &usize| {
                let [ac, bd, ab, cd] = totals[at];
                (ac * bd / (ab * cd)).powf(0.5 / distance(at))
            };
            let own_parts = |&at: &usize| {
                let usual = median(alike.iter().filter(|&&other| phase(other) == phase(at)).map(per_step));
                node_parts(products.subrows(4 * at, 4), totals[at], usual.min(1.0).powf(distance(at)))
            };
            let columns: Vec<Vec<f64>> = alike.iter().map(own_parts).collect();
            let sums: Vec<f64> = columns.iter().map(|column| column.iter().sum()).collect();
            let spread = spread(&sums);
            for ((&at, sum), column) in alike.iter().zip(sums).zip(columns) {
                if cuts.iter().any(|cut| cut.bin == windows[at].at) {
                    scores.push((windows[at].at, sum / spread));
                    parts.push(column);
                }
            }
        }
        Self {
            scores,
            parts: narrow(Mat::from_fn(table.rows(), parts.len(), |node, at| parts[at][node]).as_ref()),
        }
    }

    fn at(&self, bin: usize) -> impl Iterator<Item = f64> {
        self.scores.iter().filter(move |(at, _)| *at == bin).map(|(_, score)| *score)
    }
}

/// The spread of the scores of one width. Each pair counts for both its nodes, and nodes may move together beyond
/// that. By chance a split gains pattern as often as it loses it, so the gains show the spread, and no jump hides it.
fn spread(scores: &[f64]) -> f64 {
    let gains = scores.iter().map(|score| score.min(0.0).powi(2)).sum::<f64>();
    (2.0 * gains / scores.len() as f64).sqrt().max(SQRT_2)
}

/// Each node's part (columns) in the four mean cosines of each set of windows (rows).
fn node_products(table: &Table, windows: &[Windows]) -> Mat<f32> {
    let norms = table.values().col_iter().map(|bin| f64::from(bin.norm_l2()));
    let scales: Vec<f64> = norms.map(|norm| if norm > 0.0 { norm.recip() } else { 0.0 }).collect();
    let of_node = |row: usize| -> Vec<f32> {
        let Gram(mut cosines) = Gram::of(table.row(row));
        for (t, scale) in scales.iter().enumerate() {
            cosines
                .col_as_slice_mut(t)
                .iter_mut()
                .zip(&scales)
                .for_each(|(product, other)| *product *= scale * other);
        }
        let sums = Gram(cosines).run_sums();
        windows.iter().flat_map(|windows| windows.products(&sums).map(|product| product as f32)).collect()
    };
    let nodes: Vec<Vec<f32>> = (0..table.rows()).into_par_iter().map(of_node).collect();
    Mat::from_fn(4 * windows.len(), nodes.len(), |product, node| nodes[node][product])
}

/// Each node's part in `usual √(AB CD) − √(AC BD)`, with the roots linearised, as a vector of unit length.
fn node_parts(products: faer::MatRef<f32>, totals: [f64; 4], usual: f64) -> Vec<f64> {
    let [ac, bd, ab, cd] = totals;
    let (across, within) = ((ac * bd).sqrt(), usual * (ab * cd).sqrt());
    let slopes = [-across / ac, -across / bd, within / ab, within / cd];
    let part =
        |own: faer::ColRef<f32>| own.iter().zip(slopes).map(|(&own, slope)| f64::from(own) * slope).sum();
    let parts: Vec<f64> = products.col_iter().map(part).collect();
    // Identical snapshots leave only rounding error.
    let length = parts.iter().map(|part| part * part).sum::<f64>().sqrt().max(1e-4 * within);
    parts.into_iter().map(|part| part / length).collect()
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
