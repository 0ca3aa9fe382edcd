//! Whether a change is a jump, or a piece of a smooth drift that bisection had to cut somewhere.

use blockshift_embedding::{Embedder, Family, Frame, Request, Whitening, squared_distance};
use blockshift_linalg::dense::{least_squares, product_f64};
use faer::Mat;
use serde::Serialize;

/// Standard errors by which a slope or a step must show. Pairs share cells, so the bar is high.
const CLEAR: f64 = 4.0;
/// A jump is worth at least this many cells of drift.
const LEAST_JUMP: f64 = 6.0;

/// How a change came about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    /// From one snapshot to the next.
    Abrupt,
    /// Over many.
    Gradual,
}

impl Shape {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Abrupt => "abrupt",
            Self::Gradual => "gradual",
        }
    }

    /// Regresses the distance between two cells on their gap and on whether the frame's cut lies between
    /// them, in the family that differs most there.
    pub(crate) fn of(embedder: &Embedder, frame: &Frame, families: &[Family]) -> Self {
        let at = frame.cuts[0].cell;
        let embedding =
            embedder.embed(frame, Request { whitening: Whitening::Edges, ..Request::of(families) });
        let contrast = frame.contrast(0..at);
        let grams = embedding.families.iter().map(|features| features.gram());
        let scored = grams.map(|gram| (standard_score(&gram, &contrast), gram));
        let Some((_, gram)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else { return Self::Abrupt };
        let noise = |&(s, t): &(usize, usize)| squared_distance(&frame.projector, s, t);
        let pairs: Vec<(usize, usize)> = pairs(gram.nrows()).filter(|pair| noise(pair) > 0.1).collect();
        let design = Mat::from_fn(pairs.len(), 3, |pair, term| {
            let (s, t) = pairs[pair];
            [noise(&(s, t)), (t - s) as f64, f64::from(s < at && at <= t)][term]
        });
        let distances =
            Mat::from_fn(pairs.len(), 1, |pair, _| squared_distance(&gram, pairs[pair].0, pairs[pair].1));
        match regress(&design, &distances)[..] {
            [_, (slope, slope_error), (step, step_error)]
                if slope > CLEAR * slope_error && step < (LEAST_JUMP * slope).max(CLEAR * step_error) =>
            {
                Self::Gradual
            }
            _ => Self::Abrupt,
        }
    }
}

fn pairs(cells: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..cells).flat_map(|t| (0..t).map(move |s| (s, t)))
}

/// The energy along a contrast without self-products, over its standard deviation.
fn standard_score(gram: &Mat<f64>, contrast: &[f64]) -> f64 {
    let terms = pairs(contrast.len()).map(|(s, t)| contrast[s] * contrast[t] * gram[(s, t)]);
    let (sum, squares) =
        terms.fold((0.0, f64::MIN_POSITIVE), |(sum, squares), term| (sum + term, squares + term * term));
    sum / squares.sqrt()
}

/// Each coefficient with its standard error; nothing if there are too few rows.
fn regress(design: &Mat<f64>, targets: &Mat<f64>) -> Vec<(f64, f64)> {
    let terms = design.ncols();
    if design.nrows() <= terms {
        return Vec::new();
    }
    let normal = product_f64(design.transpose(), design.as_ref());
    let inverse = least_squares(normal.as_ref(), Mat::identity(terms, terms).as_ref());
    let slopes = product_f64(inverse.as_ref(), product_f64(design.transpose(), targets.as_ref()).as_ref());
    let residuals = targets - product_f64(design.as_ref(), slopes.as_ref());
    // Exact data leave only rounding error, which must not make a slope look clear.
    let variance =
        residuals.squared_norm_l2().max(1e-6 * targets.squared_norm_l2()) / (design.nrows() - terms) as f64;
    (0..terms).map(|term| (slopes[(term, 0)], (variance * inverse[(term, term)]).sqrt())).collect()
}
