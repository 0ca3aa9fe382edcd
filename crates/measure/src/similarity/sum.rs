//! A Gram matrix of bins, summed one pair or node at a time.

use blockshift_linalg::Gram;
use blockshift_linalg::dense::{gram, widen};
use blockshift_network::operator::Transform;
use faer::Mat;

use crate::pairs::{Entry, PairSum};

/// A history that fills one bin in this many is quicker in a dense product.
const DENSE_ADVANTAGE: usize = 6;
/// Histories in one dense product; few enough for single precision.
const BATCH: usize = 256;

/// The inner products of rooted weights.
pub(super) struct GramSum<'a> {
    /// Each unit's bin, and the factor of its rooted weights.
    terms: &'a [(u32, f32)],
    /// Only the upper triangle counts.
    products: Mat<f64>,
    /// Dense histories that are yet to be multiplied, in columns.
    waiting: Mat<f32>,
    filled: usize,
    pooled: Vec<(usize, f32)>,
}

impl<'a> GramSum<'a> {
    pub fn new(bins: usize, terms: &'a [(u32, f32)]) -> Self {
        Self {
            terms,
            products: Mat::zeros(bins, bins),
            waiting: Mat::zeros(bins, BATCH),
            filled: 0,
            pooled: Vec::new(),
        }
    }

    #[inline]
    pub fn add_history(&mut self, history: &[Entry]) {
        let terms = self.terms;
        let term = |entry: &Entry| {
            let (bin, factor) = terms[entry.place as usize];
            (bin as usize, factor * Transform::Sqrt.of(entry.weight))
        };
        if let [entry] = history {
            let (bin, value) = term(entry);
            self.products[(bin, bin)] += f64::from(value * value);
        } else if DENSE_ADVANTAGE * history.len() >= self.products.nrows() {
            let column = self.waiting.col_as_slice_mut(self.filled);
            history.iter().map(term).for_each(|(bin, value)| column[bin] += value);
            self.filled += 1;
            if self.filled == BATCH {
                self.multiply_waiting();
            }
        } else {
            self.pooled.clear();
            for (bin, value) in history.iter().map(term) {
                match self.pooled.last_mut() {
                    Some(last) if last.0 == bin => last.1 += value,
                    _ => self.pooled.push((bin, value)),
                }
            }
            for (place, &(t, later)) in self.pooled.iter().enumerate() {
                let column = self.products.col_as_slice_mut(t);
                self.pooled[..=place]
                    .iter()
                    .for_each(|&(s, earlier)| column[s] += f64::from(earlier * later));
            }
        }
    }

    fn multiply_waiting(&mut self) {
        if self.filled > 0 {
            self.products += widen(gram(self.waiting.subcols(0, self.filled).transpose()).as_ref());
            self.waiting.fill(0.0);
            self.filled = 0;
        }
    }

    pub fn finish(mut self) -> Gram {
        self.multiply_waiting();
        let bins = self.products.nrows();
        Gram(Mat::from_fn(bins, bins, |s, t| self.products[(s.min(t), s.max(t))]))
    }
}

impl PairSum for GramSum<'_> {
    #[inline]
    fn add(&mut self, _: [u32; 2], history: &[Entry]) {
        self.add_history(history);
    }

    fn merge(&mut self, other: Self) {
        self.products += other.finish().0;
    }
}
