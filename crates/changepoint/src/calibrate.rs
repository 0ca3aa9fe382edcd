//! Choosing how a frame is rearranged.

use std::collections::BTreeMap;

use blockshift_embedding::{Family, Frame, Kernel};
use blockshift_resample::{BlockPermutation, Null, StationaryBootstrap};
use serde::Serialize;

use crate::Resampling;
use crate::gauge::Reading;

/// Fewer blocks than this have too few orders to give a small p-value.
const LEAST_BLOCKS: usize = 6;

/// The null that a test used.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Calibration {
    /// How cells were rearranged.
    pub scheme: Resampling,
    /// The snapshots, batches or subjects pooled into one cell.
    pub cell_width: usize,
    /// The cells that stayed together.
    pub block_length: usize,
    /// The correlation of neighbouring cells that was allowed for, in each family of features.
    pub dependence: BTreeMap<Family, f64>,
}

impl Calibration {
    pub(crate) fn choose(asked: Option<Resampling>, frame: &Frame, reading: &impl Reading) -> Self {
        let usual = if reading.needs_blocks() { Resampling::Blocks } else { Resampling::Permutation };
        let (scheme, kernel) = (asked.unwrap_or(usual), reading.memory().beyond_doubt(&Family::ALL));
        let dependence = Family::ALL.map(|family| (family, reading.memory().of(family).at(1))).into();
        let block_length =
            if scheme == Resampling::Permutation { 1 } else { block_length(kernel, frame.cells.len()) };
        Self { scheme, cell_width: frame.width, block_length, dependence }
    }

    pub(crate) fn null(&self, frame: &Frame, reading: &impl Reading) -> Box<dyn Null> {
        match self.scheme {
            Resampling::Permutation => Box::new(reading.permutation(frame)),
            Resampling::Blocks => Box::new(BlockPermutation { length: self.block_length }),
            Resampling::Bootstrap => Box::new(StationaryBootstrap { length: self.block_length as f64 }),
        }
    }
}

/// Blocks of length b miss a share of about G / (b g) of the variance of a long mean, with g the sum of the
/// correlations over all lags and G their sum weighted by lag (Politis and White). This keeps it to a tenth.
fn block_length(kernel: &Kernel, cells: usize) -> usize {
    const MISSED: f64 = 0.1;
    let long_run = 1.0 + 2.0 * (1..cells).map(|lag| kernel.at(lag)).sum::<f64>();
    let by_lag = 2.0 * (1..cells).map(|lag| lag as f64 * kernel.at(lag)).sum::<f64>();
    ((by_lag / long_run / MISSED).ceil() as usize).min(cells / LEAST_BLOCKS).max(2)
}
