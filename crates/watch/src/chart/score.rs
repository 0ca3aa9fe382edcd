//! How large a contrast is in one component.

use crate::contrast::Contrast;
use crate::window::Window;

/// Pearson residuals have about unit variance, so a smaller square is rounding error.
const ROUNDING: f32 = 1e-5;
/// The usual noise is not known from fewer snapshots.
const LEAST_PAST: usize = 4;
/// A row's noise is shrunk towards the mean row's, as if that had been seen in so many more snapshots. Otherwise the first
/// scores, which know the rows least, would set the limits.
const PRIOR_PAST: f32 = 8.0;

/// How the rows of a component add up to one score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Norm {
    /// Sees many rows that change a little.
    Dense,
    /// Sees a few rows that change much.
    Sparse,
    /// As the dense one, but against the tested snapshots' own noise. That leaves their products with each other, as in a
    /// U-statistic, and sees through busy and quiet stretches.
    Products,
}

/// The squared norm of each row of a weighted sum of a component's residuals.
pub fn row_squares(window: &Window, component: usize, starts: &[usize], weights: &[f64]) -> Vec<f32> {
    let mut sum = vec![0.0; starts[starts.len() - 1]];
    for (entry, &weight) in window.entries.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        if let Some(residuals) = &entry.residuals {
            sum.iter_mut().zip(&residuals[component]).for_each(|(sum, own)| *sum += weight as f32 * own);
        }
    }
    let square = |row: &[usize]| sum[row[0]..row[1]].iter().map(|value| value * value).sum();
    starts.windows(2).map(square).map(|square: f32| if square < ROUNDING { 0.0 } else { square }).collect()
}

/// Each row's mean noise at some places, unless fewer than `least` of them have one.
fn mean_noise(window: &Window, component: usize, places: &[usize], least: usize) -> Option<Vec<f32>> {
    let noises: Vec<_> =
        places.iter().filter_map(|&place| Some(&window.entries[place].noise.as_ref()?[component])).collect();
    let mut means = vec![0.0; noises.first().filter(|_| noises.len() >= least)?.len()];
    for noise in &noises {
        means.iter_mut().zip(*noise).for_each(|(mean, own)| *mean += own / noises.len() as f32);
    }
    Some(means)
}

/// A contrast's squared rows, and what noise alone would make them.
pub struct Rows {
    squares: Vec<f32>,
    usual: Vec<f32>,
    /// The total that is expected from the noise of the tested snapshots themselves.
    own_total: f64,
}

impl Rows {
    /// None while the usual noise is not known.
    pub fn new(window: &Window, component: usize, squares: Vec<f32>, contrast: Contrast) -> Option<Self> {
        let mut usual = mean_noise(window, component, contrast.usual, LEAST_PAST)?;
        let mean = usual.iter().sum::<f32>() / usual.len() as f32;
        let shrinkage = PRIOR_PAST / (PRIOR_PAST + contrast.usual.len() as f32);
        usual.iter_mut().for_each(|own| *own += shrinkage * (mean - *own));
        let own = total(&mean_noise(window, component, contrast.tested, 1)?);
        let own_total = total(&usual) + contrast.tested_share() * (own - total(&usual));
        Some(Self { squares, usual, own_total })
    }

    /// Every score is on the scale of squares, whose tail is exponential for normal noise.
    pub fn score(&self, norm: Norm) -> f64 {
        match norm {
            Norm::Dense => total(&self.squares) / total(&self.usual),
            Norm::Products => total(&self.squares) / self.own_total,
            // Each row's scale is shrunk halfway to the mean, as in the offline test.
            Norm::Sparse => {
                let mean = total(&self.usual) / self.usual.len().max(1) as f64;
                let excess = |(square, &usual): (&f32, &f32)| {
                    (f64::from(square - usual).max(0.0) / mean.midpoint(usual.into())).powi(3)
                };
                self.squares.iter().zip(&self.usual).map(excess).sum::<f64>().cbrt()
            }
        }
    }
}

fn total(rows: &[f32]) -> f64 {
    rows.iter().copied().map(f64::from).sum::<f64>() + f64::from(ROUNDING)
}
