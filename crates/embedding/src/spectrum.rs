//! How much of a family's variation is slow, and the mixture of AR(1) terms that explains it.

use std::f64::consts::PI;

use blockshift_linalg::dense::product_f64;
use faer::Mat;

use crate::{Frame, Kernel, dot};

const REWEIGHTINGS: usize = 4;
const DESCENT_SWEEPS: usize = 100;
/// Shares add up to about 1.
const SETTLED: f64 = 1e-5;

/// A cosine wave over a stretch between steps, and the data's energy along it.
struct Wave {
    frequency: f64,
    energy: f64,
}

/// The periodogram of the stretches between steps.
pub(crate) struct Spectrum<'a> {
    waves: Vec<Wave>,
    /// A row for each wave, with the strata and covariates removed.
    shapes: Mat<f64>,
    gaps: &'a [f64],
}

/// A mixture, and how well it fits.
pub(crate) struct Fit {
    pub kernel: Kernel,
    /// Twice the negative Whittle log-likelihood, for one feature.
    pub deviance: f64,
    /// The relative variance of an energy: 2 over the effective number of features.
    pub scatter: f64,
}

impl<'a> Spectrum<'a> {
    pub fn new(gram: &Mat<f64>, frame: &'a Frame, edges: &[usize]) -> Self {
        let stretches = edges.windows(2).map(|edge| (edge[0], edge[1] - edge[0]));
        let cosines: Vec<_> =
            stretches.flat_map(|(start, length)| (1..length).map(move |k| (start, length, k))).collect();
        let frequency = |wave: usize| PI * cosines[wave].2 as f64 / cosines[wave].1 as f64;
        let plain = Mat::from_fn(cosines.len(), gram.nrows(), |wave, cell| {
            let (start, length, _) = cosines[wave];
            let step = cell.checked_sub(start).filter(|&step| step < length);
            step.map_or(0.0, |step| {
                (2.0 / length as f64).sqrt() * (frequency(wave) * (step as f64 + 0.5)).cos()
            })
        });
        let centred = product_f64(plain.as_ref(), frame.projector.as_ref());
        // Strata can leave nothing of a wave.
        let kept: Vec<usize> =
            (0..cosines.len()).filter(|&wave| centred.row(wave).squared_norm_l2() > 0.05).collect();
        let shapes = Mat::from_fn(kept.len(), gram.nrows(), |row, cell| centred[(kept[row], cell)]);
        let images = product_f64(shapes.as_ref(), gram.as_ref());
        let wave = |row: usize| Wave {
            frequency: frequency(kept[row]),
            energy: images.row(row).iter().zip(shapes.row(row).iter()).map(|(a, b)| a * b).sum(),
        };
        Self { waves: (0..kept.len()).map(wave).collect(), shapes, gaps: &frame.gaps }
    }

    pub fn len(&self) -> usize {
        self.waves.len()
    }

    /// The variance of a cell within its stretch.
    pub fn variance(&self) -> f64 {
        let lengths = self.shapes.squared_norm_l2();
        self.waves.iter().map(|wave| wave.energy).sum::<f64>() / lengths.max(f64::MIN_POSITIVE)
    }

    /// The nonnegative mixture of `kernels` that fits best, after raising the slowest wave's energy by the
    /// share `margin`, and faster ones' by less.
    pub fn fit(&self, kernels: &[Kernel], margin: f64) -> Fit {
        let slowest = self.waves.iter().map(|wave| wave.frequency).fold(f64::INFINITY, f64::min);
        let scale = self.variance();
        let raised = |wave: &Wave| (1.0 + margin * slowest / wave.frequency) * wave.energy / scale;
        let energies: Vec<f64> = self.waves.iter().map(raised).collect();

        let bases: Vec<Vec<f64>> =
            kernels.iter().map(|kernel| kernel.variances_along(&self.shapes, self.gaps)).collect();
        let (mut shares, mut fitted) = (vec![0.0; kernels.len()], vec![1.0; energies.len()]);
        for _ in 0..REWEIGHTINGS {
            descend(&bases, &energies, &fitted, &mut shares);
            for (wave, fitted) in fitted.iter_mut().enumerate() {
                *fitted =
                    bases.iter().zip(&shares).map(|(basis, share)| share * basis[wave]).sum::<f64>() + 1e-9;
            }
        }
        let ratios = || energies.iter().zip(&fitted).map(|(energy, fitted)| energy / fitted);
        let freedom =
            energies.len().saturating_sub(shares.iter().filter(|&&share| share > 0.0).count()).max(1);
        Fit {
            kernel: Kernel::mixture(kernels, &shares),
            deviance: 2.0 * ratios().zip(&fitted).map(|(ratio, fitted)| ratio + fitted.ln()).sum::<f64>(),
            scatter: (ratios().map(|ratio| (ratio - 1.0).powi(2)).sum::<f64>() / freedom as f64)
                .clamp(1e-9, 2.0),
        }
    }
}

/// Nonnegative least squares by coordinate descent. An energy's error is proportional to its mean.
fn descend(bases: &[Vec<f64>], energies: &[f64], fitted: &[f64], shares: &mut [f64]) {
    let weighted = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(b).zip(fitted).map(|((a, b), f)| a * b / (f * f)).sum()
    };
    let normal: Vec<Vec<f64>> =
        bases.iter().map(|a| bases.iter().map(|b| weighted(a, b)).collect()).collect();
    let targets: Vec<f64> = bases.iter().map(|basis| weighted(basis, energies)).collect();
    for _ in 0..DESCENT_SWEEPS {
        let mut moved = 0.0;
        for (term, (row, target)) in normal.iter().zip(&targets).enumerate() {
            let share = (shares[term] + (target - dot(row, shares)) / row[term]).max(0.0);
            moved += (share - std::mem::replace(&mut shares[term], share)).abs();
        }
        if moved < SETTLED {
            break;
        }
    }
}
