//! The scores of contrasts in an order of the bins, from one sweep over the products that they need.

use std::ops::Range;

use blockshift_embedding::BinnedSegment;

use crate::Contrast;
use crate::covariates::Covariates;
use crate::kernel::{Kernels, Product, pair};
use crate::lanes::Lanes;

/// One sum's part in a contrast's score.
#[derive(Clone, Copy)]
struct Term {
    sum: u32,
    contrast: u32,
    weight: f32,
}

/// What is done on reaching a place.
#[derive(Clone)]
struct Step {
    /// The earliest start of a stretch that holds it.
    first: usize,
    /// The stretches that end with it, each by its start.
    terms: Vec<Term>,
}

/// Contrasts as weighted sums of the products within stretches, and of the covariates' sums.
pub(crate) struct Sweep {
    steps: Vec<Step>,
    covariates: Covariates,
    adjustments: Vec<Term>,
    pub contrasts: usize,
    /// Whether each contrast is one term at most.
    is_plain: bool,
}

/// An order of the bins, as a sweep reads it.
#[derive(Clone, Default)]
pub(crate) struct Order {
    bins: Vec<u32>,
    scale: f32,
    /// The pair of each place with the ones before it that share a stretch with it.
    pairs: Vec<u32>,
}

/// A sweep's working memory.
pub(crate) struct Sums<const N: usize> {
    /// Over the stretch from each place up to the one that has been reached.
    stretches: Vec<Lanes<N>>,
    covariates: Vec<Lanes<N>>,
    scores: Vec<Lanes<N>>,
}

impl Sweep {
    /// The `covariates` are removed from each contrast that sets one stretch against all the rest.
    pub fn new(segment: &BinnedSegment, contrasts: &[Contrast], covariates: Covariates) -> Self {
        let bins = segment.bins().len();
        let mut steps = Vec::from_iter((0..bins).map(|first| Step { first, terms: Vec::new() }));
        let (mut adjustments, mut is_plain) = (Vec::new(), covariates.is_empty());
        for (contrast, own) in (0..).zip(contrasts) {
            let (stretches, mut scale) = (stretches(own, bins), 1.0);
            let term = |sum: usize, weight: f64| Term { sum: sum as u32, contrast, weight: weight as f32 };
            if let ([(inside, weight)], false) = (&stretches[..], covariates.is_empty()) {
                let (more, share) = covariates.terms(segment, inside);
                // Where the covariates leave nothing of a contrast, its score would be rounding error.
                scale = if share > 1e-2 { share.recip() } else { 0.0 };
                adjustments.extend(more.into_iter().map(|(sum, own)| term(sum, scale * own * weight)));
            }
            is_plain &= stretches.len() <= 1;
            for (Range { start, end }, weight) in stretches {
                steps[end - 1].terms.push(term(start, scale * weight));
                steps[start..end].iter_mut().for_each(|step| step.first = step.first.min(start));
            }
        }
        Self { steps, covariates, adjustments, contrasts: contrasts.len(), is_plain }
    }

    pub fn sums<const N: usize>(&self) -> Sums<N> {
        let [stretches, covariates, scores] =
            [self.steps.len(), self.covariates.sums(), if self.is_plain { 0 } else { self.contrasts }]
                .map(|count| vec![Lanes::ZERO; count]);
        Sums { stretches, covariates, scores }
    }

    #[inline(always)]
    pub fn arrange(&self, bins: &[u32], order: &mut Order) {
        bins.clone_into(&mut order.bins);
        order.scale = self.covariates.variance_left(bins).recip() as f32;
        order.pairs.resize((0..).zip(&self.steps).map(|(place, step)| place - step.first).sum(), 0);
        let mut rest = &mut order.pairs[..];
        for (place, step) in self.steps.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at_mut(place - step.first);
            for (out, &other) in own.iter_mut().zip(&bins[step.first..place]) {
                *out = pair(bins[place], other);
            }
        }
    }

    /// Visits each contrast with its scores in the rows of the `kernels`. One that is zero in every order may be left out.
    #[inline(always)]
    pub fn score<const N: usize>(
        &self,
        kernels: &Kernels<N, impl Product>,
        order: &Order,
        sums: &mut Sums<N>,
        mut visit: impl FnMut(usize, Lanes<N>),
    ) {
        let Sums { stretches, covariates, scores } = sums;
        if self.is_plain {
            return self.visit_terms(kernels, order, stretches, visit);
        }
        scores.fill(Lanes::ZERO);
        self.visit_terms(
            kernels,
            order,
            stretches,
            #[inline(always)]
            |contrast, term| scores[contrast] = scores[contrast] + term,
        );
        self.covariates.sum_products(
            &order.bins,
            #[inline(always)]
            |s, t| kernels.products[pair(s, t) as usize].widened().combine(kernels.units, |a, b| a * b),
            covariates,
        );
        for &Term { sum, contrast, weight } in &self.adjustments {
            let score = &mut scores[contrast as usize];
            *score = score.plus(weight, covariates[sum as usize]);
        }
        for (contrast, score) in scores.iter().enumerate() {
            visit(contrast, score.times(order.scale));
        }
    }

    #[inline(always)]
    fn visit_terms<const N: usize>(
        &self,
        kernels: &Kernels<N, impl Product>,
        order: &Order,
        stretches: &mut [Lanes<N>],
        mut visit: impl FnMut(usize, Lanes<N>),
    ) {
        let (products, units, mut pairs) = (&kernels.products[..], kernels.units, &order.pairs[..]);
        for (place, Step { first, terms }) in self.steps.iter().enumerate() {
            let (own, mut with_place);
            ((own, pairs), with_place) = (pairs.split_at(place - first), Lanes::ZERO);
            for (sum, &pair) in stretches[*first..place].iter_mut().zip(own).rev() {
                with_place = with_place + products[pair as usize].widened();
                *sum = *sum + with_place;
            }
            stretches[place] = Lanes::ZERO;
            for &Term { sum, contrast, weight } in terms {
                visit(contrast as usize, stretches[sum as usize].combine(units, |a, b| a * b).times(weight));
            }
        }
    }
}

/// A contrast as a weighted sum of sums over stretches, with unit variance under permutation.
fn stretches(contrast: &Contrast, bins: usize) -> Vec<(Range<usize>, f64)> {
    match *contrast {
        // U-centred products sum to the same over a stretch as over the rest.
        Contrast::Split { start: 0, at, end } if end == bins => {
            stretches(&Contrast::Episode(if 2 * at <= bins { 0..at } else { at..bins }), bins)
        }
        Contrast::Episode(ref inside) => {
            let (m, n) = (inside.len() as f64, bins as f64);
            // Mantel's variance of a sum of centred products.
            let variance = m * (m - 1.0) * (n - m) * (n - m - 1.0) / (2.0 * (n - 2.0) * (n - 3.0));
            if variance > 0.0 { vec![(inside.clone(), variance.sqrt().recip())] } else { Vec::new() }
        }
        Contrast::Split { start, at, end } => {
            let (left, right) = ((at - start) as f64, (end - at) as f64);
            let within = |side: f64| if side > 1.0 { 2.0 / (side * (side - 1.0)) } else { 0.0 };
            let across = 2.0 / (left * right);
            let spread = (within(left) + within(right) + 2.0 * across).sqrt();
            let weights = [within(left) + across, within(right) + across, -across];
            [start..at, at..end, start..end].into_iter().zip(weights.map(|weight| weight / spread)).collect()
        }
    }
}
