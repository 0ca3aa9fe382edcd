//! One partition that stands for many draws, and how sure it is.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Block, MOST_BLOCKS};

/// Dahl's estimate is sought among this many draws. The vote that follows makes more of no use.
const CANDIDATES: usize = 20;

/// A partition whose labels count from 0, in order of first appearance.
#[derive(Debug, Clone)]
pub(crate) struct Draw {
    pub labels: Vec<Block>,
    pub count: usize,
}

impl Draw {
    pub fn new(labels: &[Block]) -> Self {
        let (mut renamed, mut count) = ([None; MOST_BLOCKS], 0);
        let rename = |&label: &Block| {
            *renamed[usize::from(label)].get_or_insert_with(|| {
                count += 1;
                count - 1
            })
        };
        Self { labels: labels.iter().map(rename).collect(), count: count.into() }
    }

    /// The nodes shared by each of these blocks, in rows, with each of the other's.
    fn overlaps(&self, other: &Self) -> Vec<u64> {
        let mut table = vec![0; self.count * other.count];
        for (&row, &column) in self.labels.iter().zip(&other.labels) {
            table[usize::from(row) * other.count + usize::from(column)] += 1;
        }
        table
    }

    /// The ordered pairs of nodes that are together in both: the inner product of their co-clustering matrices.
    fn pairs_shared(&self, other: &Self) -> f64 {
        self.overlaps(other).into_iter().map(|shared| (shared * shared) as f64).sum()
    }
}

/// The posterior probability of a number of groups.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Chance {
    /// The number of groups.
    pub count: usize,
    /// Its probability.
    pub probability: f64,
}

/// The share of each count among `counts`, in order of count.
pub(crate) fn frequencies(counts: impl Iterator<Item = usize>) -> Vec<Chance> {
    let mut counts: Vec<usize> = counts.collect();
    counts.sort_unstable();
    let chance =
        |run: &[usize]| Chance { count: run[0], probability: run.len() as f64 / counts.len() as f64 };
    counts.chunk_by(|a, b| a == b).map(chance).collect()
}

/// A partition of the nodes, and how sure it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The most probable number of groups.
    pub count: usize,
    /// The posterior of that number.
    pub posterior: Vec<Chance>,
    /// Each node's group, numbered from 0 in order of first appearance.
    pub labels: Vec<u32>,
    /// The share of draws that put each node in that group.
    pub certainty: Vec<f64>,
}

impl Estimate {
    /// Matches every draw to Dahl's estimate, and gives each node the group that most draws give it.
    /// A single draw misplaces nodes by chance, and the vote does not.
    pub(crate) fn new(draws: &[Draw], posterior: Vec<Chance>) -> Self {
        let pivot = dahl(draws, &posterior);
        let mut votes = vec![0; pivot.labels.len() * pivot.count];
        for draw in draws {
            let matched: Vec<usize> = draw.overlaps(pivot).chunks(pivot.count).map(largest).collect();
            for (votes, &label) in votes.chunks_mut(pivot.count).zip(&draw.labels) {
                votes[matched[usize::from(label)]] += 1;
            }
        }
        let mut labels: Vec<Block> = votes.chunks(pivot.count).map(|votes| largest(votes) as Block).collect();
        // A group whose members vary from draw to draw can lose every vote. It then keeps those of the pivot.
        while let Some(lost) = (0..pivot.count as Block).find(|group| !labels.contains(group)) {
            labels
                .iter_mut()
                .zip(&pivot.labels)
                .filter(|(_, own)| **own == lost)
                .for_each(|(label, _)| *label = lost);
        }
        let share = |(votes, &label): (&[u64], &Block)| votes[usize::from(label)] as f64 / draws.len() as f64;
        let certainty = votes.chunks(pivot.count).zip(&labels).map(share).collect();
        let Draw { labels, count } = Draw::new(&labels);
        Self { count, posterior, labels: labels.into_iter().map(u32::from).collect(), certainty }
    }

    /// The posterior probability of this many groups.
    pub fn probability(&self, count: usize) -> f64 {
        self.posterior.iter().find(|chance| chance.count == count).map_or(0.0, |chance| chance.probability)
    }

    /// The number of nodes in each group.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.labels.iter().for_each(|&label| sizes[label as usize] += 1);
        sizes
    }
}

/// Among draws with the most probable number of groups, the nearest to the co-clustering matrix.
/// Squared distances come from overlaps, so that the matrix is never formed.
fn dahl<'a>(draws: &'a [Draw], posterior: &[Chance]) -> &'a Draw {
    let was_drawn = |chance: &&Chance| draws.iter().any(|draw| draw.count == chance.count);
    let mode = posterior.iter().filter(was_drawn).min_by(|a, b| b.probability.total_cmp(&a.probability));
    let typical: Vec<&Draw> =
        draws.iter().filter(|draw| mode.is_some_and(|mode| mode.count == draw.count)).collect();
    let distance = |candidate: &Draw| {
        let shared: f64 = draws.iter().map(|draw| candidate.pairs_shared(draw)).sum();
        candidate.pairs_shared(candidate) - 2.0 * shared / draws.len() as f64
    };
    let candidates = typical.par_iter().step_by(typical.len().div_ceil(CANDIDATES));
    let scored: Vec<(f64, &Draw)> = candidates.map(|&draw| (distance(draw), draw)).collect();
    scored.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map_or(&draws[0], |(_, draw)| draw)
}

/// The place of the first largest value.
fn largest(values: &[u64]) -> usize {
    (0..values.len()).min_by_key(|&place| Reverse(values[place])).unwrap_or(0)
}

/// The share of draws in which each pair of nodes is together.
pub(crate) fn co_clustering(draws: &[Draw], nodes: usize) -> Vec<Vec<f32>> {
    let row = |node: usize| {
        let mut together = vec![0u16; nodes];
        for Draw { labels, .. } in draws {
            let own = labels[node];
            together.iter_mut().zip(labels).for_each(|(count, &label)| *count += u16::from(label == own));
        }
        together.into_iter().map(|count| f32::from(count) / draws.len() as f32).collect()
    };
    (0..nodes).into_par_iter().map(row).collect()
}
