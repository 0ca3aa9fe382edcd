//! Whether a regime is a return to an earlier one.

use std::ops::Range;

use faer::Mat;

use crate::embedding::{Embedder, Family, Frame, TooManyCells};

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
    let mut families = embedder.residuals(&frame, &Family::ALL, embedder.watched(), &[]);
    families.iter_mut().for_each(|features| features.balance_rows());
    let grams: Vec<Mat<f64>> = families.iter().map(|features| features.gram()).collect();
    let nearest = |now: usize| {
        let before = now.checked_sub(1)?;
        let steps =
            grams.iter().filter_map(|gram| Some((gram, Separation::new(gram, &cells[now], &cells[before])?)));
        let (gram, step) = steps.max_by(|a, b| a.1.clarity.total_cmp(&b.1.clarity))?;
        let earlier = (0..before)
            .filter_map(|past| Some((past, Separation::new(gram, &cells[now], &cells[past])?.distance)));
        let (past, distance) = earlier.min_by(|a, b| a.1.total_cmp(&b.1))?;
        (step.distance > 0.0 && distance < (1.0 - UNDONE) * step.distance).then_some(past)
    };
    Ok((0..stretches.len()).map(nearest).collect())
}

struct Separation {
    /// The squared distance between two sets' means, without self-products and so without bias.
    distance: f64,
    /// The same over its standard error.
    clarity: f64,
}

impl Separation {
    fn new(gram: &Mat<f64>, first: &[usize], second: &[usize]) -> Option<Self> {
        let moments = |a: &[usize], b: &[usize]| {
            let pairs =
                a.iter().flat_map(|&s| b.iter().filter(move |&&t| t != s).map(move |&t| gram[(s, t)]));
            let (count, sum, squares) =
                pairs.fold((0.0, 0.0, 0.0), |(n, sum, squares), x| (n + 1.0, sum + x, squares + x * x));
            (count > 0.0).then(|| (sum / count, squares / (count * count)))
        };
        let (left, right, across) =
            (moments(first, first)?, moments(second, second)?, moments(first, second)?);
        let distance = left.0 + right.0 - 2.0 * across.0;
        let variance = 2.0 * (left.1 + right.1) + 4.0 * across.1;
        Some(Self { distance, clarity: distance / variance.sqrt().max(f64::MIN_POSITIVE) })
    }
}
