//! Whether a regime is a return to an earlier one.

use std::ops::Range;

use faer::Mat;

use crate::embedding::{Embedder, Family, Frame, TooManyCells, median, squared_distance};

/// A return undoes at least this share of the change that leads into it.
const UNDONE: f64 = 2.0 / 3.0;

/// For each stretch, the nearest of those before its predecessor, if that is much nearer than the predecessor.
pub(super) fn returns(
    embedder: &Embedder,
    stretches: &[Range<usize>],
) -> Result<Vec<Option<usize>>, TooManyCells> {
    if stretches.len() < 3 {
        return Ok(vec![None; stretches.len()]);
    }
    let frame = Frame::new(embedder.timeline(), embedder.timeline().whole())?;
    let inside = |atoms: &Range<usize>| -> Vec<usize> {
        (0..frame.cells.len())
            .filter(|&cell| frame.cells[cell].atoms.iter().all(|atom| atoms.contains(atom)))
            .collect()
    };
    let cells: Vec<Vec<usize>> = stretches.iter().map(inside).collect();
    let gram = joint_gram(embedder, &frame);
    let nearest = |now: usize| {
        let before = now.checked_sub(1)?;
        let from = |past: usize| distance(&gram, &cells[now], &cells[past]);
        let earlier = (0..before).filter_map(|past| Some((past, from(past)?)));
        let ((past, least), step) = (earlier.min_by(|a, b| a.1.total_cmp(&b.1))?, from(before)?);
        (step > 0.0 && least < (1.0 - UNDONE) * step).then_some(past)
    };
    Ok((0..stretches.len()).map(nearest).collect())
}

/// The cells' inner products in all families, each in units of the noise of such a product.
fn joint_gram(embedder: &Embedder, frame: &Frame) -> Mat<f64> {
    let cells = frame.cells.len();
    let mut joint = Mat::zeros(cells, cells);
    for mut features in embedder.residuals(frame, &Family::ALL, &embedder.watched_in(frame)) {
        features.balance_rows();
        let gram = features.gram();
        let usual_step = median((1..cells).map(|t| squared_distance(&gram, t - 1, t)));
        // Exact repeats have no noise to measure by.
        let noise = usual_step.max(1e-3 * gram.diagonal().column_vector().sum() / cells as f64);
        if noise > 0.0 {
            joint += gram * ((features.values.nrows() as f64).sqrt() / noise);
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
