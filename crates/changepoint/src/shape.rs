//! Whether a change is a jump, or a piece of a smooth drift that bisection had to cut somewhere.

use blockshift_embedding::{Embedder, Family, Features, Frame, TooManyCells, Whitening, squared_distance};
use blockshift_linalg::dense::{least_squares, product_f64};
use faer::Mat;
use serde::Serialize;

/// Standard errors by which a slope or a step must show. Pairs share cells, so the bar is high.
const CLEAR: f64 = 3.0;
/// A jump is worth at least this many cells of drift.
const LEAST_JUMP: f64 = 6.0;

/// How much the errors of pairs overlap, per cell and feature; a block table has fewer freedoms than entries.
const SHARED_ERROR: f64 = 2.0;

/// The segments on each side in which a drift is looked for. More show it better, unless a jump lies among them.
const REACHES: [usize; 2] = [1, 3];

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

    /// The shape of the change at one of the segments' `edges`, in the `families` that show it.
    pub(crate) fn at(
        embedder: &Embedder,
        edges: &[usize],
        edge: usize,
        families: &[Family],
    ) -> Result<Self, TooManyCells> {
        let mut contexts = REACHES
            .map(|reach| &edges[edge.saturating_sub(reach)..edges.len().min(edge + reach + 1)])
            .to_vec();
        contexts.dedup();
        for near in contexts {
            let frame = Frame::split_at(embedder.timeline(), near[0]..near[near.len() - 1], edges[edge])?;
            let others: Vec<usize> =
                near[1..near.len() - 1].iter().copied().filter(|&atom| atom != edges[edge]).collect();
            if Self::of(embedder, &frame, &others, families) == Self::Gradual {
                return Ok(Self::Gradual);
            }
        }
        Ok(Self::Abrupt)
    }

    /// The shape at the frame's one cut. The frame may reach over `others`, the first atoms of other changes.
    fn of(embedder: &Embedder, frame: &Frame, others: &[usize], families: &[Family]) -> Self {
        let cell =
            |&atom: &usize| frame.cells.partition_point(|cell| cell.atoms[cell.atoms.len() / 2] < atom);
        let cuts: Vec<usize> = [frame.cuts[0].cell].into_iter().chain(others.iter().map(cell)).collect();
        let embedding = embedder.embed(frame, families, Whitening::Edges);
        let fits: Vec<Growth> =
            embedding.families.iter().filter_map(|features| Growth::fit(features, frame, &cuts)).collect();
        let drift = fits.iter().map(|fit| fit.slope.score()).fold(0.0, f64::max);
        if drift > CLEAR && !fits.iter().any(|fit| fit.jumps(drift)) { Self::Gradual } else { Self::Abrupt }
    }
}

#[derive(Clone, Copy)]
struct Estimate {
    value: f64,
    error: f64,
}

impl Estimate {
    fn score(self) -> f64 {
        self.value / self.error.max(f64::MIN_POSITIVE)
    }
}

/// The squared distance between two cells, regressed on their gap and on whether a cut lies between them.
struct Growth {
    slope: Estimate,
    step: Estimate,
}

impl Growth {
    /// The step is that of the first of the `cuts`.
    fn fit(features: &Features, frame: &Frame, cuts: &[usize]) -> Option<Self> {
        let gram = features.gram();
        let cells = gram.nrows();
        let pairs: Vec<(usize, usize)> = (0..cells).flat_map(|t| (0..t).map(move |s| (s, t))).collect();
        let freedom = pairs.len().checked_sub(2 + cuts.len() + cells).filter(|&freedom| freedom > 0)?;
        let column = |value: &dyn Fn(usize, usize) -> f64| without_cell_effects(&pairs, cells, value);
        let mut terms =
            vec![column(&|s, t| squared_distance(&frame.projector, s, t)), column(&|s, t| (t - s) as f64)];
        terms.extend(cuts.iter().map(|&at| column(&|s, t| f64::from(s < at && at <= t))));
        let design = Mat::from_fn(pairs.len(), terms.len(), |pair, term| terms[term][pair]);
        let distances = column(&|s, t| squared_distance(&gram, s, t));
        let distances = Mat::from_fn(pairs.len(), 1, |pair, _| distances[pair]);
        let normal = product_f64(design.transpose(), design.as_ref());
        let inverse = least_squares(normal.as_ref(), Mat::identity(terms.len(), terms.len()).as_ref());
        let slopes =
            product_f64(inverse.as_ref(), product_f64(design.transpose(), distances.as_ref()).as_ref());
        let residuals = &distances - product_f64(design.as_ref(), slopes.as_ref());
        // Exact data leave only rounding error, which must not make a slope look clear.
        let variance = residuals.squared_norm_l2().max(1e-6 * distances.squared_norm_l2()) / freedom as f64;
        // With few features, the errors of pairs that share a cell move together.
        let variance = variance * (1.0 + SHARED_ERROR * cells as f64 / features.values.nrows() as f64);
        let estimate = |term: usize| Estimate {
            value: slopes[(term, 0)],
            error: (variance * inverse[(term, term)]).sqrt(),
        };
        Some(Self { slope: estimate(1), step: estimate(2) })
    }

    /// Whether a step stands out from this family's own drift, and from the clearest `drift` of any: a few
    /// drifting nodes can make a block table jump. The cut was put where the step looks largest, so the step
    /// is taken at its lower bound.
    fn jumps(&self, drift: f64) -> bool {
        let bar = if self.slope.score() > CLEAR { CLEAR } else { drift };
        self.step.score() > bar && self.step.value - 2.0 * self.step.error > LEAST_JUMP * self.slope.value
    }
}

/// A value of each pair, less what is due to either cell alone, such as its being noisy or having been rescaled.
fn without_cell_effects(
    pairs: &[(usize, usize)],
    cells: usize,
    value: &dyn Fn(usize, usize) -> f64,
) -> Vec<f64> {
    let mut margins = vec![0.0; cells];
    for &(s, t) in pairs {
        margins[s] += value(s, t);
        margins[t] += value(s, t);
    }
    let overall = margins.iter().sum::<f64>() / (cells - 1) as f64;
    pairs
        .iter()
        .map(|&(s, t)| value(s, t) - (margins[s] + margins[t] - overall) / (cells - 2) as f64)
        .collect()
}
