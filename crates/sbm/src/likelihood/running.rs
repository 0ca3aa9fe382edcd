//! Tallies of a growing set of units under labels that change little from one to the next.

use blockshift_linalg::label_count;
use blockshift_network::{Edge, Series, staged};
use faer::Mat;

use super::{Tally, Totals};

/// A tie as one of its ends sees it.
#[derive(Debug, Clone, Copy, Default)]
struct End {
    other: u32,
    unit: u32,
    weight: f32,
}

/// The ties of each node of an undirected series, in all its units.
#[derive(Debug, Clone)]
pub struct TiesByNode {
    series: Series,
    starts: Vec<usize>,
    ends: Vec<End>,
}

impl TiesByNode {
    /// None if the series is directed or keeps its samples.
    pub fn new(series: &Series) -> Option<Self> {
        if series.is_directed() || series.is_low_rank() {
            return None;
        }
        let for_each_end = |visit: &mut dyn FnMut(usize, End)| {
            for (unit, snapshot) in (0..).zip(series.units()) {
                snapshot.for_each_edge(false, |Edge { source, target, weight }| {
                    visit(source as usize, End { other: target, unit, weight });
                    visit(target as usize, End { other: source, unit, weight });
                });
            }
        };
        // Each node's list is filled from its end, and so finishes at its start.
        let mut starts = vec![0; series.node_count() + 1];
        for_each_end(&mut |node, _| starts[node] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        let mut ends = vec![End::default(); starts[series.node_count()]];
        for_each_end(&mut |node, end| {
            starts[node] -= 1;
            ends[starts[node]] = end;
        });
        Some(Self { series: series.clone(), starts, ends })
    }

    /// A tally of no units, for labels below `k`.
    pub fn running(&self, k: usize) -> RunningTally<'_> {
        RunningTally {
            ties: self,
            counts: vec![0.0; self.series.unit_count()],
            units: Vec::new(),
            entered: 0,
            labels: vec![0; self.series.node_count()],
            weights: Mat::zeros(k, k),
            totals: Totals::default(),
        }
    }
}

/// A tally that costs only the new units' edges, and those of the nodes whose labels changed.
#[derive(Debug, Clone)]
pub struct RunningTally<'a> {
    ties: &'a TiesByNode,
    /// The units that were added, how many of them are in `weights`, and how often each is.
    units: Vec<usize>,
    entered: usize,
    counts: Vec<f64>,
    labels: Vec<u32>,
    weights: Mat<f64>,
    totals: Totals,
}

impl RunningTally<'_> {
    /// Adds a unit, perhaps again.
    pub fn add(&mut self, unit: usize) {
        self.units.push(unit);
    }

    /// What [`Tally::of_blocks`] gives for the units so far.
    pub fn under<'l>(&mut self, labels: &'l [u32]) -> Tally<'l> {
        let TiesByNode { series, starts, .. } = self.ties;
        let moved = (0..labels.len()).filter(|&node| labels[node] != self.labels[node]);
        let ends: usize = moved.map(|node| starts[node + 1] - starts[node]).sum();
        // The labels of a few units are noisy, and it is quicker to count those again.
        if self.units[..self.entered].iter().map(|&unit| series.sums(unit).edges).sum::<u64>() <= ends as u64
        {
            self.labels.copy_from_slice(labels);
            self.counts.fill(0.0);
            self.weights.fill(0.0);
            (self.entered, self.totals) = (0, Totals::default());
        }
        labels.iter().enumerate().for_each(|(node, &label)| self.relabel(node, label));
        let waiting = &self.units[std::mem::replace(&mut self.entered, self.units.len())..];
        waiting.iter().for_each(|&unit| self.counts[unit] += 1.0);
        let mut tally = Tally::of_blocks(series, waiting.iter().copied(), labels);
        let blocks = label_count(labels);
        tally.weights += self.weights.submatrix(0, 0, blocks, blocks);
        tally.totals = [tally.totals, self.totals].into_iter().sum();
        self.weights.submatrix_mut(0, 0, blocks, blocks).copy_from(&tally.weights);
        self.totals = tally.totals;
        tally
    }

    fn relabel(&mut self, node: usize, label: u32) {
        let old = std::mem::replace(&mut self.labels[node], label);
        if old == label {
            return;
        }
        let TiesByNode { starts, ends, .. } = self.ties;
        // Several sums take turns, so that none waits for the one before.
        let mut sums = vec![[0.0; 4]; self.weights.nrows()];
        let mut turn = 0;
        let look_up = |end: &End| {
            (self.labels[end.other as usize], self.counts[end.unit as usize] * f64::from(end.weight))
        };
        staged(&ends[starts[node]..starts[node + 1]], look_up, |(other, weight)| {
            sums[other as usize][turn % 4] += weight;
            turn += 1;
        });
        for (other, sums) in sums.into_iter().enumerate() {
            for (own, sign) in [(old as usize, -1.0), (label as usize, 1.0)] {
                let change = sign * sums.iter().sum::<f64>();
                self.weights[(own, other)] += change;
                self.weights[(other, own)] += change;
            }
        }
    }
}
