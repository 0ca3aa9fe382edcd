//! From residuals to features that may be permuted.

use rayon::prelude::*;

use crate::link::Link;
use crate::{Embedder, Family, Features, Frame, Memory};

/// Edges last noticeably if the ties of neighbouring cells have this correlation.
const LASTING: f64 = 0.25;

/// How much dependence in time is removed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Whitening {
    /// All that was found.
    #[default]
    Full,
    /// Lasting edges and wandering activity, but not the communities' own drift.
    KeepDrift,
    /// Lasting edges alone.
    Edges,
    /// None.
    None,
}

/// Features whose cells are exchangeable within strata if nothing changed.
#[derive(Debug, Clone)]
pub struct Embedding {
    /// The families asked for.
    pub families: Vec<Features>,
    /// The dependence that was found in them, and in the finer families that they take it over from.
    pub memory: Memory,
}

impl Embedder<'_> {
    /// The features of a frame in the `families`, given from the coarsest to the finest, ready for permutation.
    pub fn embed(&self, frame: &Frame, families: &[Family], whitening: Whitening) -> Embedding {
        let dependent = frame.serial && whitening != Whitening::None;
        let needs_finer =
            dependent || self.link() == Link::Additive && families.iter().any(|family| !family.is_per_node());
        let mut all = self
            .standardised(frame, &if needs_finer { Family::with_finer(families) } else { families.to_vec() });
        let memory = if dependent { Memory::fit(&all, frame) } else { Memory::default() };
        all.retain(|features| families.contains(&features.family));
        all.par_iter_mut().for_each(|features| self.whiten(features, frame, &memory, whitening));
        Embedding { families: all, memory }
    }

    /// The dependence between a frame's cells, in every family.
    pub fn memory(&self, frame: &Frame) -> Memory {
        if frame.serial {
            Memory::fit(&self.standardised(frame, &Family::ALL), frame)
        } else {
            Memory::default()
        }
    }

    /// Signed weights have no variance that follows from their mean, so the noise of a cell's total and block
    /// table is read from its ties, which come last.
    fn standardised(&self, frame: &Frame, families: &[Family]) -> Vec<Features> {
        let mut families = self.residuals(frame, families, &self.watched_in(frame));
        let noise = families.last().filter(|_| self.link() == Link::Additive).map(Features::cell_energies);
        families.par_iter_mut().for_each(|features| {
            if let Some(noise) = noise.as_ref().filter(|_| !features.family.is_per_node()) {
                features.divide_by_noise(noise, 0.0, &frame.strata());
            }
            standardise(features, frame);
        });
        families
    }

    pub(crate) fn whiten(
        &self,
        features: &mut Features,
        frame: &Frame,
        memory: &Memory,
        whitening: Whitening,
    ) {
        let kernel = match (whitening, features.family) {
            (Whitening::KeepDrift, Family::Membership | Family::Connectivity) | (Whitening::Edges, _) => {
                memory.of(Family::Ties)
            }
            (_, family) => memory.of(family),
        };
        if !kernel.is_white() {
            let sees_single_edges = self.link() == Link::Proportional
                && matches!(features.family, Family::Membership | Family::Ties)
                && memory.of(Family::Ties).at(1) > LASTING;
            let whitener =
                if sees_single_edges { kernel.forward_whitener(frame) } else { kernel.whitener(frame) };
            features.mix_cells(whitener.as_ref());
            features.equalise_cells(&frame.strata());
        }
        features.centre(frame);
    }
}

pub(crate) fn standardise(features: &mut Features, frame: &Frame) {
    features.equalise_cells(&frame.strata());
    features.balance_rows();
}
