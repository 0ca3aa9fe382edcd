//! One Markov chain over partitions, and its moves of single nodes.

use blockshift_resample::Generator;
use rand::RngExt;

use crate::model::Model;
use crate::tally::{Group, Tally};
use crate::{Block, MOST_BLOCKS, Network, Prior};

/// A choice this far below the best, in logs, is lost in the rounding of their sum.
const NEGLIGIBLE: f64 = -37.0;

/// A collapsed sampler of partitions. [`fit`](crate::fit()) runs several and sums them up.
pub struct Chain<'a> {
    pub(crate) network: &'a Network,
    pub(crate) model: Model,
    pub(crate) tally: Tally,
    pub(crate) labels: Vec<Block>,
    /// The nodes being moved.
    pub(crate) group: Group,
    pub(crate) rng: Generator,
}

impl<'a> Chain<'a> {
    /// Starts with every node in one of `blocks` blocks, at random.
    pub fn new(network: &'a Network, prior: Prior, blocks: usize, mut rng: Generator) -> Self {
        let blocks = blocks.clamp(1, MOST_BLOCKS) as Block;
        let labels = (0..network.len()).map(|_| rng.random_range(0..blocks)).collect();
        Self::at(network, Model::new(network, network.likelihood(), prior), labels, rng)
    }

    /// The start of the chain with this index. Random starts have one block and then ever more, so that chains
    /// come at the answer from both sides. A large network starts from its guess, with each community cut by degree
    /// into ever more classes: merging is quick, and splitting is slow.
    pub(crate) fn start(network: &'a Network, prior: Prior, index: usize, rng: Generator) -> Self {
        let Some(guess) = &network.guess else { return Self::new(network, prior, 3 * index, rng) };
        let mut nodes: Vec<usize> = (0..network.len()).collect();
        nodes.sort_by_cached_key(|&node| {
            (guess[node], network.around(node).map(|tie| u64::from(tie.count)).sum::<u64>())
        });
        let communities: Vec<&[usize]> = nodes.chunk_by(|&a, &b| guess[a] == guess[b]).collect();
        let (classes, mut labels) =
            ((3 + index % 4).min(MOST_BLOCKS / communities.len()), vec![0; nodes.len()]);
        for (community, members) in communities.into_iter().enumerate() {
            for (rank, &node) in members.iter().enumerate() {
                // Degrees differ most at the top, so classes there are the smallest.
                let class = ((rank as f64 / members.len() as f64).powi(2) * classes as f64) as usize;
                labels[node] = (community * classes + class) as Block;
            }
        }
        let mut chain = Self::at(network, Model::new(network, network.likelihood(), prior), labels, rng);
        chain.conditional_sweep();
        chain
    }

    pub(crate) fn at(network: &'a Network, model: Model, labels: Vec<Block>, rng: Generator) -> Self {
        Self { network, model, tally: Tally::new(network, &labels), labels, group: Group::new(), rng }
    }

    /// The block of each of the network's [`nodes`](Network::nodes). Labels in use need not be consecutive.
    pub fn labels(&self) -> &[Block] {
        &self.labels
    }

    /// The number of blocks that have a node.
    pub fn block_count(&self) -> usize {
        self.tally.blocks().len()
    }

    /// The log posterior of the partition, less a constant.
    pub fn log_posterior(&self) -> f64 {
        self.model.log_posterior(&self.tally)
    }

    /// Draws each node's block given all the others, in O(edges + nodes × blocks²).
    pub fn gibbs_sweep(&mut self) {
        self.quick_sweep(MOST_BLOCKS);
    }

    /// Weighs about `most` blocks for each node, in O(edges + nodes × blocks × most). Where there are more, only
    /// that share of the nodes is drawn afresh, and the others are offered one move.
    pub fn quick_sweep(&mut self, most: usize) {
        let mut weights = Vec::new();
        for node in 0..self.labels.len() {
            // The choice may depend on the other nodes, but not on this one's own block.
            self.lift(node);
            let count = self.block_count();
            let block = if count <= most || self.rng.random_range(0..count) < most {
                self.draw(true, &mut weights)
            } else {
                self.offer(self.labels[node])
            };
            self.place(node, block);
        }
    }

    /// Draws each node's block afresh, but no block is opened or closed.
    pub(crate) fn reassign(&mut self) {
        if self.network.is_large() {
            return self.conditional_reassignment();
        }
        let mut weights = Vec::new();
        for node in 0..self.labels.len() {
            if self.size(self.labels[node]) > 1 {
                self.lift(node);
                let block = self.draw(false, &mut weights);
                self.place(node, block);
            }
        }
    }

    #[inline]
    fn draw(&mut self, may_open: bool, weights: &mut Vec<(Block, f64)>) -> Block {
        let choices = self.tally.blocks().iter().copied().chain(self.tally.vacancy().filter(|_| may_open));
        weights.clear();
        weights.extend(choices.map(|block| (block, self.gain(block))));
        choose(weights, &mut self.rng)
    }

    /// A Metropolis-Hastings step for the lifted node. Half the proposals go where its ties do, and half anywhere.
    fn offer(&mut self, own: Block) -> Block {
        let choices = || self.tally.blocks().iter().copied().chain(self.tally.vacancy());
        let (count, degree) = (choices().count() as u64, self.group.totals.sent + self.group.totals.received);
        let odds = |block: Block| count * self.group.inside_with(block) + degree;
        let mut point = self.rng.random_range(0..2 * count * degree);
        let reaches = |block: &Block| point.checked_sub(odds(*block)).map(|left| point = left).is_none();
        let other = choices().find(reaches).unwrap_or(own);
        let chance = || (self.gain(other) - self.gain(own)).exp() * odds(own) as f64 / odds(other) as f64;
        if other != own && chance() > self.rng.random() { other } else { own }
    }

    pub(crate) fn size(&self, block: Block) -> u64 {
        self.tally.totals(block).size
    }

    /// Takes a node out of its block, until it is placed again.
    #[inline]
    pub(crate) fn lift(&mut self, node: usize) {
        self.group.set_to_node(node, self.network, &self.labels, &self.tally);
        self.tally.remove(&self.group, self.labels[node]);
    }

    /// What the log posterior gains if the lifted nodes join `block`.
    #[inline]
    pub(crate) fn gain(&self, block: Block) -> f64 {
        self.model.gain(&self.tally, &self.group, block)
    }

    #[inline]
    pub(crate) fn place(&mut self, node: usize, block: Block) {
        self.tally.add(&self.group, block);
        self.labels[node] = block;
    }

    pub(crate) fn relocate(&mut self, node: usize, block: Block) {
        if self.labels[node] != block {
            self.lift(node);
            self.place(node, block);
        }
    }
}

/// Draws a block from weights given in logs, which it overwrites.
#[inline]
fn choose(weights: &mut [(Block, f64)], rng: &mut Generator) -> Block {
    let largest = weights.iter().fold(f64::NEG_INFINITY, |largest, &(_, weight)| largest.max(weight));
    let mut sum = 0.0;
    for (_, weight) in weights.iter_mut() {
        if *weight - largest > NEGLIGIBLE {
            sum += (*weight - largest).exp();
        }
        *weight = sum;
    }
    let point = rng.random::<f64>() * sum;
    let passed = weights.iter().filter(|&&(_, running)| running <= point).count();
    weights[passed.min(weights.len() - 1)].0
}
