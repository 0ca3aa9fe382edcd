//! Regressing confounds, such as head motion, out of signals.

/// A covariate of which less than this share of the sum of squares is new repeats the earlier ones.
const COLLINEAR: f64 = 1e-12;

/// Covariates whose linear effect on a signal is removed by least squares. Each block of observations has its own
/// intercept, so the slopes come from variation within blocks alone.
#[derive(Debug, Clone)]
pub struct Confounds {
    covariates: Vec<Vec<f64>>,
    blocks: Vec<usize>,
    /// For signals without missing values.
    basis: Vec<Vec<f64>>,
}

impl Confounds {
    /// Takes a value of each covariate, and a block counted from 0, for every observation.
    pub fn new(covariates: Vec<Vec<f64>>, blocks: Vec<usize>) -> Self {
        let mut confounds = Self { covariates, blocks, basis: Vec::new() };
        confounds.basis = confounds.basis_on(&vec![true; confounds.blocks.len()]);
        confounds
    }

    /// Removes the covariates' effect from a signal. Missing values stay missing, and a block in which the signal is
    /// constant stays so.
    pub fn remove(&self, signal: &mut [f64]) {
        if self.basis.is_empty() {
            return;
        }
        let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); self.block_count()];
        for (&value, &block) in signal.iter().zip(&self.blocks) {
            ranges[block] = (ranges[block].0.min(value), ranges[block].1.max(value));
        }
        let is_used = |(value, &block): (&f64, &usize)| !value.is_nan() && ranges[block].0 < ranges[block].1;
        let used: Vec<bool> = signal.iter().zip(&self.blocks).map(is_used).collect();
        let own = used.contains(&false).then(|| self.basis_on(&used));
        let centred = self.centred(signal, &used);
        for direction in own.as_ref().unwrap_or(&self.basis) {
            subtract(signal, dot(direction, &centred), direction);
        }
    }

    fn block_count(&self) -> usize {
        self.blocks.iter().max().map_or(0, |last| last + 1)
    }

    /// The values less their block's mean, and 0 where they are not used.
    fn centred(&self, values: &[f64], used: &[bool]) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.block_count()];
        let rows = || values.iter().zip(&self.blocks).zip(used);
        for ((value, &block), _) in rows().filter(|row| *row.1) {
            sums[block] = (sums[block].0 + value, sums[block].1 + 1.0);
        }
        rows()
            .map(|((value, &block), &used)| if used { value - sums[block].0 / sums[block].1 } else { 0.0 })
            .collect()
    }

    /// An orthonormal basis of the centred covariates, by modified Gram-Schmidt.
    fn basis_on(&self, used: &[bool]) -> Vec<Vec<f64>> {
        let mut basis: Vec<Vec<f64>> = Vec::new();
        for covariate in &self.covariates {
            let mut rest = self.centred(covariate, used);
            // The centring of a constant leaves rounding errors, which are small beside the constant alone.
            let least = COLLINEAR * dot(&rest, &rest) + COLLINEAR.powi(2) * dot(covariate, covariate);
            basis.iter().for_each(|direction| {
                let share = dot(direction, &rest);
                subtract(&mut rest, share, direction);
            });
            let squares = dot(&rest, &rest);
            if squares > least {
                basis.push(rest.iter().map(|value| value / squares.sqrt()).collect());
            }
        }
        basis
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn subtract(values: &mut [f64], share: f64, direction: &[f64]) {
    values.iter_mut().zip(direction).for_each(|(value, step)| *value -= share * step);
}
