//! Runs of units that are measured as one, so that a long series has a small Gram matrix.

use std::ops::Range;

use blockshift_network::{Layout, Sampling, Series};

/// The Gram matrix costs at most the edges times the bins. This much takes a fraction of a second.
const BUDGET: u64 = 1 << 30;
/// How much quicker dense products are, for the same number of weights.
const DENSE_SPEED: u64 = 16;
const LEAST_BINS: u64 = 128;
const MOST_BINS: u64 = 1024;

/// A run of units; just one unless the series is long.
#[derive(Debug, Clone)]
pub(crate) struct TimeBin {
    pub units: Range<usize>,
    /// The indices of its first and last times.
    pub times: [usize; 2],
    /// Its place in the cycle.
    pub phase: usize,
}

/// Whether the units follow each other in time, unlike independent samples.
pub(crate) fn is_serial(layout: &Layout) -> bool {
    matches!(layout.sampling, Sampling::Snapshots | Sampling::Recording)
}

/// Cuts a series into bins, one of which starts at each of the `fixed` time indices.
pub(crate) fn bins(series: &Series, period: Option<usize>, fixed: &[usize]) -> Vec<TimeBin> {
    let layout = series.layout();
    let work = series.edge_count() / if series.is_low_rank() { DENSE_SPEED } else { 1 };
    let most = match layout.sampling {
        Sampling::Cohort => MOST_BINS,
        _ => (BUDGET / work.max(1)).clamp(LEAST_BINS, MOST_BINS),
    } as usize;
    let width = series.unit_count().div_ceil(most);
    let keys = match is_serial(layout) {
        true => by_ticks(&layout.ticks(), period.unwrap_or(1).max(1), width, most),
        false => by_ties(layout, width),
    };
    let time = |unit: usize| layout.time_of[unit] as usize;
    let stretch = |unit: usize| fixed.iter().filter(|&&index| index <= time(unit)).count();
    let units: Vec<usize> = (0..series.unit_count()).collect();
    let bin = |run: &[usize]| {
        let (first, last) = (run[0], run[run.len() - 1]);
        TimeBin { units: first..last + 1, times: [time(first), time(last)], phase: keys[first].phase }
    };
    units.chunk_by(|&a, &b| keys[a].bin == keys[b].bin && stretch(a) == stretch(b)).map(bin).collect()
}

struct Key {
    bin: usize,
    phase: usize,
}

/// A bin is a whole part of a cycle, or whole cycles.
fn by_ticks(ticks: &[usize], period: usize, mut width: usize, most: usize) -> Vec<Key> {
    let fits = |width: usize| {
        (period.is_multiple_of(width) || width.is_multiple_of(period))
            && ticks.chunk_by(|a, b| a / width == b / width).count() <= most
    };
    while !fits(width) {
        width = if width < period { width + 1 } else { (width + 1 + width / 8).next_multiple_of(period) };
    }
    ticks.iter().map(|tick| Key { bin: tick / width, phase: tick / width % period.div_ceil(width) }).collect()
}

/// Times with few units are joined, and a time with many is split.
fn by_ties(layout: &Layout, width: usize) -> Vec<Key> {
    let (mut keys, mut bin, mut filled) = (Vec::new(), 0, 0);
    for count in layout.ties().into_iter().map(|units| units.len()) {
        if filled >= width || count >= width {
            (bin, filled) = (bin + 1, 0);
        }
        let parts = (count / width).max(1);
        keys.extend((0..count).map(|place| Key { bin: bin + place * parts / count, phase: 0 }));
        (bin, filled) = (bin + parts - 1, filled + count);
    }
    keys
}
