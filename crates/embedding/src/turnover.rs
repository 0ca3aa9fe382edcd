//! Nodes that are missing from a whole part of a frame.

use std::ops::Range;

use blockshift_network::Series;
use blockshift_resample::false_discovery_rates;
use rayon::prelude::*;

use crate::Frame;

/// Who is there in some parts and never in another.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Turnover {
    /// All such nodes. They say nothing about any difference but activity.
    pub missing: Vec<u32>,
    /// For each part, those that are seen too often elsewhere for their absence to be chance.
    pub absent: Vec<Vec<u32>>,
}

impl Turnover {
    pub(crate) fn new(series: &Series, frame: &Frame, parts: &[Range<usize>], level: f64) -> Self {
        let nodes = series.node_count();
        let present: Vec<Vec<bool>> =
            frame.cells.par_iter().map(|cell| series.presence(&cell.units)).collect();
        let count = |cells: Range<usize>| -> Vec<usize> {
            (0..nodes).map(|node| present[cells.clone()].iter().filter(|cell| cell[node]).count()).collect()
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

/// The chance that `appearances` among `cells` all avoid a part of `part` cells.
fn all_outside(appearances: usize, part: usize, cells: usize) -> f64 {
    (0..appearances).map(|before| (cells - part - before) as f64 / (cells - before) as f64).product()
}
