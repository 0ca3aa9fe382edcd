//! Planting a change in the user's own series, to see whether it would be found.

use blockshift_resample::Generator;
use rand::seq::SliceRandom;

use crate::tally::Memo;
use crate::{Embedder, Frame};

/// Pairs of nodes that trade all their ties in some units.
#[derive(Debug, Clone, Default)]
pub(crate) struct Swaps {
    pub pairs: Vec<[usize; 2]>,
    /// In increasing order.
    pub units: Vec<usize>,
}

impl Embedder<'_> {
    /// The same series, but in the second half of the frame so many `pairs` of nodes have traded communities. None if
    /// there are not that many. Partners have about the same degree, so that their activity stays as it was.
    pub fn with_swaps(&self, frame: &Frame, pairs: usize, generator: &mut Generator) -> Option<Self> {
        let mut nodes: Vec<usize> = self.watched_in(frame).into_iter().map(|node| node as usize).collect();
        nodes.shuffle(generator);
        nodes.sort_by(|&a, &b| self.degrees[a].total_cmp(&self.degrees[b]));
        let (mut waiting, mut all) = (Vec::<usize>::new(), Vec::new());
        for node in nodes {
            match waiting.pop_if(|other| self.communities()[*other] != self.communities()[node]) {
                Some(other) => all.push([other, node]),
                None => waiting.push(node),
            }
        }
        all.shuffle(generator);
        let later = &frame.cells[frame.cells.len() / 2..];
        let mut units: Vec<usize> = later.iter().flat_map(|cell| cell.units.iter().copied()).collect();
        units.sort_unstable();
        let mut planted = self.clone();
        (planted.swaps, planted.memo) = (Swaps { pairs: all.get(..pairs)?.to_vec(), units }, Memo::default());
        Some(planted)
    }
}
