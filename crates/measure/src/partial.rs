//! Whether a log starts or ends in the middle of a bin.

use serde::{Deserialize, Serialize};

/// Whole bins also start and end with a silence. One that is longer than this share of theirs is a cut.
const USUAL: f64 = 0.95;

/// A first or last bin that the data cover only in part.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PartialBin {
    /// The index of its time.
    pub index: usize,
    /// About what share of it they cover.
    pub covered: f64,
}

impl PartialBin {
    /// A bin that lacks less than this share is as good as whole.
    pub const NEGLIGIBLE: f64 = 0.05;
}

/// Takes for each bin the share of its width before its first event, and the share after its last.
pub fn partial_bins(silences: &[[f64; 2]]) -> Vec<PartialBin> {
    let [_, inner @ .., _] = silences else { return Vec::new() };
    let partial = |(end, index): (usize, usize)| {
        let mut usual: Vec<f64> = inner.iter().map(|silences| silences[end]).collect();
        usual.sort_unstable_by(f64::total_cmp);
        let longest = *usual.get((USUAL * usual.len() as f64) as usize)?;
        let silence = silences[index][end];
        (silence > longest + PartialBin::NEGLIGIBLE)
            .then(|| PartialBin { index, covered: 1.0 - silence + usual[usual.len() / 2] })
    };
    [0, silences.len() - 1].into_iter().enumerate().filter_map(partial).collect()
}
