//! Autocorrelation functions, and the filter that removes one.

use blockshift_linalg::dense::{inverse_cholesky, product_f64, symmetric_eigen};
use blockshift_linalg::{Gram, vectorised};
use faer::Mat;

/// How the points of a series lie in time, and what was removed from them.
#[derive(Debug, Clone, Copy)]
pub struct Spacing<'a> {
    /// The time from each point to the next, as a multiple of the usual one.
    pub gaps: &'a [f64],
    /// The time steps that are summed in one point.
    pub width: usize,
    /// The projection that centred the points.
    pub projector: &'a Gram,
}

/// An autocorrelation function: a mixture of AR(1) terms, each a share of the variance and a coefficient.
#[derive(Debug, Clone, PartialEq)]
pub struct Autocorrelation(Vec<(f64, f64)>);

/// White noise.
impl Default for Autocorrelation {
    fn default() -> Self {
        Self(vec![(1.0, 0.0)])
    }
}

impl Autocorrelation {
    /// That of sums of `width` steps of an AR(1), whose correlation `time` is in such sums. Summing smooths
    /// the series, which takes a negative share of white noise.
    pub fn autoregressive(time: f64, width: usize) -> Self {
        let (step, coefficient) = ((-1.0 / (time * width as f64)).exp(), (-1.0 / time).exp());
        let variance = Self(vec![(1.0, step)]).variance_of(&vec![1.0; width]);
        let share = step * ((1.0 - coefficient) / (1.0 - step)).powi(2) / (variance * coefficient);
        Self(vec![(share, coefficient), (1.0 - share, 0.0)])
    }

    /// That of a sum of independent `parts` with these `shares` of the variance.
    pub fn mixture(parts: &[Self], shares: &[f64]) -> Self {
        let total: f64 = shares.iter().sum();
        let used = parts.iter().zip(shares).filter(|(_, share)| **share > 0.0);
        let mut terms: Vec<_> = used
            .flat_map(|(part, share)| part.0.iter().map(move |term| (term.0 * share / total, term.1)))
            .collect();
        terms.sort_by(|a, b| b.1.total_cmp(&a.1));
        terms.dedup_by(|next, kept| {
            kept.0 += if next.1 == kept.1 { next.0 } else { 0.0 };
            next.1 == kept.1
        });
        if terms.is_empty() { Self::default() } else { Self(terms) }
    }

    /// The correlation of points this far apart.
    pub fn at(&self, lag: usize) -> f64 {
        self.0.iter().map(|(share, coefficient)| share * coefficient.powi(lag as i32)).sum()
    }

    /// Whether points are uncorrelated.
    pub fn is_white(&self) -> bool {
        self.at(1) == 0.0
    }

    /// The variance of the difference between the halves of so many `points`, over what it is in a random order of
    /// them. What all the points share counts in neither.
    pub fn inflation(&self, points: usize) -> f64 {
        let half = (points / 2).max(1);
        let count = (2 * half) as f64;
        let scatter = (count - self.variance_of(&vec![1.0; 2 * half]) / count) / (count - 1.0);
        self.variance_of(&[vec![1.0; half], vec![-1.0; half]].concat()) / (count * scatter)
    }

    /// The one of the two that raises that variance more.
    pub fn slower<'a>(&'a self, other: &'a Self, points: usize) -> &'a Self {
        if other.inflation(points) > self.inflation(points) { other } else { self }
    }

    /// The variance of a weighted sum of evenly spaced points.
    pub fn variance_of(&self, weights: &[f64]) -> f64 {
        let of_term = |&(share, coefficient): &(f64, f64)| {
            let add = |(variance, past): (f64, f64), weight: &f64| {
                (variance + weight * (weight + 2.0 * past), coefficient * (past + weight))
            };
            share * weights.iter().fold((0.0, 0.0), add).0
        };
        self.0.iter().map(of_term).sum()
    }

    /// The variances of weighted sums, one in each row, of points that have these gaps between them.
    pub(crate) fn variances_of(&self, combinations: &Mat<f64>, gaps: &[f64]) -> Vec<f64> {
        let mut variances = vec![0.0; combinations.nrows()];
        for &(share, coefficient) in &self.0 {
            let mut pasts = vec![0.0; variances.len()];
            vectorised(
                #[inline(always)]
                || {
                    for (point, decay) in
                        (0..combinations.ncols()).zip(decays(coefficient, gaps).chain([0.0]))
                    {
                        let sums = variances.iter_mut().zip(&mut pasts).zip(combinations.col_as_slice(point));
                        for ((variance, past), weight) in sums {
                            *variance += share * weight * (weight + 2.0 * *past);
                            *past = decay * (*past + weight);
                        }
                    }
                },
            );
        }
        variances
    }

    pub(crate) fn correlations(&self, gaps: &[f64]) -> Gram {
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
        Gram(correlations)
    }

    /// The weighted sums of centred points, one in each column, that are uncorrelated and closest to the
    /// innovations: what each point adds to the ones before it. An edge that comes or goes then shows in one point,
    /// where a filter that looks both ways would make a small step of it.
    pub fn prewhitener(&self, spacing: Spacing) -> Mat<f64> {
        let (correlations, projector) = (self.correlations(spacing.gaps), &spacing.projector.0);
        let innovations = inverse_cholesky(correlations.0.as_ref()).map_or_else(
            || projector.clone(),
            |rows| Gram(rows.transpose().to_owned()).combined(projector.as_ref()).0,
        );
        let (values, vectors) = symmetric_eigen(correlations.combined(innovations.as_ref()).0.as_ref());
        let inverse_root = |value: f64| if value > 1e-8 { value.sqrt().recip() } else { 0.0 };
        let scaled =
            Mat::from_fn(values.len(), values.len(), |i, j| vectors[(i, j)] * inverse_root(values[j]));
        product_f64(innovations.as_ref(), product_f64(scaled.as_ref(), vectors.transpose()).as_ref())
    }
}

/// The correlation of an AR(1) across each gap.
fn decays(coefficient: f64, gaps: &[f64]) -> impl Iterator<Item = f64> {
    gaps.iter().map(move |&gap| if gap == 1.0 { coefficient } else { coefficient.powf(gap) })
}
