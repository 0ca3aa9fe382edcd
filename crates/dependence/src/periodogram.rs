//! How much of a series' variation is slow, and the mixture of AR(1) terms that explains it.

use std::f64::consts::PI;

use blockshift_linalg::dense::product_f64;
use blockshift_linalg::{Gram, dot};
use faer::Mat;

use crate::{Autocorrelation, Spacing};

const REWEIGHTINGS: usize = 4;
const DESCENT_SWEEPS: usize = 100;
/// Shares add up to about 1.
const SETTLED: f64 = 1e-5;

/// The periodogram of the stretches between steps, in the discrete cosine basis of each.
pub(crate) struct Periodogram<'a> {
    frequencies: Vec<f64>,
    /// The sum of squares along each basis vector.
    ordinates: Vec<f64>,
    /// The sum of the centred basis vectors' squared lengths.
    freedom: f64,
    candidates: &'a [Autocorrelation],
    /// The ordinates that each of those would give.
    spectra: Vec<Vec<f64>>,
}

/// A mixture, and how well it fits.
pub(crate) struct Fit {
    pub autocorrelation: Autocorrelation,
    /// Twice the negative Whittle log-likelihood, for one feature.
    pub deviance: f64,
    /// The relative variance of an ordinate: 2 over the effective number of features.
    pub dispersion: f64,
}

impl<'a> Periodogram<'a> {
    /// The `edges` of the stretches include the two ends.
    pub fn new(gram: &Gram, spacing: Spacing, edges: &[usize], candidates: &'a [Autocorrelation]) -> Self {
        let (mut plain, mut frequencies) =
            (Mat::zeros(gram.points() + 1 - edges.len(), gram.points()), Vec::new());
        for (start, length) in edges.windows(2).map(|edge| (edge[0], edge[1] - edge[0])) {
            // Every angle is a multiple of a quarter turn over the length.
            let cosine =
                |step: usize| (2.0 / length as f64).sqrt() * (PI * step as f64 / (2 * length) as f64).cos();
            let cosines = Vec::from_iter((0..4 * length).map(cosine));
            for point in 0..length {
                let mut step = 0;
                for weight in &mut plain.col_as_slice_mut(start + point)[frequencies.len()..][..length - 1] {
                    step += 2 * point + 1;
                    step -= if step >= cosines.len() { cosines.len() } else { 0 };
                    *weight = cosines[step];
                }
            }
            frequencies.extend((1..length).map(|k| PI * k as f64 / length as f64));
        }
        let centred = product_f64(plain.as_ref(), spacing.projector.0.as_ref());
        // Strata can leave nothing of a cosine.
        let mut squares = vec![0.0; frequencies.len()];
        for point in 0..gram.points() {
            squares
                .iter_mut()
                .zip(centred.col_as_slice(point))
                .for_each(|(sum, weight)| *sum += weight * weight);
        }
        let kept: Vec<usize> = (0..squares.len()).filter(|&row| squares[row] > 0.05).collect();
        let basis = Mat::from_fn(kept.len(), gram.points(), |row, point| centred[(kept[row], point)]);
        let (images, mut ordinates) = (product_f64(basis.as_ref(), gram.0.as_ref()), vec![0.0; kept.len()]);
        for point in 0..gram.points() {
            let terms = basis.col_as_slice(point).iter().zip(images.col_as_slice(point));
            ordinates.iter_mut().zip(terms).for_each(|(sum, (weight, image))| *sum += weight * image);
        }
        Self {
            frequencies: kept.iter().map(|&row| frequencies[row]).collect(),
            ordinates,
            freedom: kept.iter().map(|&row| squares[row]).sum(),
            spectra: candidates.iter().map(|own| own.variances_of(&basis, spacing.gaps)).collect(),
            candidates,
        }
    }

    pub fn len(&self) -> usize {
        self.ordinates.len()
    }

    /// The variance of a point within its stretch.
    pub fn variance(&self) -> f64 {
        self.ordinates.iter().sum::<f64>() / self.freedom.max(f64::MIN_POSITIVE)
    }

    /// The nonnegative mixture of the candidates `among` which it fits best, after raising the slowest ordinate by the
    /// share `margin`, and faster ones by less.
    pub fn fit(&self, among: &[usize], margin: f64) -> Fit {
        let (slowest, scale) =
            (self.frequencies.iter().copied().fold(f64::INFINITY, f64::min), self.variance());
        let raised =
            |(frequency, ordinate): (&f64, &f64)| (1.0 + margin * slowest / frequency) * ordinate / scale;
        let ordinates: Vec<f64> = self.frequencies.iter().zip(&self.ordinates).map(raised).collect();

        let spectra = Vec::from_iter(among.iter().map(|&own| &self.spectra[own][..]));
        let candidates = Vec::from_iter(among.iter().map(|&own| self.candidates[own].clone()));
        let (mut shares, mut fitted) = (vec![0.0; candidates.len()], vec![1.0; ordinates.len()]);
        for _ in 0..REWEIGHTINGS {
            nonnegative_least_squares(&spectra, &ordinates, &fitted, &mut shares);
            fitted.fill(1e-9);
            for (spectrum, share) in spectra.iter().zip(&shares) {
                fitted.iter_mut().zip(*spectrum).for_each(|(fitted, own)| *fitted += share * own);
            }
        }
        let ratios = || ordinates.iter().zip(&fitted).map(|(ordinate, fitted)| ordinate / fitted);
        // A candidate that repeats another is left with a share of rounding error, and costs no freedom.
        let freedom =
            ordinates.len().saturating_sub(shares.iter().filter(|&&share| share > SETTLED).count()).max(1);
        Fit {
            autocorrelation: Autocorrelation::mixture(&candidates, &shares),
            deviance: 2.0 * ratios().zip(&fitted).map(|(ratio, fitted)| ratio + fitted.ln()).sum::<f64>(),
            dispersion: (ratios().map(|ratio| (ratio - 1.0).powi(2)).sum::<f64>() / freedom as f64)
                .clamp(1e-9, 2.0),
        }
    }
}

/// By coordinate descent from the `shares`. An ordinate's error is proportional to its `fitted` value.
fn nonnegative_least_squares(spectra: &[&[f64]], ordinates: &[f64], fitted: &[f64], shares: &mut [f64]) {
    let precisions = Vec::from_iter(fitted.iter().map(|own| own.powi(-2)));
    let (mut normal, mut slopes) = (Vec::<Vec<f64>>::new(), Vec::new());
    for spectrum in spectra {
        let weighted =
            Vec::from_iter(spectrum.iter().zip(&precisions).map(|(own, precision)| own * precision));
        normal.push(spectra.iter().map(|other| dot(&weighted, other)).collect());
        slopes.push(dot(&weighted, ordinates) - dot(&normal[normal.len() - 1], shares));
    }
    let reciprocals = Vec::from_iter(normal.iter().enumerate().map(|(term, row)| row[term].recip()));
    for _ in 0..DESCENT_SWEEPS {
        let mut moved = 0.0;
        for (term, row) in normal.iter().enumerate() {
            let step = (slopes[term] * reciprocals[term]).max(-shares[term]);
            // Most shares stay at zero.
            if step != 0.0 {
                (shares[term], moved) = (shares[term] + step, moved + step.abs());
                slopes.iter_mut().zip(row).for_each(|(slope, product)| *slope -= step * product);
            }
        }
        if moved < SETTLED {
            break;
        }
    }
}
