//! What the likelihoods need to know of the data.

use blockshift_linalg::dense::product;
use blockshift_linalg::{Operator, label_count};
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_network::{Edge, Series, Snapshot};
use faer::Mat;

/// Totals that do not depend on the blocks. Sums run over ordered pairs, so an undirected tie counts twice.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Totals {
    /// The number of units.
    pub units: f64,
    /// The samples behind correlation networks. A unit that does not keep its samples counts as one.
    pub samples: f64,
    /// The sum of squared weights.
    pub squares: f64,
}

impl Totals {
    /// The totals of one unit.
    pub fn of(snapshot: &Snapshot, directed: bool) -> Self {
        if let Snapshot::LowRank(factor) = snapshot {
            let all = f64::from(product(factor.transpose(), factor.as_ref()).squared_norm_l2());
            let loops: f64 = factor.row_iter().map(|row| f64::from(row.squared_norm_l2()).powi(2)).sum();
            return Self { units: 1.0, samples: factor.ncols() as f64, squares: all - loops };
        }
        let mut squares = 0.0;
        snapshot.for_each_edge(directed, |edge| squares += f64::from(edge.weight).powi(2));
        Self { units: 1.0, samples: 1.0, squares: if directed { squares } else { 2.0 * squares } }
    }
}

impl std::iter::Sum for Totals {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            units: a.units + b.units,
            samples: a.samples + b.samples,
            squares: a.squares + b.squares,
        })
    }
}

/// The sufficient statistics of some units under given labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally<'a> {
    pub(super) labels: &'a [u32],
    pub(super) directed: bool,
    pub(super) totals: Totals,
    /// The weight from each block to each block.
    pub(super) weights: Mat<f64>,
    pub(super) sent: Vec<f64>,
    pub(super) received: Vec<f64>,
}

impl<'a> Tally<'a> {
    /// Tallies units of a series, given a label for each node.
    pub fn of(series: &Series, units: impl IntoIterator<Item = usize>, labels: &'a [u32]) -> Self {
        let directed = series.is_directed();
        let units: Vec<usize> = units.into_iter().collect();
        let totals = units.iter().map(|&unit| Totals::of(series.unit(unit), directed)).sum();
        if !directed {
            return Self::of_sum(&Adjacency::sum(series, units, Transform::Raw), totals, labels);
        }
        let mut tally = Self::empty(labels, true, totals);
        for unit in units {
            series.unit(unit).for_each_edge(true, |Edge { source, target, weight }| {
                let (source, target, weight) = (source as usize, target as usize, f64::from(weight));
                tally.weights[(labels[source] as usize, labels[target] as usize)] += weight;
                tally.sent[source] += weight;
                tally.received[target] += weight;
            });
        }
        tally
    }

    /// Tallies undirected units from their sum, in one thin product.
    pub fn of_sum(sum: &dyn Operator, totals: Totals, labels: &'a [u32]) -> Self {
        let mut tally = Self::empty(labels, false, totals);
        let mut members = Mat::zeros(labels.len(), tally.blocks());
        labels.iter().enumerate().for_each(|(node, &label)| members[(node, label as usize)] = 1.0);
        let ties = sum.times(members.as_ref());
        for block in 0..ties.ncols() {
            let weights = tally.weights.col_as_slice_mut(block);
            for ((&label, sent), &weight) in labels.iter().zip(&mut tally.sent).zip(ties.col_as_slice(block))
            {
                weights[label as usize] += f64::from(weight);
                *sent += f64::from(weight);
            }
        }
        tally.received.clone_from(&tally.sent);
        tally
    }

    /// The mean weight of a pair in one unit, from each block to each block; 0 where there is no pair.
    pub fn rates(&self) -> Mat<f64> {
        let pairs = self.pairs();
        let rate = |r, s| if pairs[(r, s)] > 0.0 { self.weights[(r, s)] / pairs[(r, s)] } else { 0.0 };
        Mat::from_fn(self.blocks(), self.blocks(), rate)
    }

    fn empty(labels: &'a [u32], directed: bool, totals: Totals) -> Self {
        let (blocks, zeros) = (label_count(labels), vec![0.0; labels.len()]);
        Self {
            labels,
            directed,
            totals,
            weights: Mat::zeros(blocks, blocks),
            sent: zeros.clone(),
            received: zeros,
        }
    }

    pub(super) fn blocks(&self) -> usize {
        self.weights.nrows()
    }

    pub(super) fn by_block(&self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![0.0; self.blocks()];
        self.labels.iter().enumerate().for_each(|(node, &label)| sums[label as usize] += value(node));
        sums
    }

    /// The number of ordered pairs between blocks, over all units.
    pub(super) fn pairs(&self) -> Mat<f64> {
        let sizes = self.by_block(|_| 1.0);
        let pairs = |r: usize, s: usize| self.totals.units * sizes[r] * (sizes[s] - f64::from(r == s));
        Mat::from_fn(sizes.len(), sizes.len(), pairs)
    }

    /// The same, with each pair weighted by its sender's and its receiver's degree.
    pub(super) fn exposures(&self) -> Mat<f64> {
        let (sent, received) = (self.by_block(|i| self.sent[i]), self.by_block(|i| self.received[i]));
        let loops = self.by_block(|i| self.sent[i] * self.received[i]);
        let exposure = |r: usize, s: usize| sent[r] * received[s] - if r == s { loops[r] } else { 0.0 };
        Mat::from_fn(sent.len(), sent.len(), |r, s| self.totals.units * exposure(r, s))
    }
}
