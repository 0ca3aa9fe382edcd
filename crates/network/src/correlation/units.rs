//! How many observations make a unit.

use blockshift_resample::Seed;

/// Rows per unit of a recording: few enough to place a change closely, at the cost of a fifth of the
/// degrees of freedom.
pub const RECORDING_UNIT: usize = 5;

/// Larger batches would leave too few units at each time to permute.
const LARGEST_BATCH: usize = 8;

/// Two samples always correlate perfectly, so batches are never planned to be that small.
const SMALLEST_BATCH: usize = 3;

/// Into how many batches to split each set of so many samples. Every set of two or more is used whole.
///
/// A smaller batch is noisier, and could not be exchanged with a much larger one. So all sets share a largest
/// size: the one that would keep the most degrees of freedom if every batch were as small as the smallest set's.
pub fn batch_counts(sets: &[usize]) -> Vec<usize> {
    let split = |size: usize| -> Vec<usize> {
        sets.iter().map(|&count| if count < 2 { 0 } else { count.div_ceil(size) }).collect()
    };
    let freedom = |batches: &Vec<usize>| {
        let sizes = sets.iter().zip(batches).filter(|set| *set.1 > 0).map(|(&n, &b)| n as f64 / b as f64);
        (sizes.reduce(f64::min).unwrap_or(1.0) - 1.0) * batches.iter().sum::<usize>() as f64
    };
    let plans = (SMALLEST_BATCH..=LARGEST_BATCH).map(split);
    plans.max_by(|a, b| freedom(a).total_cmp(&freedom(b))).unwrap_or_default()
}

/// So many runs of the items, whose lengths differ by one at most.
pub fn split_evenly<T>(items: &[T], parts: usize) -> impl Iterator<Item = &[T]> {
    (0..parts).map(move |part| &items[part * items.len() / parts..(part + 1) * items.len() / parts])
}

/// The samples' places, ordered by a hash of their values. Batches cut from this order depend on neither the
/// nodes' names, the order of the rows, nor anything that they were sorted by, such as sex or plate.
///
/// A sample's own values are not enough: after quantile normalisation, all samples hold the same ones. So nodes and
/// samples are hashed by each other in turn until no more samples are told apart (colour refinement).
pub fn canonical_order(samples: &[&[f64]]) -> Vec<usize> {
    // Single precision hides the last digits, which differ between programs that save the same table.
    let bits = |value: f64| if value.is_nan() { u32::MAX } else { (value as f32 + 0.0).to_bits() };
    // A sum of whole numbers is the same in any order.
    let add = |sum: u64, key: u64, value: f64| sum.wrapping_add(Seed(key).nth(bits(value).into()).0);
    let mut nodes = vec![0; samples.first().map_or(0, |first| first.len())];
    let (mut order, mut distinct): (Vec<usize>, _) = ((0..samples.len()).collect(), 0);
    loop {
        let key = |sample: &&[f64]| nodes.iter().zip(*sample).fold(0, |sum, (&key, &x)| add(sum, key, x));
        let keys: Vec<u64> = samples.iter().map(key).collect();
        let values = |sample: usize| samples[sample].iter().map(|value| value.to_bits());
        order.sort_unstable_by(|&a, &b| keys[a].cmp(&keys[b]).then_with(|| values(a).cmp(values(b))));
        let before = std::mem::replace(&mut distinct, order.chunk_by(|&a, &b| keys[a] == keys[b]).count());
        if distinct == samples.len() || distinct <= before {
            return order;
        }
        for (sample, &key) in samples.iter().zip(&keys) {
            nodes.iter_mut().zip(*sample).for_each(|(sum, &value)| *sum = add(*sum, key, value));
        }
    }
}
