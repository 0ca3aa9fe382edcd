//! Which nodes differ between the parts of a frame.

use std::ops::Range;

use blockshift_linalg::dense::product;
use blockshift_resample::{Cancelled, Null, Run, false_discovery_rates};
use faer::Mat;

use crate::embed::standardise;
use crate::{Embedder, Family, Features, Frame, Memory, Whitening, dot};

/// The permutations of all nodes are pooled into one null distribution of about this size.
const NULL_SCORES: usize = 60_000;
/// Fewer would not let a single node among many be named at the usual level.
const LEAST_PERMUTATIONS: usize = 40;
const MOST_PERMUTATIONS: usize = 1000;

/// A node that differs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NamedNode {
    /// Its place in the series.
    pub node: u32,
    /// Adjusted for the false discovery rate over all nodes.
    pub p_value: f64,
    /// The energy of its difference, in units of the average node's noise.
    pub score: f64,
}

impl Embedder<'_> {
    /// The nodes whose features in a per-node `family` differ between the `parts`, strongest first. At
    /// most a share `level` of them is expected to be false.
    pub(crate) fn differing_nodes(
        &self,
        frame: &Frame,
        parts: &[Range<usize>],
        family: Family,
        memory: &Memory,
        level: f64,
        run: &Run,
    ) -> Result<Vec<NamedNode>, Cancelled> {
        let count = (NULL_SCORES / self.series().node_count()).clamp(LEAST_PERMUTATIONS, MOST_PERMUTATIONS);
        let contrasts = permuted_contrasts(frame, parts, count, &run.child("nodes"));
        let (mut named, mut null) = (Vec::new(), Vec::new());
        let batches = self.batches(family, frame.cells.len());
        for (done, batch) in batches.iter().enumerate() {
            run.report("naming nodes", done as u64, batches.len() as u64)?;
            for mut features in self.residuals(frame, &[family], batch) {
                standardise(&mut features, frame);
                self.whiten(&mut features, frame, memory, Whitening::Full);
                let scores = row_scores(&features, &contrasts, parts.len());
                for (&node, scores) in batch.iter().zip(scores.chunks_exact(count + 1)) {
                    if scores.iter().any(|&score| score > 0.0) {
                        named.push(NamedNode { node, p_value: 1.0, score: f64::from(scores[0]) });
                        null.extend_from_slice(&scores[1..]);
                    }
                }
            }
        }
        named.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.node.cmp(&b.node)));
        let rates = false_discovery_rates(&pooled_p_values(&named, null, level));
        named.iter_mut().zip(rates).for_each(|(node, rate)| node.p_value = rate);
        named.retain(|node| node.p_value <= level);
        Ok(named)
    }
}

/// The share of null scores that reach each node's, or 1 if that is above the level anyway.
fn pooled_p_values(nodes: &[NamedNode], mut null: Vec<f32>, level: f64) -> Vec<f64> {
    let (count, tail) = (null.len(), (level * null.len() as f64) as usize + 1);
    if tail < count {
        null.select_nth_unstable_by(tail, |a, b| b.total_cmp(a));
        null.truncate(tail);
    }
    null.sort_unstable_by(|a, b| b.total_cmp(a));
    // A tie within rounding counts as reaching.
    let p_value = |node: &NamedNode| match null
        .partition_point(|&score| f64::from(score) >= node.score * (1.0 - 1e-4))
    {
        reached if reached == null.len() => 1.0,
        reached => (reached + 1) as f64 / (count + 1) as f64,
    };
    nodes.iter().map(p_value).collect()
}

/// For each part in turn, unit vectors that contrast it with the rest: as observed, and then for each permutation.
fn permuted_contrasts(frame: &Frame, parts: &[Range<usize>], count: usize, run: &Run) -> Mat<f32> {
    let unit = |part: &Range<usize>| {
        let contrast = frame.contrast(part.clone());
        let length = dot(&contrast, &contrast).sqrt().max(1e-6);
        contrast.into_iter().map(|value| (value / length) as f32).collect::<Vec<f32>>()
    };
    let observed: Vec<Vec<f32>> = parts.iter().map(unit).collect();
    let (permutation, mut order) = (frame.permutation(), frame.observed());
    let mut contrasts = Mat::zeros((count + 1) * parts.len(), frame.cells.len());
    for index in 0..=count {
        for (part, contrast) in observed.iter().enumerate() {
            for (&cell, &value) in order.units.iter().zip(contrast) {
                contrasts[(part * (count + 1) + index, cell as usize)] = value;
            }
        }
        permutation.rearrange(&mut order, &mut run.seed.generator(index as u64));
    }
    contrasts
}

/// For each row in turn, its energy along each arrangement's contrasts.
fn row_scores(features: &Features, contrasts: &Mat<f32>, parts: usize) -> Vec<f32> {
    const ROWS_AT_ONCE: usize = 64;
    let arrangements = contrasts.nrows() / parts;
    let noise =
        features.row_energies().iter().sum::<f64>() / (features.rows() * features.values.ncols()) as f64;
    let scale = if noise > 0.0 { (noise * parts as f64).recip() as f32 } else { 0.0 };
    let mut scores = vec![0.0; features.rows() * arrangements];
    for (block, scores) in scores.chunks_mut(ROWS_AT_ONCE * arrangements).enumerate() {
        for first in (block * ROWS_AT_ONCE..features.values.nrows()).step_by(features.rows()) {
            let values = features.values.subrows(first, scores.len() / arrangements);
            let differences = product(contrasts.as_ref(), values.transpose());
            for (row, scores) in scores.chunks_exact_mut(arrangements).enumerate() {
                for part in differences.col_as_slice(row).chunks_exact(arrangements) {
                    scores.iter_mut().zip(part).for_each(|(score, along)| *score += scale * along * along);
                }
            }
        }
    }
    scores
}
