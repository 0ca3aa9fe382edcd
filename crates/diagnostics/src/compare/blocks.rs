//! The mean weight between two communities, group by group.

use blockshift_embedding::{Embedder, apply};
use blockshift_resample::{Arrangement, Cancelled, Run, Statistic, Test, TestOptions, false_discovery_rates};
use blockshift_sbm::fit::block_rates;
use faer::Mat;
use rayon::prelude::*;
use serde::Serialize;

use super::groups::Groups;

/// A pair of the pooled network's communities.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Block {
    /// The two communities; in a directed network, the sender's first.
    pub communities: [usize; 2],
    /// The mean weight of a pair of nodes in each group, as observed.
    pub rates: Vec<f64>,
    /// Do the rates differ, given strata and covariates? Adjusted for the false discovery rate over blocks.
    pub p_value: f64,
}

/// Every block, the strongest evidence first.
pub(super) fn compare(
    embedder: &Embedder,
    groups: &Groups,
    options: &TestOptions,
    run: &Run,
) -> Result<Vec<Block>, Cancelled> {
    let (series, frame, k) = (embedder.series(), &groups.frame, embedder.k());
    let rates: Vec<Mat<f64>> =
        frame.cells.par_iter().map(|cell| block_rates(series, &cell.units, embedder.communities())).collect();
    let pairs = (0..k).flat_map(|r| (if series.is_directed() { 0 } else { r }..k).map(move |s| (r, s)));
    let by_cell = |pair: (usize, usize)| rates.iter().map(|table| table[pair]).collect::<Vec<f64>>();
    let statistic = Studentised {
        contrasts: groups.parts.iter().map(|part| frame.contrast(part.clone())).collect(),
        residuals: pairs.clone().map(|pair| residuals(&by_cell(pair), &frame.projector)).collect(),
    };
    let test = Test { statistic: &statistic, observed: &frame.observed(), null: &frame.permutation() };
    let (_, table) = test.run(&TestOptions { no_early_stop: true, ..*options }, run)?;
    let p_values: Vec<f64> =
        (0..statistic.residuals.len()).map(|block| table.select(&[block]).verdict().p_value).collect();
    let block = |(pair, p_value): ((usize, usize), f64)| {
        let total = |cell: usize| rates[cell][pair] * frame.cells[cell].units.len() as f64;
        let mean = |part: &std::ops::Range<usize>| {
            part.clone().map(total).sum::<f64>() / groups.units(part).count() as f64
        };
        Block { communities: pair.into(), rates: groups.parts.iter().map(mean).collect(), p_value }
    };
    let mut blocks: Vec<Block> = pairs.zip(false_discovery_rates(&p_values)).map(block).collect();
    blocks.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    Ok(blocks)
}

/// The rates without strata and covariates. Rates are summed in `f32`, and its rounding is no difference.
fn residuals(rates: &[f64], projector: &Mat<f64>) -> Vec<f64> {
    let rounding = 1e-5 * rates.iter().fold(0.0, |most, rate| rate.abs().max(most));
    apply(projector, rates).into_iter().map(|left| if left.abs() > rounding { left } else { 0.0 }).collect()
}

/// For each block, the largest squared contrast over its sandwich variance. Dividing so keeps the level
/// where one group varies more than another (Janssen).
struct Studentised {
    contrasts: Vec<Vec<f64>>,
    residuals: Vec<Vec<f64>>,
}

impl Statistic for Studentised {
    type Scratch = ();

    fn weights(&self) -> Vec<f64> {
        vec![1.0; self.residuals.len()]
    }

    fn score(&self, arrangement: &Arrangement, (): &mut (), channels: &mut [f64]) {
        for (channel, residuals) in channels.iter_mut().zip(&self.residuals) {
            let score = |contrast: &Vec<f64>| {
                let terms =
                    contrast.iter().zip(&arrangement.units).map(|(c, &cell)| c * residuals[cell as usize]);
                let (sum, squares) =
                    terms.fold((0.0, f64::MIN_POSITIVE), |(a, b), term| (a + term, b + term * term));
                sum * sum / squares
            };
            *channel = self.contrasts.iter().map(score).fold(0.0, f64::max);
        }
    }
}
