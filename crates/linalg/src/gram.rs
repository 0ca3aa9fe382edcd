//! Inner products of a few points in many dimensions, and what follows from them alone.

use std::ops::{Index, Range};

use faer::{Mat, MatRef};

use crate::dense::{gram, product_f64, widen};
use crate::vectorised;

/// Features are `f32`, so a product below this share of the points' mean square is rounding error.
const ROUNDING: f64 = 1e-5;

/// The inner product of two vectors, as far as the shorter goes.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..length].as_chunks::<8>(), b[..length].as_chunks::<8>());
    // Several running sums do not wait for each other.
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for i in 0..8 {
            sums[i] += a[i] * b[i];
        }
    }
    let [p, q, r, s] = [sums[0] + sums[4], sums[1] + sums[5], sums[2] + sums[6], sums[3] + sums[7]];
    (p + r) + (q + s) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// The inner product of each column of `a` with the same one of `b`.
pub fn column_products(a: &Mat<f64>, b: &Mat<f64>) -> Vec<f64> {
    let mut products = vec![0.0; a.ncols()];
    vectorised(
        #[inline(always)]
        || {
            for (j, product) in products.iter_mut().enumerate() {
                *product = dot(a.col_as_slice(j), b.col_as_slice(j));
            }
        },
    );
    products
}

/// A Gram matrix: the inner product of every two points.
#[derive(Debug, Clone, PartialEq)]
pub struct Gram(pub Mat<f64>);

impl Gram {
    /// That of the columns.
    pub fn of(points: MatRef<f32>) -> Self {
        Self(widen(gram(points).as_ref()))
    }

    /// That of points on a line.
    pub fn of_values(values: &[f64]) -> Self {
        Self(Mat::from_fn(values.len(), values.len(), |s, t| values[s] * values[t]))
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

    /// The inner product of the steps from one point to another in `a` and in `b`.
    pub fn step_product(&self, a: [usize; 2], b: [usize; 2]) -> f64 {
        self[(a[1], b[1])] - self[(a[1], b[0])] - self[(a[0], b[1])] + self[(a[0], b[0])]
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

    /// U-centring (Székely and Rizzo, 2014): self-products are dropped, and what is due to either point alone is
    /// taken from the others, so that each point's products add up to zero.
    #[must_use]
    pub fn u_centred(mut self) -> Self {
        let (points, others) = (self.points(), self.points().max(3) as f64 - 2.0);
        // Identical or mutually orthogonal points leave only rounding error, which must tie.
        let (rounding, mut is_rounding) = (ROUNDING * self.trace() / points as f64, true);
        vectorised(
            #[inline(always)]
            || {
                let mut margins = vec![0.0; points];
                for t in 0..points {
                    self.0[(t, t)] = 0.0;
                    margins.iter_mut().zip(self.0.col_as_slice(t)).for_each(|(sum, product)| *sum += product);
                }
                let half = margins.iter().sum::<f64>() / (others + 1.0) / 2.0;
                margins.iter_mut().for_each(|margin| *margin = (*margin - half) / others);
                for (t, own) in margins.iter().enumerate() {
                    let column = self.0.col_as_slice_mut(t);
                    column.iter_mut().zip(&margins).for_each(|(product, other)| *product -= own + other);
                    column[t] = 0.0;
                    is_rounding = is_rounding && column.iter().all(|product| product.abs() <= rounding);
                }
            },
        );
        if is_rounding {
            self.0.fill(0.0);
        }
        self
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
    #[inline]
    pub fn product(&self, a: &Range<usize>, b: &Range<usize>) -> f64 {
        let Self(sums) = self;
        let sum =
            sums[(a.end, b.end)] - sums[(a.start, b.end)] - sums[(a.end, b.start)] + sums[(a.start, b.start)];
        sum / (a.len() * b.len()) as f64
    }

    /// The squared distance between the means of two runs of points.
    pub fn squared_distance(&self, a: &Range<usize>, b: &Range<usize>) -> f64 {
        self.product(a, a) + self.product(b, b) - 2.0 * self.product(a, b)
    }

    /// The sum of squares that a run of points explains by its mean.
    #[inline]
    pub fn explained(&self, run: Range<usize>) -> f64 {
        run.len() as f64 * self.product(&run, &run)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points() -> Mat<f32> {
        Mat::from_fn(5, 9, |feature, point| ((feature * 31 + point * 17) as f32).powi(2).sin())
    }

    #[test]
    fn u_centring_ignores_the_origin_and_the_norms_and_leaves_sums_of_zero() {
        let plain = Gram::of(points().as_ref()).u_centred();
        let mut moved = Gram::of((points() + Mat::from_fn(5, 9, |feature, _| feature as f32)).as_ref());
        moved.0[(3, 3)] += 70.0;
        assert!((moved.u_centred().0 - &plain.0).norm_max() < 1e-4 && plain.0.norm_max() > 0.1);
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
