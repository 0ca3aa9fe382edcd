//! Centres and spreads that a few wild values do not move.

/// One over the upper quartile of the standard normal distribution.
const NORMAL_CONSISTENCY: f64 = 1.4826;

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
    let centre = median(values.iter().copied());
    (centre, NORMAL_CONSISTENCY * median(values.iter().map(|value| (value - centre).abs())))
}
