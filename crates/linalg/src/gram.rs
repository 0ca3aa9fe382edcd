//! Inner products of a few points in many dimensions, and what follows from them alone.

use std::ops::{Index, Range};

use faer::{Mat, MatRef};

use crate::dense::{gram, inverse_cholesky, product_f64, widen};

/// Features are `f32`, so a product below this share of the points' mean square is rounding error.
const ROUNDING: f64 = 1e-5;

/// The inner product of two vectors.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A Gram matrix: the inner product of every two points.
#[derive(Debug, Clone, PartialEq)]
pub struct Gram(pub Mat<f64>);

impl Gram {
    /// That of the columns.
    pub fn of(points: MatRef<f32>) -> Self {
        Self(widen(gram(points).as_ref()))
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.0.nrows()
    }

    /// Each point's squared norm.
    pub fn squared_norms(&self) -> Vec<f64> {
        self.0.diagonal().column_vector().iter().copied().collect()
    }

    /// The sum of the squared norms.
    pub fn trace(&self) -> f64 {
        self.0.diagonal().column_vector().sum()
    }

    /// The squared distance between two points.
    pub fn squared_distance(&self, s: usize, t: usize) -> f64 {
        (self[(s, s)] + self[(t, t)] - 2.0 * self[(s, t)]).max(0.0)
    }

    /// Each point's product with a weighted sum of the points.
    pub fn times(&self, weights: &[f64]) -> Vec<f64> {
        (0..self.points()).map(|point| dot(self.0.col_as_slice(point), weights)).collect()
    }

    /// The squared norm of a weighted sum of the points.
    pub fn squared_norm_of(&self, weights: &[f64]) -> f64 {
        dot(&self.times(weights), weights)
    }

    /// That of the weighted sums of the points that the columns of `weights` give.
    #[must_use]
    pub fn combined(&self, weights: MatRef<f64>) -> Self {
        Self(product_f64(weights.transpose(), product_f64(self.0.as_ref(), weights).as_ref()))
    }

    /// A table that gives the product of any two runs of points in constant time.
    pub fn run_sums(&self) -> RunSums {
        let mut sums = Mat::zeros(self.points() + 1, self.points() + 1);
        for t in 0..self.points() {
            let mut above = 0.0;
            for (s, product) in self.0.col_as_slice(t).iter().enumerate() {
                above += product;
                sums[(s + 1, t + 1)] = sums[(s + 1, t)] + above;
            }
        }
        RunSums(sums)
    }
}

impl Index<(usize, usize)> for Gram {
    type Output = f64;

    fn index(&self, pair: (usize, usize)) -> &f64 {
        &self.0[pair]
    }
}

/// The summed-area table of a [`Gram`].
#[derive(Debug, Clone)]
pub struct RunSums(Mat<f64>);

impl RunSums {
    /// The inner product of the means of two runs of points.
    pub fn product(&self, a: &Range<usize>, b: &Range<usize>) -> f64 {
        let Self(sums) = self;
        let sum =
            sums[(a.end, b.end)] - sums[(a.start, b.end)] - sums[(a.end, b.start)] + sums[(a.start, b.start)];
        sum / (a.len() * b.len()) as f64
    }
}

/// U-centring (Székely and Rizzo, 2014): self-products are dropped, and what is due to either point alone is
/// taken from the others, so that each point's products add up to zero.
#[derive(Debug, Clone)]
pub struct UCentring {
    trim: usize,
    /// Turns the sums of the points' products into the points' own effects.
    solution: Gram,
}

impl UCentring {
    /// Also drops the products of points that are at most `trim` places apart (Wang, Zhu, Volgushev and Shao, 2022).
    pub fn new(points: usize, trim: usize) -> Self {
        // A few points have more effects than products. Any solution then does, and the ridge picks one.
        let own = |s: usize| (0..points).filter(|t| s.abs_diff(*t) > trim).count() as f64 + 1e-9;
        let entry = |s: usize, t: usize| if s == t { own(s) } else { f64::from(s.abs_diff(t) > trim) };
        let root = inverse_cholesky(Mat::from_fn(points, points, entry).as_ref())
            .expect("normal equations with a ridge are positive definite");
        Self { trim, solution: Gram(product_f64(root.transpose(), root.as_ref())) }
    }

    /// The centred products, with zeros for those that are dropped.
    pub fn apply(&self, gram: &Gram) -> Gram {
        let points = gram.points();
        let far = |t: usize| [0..t.saturating_sub(self.trim), (t + self.trim + 1).min(points)..points];
        let sum = |t: usize| far(t).map(|run| gram.0.col_as_slice(t)[run].iter().sum::<f64>()).iter().sum();
        let effects = self.solution.times(&(0..points).map(sum).collect::<Vec<f64>>());
        let mut centred = Mat::zeros(points, points);
        for (t, run) in (0..points).flat_map(|t| far(t).map(|run| (t, run))) {
            let products = gram.0.col_as_slice(t)[run.clone()].iter().zip(&effects[run.clone()]);
            for (out, (product, effect)) in centred.col_as_slice_mut(t)[run].iter_mut().zip(products) {
                *out = product - effect - effects[t];
            }
        }
        // Identical or mutually orthogonal points leave only rounding error, which must tie.
        if centred.norm_max() <= ROUNDING * gram.trace() / points as f64 {
            centred.fill(0.0);
        }
        Gram(centred)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points() -> Mat<f32> {
        Mat::from_fn(5, 9, |feature, point| ((feature * 31 + point * 17) as f32).powi(2).sin())
    }

    #[test]
    fn plain_centring_is_that_of_the_closed_form() {
        let gram = Gram::of(points().as_ref());
        let margin = |t: usize| gram.0.col(t).sum() - gram[(t, t)];
        let expected = gram[(2, 6)] - (margin(2) + margin(6)) / 7.0 + (0..9).map(margin).sum::<f64>() / 56.0;
        assert!((UCentring::new(9, 0).apply(&gram)[(2, 6)] - expected).abs() < 1e-9);
    }

    #[test]
    fn trimmed_centring_ignores_neighbours_and_the_origin() {
        let centring = UCentring::new(9, 2);
        let plain = centring.apply(&Gram::of(points().as_ref()));
        let mut moved = Gram::of((points() + Mat::from_fn(5, 9, |feature, _| feature as f32)).as_ref());
        (moved.0[(3, 5)], moved.0[(5, 3)]) = (70.0, 70.0);
        assert!((&centring.apply(&moved).0 - &plain.0).norm_max() < 1e-4 && plain.0.norm_max() > 0.1);
        assert!(plain.times(&[1.0; 9]).iter().all(|sum| sum.abs() < 1e-9));
    }

    #[test]
    fn run_sums_give_the_product_of_means() {
        let points = points();
        let mean = |feature: usize, run: Range<usize>| {
            run.clone().map(|point| f64::from(points[(feature, point)])).sum::<f64>() / run.len() as f64
        };
        let expected: f64 = (0..5).map(|feature| mean(feature, 1..4) * mean(feature, 3..9)).sum();
        assert!((Gram::of(points.as_ref()).run_sums().product(&(1..4), &(3..9)) - expected).abs() < 1e-6);
    }
}
