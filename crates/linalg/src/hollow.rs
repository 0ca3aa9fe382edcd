//! Dense symmetric matrices with a zero diagonal, stored once.

use faer::{Mat, MatMut, MatRef};
use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use crate::Operator;

/// Columns start and end at multiples of this, the widest vector register.
const ALIGN: usize = 16;
/// Columns of the thin matrix handled in one pass; more would not fit the registers.
const WIDEST: usize = 4;

/// A symmetric matrix with a zero diagonal. Only the part below the diagonal is kept, which halves the
/// memory that a product reads and that adding an edge writes.
#[derive(Debug, Clone, PartialEq)]
pub struct Hollow {
    size: usize,
    /// Entry (i, j) with i > j is at `origins[j] + i`. The number of columns is padded to an even one.
    origins: Vec<usize>,
    entries: Vec<f32>,
}

impl Hollow {
    /// The zero matrix.
    pub fn zeros(size: usize) -> Self {
        let (padded, mut len) = (size.next_multiple_of(ALIGN), 0);
        let origin = |column: usize| {
            len += padded - column / ALIGN * ALIGN;
            len - padded
        };
        Self { size, origins: (0..size.next_multiple_of(2)).map(origin).collect(), entries: vec![0.0; len] }
    }

    /// Adds to each entry (i, j) and its mirror image. `i` and `j` must differ.
    #[inline]
    pub fn add(&mut self, entries: impl Iterator<Item = (usize, usize, f32)>) {
        let (origins, stored) = (&self.origins[..], &mut self.entries[..]);
        entries.for_each(|(i, j, value)| stored[origins[i.min(j)] + i.max(j)] += value);
    }

    /// The entries of a column below the diagonal.
    pub fn below(&self, column: usize) -> &[f32] {
        &self.entries[self.origins[column]..][column + 1..self.size]
    }

    /// The entries of a column below the diagonal.
    pub fn below_mut(&mut self, column: usize) -> &mut [f32] {
        &mut self.entries[self.origins[column]..][column + 1..self.size]
    }

    /// With both triangles filled.
    pub fn to_full(&self) -> Mat<f32> {
        let entry = |i: usize, j: usize| self.entries[self.origins[i.min(j)] + i.max(j)];
        Mat::from_fn(self.size, self.size, entry)
    }
}

impl Operator for Hollow {
    fn size(&self) -> usize {
        self.size
    }

    fn apply(&self, mut thin: MatRef<f32>, mut out: MatMut<f32>) {
        while thin.ncols() > 0 {
            let width = thin.ncols().div_ceil(thin.ncols().div_ceil(WIDEST));
            let ((input, inputs), (output, outputs)) =
                (thin.split_at_col(width), out.split_at_col_mut(width));
            match width {
                1 => Arch::new().dispatch(Pass::<1> { matrix: self, input, output }),
                2 => Arch::new().dispatch(Pass::<2> { matrix: self, input, output }),
                3 => Arch::new().dispatch(Pass::<3> { matrix: self, input, output }),
                _ => Arch::new().dispatch(Pass::<WIDEST> { matrix: self, input, output }),
            }
            (thin, out) = (inputs, outputs);
        }
    }
}

struct Pass<'a, const WIDTH: usize> {
    matrix: &'a Hollow,
    input: MatRef<'a, f32>,
    output: MatMut<'a, f32>,
}

impl<const WIDTH: usize> WithSimd for Pass<'_, WIDTH> {
    type Output = ();

    /// Each stored entry is loaded once, and used for both its row and its column. Columns go in twos, which
    /// halves the stores.
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Hollow { size, origins, entries } = self.matrix;
        let (lanes, padded, zero) = (S::F32_LANES, size.next_multiple_of(ALIGN), simd.splat_f32s(0.0));
        let mut inputs = vec![[zero; WIDTH]; padded / lanes];
        let mut outputs = inputs.clone();
        // Row `i` of column `c`, with the registers read as plain numbers.
        let place = |i: usize, c: usize| (i / lanes * WIDTH + c) * lanes + i % lanes;
        let numbers: &mut [f32] = cast_slice_mut(inputs.as_flattened_mut());
        for (c, column) in self.input.col_iter().enumerate() {
            column.iter().enumerate().for_each(|(i, &value)| numbers[place(i, c)] = value);
        }
        let numbers: &[f32] = cast_slice(inputs.as_flattened());
        let mut dots = vec![[0.0; WIDTH]; padded];
        for j in (0..*size).step_by(2) {
            let first = j / lanes;
            let column = |j: usize| S::as_simd_f32s(&entries[origins[j]..][first * lanes..padded]).0;
            let (mut own, mut sums) = ([[zero; 2]; WIDTH], [[zero; 2]; WIDTH]);
            for (c, own) in own.iter_mut().enumerate() {
                *own = [simd.splat_f32s(numbers[place(j, c)]), simd.splat_f32s(numbers[place(j + 1, c)])];
            }
            let rows = inputs[first..].iter().zip(&mut outputs[first..]);
            for ((&even, &odd), (input, output)) in column(j).iter().zip(column(j + 1)).zip(rows) {
                for c in 0..WIDTH {
                    sums[c][0] = simd.mul_add_e_f32s(even, input[c], sums[c][0]);
                    sums[c][1] = simd.mul_add_e_f32s(odd, input[c], sums[c][1]);
                    let partial = simd.mul_add_e_f32s(even, own[c][0], output[c]);
                    output[c] = simd.mul_add_e_f32s(odd, own[c][1], partial);
                }
            }
            for (c, [even, odd]) in sums.into_iter().enumerate() {
                (dots[j][c], dots[j + 1][c]) = (simd.reduce_sum_f32s(even), simd.reduce_sum_f32s(odd));
            }
        }
        let numbers: &[f32] = cast_slice(outputs.as_flattened());
        for (c, column) in self.output.col_iter_mut().enumerate() {
            for (i, (out, dots)) in column.iter_mut().zip(&dots).enumerate() {
                *out = dots[c] + numbers[place(i, c)];
            }
        }
    }
}
