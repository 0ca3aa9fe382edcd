//! Which nodes differ between the parts of a segment, with the false discovery rate controlled.

use std::ops::Range;

use blockshift_embedding::{BinnedSegment, Component, NullModel};
use blockshift_linalg::dense::{narrow, product, product_f64};
use blockshift_linalg::dot;
use blockshift_resample::{Cancelled, Run, Scheme, false_discovery_rates};
use faer::Mat;
use rayon::prelude::*;

use crate::{Dependence, Prewhitening, Standardised};

/// The permutations of all nodes are pooled into one null distribution of about this size.
const NULL_SCORES: usize = 200_000;
/// Fewer would not let a single node among many be named at the usual level.
const LEAST_PERMUTATIONS: usize = 40;
const MOST_PERMUTATIONS: usize = 2000;
/// The features that one thread multiplies at a time.
const BATCH: usize = 256;

/// A node that differs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NamedNode {
    /// Its place in the series.
    pub node: u32,
    /// Adjusted for the false discovery rate over all nodes.
    pub p_value: f64,
    /// Its squared difference, in units of the average node's noise.
    pub score: f64,
}

/// The nodes whose features in a per-node `component` differ between the `parts`, strongest first. At most a
/// share `level` of them is expected to be false.
pub(crate) fn differing_nodes(
    model: &NullModel,
    (segment, parts): (&BinnedSegment, &[Range<usize>]),
    (component, dependence): (Component, &Dependence),
    level: f64,
    run: &Run,
) -> Result<Vec<NamedNode>, Cancelled> {
    let nodes = model.series().node_count();
    let count = (NULL_SCORES / nodes).clamp(LEAST_PERMUTATIONS, MOST_PERMUTATIONS);
    let contrasts = permuted_contrasts(segment, parts, count, run);
    let (mut named, mut null) = (Vec::new(), Vec::new());
    for counts in model.counts_in_batches(segment, component) {
        let features = Standardised::new(counts.residuals(component), segment).prewhitened(
            segment,
            dependence,
            Prewhitening::Full,
        );
        run.report("naming nodes", u64::from(features.residuals.nodes[0]), nodes as u64)?;
        let scores = row_scores(&features, &contrasts, parts.len());
        for (row, scores) in scores.chunks_exact(count + 1).enumerate() {
            if features.residuals.row_squares[row] > 0.0 {
                named.push(NamedNode {
                    node: features.residuals.nodes[row],
                    p_value: 1.0,
                    score: f64::from(scores[0]),
                });
                null.extend_from_slice(&scores[1..]);
            }
        }
    }
    named.sort_by(|a, b| b.score.total_cmp(&a.score));
    let rates = false_discovery_rates(&pooled_p_values(&named, null, level));
    named.iter_mut().zip(rates).for_each(|(node, rate)| node.p_value = rate);
    named.retain(|node| node.p_value <= level);
    Ok(named)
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

/// For each part in turn, columns of unit length that contrast it with the rest: as observed, and then for each of
/// `count` permutations.
fn permuted_contrasts(segment: &BinnedSegment, parts: &[Range<usize>], count: usize, run: &Run) -> Mat<f64> {
    let (bins, permutation) = (segment.bins().len(), segment.permutation());
    let observed: Vec<Vec<f64>> = parts.iter().map(|part| segment.indicator(part.clone())).collect();
    let (mut order, mut contrasts) =
        (Vec::from_iter(0..bins as u32), Mat::zeros(bins, (count + 1) * parts.len()));
    for draw in 0..=count {
        for (part, contrast) in observed.iter().enumerate() {
            let length = dot(contrast, contrast).sqrt().max(1e-6);
            for (&bin, value) in order.iter().zip(contrast) {
                contrasts[(bin as usize, part * (count + 1) + draw)] = value / length;
            }
        }
        permutation.rearrange(&mut order, &mut run.seed.generator(draw as u64));
    }
    contrasts
}

/// For each row in turn, its sum of squares along each draw's contrasts.
fn row_scores(features: &Standardised, contrasts: &Mat<f64>, parts: usize) -> Vec<f32> {
    let (table, draws) = (&features.residuals.table, contrasts.ncols() / parts);
    let varying = features.residuals.row_squares.iter().filter(|&&own| own > 0.0).count();
    let noise = features.gram.trace() / (varying * features.gram.points()).max(1) as f64;
    let scale = if noise > 0.0 { (noise * parts as f64).recip() as f32 } else { 0.0 };
    let weights = narrow(product_f64(features.weights.as_ref(), contrasts.as_ref()).as_ref());
    let rows_at_once = (BATCH * table.rows() / table.values().nrows().max(1)).max(1);
    let mut scores = vec![0.0; table.rows() * draws];
    scores.par_chunks_mut(rows_at_once * draws).enumerate().for_each(|(batch, scores)| {
        let rows = batch * rows_at_once..batch * rows_at_once + scores.len() / draws;
        let differences = product(weights.transpose(), table.rows_between(rows.clone()).transpose());
        let mut columns = 0..differences.ncols();
        for (row, scores) in rows.zip(scores.chunks_exact_mut(draws)) {
            let own = columns.by_ref().take(table.row(row).nrows());
            for part in own.flat_map(|feature| differences.col_as_slice(feature).chunks_exact(draws)) {
                scores.iter_mut().zip(part).for_each(|(score, along)| *score += scale * along * along);
            }
        }
    });
    scores
}
