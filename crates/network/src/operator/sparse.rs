//! Products with sums of edge lists.

use faer::reborrow::ReborrowMut;
use faer::{MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};

use super::Transform;
use crate::Edge;

/// Columns multiplied in one pass over the edges: a node's values fill one cache line.
const WIDEST: usize = 16;
/// A tile's side is 2¹⁰ nodes, whose rows fit the second-level cache.
const TILE_BITS: u32 = 10;
/// Huge networks get larger tiles, so that a side has at most about 2⁸ of them.
const GRID_BITS: u32 = 8;

/// An edge, by its nodes' places within their tile.
#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    source: u16,
    target: u16,
    weight: f32,
}

/// Edges grouped by square tiles of the matrix. In their own order, nearly every edge of a large network
/// would miss the cache.
#[derive(Debug, Clone)]
pub(super) struct Tiles {
    bits: u32,
    per_side: usize,
    /// Where each tile's entries end, row by row.
    ends: Vec<usize>,
    entries: Vec<Entry>,
}

impl Tiles {
    pub fn new(nodes: usize, terms: &[(&[Edge], f32)], transform: Transform) -> Self {
        let bits = nodes.max(1).ilog2().saturating_sub(GRID_BITS).clamp(TILE_BITS, u16::BITS);
        let per_side = nodes.div_ceil(1 << bits);
        let tile = |edge: &Edge| (edge.source >> bits) as usize * per_side + (edge.target >> bits) as usize;
        let mut ends = vec![0; per_side * per_side];
        terms.iter().flat_map(|&(edges, _)| edges).for_each(|edge| ends[tile(edge)] += 1);
        // Each tile starts empty, where the one before it will end.
        let total = ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut entries = vec![Entry::default(); total];
        for &(edges, coefficient) in terms {
            for edge in edges {
                let [source, target] =
                    [edge.source, edge.target].map(|node| (node & ((1 << bits) - 1)) as u16);
                let end = &mut ends[tile(edge)];
                entries[*end] = Entry { source, target, weight: coefficient * transform.of(edge.weight) };
                *end += 1;
            }
        }
        Self { bits, per_side, ends, entries }
    }

    /// `out += (A + Aᵀ) · thin`, where `A` holds each edge once.
    pub fn multiply_add(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        for first in (0..thin.ncols()).step_by(WIDEST) {
            let width = WIDEST.min(thin.ncols() - first);
            let (thin, out) = (thin.subcols(first, width), out.rb_mut().subcols_mut(first, width));
            match width {
                0..=4 => Arch::new().dispatch(Pass::<4> { tiles: self, thin, out }),
                5..=8 => Arch::new().dispatch(Pass::<8> { tiles: self, thin, out }),
                _ => Arch::new().dispatch(Pass::<WIDEST> { tiles: self, thin, out }),
            }
        }
    }
}

/// A node's row of the input beside its row of the output, since an edge touches both.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Node<const WIDTH: usize> {
    input: [f32; WIDTH],
    output: [f32; WIDTH],
}

struct Pass<'a, const WIDTH: usize> {
    tiles: &'a Tiles,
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
        let Tiles { bits, per_side, ends, entries } = self.tiles;
        let mut start = 0;
        for (tile, &end) in ends.iter().enumerate() {
            let (first_source, first_target) = ((tile / per_side) << bits, (tile % per_side) << bits);
            for &Entry { source, target, weight } in &entries[start..end] {
                let (source, target) =
                    (first_source + usize::from(source), first_target + usize::from(target));
                for (from, to) in [(source, target), (target, source)] {
                    let (input, mut output) = (nodes[from].input, nodes[to].output);
                    for lane in 0..WIDTH {
                        output[lane] += weight * input[lane];
                    }
                    nodes[to].output = output;
                }
            }
            start = end;
        }
        for (node, row) in nodes.iter().zip(self.out.row_iter_mut()) {
            row.iter_mut().zip(&node.output).for_each(|(out, value)| *out += value);
        }
    }
}
