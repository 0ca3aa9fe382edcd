//! The scan: differences of mean features, summed over all nodes and over those that stand out.

use blockshift_embedding::{
    Class, Comparison, Contrasts, Embedder, Embedding, Family, Frame, Memory, Request, apply,
};
use blockshift_resample::{Arrangement, Statistic};

use crate::gauge::{Gauge, Reading};

pub(crate) struct Scan<'a> {
    pub embedder: &'a Embedder<'a>,
    pub families: Vec<Family>,
}

impl Gauge for Scan<'_> {
    const SEES_EPISODES: bool = true;
    type Reading = ScanReading;

    fn read(&self, frame: &Frame, classes: &[Class]) -> ScanReading {
        let embedding = self.embedder.embed(frame, Request::of(&self.families));
        ScanReading { contrasts: Contrasts::new(&embedding.families, frame.cells.len(), classes), embedding }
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
