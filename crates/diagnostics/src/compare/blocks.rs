//! The mean weight between two communities, group by group.

use blockshift_embedding::NullModel;
use blockshift_linalg::Gram;
use blockshift_resample::{
    Cancelled, Randomisation, Rearranged, Run, Scorer, Statistic, TestOptions, false_discovery_rates,
};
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
    model: &NullModel,
    groups: &Groups,
    options: &TestOptions,
    run: &Run,
) -> Result<Vec<Block>, Cancelled> {
    let (series, segment, k) = (model.series(), &groups.segment, model.k());
    let rates: Vec<Mat<f64>> =
        segment.bins().par_iter().map(|bin| block_rates(series, &bin.units, model.communities())).collect();
    let pairs = (0..k).flat_map(|r| (if series.is_directed() { 0 } else { r }..k).map(move |s| (r, s)));
    let by_bin = |pair: (usize, usize)| rates.iter().map(|table| table[pair]).collect::<Vec<f64>>();
    let statistic = Studentised {
        contrasts: groups.parts.iter().map(|part| segment.indicator(part.clone())).collect(),
        residuals: pairs.clone().map(|pair| residuals(&by_bin(pair), segment.projector())).collect(),
    };
    let distribution = Rearranged(statistic, segment.permutation())
        .test(&TestOptions { no_early_stop: true, ..*options }, run)?;
    let p_values: Vec<f64> =
        (0..distribution.weights().len()).map(|block| distribution.channel(block).p_value()).collect();
    let block = |(pair, p_value): ((usize, usize), f64)| {
        let total = |bin: usize| rates[bin][pair] * segment.bins()[bin].units.len() as f64;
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
fn residuals(rates: &[f64], projector: &Gram) -> Vec<f64> {
    let rounding = 1e-5 * rates.iter().fold(0.0, |most, rate| rate.abs().max(most));
    projector.times(rates).into_iter().map(|left| if left.abs() > rounding { left } else { 0.0 }).collect()
}

/// For each block, the largest squared contrast over its sandwich variance. Dividing so keeps the level
/// where one group varies more than another (Janssen).
struct Studentised {
    contrasts: Vec<Vec<f64>>,
    residuals: Vec<Vec<f64>>,
}

impl Statistic for Studentised {
    fn units(&self) -> usize {
        self.contrasts[0].len()
    }

    fn weights(&self) -> Vec<f64> {
        vec![1.0; self.residuals.len()]
    }

    fn scorer(&self) -> Scorer<'_> {
        Box::new(|order, channels| {
            for (channel, residuals) in channels.iter_mut().zip(&self.residuals) {
                let score = |contrast: &Vec<f64>| {
                    let terms =
                        contrast.iter().zip(order).map(|(weight, &bin)| weight * residuals[bin as usize]);
                    let (sum, squares) =
                        terms.fold((0.0, f64::MIN_POSITIVE), |(a, b), term| (a + term, b + term * term));
                    sum * sum / squares
                };
                *channel = self.contrasts.iter().map(score).fold(0.0, f64::max);
            }
        })
    }
}
