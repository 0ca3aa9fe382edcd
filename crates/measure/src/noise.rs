//! How large a squared distance noise alone gives.

/// The chance that noise may pass for a finding, among all the places where one is looked for.
const LEVEL: f64 = 0.05;

/// The size of a noise covariance Σ.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Noise {
    /// The sum of its squared eigenvalues.
    pub squares: f64,
    /// Its largest eigenvalue.
    pub largest: f64,
}

impl Noise {
    /// Minus the log of the chance that each of so many `places` is allowed.
    pub fn rarity(places: f64) -> f64 {
        (places.max(1.0) / LEVEL).ln()
    }

    /// Adds independent noise in other dimensions.
    #[inline]
    pub fn add(&mut self, other: Self) {
        self.squares += other.squares;
        self.largest = self.largest.max(other.largest);
    }

    /// What ‖noise‖² − tr Σ stays under at all of so many `places`, by Laurent and Massart's (2000) bound.
    pub fn limit(self, places: usize) -> f64 {
        let rarity = Self::rarity(places as f64);
        2.0 * (self.squares * rarity).sqrt() + 2.0 * self.largest * rarity
    }
}
