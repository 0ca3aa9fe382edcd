//! Products with sums of edge lists.

use std::ops::Range;

use faer::reborrow::ReborrowMut;
use faer::{MatMut, MatRef};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use super::Transform;
use crate::{Edge, staged};

/// Columns multiplied in one pass over the edges: a node's values fill one cache line.
const WIDEST: usize = 16;
/// A tile has 2⁶ sources, whose rows stay in the first-level cache…
const SOURCE_BITS: u32 = 6;
/// …and at least 2¹² targets, whose rows stay in the second while one strip of sources follows another.
const TARGET_BITS: u32 = 12;
/// Huge networks get wider tiles, so that the sources are passed over at most about 2⁷ times.
const GRID_BITS: u32 = 6;

/// A thread takes at least this many edges, and so many for each node, whose rows it has to copy.
const PART_EDGES: (usize, usize) = (1 << 20, 64);

/// An edge, by its nodes' places within their tile.
#[derive(Debug, Clone, Copy, Default)]
struct Entry {
    source: u16,
    target: u16,
    weight: f32,
}

/// Edges grouped by tiles of the matrix. In their own order, nearly every edge of a large network
/// would miss the cache.
#[derive(Debug, Clone)]
pub(super) struct Tiles {
    bits: u32,
    strips: usize,
    /// Where each tile's entries end, column by column.
    ends: Vec<usize>,
    entries: Vec<Entry>,
}

impl Tiles {
    pub fn new(nodes: usize, terms: &[(&[Edge], f32)], transform: Transform) -> Self {
        let bits = nodes.max(1).ilog2().saturating_sub(GRID_BITS).clamp(TARGET_BITS, u16::BITS);
        let strips = nodes.div_ceil(1 << SOURCE_BITS);
        let tile =
            |edge: &Edge| (edge.target >> bits) as usize * strips + (edge.source >> SOURCE_BITS) as usize;
        let mut ends = vec![0; strips * nodes.div_ceil(1 << bits)];
        terms.iter().for_each(|(edges, _)| staged(edges, tile, |tile| ends[tile] += 1));
        // Each tile starts empty, where the one before it will end.
        let total = ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut entries = vec![Entry::default(); total];
        for &(edges, coefficient) in terms {
            let take_place = |edge: &Edge| {
                let (source, target) =
                    ((edge.source % (1 << SOURCE_BITS)) as u16, (edge.target % (1 << bits)) as u16);
                let end = &mut ends[tile(edge)];
                (
                    std::mem::replace(end, *end + 1),
                    Entry { source, target, weight: coefficient * transform.of(edge.weight) },
                )
            };
            staged(edges, take_place, |(place, entry)| entries[place] = entry);
        }
        Self { bits, strips, ends, entries }
    }

    /// `out += (A + Aᵀ) · thin`, where `A` holds each edge once.
    pub fn multiply_add(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        for first in (0..thin.ncols()).step_by(WIDEST) {
            let width = WIDEST.min(thin.ncols() - first);
            let (thin, out) = (thin.subcols(first, width), out.rb_mut().subcols_mut(first, width));
            match width {
                0..=4 => self.pass::<4>(thin, out),
                5..=8 => self.pass::<8>(thin, out),
                _ => self.pass::<WIDEST>(thin, out),
            }
        }
    }

    /// The work is divided by the data alone, so that rounding does not depend on the number of threads.
    fn pass<const WIDTH: usize>(&self, thin: MatRef<f32>, mut out: MatMut<f32>) {
        let parts =
            (self.entries.len() / PART_EDGES.0.max(PART_EDGES.1 * thin.nrows())).max(1).next_power_of_two();
        let edge = |part: usize| part * self.entries.len() / parts;
        let part = |part| {
            Arch::new().dispatch(Pass::<WIDTH> { tiles: self, thin, entries: edge(part)..edge(part + 1) })
        };
        for nodes in (0..parts).into_par_iter().map(part).collect::<Vec<_>>() {
            for (node, row) in nodes.iter().zip(out.rb_mut().row_iter_mut()) {
                row.iter_mut().zip(&node.output).for_each(|(out, value)| *out += value);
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
    entries: Range<usize>,
}

impl<const WIDTH: usize> WithSimd for Pass<'_, WIDTH> {
    type Output = Vec<Node<WIDTH>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) -> Self::Output {
        let mut nodes = vec![Node { input: [0.0; WIDTH], output: [0.0; WIDTH] }; self.thin.nrows()];
        for (node, row) in nodes.iter_mut().zip(self.thin.row_iter()) {
            node.input.iter_mut().zip(row.iter()).for_each(|(input, &value)| *input = value);
        }
        let Tiles { bits, strips, ends, entries } = self.tiles;
        let mut start = self.entries.start;
        for (tile, &end) in ends.iter().enumerate() {
            let end = end.clamp(start, self.entries.end);
            let (first_source, first_target) = ((tile % strips) << SOURCE_BITS, (tile / strips) << bits);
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
        nodes
    }
}
