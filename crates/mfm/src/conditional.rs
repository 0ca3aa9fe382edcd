//! Sweeps in which the rates are held fixed. A node's log-likelihood is then linear in its ties, so weighing every
//! block costs O(degree × blocks) additions, where the collapsed sweep needs O(blocks²) logarithms.

use pulp::{Arch, Simd, WithSimd};
use rand::RngExt;

use crate::network::Tie;
use crate::rates::RatePosterior;
use crate::tally::Tally;
use crate::{Block, Chain, Likelihood, MOST_BLOCKS};

/// A block this far below the best, in logs, is lost in the rounding of their sum.
const NEGLIGIBLE: f32 = -17.0;
/// Blocks handled side by side, so that the compiler can keep them in vector registers.
const LANES: usize = 16;

/// The terms of a node's log-likelihood. Each has a row for the other node's block and a column for its own.
struct Terms {
    /// The blocks in use, and each one's place among them.
    blocks: Vec<Block>,
    places: [usize; MOST_BLOCKS],
    /// What each unit of a tie adds, if it is sent and if it is received.
    ties: [Vec<f64>; 2],
    /// What each other node takes away.
    pairs: Vec<f64>,
}

impl Terms {
    fn zero(tally: &Tally) -> Self {
        let (blocks, mut places) = (tally.blocks().to_vec(), [0; MOST_BLOCKS]);
        blocks.iter().enumerate().for_each(|(place, &block)| places[usize::from(block)] = place);
        let table = vec![0.0; blocks.len() * blocks.len().next_multiple_of(LANES)];
        Self { blocks, places, ties: [table.clone(), table.clone()], pairs: table }
    }

    #[inline(always)]
    fn place(&self, block: Block) -> usize {
        self.places[usize::from(block)]
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.blocks.len().next_multiple_of(LANES)
    }

    fn cell(&self, other: Block, own: Block) -> usize {
        self.place(other) * self.width() + self.place(own)
    }

    #[inline(always)]
    fn row<'a>(&self, table: &'a [f64], other: Block) -> &'a [f64] {
        &table[self.place(other) * self.width()..][..self.width()]
    }
}

impl Chain<'_> {
    /// Draws the rates given the blocks, and then each node's block given the rates. No block is opened or closed.
    /// The degree-corrected model has no such shortcut, and gets a [`gibbs_sweep`](Self::gibbs_sweep).
    pub fn conditional_sweep(&mut self) {
        if self.model.likelihood == Likelihood::DegreeCorrected {
            return self.gibbs_sweep();
        }
        let (mut terms, layers) = (Terms::zero(&self.tally), self.network.layers as f64);
        for posterior in RatePosterior::all(&self.model, &self.tally) {
            let rate = posterior.draw(&mut self.rng).max(f64::MIN_POSITIVE);
            let (tie, pair) = match self.model.likelihood {
                Likelihood::Bernoulli => {
                    let absent = (-rate.min(1.0 - f64::EPSILON)).ln_1p();
                    (rate.ln() - absent, -absent * layers)
                }
                _ => (rate.ln(), rate * layers),
            };
            let [sent, received] =
                [terms.cell(posterior.to, posterior.from), terms.cell(posterior.from, posterior.to)];
            terms.ties[0][sent] = tie;
            terms.ties[usize::from(self.network.is_directed())][received] = tie;
            terms.pairs[sent] += pair;
            terms.pairs[received] += if sent != received || self.network.is_directed() { pair } else { 0.0 };
        }
        Arch::new().dispatch(Redraw(self, &terms));
    }

    /// Draws each node's block under degree correction, from the shares of each block's ties that go to each.
    pub(crate) fn conditional_reassignment(&mut self) {
        let mut terms = Terms::zero(&self.tally);
        for (&own, &other) in
            self.tally.blocks().iter().flat_map(|a| self.tally.blocks().iter().map(move |b| (a, b)))
        {
            let (totals, cell) = (self.tally.totals(own), terms.cell(other, own));
            let ends = if own == other && !self.network.is_directed() { 2 } else { 1 };
            let share = |ties: u64, of: u64| {
                ((ends * ties + 1) as f64 / (of as usize + terms.blocks.len()) as f64).ln()
            };
            let shares = [
                share(self.tally.ties(own, other), totals.sent),
                share(self.tally.ties(other, own), totals.received),
            ];
            [terms.ties[0][cell], terms.ties[1][cell]] = shares;
        }
        Arch::new().dispatch(Redraw(self, &terms));
    }

    #[inline(always)]
    fn redraw(&mut self, terms: &Terms) {
        let mut sizes: Vec<u64> = terms.blocks.iter().map(|&block| self.size(block)).collect();
        let (mut load, mut logs) = (vec![0.0; terms.width()], vec![0.0; terms.width()]);
        for (&block, &size) in terms.blocks.iter().zip(&sizes) {
            add(&mut load, -(size as f64), terms.row(&terms.pairs, block));
        }
        for node in 0..self.labels.len() {
            let own = self.labels[node];
            if sizes[terms.place(own)] == 1 {
                continue;
            }
            sizes[terms.place(own)] -= 1;
            let others = load.iter().zip(terms.row(&terms.pairs, own));
            logs.iter_mut().zip(others).for_each(|(log, (all, own))| *log = all + own);
            for (lists, table) in
                [&self.network.sent].into_iter().chain(&self.network.received).zip(&terms.ties)
            {
                for (part, logs) in logs.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let mut sums = *logs;
                    for &Tie { node, count } in lists.of(node) {
                        let row = terms.row(table, self.labels[node as usize]).as_chunks::<LANES>().0;
                        for (sum, term) in sums.iter_mut().zip(&row[part]) {
                            *sum += f64::from(count) * term;
                        }
                    }
                    *logs = sums;
                }
            }
            let place = self.choose_place(&mut logs[..sizes.len()], &sizes);
            sizes[place] += 1;
            if terms.blocks[place] != own {
                self.labels[node] = terms.blocks[place];
                add(&mut load, 1.0, terms.row(&terms.pairs, own));
                add(&mut load, -1.0, terms.row(&terms.pairs, terms.blocks[place]));
            }
        }
        self.tally = Tally::new(self.network, &self.labels);
    }

    /// Draws by the likelihoods, whose `logs` it overwrites, times the prior's weight for blocks of these sizes.
    #[inline(always)]
    fn choose_place(&mut self, logs: &mut [f64], sizes: &[u64]) -> usize {
        let largest = logs.iter().fold(f64::MIN, |largest, &log| if log > largest { log } else { largest });
        // Few blocks are in the running, and listing them first spares a branch that cannot be predicted.
        let (mut likely, mut count, mut sum) = ([0; MOST_BLOCKS + 1], 0, 0.0);
        for (place, log) in (0..).zip(&*logs) {
            likely[count] = place;
            count += usize::from((log - largest) as f32 > NEGLIGIBLE);
        }
        let likely = likely[..count].iter().map(|&place: &Block| usize::from(place));
        for place in likely.clone() {
            sum += f64::from(((logs[place] - largest) as f32).exp())
                * self.model.prior.factorial_for(sizes[place] + 1) as f64;
            logs[place] = sum;
        }
        let point = self.rng.random::<f64>() * sum;
        let passed = likely.clone().filter(|&place| logs[place] <= point).count();
        likely.take(passed + 1).next_back().unwrap_or(0)
    }
}

struct Redraw<'a, 'n>(&'a mut Chain<'n>, &'a Terms);

impl WithSimd for Redraw<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        self.0.redraw(self.1);
    }
}

#[inline(always)]
fn add(sums: &mut [f64], scale: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += scale * term);
}
