//! Removing a signal's memory, so that stretches of a recording can be exchanged.

/// Enough lags for the smooth, band-passed signals of fMRI.
const ORDER: usize = 8;

/// A short signal gets one lag for so many values.
const VALUES_PER_LAG: usize = 10;

/// With less than this share of the variance left, the rest is rounding error.
const PREDICTABLE: f64 = 1e-12;

/// Replaces a signal by the residuals of an autoregression, fitted by Burg's method. The first few values
/// are predicted from as many lags as they have, and scaled to match. Missing values stay missing.
pub fn whiten(signal: &mut [f64]) {
    let present: Vec<f64> = signal.iter().copied().filter(|value| !value.is_nan()).collect();
    if present.iter().all(|&value| value == present[0]) {
        return;
    }
    let mean = present.iter().sum::<f64>() / present.len() as f64;
    let mut held = 0.0;
    let fill = |&value: &f64| {
        held = if value.is_nan() { held } else { value - mean };
        held
    };
    let mut forward: Vec<f64> = signal.iter().map(fill).collect();
    let mut backward = forward.clone();
    let mut left = 1.0;
    for lag in 1..=ORDER.min(present.len() / VALUES_PER_LAG) {
        let pairs = || forward[lag..].iter().zip(&backward);
        let energy: f64 = pairs().map(|(f, b)| f * f + b * b).sum();
        let reflection = 2.0 * pairs().map(|(f, b)| f * b).sum::<f64>() / energy;
        let shrinkage = 1.0 - reflection * reflection;
        left *= shrinkage;
        if left.is_nan() || left < PREDICTABLE {
            break;
        }
        for (f, b) in forward[lag..].iter_mut().zip(&mut backward) {
            (*f, *b) = (*f - reflection * *b, *b - reflection * *f);
        }
        forward[..lag].iter_mut().for_each(|early| *early *= shrinkage.sqrt());
    }
    signal
        .iter_mut()
        .zip(forward)
        .filter(|(value, _)| !value.is_nan())
        .for_each(|(value, residual)| *value = residual);
}
