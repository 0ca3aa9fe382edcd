//! The difference between the means of two samples, and the part of it that is noise.

use crate::noise::Noise;

/// Sums over the units of one side. A unit that is not added counts as a zero.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Moments {
    pub sum: f64,
    pub squares: f64,
    /// The sum with signs ignored.
    pub size: f64,
}

impl Moments {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut moments = Self::default();
        values.for_each(|value| moments.add(value));
        moments
    }

    #[inline]
    pub fn add(&mut self, value: f64) {
        self.sum += value;
        self.squares += value * value;
        self.size += value.abs();
    }

    pub fn scaled(self, by: f64) -> Self {
        Self { sum: self.sum * by, squares: self.squares * by * by, size: self.size * by }
    }

    /// The variance among so many units; none for one.
    fn variance(self, count: f64) -> Option<f64> {
        (count > 1.0).then(|| (self.squares - self.sum * self.sum / count).max(0.0) / (count - 1.0))
    }
}

/// How two sides differ.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Contrast {
    pub means: [f64; 2],
    /// The variance of the difference of the means, by Welch's formula. A single unit is taken to vary as the others do.
    pub variance: f64,
    /// The same if both sides were one sample, which is not zero for a rare weight.
    pub pooled_variance: f64,
    /// The sum of the two mean sizes.
    pub size: f64,
}

impl Contrast {
    #[inline]
    pub fn new([before, after]: [Moments; 2], [a, b]: [f64; 2]) -> Self {
        let (first, second) = (before.variance(a), after.variance(b));
        let pooled =
            Moments { sum: before.sum + after.sum, squares: before.squares + after.squares, size: 0.0 };
        Self {
            means: [before.sum / a, after.sum / b],
            variance: first.or(second).unwrap_or(0.0) / a + second.or(first).unwrap_or(0.0) / b,
            pooled_variance: pooled.variance(a + b).unwrap_or(0.0) * (1.0 / a + 1.0 / b),
            size: before.size / a + after.size / b,
        }
    }

    pub fn step(self) -> f64 {
        (self.means[1] - self.means[0]).abs()
    }

    /// Whether the means are so many standard errors apart.
    pub fn exceeds(self, errors: f64) -> bool {
        self.step() > errors * self.variance.sqrt() + 1e-6 * self.size
    }

    /// Whether it would stand out among so many `places`. A variance from few units may be small by chance, which
    /// the `freedom` allows for as Wallace's (1959) bound on Student's distribution does.
    pub fn stands_out(self, places: f64, freedom: f64) -> bool {
        freedom > 0.0 && self.exceeds((freedom * (2.0 * Noise::rarity(places) / freedom).exp_m1()).sqrt())
    }

    /// The triangular discrimination (a − b)² / (a + b), without the bias from noise. It lies within a factor of two
    /// of the squared Hellinger distance.
    #[inline]
    pub fn divergence(self) -> f64 {
        if self.size > 0.0 { (self.step().powi(2) - self.variance) / self.size } else { 0.0 }
    }

    /// What [`Self::divergence`] varies by if nothing differs.
    #[inline]
    pub fn noise(self) -> Noise {
        let largest = if self.size > 0.0 { self.pooled_variance / self.size } else { 0.0 };
        Noise { squares: largest * largest, largest }
    }
}
