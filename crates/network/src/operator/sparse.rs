//! Products straight from edge lists, so that a sum of snapshots needs no memory of its own.

use faer::reborrow::ReborrowMut;
use faer::{MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};

use super::Transform;
use crate::Edge;

/// Columns multiplied in one pass over the edges: a node's values fill one cache line.
const WIDEST: usize = 16;

/// `out += Σ coefficient · (A + Aᵀ) · thin`, where `A` holds each listed edge once.
pub(super) fn multiply_add(
    terms: &[(&[Edge], f32)],
    transform: Transform,
    thin: MatRef<f32>,
    mut out: MatMut<f32>,
) {
    for first in (0..thin.ncols()).step_by(WIDEST) {
        let width = WIDEST.min(thin.ncols() - first);
        let (thin, out) = (thin.subcols(first, width), out.rb_mut().subcols_mut(first, width));
        if width <= WIDEST / 2 {
            Arch::new().dispatch(Pass::<{ WIDEST / 2 }> { terms, transform, thin, out });
        } else {
            Arch::new().dispatch(Pass::<WIDEST> { terms, transform, thin, out });
        }
    }
}

/// A node's row of the input beside its row of the output, since an edge touches both.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Node<const WIDTH: usize> {
    input: [f32; WIDTH],
    output: [f32; WIDTH],
}

struct Pass<'a, const WIDTH: usize> {
    terms: &'a [(&'a [Edge], f32)],
    transform: Transform,
    thin: MatRef<'a, f32>,
    out: MatMut<'a, f32>,
}

impl<const WIDTH: usize> WithSimd for Pass<'_, WIDTH> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let mut nodes = vec![Node { input: [0.0; WIDTH], output: [0.0; WIDTH] }; self.thin.nrows()];
        for (node, row) in nodes.iter_mut().zip(self.thin.row_iter()) {
            node.input.iter_mut().zip(row.iter()).for_each(|(input, &value)| *input = value);
        }
        for &(edges, coefficient) in self.terms {
            for edge in edges {
                let (source, target) = (edge.source as usize, edge.target as usize);
                let weight = coefficient * self.transform.of(edge.weight);
                for (from, to) in [(source, target), (target, source)] {
                    let (input, mut output) = (nodes[from].input, nodes[to].output);
                    for lane in 0..WIDTH {
                        output[lane] += weight * input[lane];
                    }
                    nodes[to].output = output;
                }
            }
        }
        for (node, row) in nodes.iter().zip(self.out.row_iter_mut()) {
            row.iter_mut().zip(&node.output).for_each(|(out, value)| *out += value);
        }
    }
}
