//! Whether a regime is a return to an earlier one.

use faer::Mat;

use crate::embedding::{BinnedSegment, NullModel, Span, TooManyBins};
use crate::linalg::median;

/// For each stretch, the earlier one that it returns to. The scan's features see every change that it found.
pub(super) fn returns(model: &NullModel, stretches: &[Span]) -> Result<Vec<Option<usize>>, TooManyBins> {
    if stretches.len() < 3 {
        return Ok(vec![None; stretches.len()]);
    }
    let segment = BinnedSegment::new(model.design(), model.design().whole())?;
    let inside = |span: &Span| -> Vec<usize> {
        (0..segment.bins().len())
            .filter(|&bin| segment.bins()[bin].positions.iter().all(|at| (span.start..span.end).contains(at)))
            .collect()
    };
    let bins: Vec<Vec<usize>> = stretches.iter().map(inside).collect();
    let gram = joint_gram(model, &segment);
    Ok(crate::measure::returns(stretches.len(), |a, b| distance(&gram, &bins[a], &bins[b])))
}

/// The bins' inner products in all components, each in units of the noise of such a product.
fn joint_gram(model: &NullModel, segment: &BinnedSegment) -> Mat<f64> {
    let bins = segment.bins().len();
    let mut joint = Mat::zeros(bins, bins);
    for residuals in model.products(segment) {
        let gram = &residuals.gram;
        let usual_step = median((1..bins).map(|t| gram.squared_distance(t - 1, t)));
        // Exact repeats have no noise to measure by.
        let noise = usual_step.max(1e-3 * gram.trace() / bins as f64);
        if noise > 0.0 {
            joint += &gram.0 * ((residuals.features as f64).sqrt() / noise);
        }
    }
    joint
}

/// The squared distance between two sets' means, without self-products and so without bias.
fn distance(gram: &Mat<f64>, first: &[usize], second: &[usize]) -> Option<f64> {
    let mean = |a: &[usize], b: &[usize]| {
        let products = a.iter().flat_map(|&s| b.iter().filter(move |&&t| t != s).map(move |&t| gram[(s, t)]));
        let count = products.clone().count();
        (count > 0).then(|| products.sum::<f64>() / count as f64)
    };
    Some(mean(first, first)? + mean(second, second)? - 2.0 * mean(first, second)?)
}
