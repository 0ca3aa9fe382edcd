//! The full decomposition of the solver's projected matrix, by Householder reduction and implicit QL.
//!
//! At a few dozen rows a general routine spends most of its time on set-up and on guarding its rotations
//! against overflow, which entries that came from `f32` cannot cause.

use faer::MatRef;

use crate::dense::symmetric_eigen;
use crate::{dot, vectorised};

/// Beyond this size the general routine is the faster.
const MOST_ROWS: usize = 80;

/// QL takes about two sweeps per eigenvalue; this many are reached only by a matrix that is not finite.
const MAX_SWEEPS: usize = 50;

/// The eigenvalues in no order, and their vectors one after another. Reads the lower triangle.
pub(super) fn decompose(matrix: MatRef<f64>) -> (Vec<f64>, Vec<f64>) {
    let n = matrix.nrows();
    if n > MOST_ROWS {
        let (values, vectors) = symmetric_eigen(matrix);
        return (values, (0..n).flat_map(|j| vectors.col_as_slice(j)).copied().collect());
    }
    let mut rows = vec![0.0; n * n];
    for i in 0..n {
        for j in 0..=i {
            (rows[i * n + j], rows[j * n + i]) = (matrix[(i, j)], matrix[(i, j)]);
        }
    }
    vectorised(
        #[inline(always)]
        || {
            let mut beside = tridiagonalise(&mut rows, n);
            let mut values: Vec<f64> = (0..n).map(|i| rows[i * n + i]).collect();
            let mut vectors = accumulate(&rows, n);
            diagonalise(&mut values, &mut beside, &mut vectors);
            (values, vectors)
        },
    )
}

#[inline(always)]
fn add_scaled(sum: &mut [f64], scale: f64, term: &[f64]) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += scale * term);
}

/// Returns the entries beside the diagonal. Left of it, row `i` is left holding `v` of the reflector `I − v vᵀ`.
#[inline(always)]
fn tridiagonalise(rows: &mut [f64], n: usize) -> Vec<f64> {
    let (mut beside, mut image) = (vec![0.0; n], vec![0.0; n]);
    for i in (1..n).rev() {
        let (earlier, row) = rows.split_at_mut(i * n);
        let (reflector, image) = (&mut row[..i], &mut image[..i]);
        let length = dot(reflector, reflector).sqrt().copysign(reflector[i - 1]);
        if length == 0.0 {
            continue;
        }
        beside[i - 1] = -length;
        reflector[i - 1] += length;
        let scale = (length * reflector[i - 1]).sqrt().recip();
        reflector.iter_mut().for_each(|entry| *entry *= scale);
        image.fill(0.0);
        earlier.chunks_exact(n).zip(&*reflector).for_each(|(row, &entry)| add_scaled(image, entry, row));
        add_scaled(image, -0.5 * dot(image, reflector), reflector);
        for (j, row) in earlier.chunks_exact_mut(n).enumerate() {
            let (v_j, w_j) = (reflector[j], image[j]);
            row.iter_mut()
                .zip(reflector.iter().zip(&*image))
                .for_each(|(entry, (v, w))| *entry -= v_j * w + w_j * v);
        }
    }
    beside
}

/// The product of the reflectors, with the tridiagonal form's basis vectors in rows.
#[inline(always)]
fn accumulate(reflectors: &[f64], n: usize) -> Vec<f64> {
    let mut vectors = vec![0.0; n * n];
    for i in 0..n {
        vectors[i * n + i] = 1.0;
        let reflector = &reflectors[i * n..][..i];
        for vector in vectors.chunks_exact_mut(n).take(i) {
            add_scaled(vector, -dot(vector, reflector), reflector);
        }
    }
    vectors
}

#[inline(always)]
fn diagonalise(values: &mut [f64], beside: &mut [f64], vectors: &mut [f64]) {
    let n = values.len();
    // The vectors are rounded to f32, so smaller couplings would not show.
    let negligible = 1e-9 * values.iter().chain(&*beside).fold(0.0, |largest, x| x.abs().max(largest));
    for first in 0..n {
        for _ in 0..MAX_SWEEPS {
            let last = (first..n - 1).find(|&i| beside[i].abs() <= negligible).unwrap_or(n - 1);
            if last == first {
                break;
            }
            sweep(&mut values[first..=last], &mut beside[first..=last], &mut vectors[first * n..], n);
        }
    }
}

/// One QL step with Wilkinson's shift, on a block with no negligible coupling.
#[inline(always)]
fn sweep(values: &mut [f64], beside: &mut [f64], vectors: &mut [f64], n: usize) {
    let last = values.len() - 1;
    let slope = (values[1] - values[0]) / (2.0 * beside[0]);
    let mut pivot =
        values[last] - values[0] + beside[0] / (slope + (slope * slope + 1.0).sqrt().copysign(slope));
    let (mut sine, mut cosine, mut moved) = (1.0, 1.0, 0.0);
    for i in (0..last).rev() {
        let (bulge, coupling) = (sine * beside[i], cosine * beside[i]);
        let radius = (bulge * bulge + pivot * pivot).sqrt();
        beside[i + 1] = radius;
        (sine, cosine) = if radius > 0.0 { (bulge / radius, pivot / radius) } else { (0.0, 1.0) };
        let below = values[i + 1] - moved;
        let turned = (values[i] - below) * sine + 2.0 * cosine * coupling;
        moved = sine * turned;
        values[i + 1] = below + moved;
        pivot = cosine * turned - coupling;
        let (upper, lower) = vectors[i * n..][..2 * n].split_at_mut(n);
        for (a, b) in upper.iter_mut().zip(lower) {
            (*a, *b) = (cosine * *a - sine * *b, sine * *a + cosine * *b);
        }
    }
    values[0] -= moved;
    (beside[0], beside[last]) = (pivot, 0.0);
}
