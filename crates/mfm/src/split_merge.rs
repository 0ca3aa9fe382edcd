//! Metropolis-Hastings moves that split one block or merge two, after Jain and Neal.

use rand::RngExt;
use rand_distr::Exp1;

use crate::{Block, Chain};

/// Scans between the launch and the one that is proposed. More cost time and gain little acceptance.
const SETTLING_SCANS: usize = 2;

/// How a split is proposed. A merge is judged by the chance that the same proposal would undo it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Proposal {
    /// From the prior alone. This is the one that merges blocks which differ in nothing.
    Urn,
    /// Gibbs scans from random halves, which find differences in degree or in ties to other blocks.
    Random,
    /// Gibbs scans from a spectral bisection. Within a large block, random halves hold too little of
    /// its communities for scans to amplify.
    Spectral,
}

impl Proposal {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Urn, Self::Random, Self::Spectral];
}

/// Two nodes that anchor two blocks, and the other nodes of those blocks.
struct Division {
    anchors: [usize; 2],
    blocks: [Block; 2],
    others: Vec<usize>,
}

impl Chain<'_> {
    /// Proposes a split or a merge, with equal chance, and says whether it was accepted.
    pub fn split_or_merge(&mut self, proposal: Proposal) -> bool {
        let nodes = self.labels.len();
        let (first, splits) = (self.rng.random_range(0..nodes), self.rng.random::<bool>());
        let block = self.labels[first];
        if self.size(block) == if splits { 1 } else { nodes as u64 } {
            return false;
        }
        let second = loop {
            let node = self.rng.random_range(0..nodes);
            if node != first && (self.labels[node] == block) == splits {
                break node;
            }
        };
        let threshold = -self.rng.sample::<f64, _>(Exp1);
        if splits {
            self.try_split([first, second], proposal, threshold)
        } else {
            self.try_merge([first, second], proposal, threshold)
        }
    }

    fn try_split(&mut self, anchors: [usize; 2], proposal: Proposal, threshold: f64) -> bool {
        let Some(new) = self.tally.vacancy() else { return false };
        self.relocate(anchors[1], new);
        let division = self.division(anchors);
        let ln_chance = self.propose(&division, proposal, None);
        let accepted = -self.ln_merge_odds(division.blocks) - ln_chance > threshold;
        if !accepted {
            self.merge(division.blocks);
        }
        accepted
    }

    fn try_merge(&mut self, anchors: [usize; 2], proposal: Proposal, threshold: f64) -> bool {
        let odds = self.ln_merge_odds(anchors.map(|node| self.labels[node]));
        // The chance of the way back is at most 1, so most merges fail without a look at their nodes.
        if odds <= threshold {
            return false;
        }
        let division = self.division(anchors);
        let present: Vec<Block> = division.others.iter().map(|&node| self.labels[node]).collect();
        let accepted = odds + self.propose(&division, proposal, Some(&present)) > threshold;
        if accepted {
            self.merge(division.blocks);
        }
        accepted
    }

    fn division(&self, anchors: [usize; 2]) -> Division {
        let blocks = anchors.map(|node| self.labels[node]);
        let belongs = |node: &usize| blocks.contains(&self.labels[*node]) && !anchors.contains(node);
        Division { anchors, blocks, others: (0..self.labels.len()).filter(belongs).collect() }
    }

    /// The posterior odds of the merged blocks, times the odds of picking these anchors to split them again.
    fn ln_merge_odds(&mut self, [kept, dissolved]: [Block; 2]) -> f64 {
        let outside = self.labels.len() as u64 - self.size(kept);
        let inside = self.size(kept) + self.size(dissolved) - 1;
        self.merge_gain([kept, dissolved]) + (outside as f64 / inside as f64).ln()
    }

    fn merge_gain(&mut self, [kept, dissolved]: [Block; 2]) -> f64 {
        self.group.set_to_block(dissolved, &self.tally);
        self.tally.remove(&self.group, dissolved);
        let gain = self.gain(kept) - self.gain(dissolved);
        self.tally.add(&self.group, dissolved);
        gain
    }

    fn merge(&mut self, [kept, dissolved]: [Block; 2]) {
        self.group.set_to_block(dissolved, &self.tally);
        self.tally.remove(&self.group, dissolved);
        self.tally.add(&self.group, kept);
        self.labels.iter_mut().for_each(|label| *label = if *label == dissolved { kept } else { *label });
    }

    /// Merges blocks for as long as that raises the posterior. This is for the warm-up only: it is not
    /// reversible, but the reversible moves take hundreds of sweeps to join two halves of one large
    /// community, once each half has fitted itself to noise.
    pub(crate) fn prune(&mut self) {
        loop {
            let blocks = self.tally.blocks().to_vec();
            let pairs = (0..blocks.len())
                .flat_map(|a| (0..a).map(move |b| [a, b]))
                .map(|pair| pair.map(|a| blocks[a]));
            match pairs.map(|pair| (self.merge_gain(pair), pair)).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((gain, pair)) if gain > 0.0 => self.merge(pair),
                _ => return,
            }
        }
    }

    /// Divides the nodes at random, or as `forced`, and returns the log of the chance of that division.
    fn propose(&mut self, division: &Division, proposal: Proposal, forced: Option<&[Block]>) -> f64 {
        match proposal {
            Proposal::Urn => {
                if forced.is_none() {
                    let share = self.rng.random();
                    self.scatter(division, share);
                }
                let [first, second] = division.blocks.map(|block| self.size(block) - 1);
                let ln_factorial = |n| self.model.ln_factorial(n);
                return ln_factorial(first) + ln_factorial(second) - ln_factorial(first + second + 1);
            }
            Proposal::Random => self.scatter(division, 0.5),
            Proposal::Spectral => {
                let nodes: Vec<usize> = division.others.iter().chain(&division.anchors).copied().collect();
                let sides = crate::bisection::sides(self.network, &nodes, &mut self.rng);
                let first = sides[division.others.len()];
                for (&node, side) in division.others.iter().zip(sides) {
                    self.relocate(node, division.blocks[usize::from(side != first)]);
                }
            }
        }
        for _ in 0..SETTLING_SCANS {
            self.scan(division, None);
        }
        self.scan(division, forced)
    }

    fn scatter(&mut self, division: &Division, share: f64) {
        for &node in &division.others {
            let side = self.rng.random_bool(share);
            self.relocate(node, division.blocks[usize::from(side)]);
        }
    }

    /// A Gibbs scan restricted to the two blocks, and the log of the chance of its choices.
    fn scan(&mut self, division: &Division, forced: Option<&[Block]>) -> f64 {
        let [first, second] = division.blocks;
        let mut ln_chance = 0.0;
        for (place, &node) in division.others.iter().enumerate() {
            self.lift(node);
            let lead = self.gain(first) - self.gain(second);
            let (favourite, other) = if lead > 0.0 { (first, second) } else { (second, first) };
            let upset = (-lead.abs()).exp();
            let block = match forced {
                Some(labels) => labels[place],
                None if self.rng.random::<f64>() * (1.0 + upset) < 1.0 => favourite,
                None => other,
            };
            ln_chance -= upset.ln_1p() + if block == favourite { 0.0 } else { lead.abs() };
            self.place(node, block);
        }
        ln_chance
    }
}
