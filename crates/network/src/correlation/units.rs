//! How many observations make a unit.

use blockshift_resample::Seed;

/// Rows per unit of a recording: few enough to place a change closely, at the cost of a fifth of the
/// degrees of freedom.
pub const RECORDING_UNIT: usize = 5;

/// Larger batches would leave too few units at each time to permute.
const LARGEST_BATCH: usize = 8;

/// A time with fewer samples than this is left out, rather than shrinking every batch to its size.
const FAIR_BATCH: usize = 4;

/// The number of samples per unit that keeps the most degrees of freedom, given the count at each time.
///
/// All units have one size, because a smaller unit is noisier and could not be exchanged with a larger.
pub fn batch_size(counts: &[usize]) -> usize {
    let smallest = counts.iter().copied().min().unwrap_or(0);
    let freedom = |&size: &usize| counts.iter().map(|count| count / size * (size - 1)).sum::<usize>();
    (2..=smallest.clamp(FAIR_BATCH, LARGEST_BATCH)).max_by_key(freedom).unwrap_or(2)
}

/// Orders samples by a hash of their values. Batches then depend on neither the order of the rows nor
/// anything that they were sorted by, such as sex or plate.
pub fn shuffle_canonically(samples: &mut [&[f64]]) {
    samples.sort_by_cached_key(|sample| {
        // A sum of whole numbers is the same in any order of the nodes.
        let present = sample.iter().filter(|value| !value.is_nan());
        Seed(0).nth(present.map(|&value| u64::from((value as f32 + 0.0).to_bits())).sum()).0
    });
}
