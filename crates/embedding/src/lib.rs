#![doc = include_str!("../README.md")]

mod buckets;
mod contrast;
mod embedder;
mod family;
mod features;
mod frame;
mod memory;
mod naming;
mod residuals;
mod spectrum;
mod tally;
mod tiles;
mod timeline;

pub use contrast::{Channel, Comparison, Contrasts, Spread};
pub use embedder::{Embedder, Embedding, Request, Whitening};
pub use family::{Family, Kind};
pub use features::Features;
pub use frame::{Cell, Cut, Frame, TooManyCells};
pub use memory::{Kernel, Memory};
pub use naming::NamedNode;
pub use timeline::{Atom, Timeline};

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
