#![doc = include_str!("../README.md")]

mod buckets;
mod check;
mod contrast;
mod difference;
mod embed;
mod embedder;
mod family;
mod features;
mod frame;
mod lanes;
mod link;
mod memory;
mod naming;
mod nuisance;
mod padding;
mod pooled;
mod residuals;
mod spectrum;
mod steps;
mod swaps;
mod table;
mod tally;
mod tiles;
mod timeline;
mod turnover;
mod watch;

pub use check::{EmbeddingError, check};
pub use contrast::{Class, Comparison, Contrasts};
pub use difference::{Difference, KindTest, Question};
pub use embed::{Embedding, Whitening};
pub use embedder::Embedder;
pub use family::{Family, Kind};
pub use features::Features;
pub use frame::{Cell, Cut, Frame, TooManyCells};
pub use memory::{Kernel, Memory};
pub use naming::NamedNode;
pub use timeline::{Atom, Timeline};
pub use turnover::Turnover;

/// The inner product.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `matrix · vector`, for a symmetric matrix over cells.
pub fn apply(matrix: &faer::Mat<f64>, vector: &[f64]) -> Vec<f64> {
    (0..matrix.ncols()).map(|column| dot(matrix.col_as_slice(column), vector)).collect()
}

/// The squared distance between two cells, from the matrix of their inner products.
pub fn squared_distance(gram: &faer::Mat<f64>, s: usize, t: usize) -> f64 {
    (gram[(s, s)] + gram[(t, t)] - 2.0 * gram[(s, t)]).max(0.0)
}

/// The middle value, or 0 if there is none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    match values.len() {
        0 => 0.0,
        count => values[count / 2].midpoint(values[(count - 1) / 2]),
    }
}

/// The median, and the standard deviation that the median absolute deviation implies for normal values.
pub fn centre_and_spread(values: &[f64]) -> (f64, f64) {
    const NORMAL_CONSISTENCY: f64 = 1.4826;
    let centre = median(values.iter().copied());
    (centre, NORMAL_CONSISTENCY * median(values.iter().map(|value| (value - centre).abs())))
}
