//! How a series varies once its cycle, its strata and each snapshot's own noise are set aside.

use std::collections::BTreeMap;
use std::ops::Range;

use blockshift_linalg::dense::{least_squares, product_f64, symmetric_eigen};
use blockshift_linalg::{Gram, RunSums};
use blockshift_network::{Layout, Series};
use faer::Mat;

use crate::bins::{TimeBin, bins};
use crate::noise::Noise;
use crate::similarity::Similarity;

/// Products are summed in single precision, so less than this share of them is rounding error.
const ROUNDING: f64 = 1e-5;
/// The noise near a time is estimated from this many steps between bins.
const NOISE_STEPS: Range<usize> = 16..128;

/// The similarities of a series' snapshots, from which its turning points, pace and states are read.
pub struct Variation<'a> {
    pub(crate) series: &'a Series,
    pub(crate) period: Option<usize>,
    pub(crate) bins: Vec<TimeBin>,
    /// The bins of each phase and stratum, in order.
    pub(crate) strata: Vec<Vec<usize>>,
    pub(crate) similarity: Similarity,
    /// Products of the bins' sums, without noise or nuisance.
    signal: RunSums,
    /// The sum of squares about the mean, noise included; infinite where there is only rounding error.
    pub(crate) total: f64,
}

impl<'a> Variation<'a> {
    /// Compares all snapshots, in time linear in the edges. With a `period`, each is measured from the mean of its
    /// phase. A long series is pooled into bins, which do not straddle the `fixed` time indices.
    pub fn new(series: &'a Series, period: Option<usize>, fixed: &[usize]) -> Self {
        let (layout, bins) = (series.layout(), bins(series, period, fixed));
        let mut similarity = Similarity::new(series, &bins);
        let scale = bins
            .iter()
            .zip(similarity.whole.squared_norms())
            .map(|(bin, square)| bin.units.len() as f64 * square);
        let rounding = ROUNDING * scale.sum::<f64>();
        let strata = strata(layout, &bins);
        let observed = similarity.whole.clone();
        forget_subjects(&mut similarity.whole, layout, &bins);
        let to_residuals = residual_sums(layout, &bins);
        let squares = to_residuals(&observed).squared_norms();
        let total: f64 = squares.iter().zip(&bins).map(|(square, bin)| square / bin.units.len() as f64).sum();
        let signal = to_residuals(&without_noise(&similarity.whole, &bins, &strata)).run_sums();
        similarity.whole = observed;
        let total = if total > rounding { total } else { f64::INFINITY };
        drop(to_residuals);
        Self { series, period, bins, strata, similarity, signal, total }
    }

    pub(crate) fn bins_within(&self, times: Range<usize>) -> Range<usize> {
        let first = self.bins.partition_point(|bin| bin.times[0] < times.start);
        first..self.bins.partition_point(|bin| bin.times[1] < times.end).max(first)
    }

    /// The squared distance between the means of two runs of bins, without the part that is due to noise.
    pub(crate) fn between(&self, a: &Range<usize>, b: &Range<usize>) -> f64 {
        self.product(a, a) + self.product(b, b) - 2.0 * self.product(a, b)
    }

    /// The part of the sum of squares that a run of bins explains by its mean.
    pub(crate) fn explained(&self, bins: Range<usize>) -> f64 {
        self.product(&bins, &bins) * self.units(&bins)
    }

    fn product(&self, a: &Range<usize>, b: &Range<usize>) -> f64 {
        self.signal.product(a, b) * (a.len() * b.len()) as f64 / (self.units(a) * self.units(b))
    }

    pub(crate) fn units(&self, bins: &Range<usize>) -> f64 {
        (self.bins[bins.end - 1].units.end - self.bins[bins.start].units.start) as f64
    }

    /// The noise of one unit in and around some bins. Steps that share no bin have independent noise, and the mean
    /// square of their products is that of the noise's covariance.
    pub(crate) fn noise(&self, around: &Range<usize>) -> Noise {
        let mut steps: Vec<&[usize]> = self.strata.iter().flat_map(|bins| bins.windows(2)).collect();
        steps.sort_by_key(|step| (step[0] + step[1]).abs_diff(around.start + around.end - 1));
        steps.truncate(around.len().clamp(NOISE_STEPS.start, NOISE_STEPS.end));
        let gram = &self.similarity.whole;
        let spread = |step: &[usize]| {
            step.iter().map(|&bin| 1.0 / self.bins[bin].units.len() as f64).sum::<f64>().sqrt()
        };
        let mut apart = 0.0;
        let products = Mat::from_fn(steps.len(), steps.len(), |s, t| {
            let (a, b) = (steps[s], steps[t]);
            if a.iter().any(|bin| b.contains(bin)) {
                return 0.0;
            }
            apart += 1.0;
            (gram[(a[1], b[1])] - gram[(a[1], b[0])] - gram[(a[0], b[1])] + gram[(a[0], b[0])])
                / (spread(a) * spread(b))
        });
        if apart == 0.0 {
            return Noise { squares: f64::INFINITY, largest: 0.0 };
        }
        let squares = products.squared_norm_l2() / apart;
        let largest = symmetric_eigen(products.as_ref()).0[steps.len() - 1] * steps.len() as f64 / apart;
        Noise { squares, largest: largest.min(squares.sqrt()) }
    }
}

fn strata(layout: &Layout, bins: &[TimeBin]) -> Vec<Vec<usize>> {
    let mut strata = BTreeMap::<_, Vec<usize>>::new();
    for (place, bin) in bins.iter().enumerate() {
        let stratum = layout.stratum.as_ref().filter(|_| bins.len() == layout.time_of.len());
        strata.entry((bin.phase, stratum.map(|stratum| stratum.codes[place]))).or_default().push(place);
    }
    strata.into_values().collect()
}

/// What two scans of one person share says nothing about time, so their product becomes that of two strangers.
fn forget_subjects(gram: &mut Gram, layout: &Layout, bins: &[TimeBin]) {
    let Some(subject) = &layout.subject else { return };
    let who = |bin: usize| subject.codes[bins[bin].units.start];
    let mean_with_others = |s: usize| {
        let products = (0..bins.len()).filter(|&t| who(t) != who(s)).map(|t| gram[(s, t)]);
        products.clone().sum::<f64>() / products.count() as f64
    };
    let means: Vec<f64> = (0..bins.len()).map(mean_with_others).collect();
    let overall = means.iter().sum::<f64>() / bins.len() as f64;
    // One subject alone has no strangers, and changes over time like a single network.
    for t in (0..bins.len()).filter(|_| overall.is_finite()) {
        for s in (0..bins.len()).filter(|&s| s != t && who(s) == who(t)) {
            gram.0[(s, t)] = means[s] + means[t] - overall;
        }
    }
}

/// A bin's own noise is only in its product with itself. That is replaced by its product with others of its time,
/// or else by what its two neighbours imply, which is unbiased beside a step and amid a random walk.
fn without_noise(gram: &Gram, bins: &[TimeBin], strata: &[Vec<usize>]) -> Gram {
    let mean = |a: &[usize], b: &[usize]| {
        a.iter().flat_map(|&s| b.iter().map(move |&t| gram[(s, t)])).sum::<f64>() / (a.len() * b.len()) as f64
    };
    let mut signal = gram.clone();
    for stratum in strata {
        let ties: Vec<&[usize]> = stratum.chunk_by(|&a, &b| bins[a].times == bins[b].times).collect();
        for (place, tie) in ties.iter().enumerate() {
            let nearest = place.saturating_sub(1).min(ties.len().saturating_sub(3))..ties.len();
            let neighbours: Vec<&[usize]> =
                nearest.filter(|&other| other != place).take(2).map(|other| ties[other]).collect();
            for &bin in *tie {
                let square = match neighbours[..] {
                    _ if tie.len() > 1 => {
                        (tie.len() as f64 * mean(&[bin], tie) - gram[(bin, bin)]) / (tie.len() - 1) as f64
                    }
                    [a, b] => mean(tie, a) + mean(tie, b) - mean(a, b),
                    _ => gram[(bin, bin)],
                };
                signal.0[(bin, bin)] = square;
            }
        }
    }
    signal
}

/// Turns the products of the bins' means into those of their summed residuals from the weighted least squares fit
/// of phases, strata and covariates.
fn residual_sums(layout: &Layout, bins: &[TimeBin]) -> impl Fn(&Gram) -> Gram {
    let phases = bins.iter().map(|bin| bin.phase + 1).max().unwrap_or(1);
    let mut columns: Vec<Vec<f64>> =
        (0..phases).map(|phase| bins.iter().map(|bin| f64::from(bin.phase == phase)).collect()).collect();
    let mut add = |value: &dyn Fn(usize) -> f64| {
        columns.push(
            bins.iter()
                .map(|bin| bin.units.clone().map(value).sum::<f64>() / bin.units.len() as f64)
                .collect(),
        );
    };
    if let Some(stratum) = &layout.stratum {
        (1..stratum.levels.len() as u32)
            .for_each(|level| add(&|unit| f64::from(stratum.codes[unit] == level)));
    }
    layout.covariates.iter().for_each(|covariate| add(&|unit| covariate.values[unit]));

    let roots: Vec<f64> = bins.iter().map(|bin| (bin.units.len() as f64).sqrt()).collect();
    let scaled = move |matrix: &Mat<f64>, roots: &[f64]| {
        Mat::from_fn(roots.len(), roots.len(), |s, t| matrix[(s, t)] * roots[s] * roots[t])
    };
    let design = Mat::from_fn(bins.len(), columns.len(), |bin, column| roots[bin] * columns[column][bin]);
    let residuals = move |matrix: Mat<f64>| {
        let fitted = product_f64(design.as_ref(), least_squares(design.as_ref(), matrix.as_ref()).as_ref());
        (matrix - fitted).transpose().to_owned()
    };
    move |gram| Gram(scaled(&residuals(residuals(scaled(&gram.0, &roots))), &roots))
}
