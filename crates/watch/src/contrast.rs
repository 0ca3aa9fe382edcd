//! Some snapshots against the usual ones before them, as a weighted sum of residuals.

use blockshift_dependence::Autocorrelation;

/// The places in the window that are compared, each list increasing.
#[derive(Debug, Clone, Copy)]
pub struct Contrast<'a> {
    pub usual: &'a [usize],
    pub tested: &'a [usize],
    /// The phase of every place.
    pub phases: &'a [usize],
}

impl Contrast<'_> {
    /// The weight of each place in the sum of the tested snapshots, each less the usual of its phase. None if a phase
    /// has not been seen.
    ///
    /// Each snapshot is replaced by its innovation under an AR(1) with the coefficient `whitening`. The weights give
    /// unit variance to an AR(1) with the coefficient `memory`.
    pub fn weights(&self, whitening: f64, memory: f64) -> Option<Vec<f64>> {
        let mut weights = vec![0.0; self.tested.last()? + 1];
        let mut by_phase = vec![(0.0, 0.0); self.phases.iter().max()? + 1];
        self.usual.iter().for_each(|&place| by_phase[self.phases[place]].1 += 1.0);
        let mut before = *self.usual.last()?;
        for &place in self.tested {
            for (place, weight) in [(place, 1.0), (before, -whitening.powi((place - before) as i32))] {
                weights[place] += weight;
                by_phase[self.phases[place]].0 += weight;
            }
            before = place;
        }
        if self.tested.iter().any(|&place| by_phase[self.phases[place]].1 == 0.0) {
            return None;
        }
        for &place in self.usual {
            let (sum, count) = by_phase[self.phases[place]];
            weights[place] -= sum / count;
        }
        let noise = match memory > 0.0 {
            true => Autocorrelation::autoregressive(-1.0 / memory.ln(), 1),
            false => Autocorrelation::default(),
        };
        let spread = noise.variance_of(&weights).sqrt();
        Some(weights.into_iter().map(|weight| weight / spread).collect())
    }

    /// The share of the sum's variance that comes from the tested snapshots, were all independent.
    pub fn tested_share(&self) -> f64 {
        let weights = self.weights(0.0, 0.0);
        weights.map_or(0.0, |weights| self.tested.iter().map(|&place| weights[place].powi(2)).sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_is_set_against_the_mean_of_its_phase() {
        let contrast = Contrast { usual: &[0, 1, 2, 3], tested: &[4], phases: &[0, 1, 0, 1, 0] };
        let expected = [-0.5, 0.0, -0.5, 0.0, 1.0].map(|weight| weight / 1.5f64.sqrt());
        let weights = contrast.weights(0.0, 0.0).unwrap();
        assert!(weights.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-12));
        assert_eq!(Contrast { usual: &[1, 3], ..contrast }.weights(0.0, 0.0), None);
    }
}
