//! Dependence between neighbouring cells: estimating it, and removing it.

use blockshift_linalg::dense::{inverse_cholesky, product_f64, symmetric_eigen};
use faer::{Mat, MatRef};

use crate::spectrum::Spectrum;
use crate::steps::Steps;
use crate::{Family, Features, Frame};

/// With fewer waves than this, dependence cannot be told from chance.
const LEAST_WAVES: usize = 4;
/// A family's own dependence is believed when it improves the fit by this much: a test at about 10%.
const LEAST_GAIN: f64 = 2.5;
/// The same at about 0.5%.
const CERTAIN_GAIN: f64 = 8.0;
/// Sampling noise, with its allowance, is not exceeded by this factor by chance.
const CERTAIN_EXCESS: f64 = 1.6;
/// Standard errors added to the slow variation. Leaving the likeliest change out biases it down.
const MARGIN: f64 = 1.5;
/// The same where nodes' activity surely wanders. Its slowest part is then read from little more than one wave.
const WANDERING_MARGIN: f64 = 3.5;
/// Fluctuation that lasts longer than this share of the series counts as change, except for single ties.
const HORIZON_SHARE: f64 = 0.25;
/// The correlation time of AR(0.8), which even a short series is protected against.
const LEAST_HORIZON: f64 = 4.5;
/// A shorter correlation time, in snapshots, is all but white noise.
const BRIEFEST: f64 = 0.4;

/// A correlation function: a mixture of AR(1) terms, each a share of the variance and a coefficient.
#[derive(Debug, Clone, PartialEq)]
pub struct Kernel(Vec<(f64, f64)>);

impl Default for Kernel {
    fn default() -> Self {
        Self(vec![(1.0, 0.0)])
    }
}

impl Kernel {
    /// That of sums of `width` steps of an AR(1), whose correlation `time` is in such sums. Summing smooths
    /// the series, which takes a negative share of white noise.
    fn autoregressive(time: f64, width: usize) -> Self {
        let (step, coefficient) = ((-1.0 / (time * width as f64)).exp(), (-1.0 / time).exp());
        let variance = Self(vec![(1.0, step)]).variance_along(&vec![1.0; width]);
        let share = step * ((1.0 - coefficient) / (1.0 - step)).powi(2) / (variance * coefficient);
        Self(vec![(share, coefficient), (1.0 - share, 0.0)])
    }

    pub(crate) fn mixture(kernels: &[Self], shares: &[f64]) -> Self {
        let total: f64 = shares.iter().sum();
        let used = kernels.iter().zip(shares).filter(|(_, share)| **share > 0.0);
        let mut terms: Vec<_> = used
            .flat_map(|(kernel, share)| kernel.0.iter().map(move |term| (term.0 * share / total, term.1)))
            .collect();
        terms.sort_by(|a, b| a.1.total_cmp(&b.1));
        let alike = terms.chunk_by(|a, b| a.1 == b.1);
        let terms: Vec<_> = alike.map(|alike| (alike.iter().map(|term| term.0).sum(), alike[0].1)).collect();
        if terms.is_empty() { Self::default() } else { Self(terms) }
    }

    /// The correlation of cells this far apart.
    pub fn at(&self, lag: usize) -> f64 {
        self.0.iter().map(|(share, coefficient)| share * coefficient.powi(lag as i32)).sum()
    }

    /// Whether cells are taken as independent.
    pub fn is_white(&self) -> bool {
        self.at(1) == 0.0
    }

    /// The variance of a combination of evenly spaced cells.
    pub fn variance_along(&self, weights: &[f64]) -> f64 {
        self.variances_along(
            &Mat::from_fn(1, weights.len(), |_, cell| weights[cell]),
            &vec![1.0; weights.len()],
        )[0]
    }

    /// The variances of combinations of cells, one in each row, that have these gaps between them.
    pub(crate) fn variances_along(&self, combinations: &Mat<f64>, gaps: &[f64]) -> Vec<f64> {
        let mut variances = vec![0.0; combinations.nrows()];
        for &(share, coefficient) in &self.0 {
            let mut pasts = vec![0.0; variances.len()];
            for (cell, decay) in (0..combinations.ncols()).zip(decays(coefficient, gaps).chain([0.0])) {
                for ((variance, past), weight) in
                    variances.iter_mut().zip(&mut pasts).zip(combinations.col_as_slice(cell))
                {
                    *variance += share * weight * (weight + 2.0 * *past);
                    *past = decay * (*past + weight);
                }
            }
        }
        variances
    }

    fn correlations(&self, gaps: &[f64]) -> Mat<f64> {
        let mut correlations = Mat::identity(gaps.len() + 1, gaps.len() + 1);
        for &(share, coefficient) in &self.0 {
            let decays: Vec<f64> = decays(coefficient, gaps).collect();
            for s in 0..gaps.len() {
                let mut correlation = share;
                for t in s + 1..=gaps.len() {
                    correlation *= decays[t - 1];
                    correlations[(s, t)] += correlation;
                    correlations[(t, s)] += correlation;
                }
            }
        }
        correlations
    }

    /// The one under which the mean of a dozen cells is less certain.
    fn slower<'a>(&'a self, other: &'a Self) -> &'a Self {
        let long_run = |kernel: &Self| kernel.variance_along(&[1.0; 12]);
        if long_run(other) > long_run(self) { other } else { self }
    }

    /// The combinations of a frame's centred cells that are uncorrelated and closest to the cells themselves.
    pub fn whitener(&self, frame: &Frame) -> Mat<f64> {
        self.whitener_near(frame, |_| None)
    }

    /// Those closest to the innovations: what each cell adds to the ones before it. An edge that comes or goes then shows
    /// in one cell, where a filter that looks both ways makes a small step of it.
    pub(crate) fn forward_whitener(&self, frame: &Frame) -> Mat<f64> {
        self.whitener_near(frame, inverse_cholesky)
    }

    /// `filter` makes the combinations to stay close to, in rows, from the cells' correlations.
    fn whitener_near(&self, frame: &Frame, filter: fn(MatRef<f64>) -> Option<Mat<f64>>) -> Mat<f64> {
        let (cells, correlation) = (frame.cells.len(), self.correlations(&frame.gaps));
        let between = |outer: &Mat<f64>, inner: MatRef<f64>| {
            product_f64(product_f64(outer.transpose(), inner).as_ref(), outer.as_ref())
        };
        let centred = filter(correlation.as_ref())
            .map_or_else(|| frame.projector.clone(), |rows| between(&frame.projector, rows.transpose()));
        let (values, vectors) = symmetric_eigen(between(&centred, correlation.as_ref()).as_ref());
        let inverse_root = |value: f64| if value > 1e-8 { value.sqrt().recip() } else { 0.0 };
        let scaled =
            Mat::from_fn(cells, cells, |row, column| vectors[(row, column)] * inverse_root(values[column]));
        product_f64(centred.as_ref(), product_f64(scaled.as_ref(), vectors.transpose()).as_ref())
    }
}

/// The correlation of an AR(1) across each gap.
fn decays(coefficient: f64, gaps: &[f64]) -> impl Iterator<Item = f64> {
    gaps.iter().map(move |&gap| if gap == 1.0 { coefficient } else { coefficient.powf(gap) })
}

/// The correlation function of each family.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Memory([Finding; Family::ALL.len()]);

#[derive(Debug, Clone, Default, PartialEq)]
struct Finding {
    kernel: Kernel,
    /// Whether it is more than a precaution.
    certain: bool,
}

impl Memory {
    /// Fits each family, the finest first. Lasting edges show best in the ties and affect all families
    /// alike, so a family takes over the finer one's dependence unless its own is stronger.
    pub(crate) fn fit(families: &[Features], frame: &Frame) -> Self {
        let mut memory = Self::default();
        for features in families.iter().rev() {
            let finer = families
                .iter()
                .find(|finer| Some(finer.family) == features.family.finer())
                .map(|finer| (memory.of(finer.family), finer.dispersion));
            memory.0[features.family as usize] = own_dependence(features, frame, finer);
        }
        memory
    }

    /// One family's correlation function.
    pub fn of(&self, family: Family) -> &Kernel {
        &self.0[family as usize].kernel
    }

    /// The correlation function that dies down most slowly among the ties and those of the `families` whose
    /// own dependence is no mere precaution.
    pub fn beyond_doubt(&self, families: &[Family]) -> &Kernel {
        families
            .iter()
            .filter(|&&family| self.0[family as usize].certain)
            .map(|&family| self.of(family))
            .fold(self.of(Family::Ties), Kernel::slower)
    }
}

fn own_dependence(features: &Features, frame: &Frame, finer: Option<(&Kernel, f64)>) -> Finding {
    let inherited = finer.map(|(kernel, _)| kernel.clone()).unwrap_or_default();
    let (gram, per_node) = (features.gram(), features.family.is_per_node());
    // The entries of a block table may well move as one.
    let steps = Steps::find(&gram, &frame.projector, if per_node { features.values.nrows() } else { 1 });
    let spectrum = Spectrum::new(&gram, frame, &steps.likely);
    let cells = gram.nrows() as f64;
    let unexplained = spectrum.variance() * cells / gram.diagonal().column_vector().sum();
    if spectrum.len() < LEAST_WAVES || unexplained.is_nan() || unexplained < 1e-6 {
        return Finding { kernel: inherited, certain: false };
    }
    let horizon = if finer.is_some() { (HORIZON_SHARE * cells).max(LEAST_HORIZON) } else { cells };
    let briefest = (BRIEFEST / frame.width as f64).max(BRIEFEST / 2.0);
    let times =
        std::iter::successors(Some(horizon), |time| Some(time / 2.0)).take_while(|&time| time > briefest);
    let mut kernels = vec![inherited.clone(), Kernel::default()];
    kernels.extend(times.map(|time| Kernel::autoregressive(time, frame.width)));
    let own = spectrum.fit(&kernels, 0.0);
    let gain = (spectrum.fit(&kernels[..1], 0.0).deviance - own.deviance) / own.scatter;
    // A handful of features cannot show dependence reliably, but they can show that there is more to them
    // than sampling noise. Whatever that is may well last.
    let allowance = 1.0 + 3.0 * (own.scatter / spectrum.len() as f64).sqrt();
    let floor = finer.filter(|_| !per_node).map(|(_, floor)| allowance * floor);
    let excess = floor.map(|floor| features.dispersion * unexplained / floor.max(f64::MIN_POSITIVE));
    let overdispersed = excess.is_some_and(|excess| excess > 1.0);
    // The activity of real nodes nearly always wanders, often too little to prove but enough to mislead.
    if gain < LEAST_GAIN && !overdispersed && features.family != Family::Degree {
        return Finding { kernel: inherited, certain: false };
    }
    // In a family with more than sampling noise, the likeliest step may be the wandering itself.
    let spectrum = if overdispersed { Spectrum::new(&gram, frame, &steps.proven) } else { spectrum };
    // The upper bound on a variance lies further out the fewer its features, as an exponential's series does.
    let wanders = features.family == Family::Degree && gain > CERTAIN_GAIN;
    let margin = if wanders { WANDERING_MARGIN } else { MARGIN } * own.scatter.sqrt();
    let kernel = inherited.slower(&spectrum.fit(&kernels, margin * (1.0 + margin / 2.0)).kernel).clone();
    Finding { kernel, certain: excess.map_or(gain > CERTAIN_GAIN, |excess| excess > CERTAIN_EXCESS) }
}

#[cfg(test)]
mod tests {
    use super::Kernel;

    #[test]
    fn the_kernel_of_pooled_cells_is_that_of_sums_of_the_steps() {
        let (coefficient, width) = (0.6_f64, 3_i32);
        let covariance = |lag: i32| -> f64 {
            let pairs = (0..width).flat_map(|s| (0..width).map(move |t| lag * width + t - s));
            pairs.map(|apart| coefficient.powi(apart.abs())).sum()
        };
        let kernel = Kernel::autoregressive(-1.0 / coefficient.ln() / f64::from(width), width as usize);
        for lag in 0..4 {
            assert!((kernel.at(lag as usize) - covariance(lag) / covariance(0)).abs() < 1e-12);
        }
    }
}
