//! Products with a tall, narrow result or operand, as in every step of the eigensolver.
//!
//! A general kernel packs its operands first, which at these shapes costs more than the arithmetic.

use faer::{MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};

/// The shapes at which these kernels are the faster.
const LEAST_ROWS: usize = 512;
const MOST_COLUMNS: usize = 16;
const MOST_GRAM_COLUMNS: usize = 96;
/// Rows handled at a time, so that the narrow matrix stays in the nearest caches.
const STRIP: usize = 1024;
/// Columns of the wider matrix that are read side by side.
const GROUP: usize = 4;

/// Whether `a b` is `Vᵀ W` or `V C`, with `V`, `W` and `V C` tall and stored by columns.
pub(super) fn suits(out: MatRef<f32>, a: MatRef<f32>, b: MatRef<f32>) -> bool {
    b.ncols() <= MOST_COLUMNS && (is_tall(a.transpose()) && is_tall(b) || is_tall(a) && is_tall(out))
}

/// Whether `aᵀ a` is of such a shape.
pub(super) fn suits_gram(a: MatRef<f32>) -> bool {
    a.ncols() <= MOST_GRAM_COLUMNS && is_tall(a)
}

fn is_tall(matrix: MatRef<f32>) -> bool {
    matrix.row_stride() == 1 && matrix.nrows() >= LEAST_ROWS.max(GROUP * matrix.ncols())
}

/// `out += scale · a b`, for shapes that [`suits`] accepts.
pub(super) fn multiply_add(out: MatMut<f32>, a: MatRef<f32>, b: MatRef<f32>, scale: f32) {
    assert!(out.shape() == (a.nrows(), b.ncols()) && a.ncols() == b.nrows());
    if is_tall(a) {
        Arch::new().dispatch(Combinations { out, tall: a, weights: b, scale });
    } else {
        Arch::new().dispatch(Overlaps { out, left: a.transpose(), right: b, scale, is_lower: false });
    }
}

/// `out += scale · aᵀ a` on and below the diagonal, for shapes that [`suits_gram`] accepts.
pub(super) fn add_lower_gram(out: MatMut<f32>, a: MatRef<f32>, scale: f32) {
    Arch::new().dispatch(Overlaps { out, left: a, right: a, scale, is_lower: true });
}

/// `N` columns from `first` on. Past the last column, it is repeated.
#[inline(always)]
fn columns<const N: usize>(matrix: MatRef<'_, f32>, first: usize) -> [&[f32]; N] {
    std::array::from_fn(|j| {
        let column = matrix.col((first + j).min(matrix.ncols() - 1));
        column.try_as_col_major().expect("tall matrices are stored by columns").as_slice()
    })
}

/// `out += scale · leftᵀ right`.
struct Overlaps<'a> {
    out: MatMut<'a, f32>,
    left: MatRef<'a, f32>,
    right: MatRef<'a, f32>,
    scale: f32,
    /// Whether the part above the diagonal is left as it is.
    is_lower: bool,
}

impl WithSimd for Overlaps<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { mut out, left, right, scale, is_lower } = self;
        let end = |row: usize| if is_lower { right.ncols().min(row + 1) } else { right.ncols() };
        for start in (0..left.nrows()).step_by(STRIP) {
            let rows = STRIP.min(left.nrows() - start);
            let (left, right) = (left.subrows(start, rows), right.subrows(start, rows));
            for i in (0..left.ncols()).step_by(GROUP) {
                for j in (0..end(i + GROUP - 1)).step_by(2) {
                    let dots = dots(simd, columns(left, i), columns(right, j));
                    for (i, dots) in (i..left.ncols()).zip(dots) {
                        (j..end(i)).zip(dots).for_each(|(j, dot)| out[(i, j)] += scale * dot);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn dots<S: Simd>(simd: S, left: [&[f32]; GROUP], right: [&[f32]; 2]) -> [[f32; 2]; GROUP] {
    let whole = left[0].len() / S::F32_LANES;
    let [a, b, c, d] = left.map(|column| S::as_simd_f32s(column).0);
    let [x, y] = right.map(|column| S::as_simd_f32s(column).0);
    let mut sums = [[simd.splat_f32s(0.0); 2]; GROUP];
    for (((((&a, &b), &c), &d), &x), &y) in a.iter().zip(b).zip(c).zip(d).zip(x).zip(y) {
        for (sums, value) in sums.iter_mut().zip([a, b, c, d]) {
            *sums = [simd.mul_add_e_f32s(value, x, sums[0]), simd.mul_add_e_f32s(value, y, sums[1])];
        }
    }
    let mut dots = [[0.0; 2]; GROUP];
    for i in 0..GROUP {
        for j in 0..2 {
            let rest = left[i].iter().zip(right[j]).skip(whole * S::F32_LANES).map(|(a, b)| a * b);
            dots[i][j] = simd.reduce_sum_f32s(sums[i][j]) + rest.sum::<f32>();
        }
    }
    dots
}

/// `out += scale · tall weights`.
struct Combinations<'a> {
    out: MatMut<'a, f32>,
    tall: MatRef<'a, f32>,
    weights: MatRef<'a, f32>,
    scale: f32,
}

impl WithSimd for Combinations<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { out, tall, weights, scale } = self;
        let mut outputs: Vec<&mut [f32]> = (out.col_iter_mut())
            .map(|column| column.try_as_col_major_mut().expect("checked by `suits`").as_slice_mut())
            .collect();
        for start in (0..tall.nrows()).step_by(STRIP) {
            let rows = STRIP.min(tall.nrows() - start);
            for first in (0..tall.ncols()).step_by(GROUP) {
                let inputs = columns(tall.subrows(start, rows), first);
                for (j, output) in outputs.iter_mut().enumerate() {
                    let weight =
                        |i| if first + i < tall.ncols() { scale * weights[(first + i, j)] } else { 0.0 };
                    combine(simd, &mut output[start..][..rows], inputs, std::array::from_fn(weight));
                }
            }
        }
    }
}

#[inline(always)]
fn combine<S: Simd>(simd: S, output: &mut [f32], inputs: [&[f32]; GROUP], weights: [f32; GROUP]) {
    let (whole, rest) = S::as_mut_simd_f32s(output);
    let [a, b, c, d] = inputs.map(|column| S::as_simd_f32s(column).0);
    for ((((out, &a), &b), &c), &d) in whole.iter_mut().zip(a).zip(b).zip(c).zip(d) {
        let mut sum = *out;
        for (value, weight) in [a, b, c, d].into_iter().zip(weights) {
            sum = simd.mul_add_e_f32s(value, simd.splat_f32s(weight), sum);
        }
        *out = sum;
    }
    for (out, row) in rest.iter_mut().zip(whole.len() * S::F32_LANES..) {
        *out += inputs.iter().zip(weights).map(|(column, weight)| column[row] * weight).sum::<f32>();
    }
}

#[cfg(test)]
mod tests {
    use faer::Mat;

    use crate::dense::{gram, multiply, multiply_add, product_f64, widen};

    #[test]
    fn tall_products_equal_those_in_double_precision() {
        // Small whole numbers make both exact.
        let filled =
            |rows, columns| Mat::from_fn(rows, columns, |i, j| ((i * 7 + j * j + i / 5) % 9) as f32 - 4.0);
        for (rows, wide, narrow) in [(512, 4, 2), (1029, 7, 3), (2500, 33, 16), (600, 1, 1), (600, 0, 2)] {
            let (tall, thin, small) = (filled(rows, wide), filled(rows, narrow), filled(wide, narrow));
            let exact = product_f64(widen(tall.transpose()).as_ref(), widen(tall.as_ref()).as_ref());
            assert_eq!(widen(gram(tall.as_ref()).as_ref()), exact);
            for (a, b) in [(tall.transpose(), thin.as_ref()), (tall.as_ref(), small.as_ref())] {
                let mut out = filled(a.nrows(), narrow);
                multiply(out.as_mut(), a, b, 3.0);
                multiply_add(out.as_mut(), a, b, -2.0);
                assert_eq!(widen(out.as_ref()), product_f64(widen(a).as_ref(), widen(b).as_ref()));
            }
        }
    }
}
