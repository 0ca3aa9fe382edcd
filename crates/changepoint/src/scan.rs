//! The scan: differences of mean features, summed over all nodes and over those that stand out.

use std::ops::Range;

use blockshift_embedding::{
    Class, Comparison, Contrasts, Embedder, Embedding, Family, Frame, Memory, Whitening, apply, median,
};
use blockshift_resample::{Arrangement, Statistic};

use crate::gauge::{Gauge, Reading};

pub(crate) struct Scan<'a> {
    pub embedder: Embedder<'a>,
    pub families: Vec<Family>,
}

impl Gauge for Scan<'_> {
    const SEES_EPISODES: bool = true;
    type Reading = ScanReading;

    fn read(&self, frame: &Frame, classes: &[Class]) -> ScanReading {
        let embedding = self.embedder.embed(frame, &self.families, Whitening::Full);
        ScanReading { contrasts: Contrasts::new(&embedding.families, frame.cells.len(), classes), embedding }
    }

    fn most_unusual(&self, windows: &Frame) -> Option<Range<usize>> {
        let mut scores = vec![0.0_f64; windows.cells.len()];
        for mut features in
            self.embedder.residuals(windows, &self.families, &self.embedder.watched_in(windows))
        {
            features.balance_rows();
            let energies = features.cell_energies();
            let usual = median(energies.iter().copied()).max(f64::EPSILON);
            // Cube roots of sums of squares are nearly normal, with variance 2 / 9d (Wilson and Hilferty).
            let standard =
                |energy: f64| ((energy / usual).cbrt() - 1.0) * (4.5 * features.values.nrows() as f64).sqrt();
            scores.iter_mut().zip(energies).for_each(|(score, energy)| *score = score.max(standard(energy)));
        }
        let (cell, _) = windows.cells.iter().zip(scores).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(*cell.atoms.first()?..cell.atoms.last()? + 1)
    }
}

pub(crate) struct ScanReading {
    embedding: Embedding,
    contrasts: Contrasts,
}

impl Statistic for ScanReading {
    type Scratch = <Contrasts as Statistic>::Scratch;

    fn weights(&self) -> Vec<f64> {
        self.contrasts.weights()
    }

    fn score(&self, arrangement: &Arrangement, scratch: &mut Self::Scratch, channels: &mut [f64]) {
        self.contrasts.score(arrangement, scratch, channels);
    }
}

impl Reading for ScanReading {
    fn observed(&self) -> Vec<Vec<f64>> {
        self.contrasts.observed()
    }

    /// Each cell is left out of the difference it is projected on, or it would vote for its own side.
    fn projections(&self, frame: &Frame, lens: usize, comparison: &Comparison) -> Vec<f64> {
        let features = &self.embedding.families[self.contrasts.features_of(lens)];
        let focus = self.contrasts.focus(lens, comparison);
        let gram = if focus.is_empty() { features.gram() } else { features.weighted_rows(&focus).gram() };
        let contrast = frame.contrast(comparison.inside());
        let own = |cell: usize| contrast[cell] * gram[(cell, cell)] / frame.projector[(cell, cell)].max(1e-9);
        apply(&gram, &contrast).into_iter().enumerate().map(|(cell, along)| along - own(cell)).collect()
    }

    fn families(&self, lens: usize) -> Vec<Family> {
        vec![self.embedding.families[self.contrasts.features_of(lens)].family]
    }

    fn memory(&self) -> &Memory {
        &self.embedding.memory
    }
}
