//! Which nodes of a large network get rows of their own, and how all are visited in turn.

use rayon::prelude::*;

use crate::link::Link;
use crate::pooled::listed;
use crate::residuals::Sums;
use crate::{Cell, Embedder, Family, Frame};

/// Beyond this many nodes, only those that vary most get rows of their own in a test.
const MOST_WATCHED: usize = 4096;
/// The numbers held at once while visiting every node: 128 MB, or two for each edge. Each batch costs a pass
/// over the edges.
const BATCH_NUMBERS: usize = 1 << 25;
/// A tally cannot number many more rows.
const BATCH_ROWS: usize = 1 << 21;

impl Embedder<'_> {
    /// All nodes, in batches whose residuals fit in memory.
    pub(crate) fn batches(&self, family: Family, cells: usize) -> Vec<Vec<u32>> {
        let nodes: Vec<u32> = (0..self.series().node_count() as u32).collect();
        let buckets = if family == Family::Ties { self.buckets.count() } else { self.k() };
        let tables =
            (1 + usize::from(self.series().is_directed())) * (1 + usize::from(self.link() == Link::Additive));
        let per_node = (buckets + self.k()) * cells * tables;

        let room = BATCH_NUMBERS.max(2 * self.series().units().map(|unit| listed(unit).len()).sum::<usize>());
        let count = (nodes.len() * per_node).div_ceil(room).max(nodes.len().div_ceil(BATCH_ROWS)).max(1);
        nodes.chunks(nodes.len().div_ceil(count).max(1)).map(|batch| self.by_community(batch)).collect()
    }

    /// The nodes whose degree or membership varies most, in whatever order.
    pub(crate) fn most_varied(&self) -> Vec<u32> {
        let mut nodes: Vec<u32> = (0..self.series().node_count() as u32).collect();
        let frame = Frame::new(self.timeline(), self.timeline().whole());
        if let Some(frame) = frame.ok().filter(|_| nodes.len() > MOST_WATCHED) {
            let batches = self.batches(Family::Membership, 1);
            let mut variations = vec![0.0; nodes.len()];
            for batch in batches {
                let own = self.variations(&frame, &batch);
                batch.iter().zip(own).for_each(|(&node, variation)| variations[node as usize] = variation);
            }
            nodes.sort_by(|&a, &b| variations[b as usize].total_cmp(&variations[a as usize]));
        }
        nodes.truncate(MOST_WATCHED);

        nodes
    }

    /// Each node's sum of squared residuals. Cells are not kept, so a batch can be large.
    fn variations(&self, frame: &Frame, nodes: &[u32]) -> Vec<f32> {
        let counter = self.counter_by_community(nodes);
        let baseline = self.baseline(&counter, counter.count(&frame.units()), frame.units().len());
        let of_cell = |cell: &Cell| {
            let sums = Sums::new(counter.count(&cell.units), cell.units.len(), &counter, self.k());
            let mut squares = vec![0.0; nodes.len()];
            for family in [Family::Degree, Family::Membership] {
                let mut residuals = vec![0.0; nodes.len() * baseline.shape(family).1];
                baseline.residuals(family, &sums, &mut residuals);
                for feature in residuals.chunks_exact(nodes.len()) {
                    squares.iter_mut().zip(feature).for_each(|(sum, residual)| *sum += residual * residual);
                }
            }
            squares
        };
        let cells: Vec<Vec<f32>> = frame.cells.par_iter().map(of_cell).collect();
        (0..nodes.len()).map(|node| cells.iter().map(|cell| cell[node]).sum()).collect()
    }
}
