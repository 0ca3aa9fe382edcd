//! Where exactly a change lies: a step fitted to the cells' projections on it.

use blockshift_embedding::{Cut, Frame, apply, dot};

/// The 95% point of the likelihood ratio for the place of a step (Siegmund, 1988).
const INTERVAL_DEVIANCE: f64 = 7.35;

/// A step's likeliest cut, and the first and last that fit nearly as well.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Step {
    pub best: Cut,
    pub first: Cut,
    pub last: Cut,
}

/// Projections of the cells that are not anchors, with strata and covariates removed.
pub(crate) struct Profile<'a> {
    frame: &'a Frame,
    heights: Vec<f64>,
    cells: usize,
}

impl<'a> Profile<'a> {
    pub fn new(frame: &'a Frame, projections: &[f64]) -> Self {
        let mut heights = apply(&frame.projector, projections);
        let anchors: Vec<usize> = (0..heights.len()).filter(|&cell| frame.is_anchor(cell)).collect();
        anchors.iter().for_each(|&cell| heights[cell] = 0.0);
        Self { frame, cells: heights.len() - anchors.len(), heights }
    }

    /// The sum of squares explained by raising the cells between two edges.
    pub fn explained(&self, a: usize, b: usize) -> f64 {
        let mut contrast = self.frame.contrast(a.min(b)..a.max(b));
        (0..contrast.len()).filter(|&cell| self.frame.is_anchor(cell)).for_each(|cell| contrast[cell] = 0.0);
        dot(&contrast, &self.heights).max(0.0).powi(2) / dot(&contrast, &contrast).max(1e-9)
    }

    /// What the best step among the `cuts` explains, over what it leaves.
    pub fn sharpness(&self, cuts: &[Cut]) -> f64 {
        let total = dot(&self.heights, &self.heights);
        let explained =
            cuts.iter().map(|cut| self.explained(cut.cell, self.heights.len())).fold(0.0, f64::max);
        explained / (total - explained).max(1e-9 * total).max(f64::MIN_POSITIVE)
    }

    /// The step up among the `cuts`, of which there is at least one.
    pub fn step(&self, cuts: &[Cut]) -> Step {
        let total = dot(&self.heights, &self.heights);
        let unexplained =
            |cut: &Cut| (total - self.explained(cut.cell, self.heights.len())).max(1e-9 * total);
        let errors: Vec<f64> = cuts.iter().map(unexplained).collect();
        let best = (0..cuts.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0);
        let freedom = (self.cells as f64 - 2.0).max(1.0) / self.inflation(cuts[best].cell);
        let plausible = |error: &f64| *error <= errors[best] * (INTERVAL_DEVIANCE / freedom).exp();
        let (first, last) = (errors.iter().position(plausible), errors.iter().rposition(plausible));
        Step { best: cuts[best], first: cuts[first.unwrap_or(best)], last: cuts[last.unwrap_or(best)] }
    }

    /// How much less the cells say than independent ones would, if what the step leaves is correlated.
    fn inflation(&self, at: usize) -> f64 {
        let kept = |cells: std::ops::Range<usize>| {
            let heights: Vec<f64> =
                cells.filter(|&cell| !self.frame.is_anchor(cell)).map(|cell| self.heights[cell]).collect();
            let mean = heights.iter().sum::<f64>() / heights.len() as f64;
            heights.into_iter().map(move |height| height - mean)
        };
        let residuals: Vec<f64> = kept(0..at).chain(kept(at..self.heights.len())).collect();
        let correlation =
            dot(&residuals, &residuals[1..]) / dot(&residuals, &residuals).max(f64::MIN_POSITIVE);
        let correlation = correlation.clamp(0.0, 0.8);
        (1.0 + correlation) / (1.0 - correlation)
    }
}
