//! The scan: U-statistics of the residuals from the pooled block model.

use std::sync::Arc;

use blockshift_embedding::{BinnedSegment, Component, Kind, NullModel, Span};
use blockshift_linalg::{Gram, median};
use blockshift_measure::{Products, Similarity};
use blockshift_twosample::{Contrast, Dependence, Features, Prewhitening, UStatistic};

use faer::{unzip, zip};

use crate::{ChangeStatistic, SegmentStatistic, curve};

pub(crate) struct Scan {
    model: NullModel,
    components: Vec<Component>,
    /// Those of the model's series, if they are known.
    products: Option<Arc<Products>>,
}

impl Scan {
    pub fn new(model: &NullModel, kinds: &[Kind], products: Option<Arc<Products>>) -> Self {
        Self { model: model.seeing(kinds), components: Component::seeing(kinds), products }
    }
}

impl ChangeStatistic for Scan {
    fn prepare(&self, segment: &BinnedSegment, contrasts: Vec<Contrast>) -> Box<dyn SegmentStatistic> {
        let features = Features::new(&self.model, segment, &self.components);
        Box::new(UStatistic::new(features, segment, contrasts))
    }

    fn views(&self, segment: &BinnedSegment, _: &Contrast, seen: &[usize]) -> Vec<Gram> {
        let counts = |view: usize| seen.is_empty() || seen.contains(&view);
        let may_need_rows = (self.components.len()..).take(Component::ALL.len()).any(counts);
        let all = if may_need_rows { self.model.residuals(segment) } else { self.model.products(segment) };
        let own = Vec::from_iter(all.iter().filter(|own| own.component.is_among(&self.components)));
        let mut grams =
            Vec::from_iter((0..own.len()).filter(|&view| counts(view)).map(|view| own[view].gram.clone()));
        // Single rows were picked for looking like a step, and would turn a smooth development into one.
        let skips_rows = !segment.is_regular() && seen.iter().any(|&view| view < own.len());
        let by_rows = (own.len()..).zip(own.iter().map(|own| own.component).filter(|own| own.is_per_node()));
        let by_rows = Vec::from_iter(by_rows.filter(|own| counts(own.0) && !skips_rows).map(|own| own.1));
        if !by_rows.is_empty() {
            let features = Features::unfiltered(all, &self.model, segment).prewhitened(
                segment,
                &by_rows,
                Prewhitening::Full,
            );
            grams.extend(UStatistic::new(features, segment, curve::splits(segment)).sparse_grams());
        }
        grams
    }

    /// The measured similarity cannot tell the kinds apart. It takes the roots of ready matrices, which would bend
    /// correlations that grow in a straight line with age.
    fn plain_views(&self, segment: &BinnedSegment) -> Vec<Gram> {
        let are_rooted = self.model.is_measured() && !self.model.series().is_low_rank();
        if self.components != Component::ALL || are_rooted && !segment.is_regular() {
            return Vec::new();
        }
        let Similarity { pairs, nodes, levels, .. } = (self.products.as_ref())
            .map_or_else(|| Similarity::new(self.model.series(), segment), |known| known.of(segment));
        // A bin at an end may be short, and its mean noisy.
        let roots = Vec::from_iter(segment.bins().iter().map(|bin| (bin.units.len() as f64).sqrt()));
        let scales = Gram::of_values(&roots);
        let weighted = |view: Gram| {
            Gram(zip!(&segment.centred(&view).0, &scales.0).map(|unzip!(own, scale)| own * scale))
        };
        [Some(pairs), nodes, levels.map(|levels| Gram::of_values(&levels))]
            .into_iter()
            .flatten()
            .map(weighted)
            .collect()
    }

    fn sees_episodes(&self) -> bool {
        true
    }

    fn most_unusual(&self, windows: &BinnedSegment) -> Option<Span> {
        let mut scores = vec![0.0_f64; windows.bins().len()];
        for residuals in self.model.counts(windows).into_residuals(&self.components) {
            // Cube roots of sums of squares are nearly normal, with relative variance 2 / 9d (Wilson and Hilferty).
            let roots: Vec<f64> = residuals.gram.squared_norms().into_iter().map(f64::cbrt).collect();
            let usual = median(roots.iter().copied()).max(f64::EPSILON);
            let standard = |root: f64| (root / usual - 1.0) * (4.5 * residuals.features as f64).sqrt();
            scores.iter_mut().zip(roots).for_each(|(score, root)| *score = score.max(standard(root)));
        }
        let (bin, _) = windows.bins().iter().zip(scores).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Span::new(*bin.positions.first()?, *bin.positions.last()? + 1))
    }
}

impl SegmentStatistic for UStatistic {
    fn dependence(&self) -> Option<&Dependence> {
        Some(&self.features().dependence)
    }
}
