//! From blocks to communities. The plain model gives the busy and the quiet nodes of one community
//! a block each; here they are put together again.

use blockshift_resample::Generator;

use crate::consensus::Draw;
use crate::model::Model;
use crate::tally::Tally;
use crate::{Block, Chain, Likelihood, Network, Prior};

/// Enough for the nodes of a block of mixed origin to find their own communities.
const REASSIGNMENTS: usize = 3;

/// Merges blocks that differ mainly in degree, then redraws each node's place under degree correction.
pub(crate) fn of_blocks(network: &Network, blocks: &Draw, prior: Prior, rng: Generator) -> Draw {
    let mut flows = Flows::new(network, blocks);
    let mut merged_into: Vec<usize> = (0..blocks.count).collect();
    while let Some((kept, dissolved)) = flows.most_alike() {
        flows.merge(kept, dissolved);
        merged_into.iter_mut().filter(|block| **block == dissolved).for_each(|block| *block = kept);
    }
    if flows.remaining.len() == blocks.count {
        return blocks.clone();
    }
    let labels = blocks.labels.iter().map(|&block| merged_into[usize::from(block)] as Block).collect();
    let mut chain = Chain::at(network, Model::new(network, Likelihood::DegreeCorrected, prior), labels, rng);
    (0..REASSIGNMENTS).for_each(|_| chain.reassign());
    // The short chains of a large network leave some twin blocks, which differ in nothing but noise.
    if network.is_large() {
        chain.prune();
    }
    Draw::new(chain.labels())
}

/// Ties between blocks. An undirected tie counts once in each direction.
struct Flows {
    remaining: Vec<usize>,
    sizes: Vec<f64>,
    ties: Vec<Vec<f64>>,
    /// What each block sends, and what it receives.
    degrees: Vec<[f64; 2]>,
}

impl Flows {
    fn new(network: &Network, blocks: &Draw) -> Self {
        let tally = Tally::new(network, &blocks.labels);
        let all = || 0..blocks.count as Block;
        let flow = |from, to| {
            tally.ties(from, to) as f64 * if from == to && !network.is_directed() { 2.0 } else { 1.0 }
        };
        Self {
            remaining: (0..blocks.count).collect(),
            sizes: all().map(|block| tally.totals(block).size as f64).collect(),
            ties: all().map(|from| all().map(|to| flow(from, to)).collect()).collect(),
            degrees: all()
                .map(|a| [all().map(|b| flow(a, b)).sum(), all().map(|b| flow(b, a)).sum()])
                .collect(),
        }
    }

    /// The pair that differs most in degree for what it differs in pattern, if degree is the larger part.
    fn most_alike(&self) -> Option<(usize, usize)> {
        let mut best = (1.0, None);
        for (place, &a) in self.remaining.iter().enumerate() {
            for &b in &self.remaining[..place] {
                let degree = self.degree_loss(a, b);
                if let Some(pattern) = self.pattern_loss(a, b, best.0 * degree) {
                    best = (pattern / degree, Some((b, a)));
                }
            }
        }
        best.1
    }

    /// What merging loses of Σ D log(D / m), the part of the likelihood that mean degrees explain.
    fn degree_loss(&self, a: usize, b: usize) -> f64 {
        let sizes = [self.sizes[a], self.sizes[b]];
        (0..2).map(|way| divergence([self.degrees[a][way], self.degrees[b][way]], sizes)).sum()
    }

    /// What merging loses of Σ E log(E / (D D)), the degree-corrected likelihood, if that is below `limit`.
    /// Rows are merged and then columns, so that no term is negative and the sum can stop early.
    fn pattern_loss(&self, a: usize, b: usize, limit: f64) -> Option<f64> {
        let ties = &self.ties;
        let [sent, received] = [0, 1].map(|way| [self.degrees[a][way], self.degrees[b][way]]);
        let mut loss = divergence([ties[a][a], ties[b][a]], sent)
            + divergence([ties[a][b], ties[b][b]], sent)
            + divergence([ties[a][a] + ties[b][a], ties[a][b] + ties[b][b]], received);
        let mut others = self.remaining.iter().filter(|&&other| other != a && other != b);
        while loss < limit {
            let Some(&other) = others.next() else { return Some(loss) };
            loss += divergence([ties[a][other], ties[b][other]], sent)
                + divergence([ties[other][a], ties[other][b]], received);
        }
        None
    }

    fn merge(&mut self, kept: usize, dissolved: usize) {
        self.remaining.retain(|&block| block != dissolved);
        self.sizes[kept] += self.sizes[dissolved];
        self.degrees[kept] = [0, 1].map(|way| self.degrees[kept][way] + self.degrees[dissolved][way]);
        self.ties.iter_mut().for_each(|row| row[kept] += row[dissolved]);
        (0..self.sizes.len()).for_each(|to| self.ties[kept][to] += self.ties[dissolved][to]);
    }
}

/// The log-likelihood ratio of two counts against their falling in proportion to `shares`.
fn divergence(counts: [f64; 2], shares: [f64; 2]) -> f64 {
    let rate = (counts[0] + counts[1]) / (shares[0] + shares[1]);
    let term = |side: usize| {
        if counts[side] > 0.0 { counts[side] * (counts[side] / (rate * shares[side])).ln() } else { 0.0 }
    };
    (term(0) + term(1)).max(0.0)
}
