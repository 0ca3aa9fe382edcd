//! Nodes that are missing from a whole part of a segment.

use std::ops::Range;

use blockshift_embedding::BinnedSegment;
use blockshift_network::Series;
use blockshift_resample::false_discovery_rates;
use rayon::prelude::*;

/// Who is there in some parts and never in another.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Turnover {
    /// All such nodes. They say nothing about any difference but activity.
    pub missing: Vec<u32>,
    /// For each part, those that are seen too often elsewhere for their absence to be chance.
    pub absent: Vec<Vec<u32>>,
}

impl Turnover {
    pub(crate) fn new(series: &Series, segment: &BinnedSegment, parts: &[Range<usize>], level: f64) -> Self {
        let nodes = series.node_count();
        let present: Vec<Vec<bool>> =
            segment.bins().par_iter().map(|bin| series.presence(&bin.units)).collect();
        let count = |bins: Range<usize>| -> Vec<usize> {
            (0..nodes).map(|node| present[bins.clone()].iter().filter(|bin| bin[node]).count()).collect()
        };
        let (overall, mut turnover) = (count(0..present.len()), Self::default());
        let seen: Vec<usize> = (0..nodes).filter(|&node| overall[node] > 0).collect();
        for part in parts {
            let inside = count(part.clone());
            turnover.missing.extend(seen.iter().filter(|&&node| inside[node] == 0).map(|&node| node as u32));
            let chance = |&node: &usize| {
                if inside[node] == 0 { all_outside(overall[node], part.len(), present.len()) } else { 1.0 }
            };
            let rates = false_discovery_rates(&seen.iter().map(chance).collect::<Vec<_>>());
            let absent = seen.iter().zip(rates).filter(|(_, rate)| *rate <= level);
            turnover.absent.push(absent.map(|(&node, _)| node as u32).collect());
        }
        turnover.missing.sort_unstable();
        turnover.missing.dedup();
        turnover
    }
}

/// The chance that `appearances` among `bins` all avoid a part of `part` bins.
fn all_outside(appearances: usize, part: usize, bins: usize) -> f64 {
    (0..appearances).map(|before| (bins - part - before) as f64 / (bins - before) as f64).product()
}
