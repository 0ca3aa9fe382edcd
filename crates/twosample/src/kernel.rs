//! The U-centred products of sixteen rows at a time, laid out so that a permutation only has to add.

use blockshift_linalg::Gram;

use crate::covariates::Covariates;
use crate::lanes::{LANES, Lanes};

/// Where the product of two bins is kept.
fn pair(s: usize, t: usize) -> usize {
    s.max(t) * (s.max(t) + 1) / 2 + s.min(t)
}

/// The mean square of the products of different bins.
pub(crate) fn mean_square(products: &Gram) -> f64 {
    products.0.squared_norm_l2() / (products.points() * (products.points() - 1)).max(1) as f64
}

/// The product of every two bins in up to sixteen rows.
#[derive(Debug, Clone)]
pub(crate) struct Kernels(Vec<Lanes>);

impl Kernels {
    /// Each row is given by its products and the variance to divide them by.
    pub fn new<'a>(bins: usize, rows: impl Iterator<Item = (&'a Gram, f64)>) -> Self {
        let mut products = vec![Lanes::default(); pair(bins, 0)];
        for (lane, (gram, variance)) in (0..LANES).zip(rows).filter(|(_, row)| row.1 > 0.0) {
            let scale = variance.sqrt().recip();
            for t in 0..bins {
                let own = products[pair(0, t)..].iter_mut().zip(&gram.0.col_as_slice(t)[..t]);
                own.for_each(|(lanes, product)| lanes.0[lane] = (scale * product) as f32);
            }
        }
        Self(products)
    }

    #[inline(always)]
    pub fn of(&self, s: u32, t: u32) -> Lanes {
        self.0[pair(s as usize, t as usize)]
    }
}

/// The sum of the products within every stretch of an order, up to some length, and then the covariates' sums.
pub(crate) struct StretchSums<'a> {
    longest: usize,
    covariates: &'a Covariates,
    order: Vec<u32>,
    scale: f32,
    /// The pair of each place with the ones before it, nearest first.
    pairs: Vec<u32>,
    sums: Vec<Lanes>,
}

/// Where the sum over the `length` places that end before `end` is kept.
pub(crate) fn stretch(end: usize, length: usize, longest: usize) -> usize {
    (end - 1) * longest + length - 1
}

impl<'a> StretchSums<'a> {
    pub fn new(bins: usize, longest: usize, covariates: &'a Covariates) -> Self {
        let sums = vec![Lanes::default(); bins * longest + covariates.sums()];
        Self { longest, covariates, order: vec![0; bins], scale: 1.0, pairs: Vec::new(), sums }
    }

    pub fn set_order(&mut self, order: &[u32]) {
        self.order.copy_from_slice(order);
        self.scale = self.covariates.variance_left(order).recip() as f32;
        self.pairs.clear();
        for (place, &bin) in order.iter().enumerate() {
            let before = order[..place].iter().rev().take(self.longest - 1);
            self.pairs.extend(before.map(|&other| pair(bin as usize, other as usize) as u32));
        }
    }

    #[inline(always)]
    pub fn compute(&mut self, kernels: &Kernels) {
        let (longest, mut pairs) = (self.longest, &self.pairs[..]);
        for last in 1..self.order.len() {
            let (before, now) = self.sums[(last - 1) * longest..].split_at_mut(longest);
            let (own, rest) = pairs.split_at(last.min(longest - 1));
            let mut with_last = Lanes::default();
            for ((&pair, &shorter), sum) in own.iter().zip(&*before).zip(&mut now[1..]) {
                with_last = with_last + kernels.0[pair as usize];
                *sum = shorter + with_last;
            }
            pairs = rest;
        }
        self.covariates.sum_products(&self.order, kernels, &mut self.sums[self.order.len() * longest..]);
    }

    /// A weighted sum of stretches.
    #[inline(always)]
    pub fn combine(&self, terms: &[(usize, f32)]) -> Lanes {
        let mut total = Lanes::default();
        for &(stretch, weight) in terms {
            total = total.plus(self.scale * weight, self.sums[stretch]);
        }
        total
    }
}
