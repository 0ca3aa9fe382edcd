//! A series with its pooled block model, and the residuals of a frame against it.

use std::ops::Range;

use blockshift_network::{Series, Weights};
use blockshift_resample::{Run, Seed};
use blockshift_sbm::fit::{Blocks, fit_near, groups_or_fit};
use faer::Mat;
use rayon::prelude::*;

use crate::buckets::Buckets;
use crate::link::Link;
use crate::residuals::{Baseline, Sums};
use crate::swaps::Swaps;
use crate::table::Tall;
use crate::tally::{Counter, Memo, Weighing};
use crate::{Family, Features, Frame, Timeline, pooled};

/// A series with its pooled block model. The fit ignores order, so it does not disturb a permutation test.
#[derive(Clone)]
pub struct Embedder<'a> {
    series: &'a Series,
    timeline: &'a Timeline,
    pub(crate) buckets: Buckets,
    pub(crate) degrees: Vec<f64>,
    weighing: Weighing,
    watched: Vec<u32>,
    /// Nodes that are treated as if they did not exist.
    pub(crate) without: Vec<u32>,
    pub(crate) swaps: Swaps,
    /// The counts of the watched nodes, under all of the above.
    pub(crate) memo: Memo,
}

impl<'a> Embedder<'a> {
    /// Fits `k` communities to the pooled network, or as many as it shows, and at least two.
    pub fn new(series: &'a Series, timeline: &'a Timeline, k: Option<usize>, _run: &Run) -> Self {
        let units: Vec<usize> = (0..series.unit_count()).collect();
        let labels = groups_or_fit(series, &units, Blocks::given_or_at_least(k, 2)).labels;
        let (weighing, degrees) = pooled::weigh(series);
        let buckets = Buckets::deal(&labels, &degrees);
        let (watched, without, swaps, memo) = Default::default();
        let embedder = Self { series, timeline, buckets, degrees, weighing, watched, without, swaps, memo };
        Self { watched: embedder.most_varied(), ..embedder }.counting_afresh()
    }

    /// The nodes community by community, in which order their rows are the quickest to work on.
    pub(crate) fn by_community(&self, nodes: &[u32]) -> Vec<u32> {
        let mut nodes = nodes.to_vec();
        nodes.sort_unstable_by_key(|&node| (self.communities()[node as usize], node));
        nodes
    }

    fn counting_afresh(mut self) -> Self {
        self.watched = self.by_community(&self.watched);
        let columns = self.buckets.count() * (1 + usize::from(self.series.is_directed()));
        Self { memo: Memo::new(self.series, self.watched.len() * columns), ..self }
    }

    /// The same model for the `series` that [`select`](Series::select) makes of these `units`.
    pub fn with_units<'b>(&self, units: &[usize], series: &'b Series, timeline: &'b Timeline) -> Embedder<'b>
    where
        'a: 'b,
    {
        Embedder { series, timeline, memo: self.memo.select(units), ..self.clone() }
    }

    /// The same model, as if these nodes did not exist.
    pub(crate) fn without(&self, nodes: &[u32]) -> Self {
        if nodes == self.without {
            self.clone()
        } else {
            Self { without: nodes.to_vec(), ..self.clone() }.counting_afresh()
        }
    }

    /// The model fitted again to a segment alone. After many changes, that of the whole series fits no part of it.
    #[must_use]
    pub fn fitted_to(&self, atoms: Range<usize>, k: Option<usize>, _seed: Seed) -> Self {
        if atoms == self.timeline.whole() {
            return self.clone();
        }
        let (units, blocks) = (self.timeline.units(atoms), Blocks::given_or_at_least(k, 2));
        let labels = fit_near(self.series, &units, blocks, self.communities()).labels;
        Self { buckets: Buckets::deal(&labels, &self.degrees), ..self.clone() }.counting_afresh()
    }

    /// The same model on the weights as they are. Roots bend small counts less than large ones, so a rise
    /// in all rates alike would look like a change in their proportions.
    #[must_use]
    pub fn without_roots(&self) -> Self {
        if !self.weighing.root {
            return self.clone();
        }
        let weighing = Weighing { root: false, factor: self.weighing.factor.powi(2).min(f32::MAX) };
        Self { weighing, ..self.clone() }.counting_afresh()
    }

    /// The series.
    pub fn series(&self) -> &'a Series {
        self.series
    }

    /// Its atoms.
    pub fn timeline(&self) -> &'a Timeline {
        self.timeline
    }

    /// Each node's community in the pooled network.
    pub fn communities(&self) -> &[u32] {
        &self.buckets.community_of
    }

    /// The number of communities in the pooled network.
    pub fn k(&self) -> usize {
        self.buckets.ranges.len()
    }

    /// The nodes that get rows of their own: all, or the few thousand that vary most, by community.
    pub fn watched(&self) -> &[u32] {
        &self.watched
    }

    /// Those of them that are present in a frame; all if none is.
    pub fn watched_in(&self, frame: &Frame) -> Vec<u32> {
        let present = self.series.presence(&frame.units());
        let here: Vec<u32> = self.watched.iter().copied().filter(|&node| present[node as usize]).collect();
        if here.is_empty() { self.watched.clone() } else { here }
    }

    /// Centred residuals of the `nodes` against the frame's pooled cells, neither scaled nor whitened.
    pub fn residuals(&self, frame: &Frame, families: &[Family], nodes: &[u32]) -> Vec<Features> {
        let counter = self.counter(frame, families, nodes);
        let mut tables: Vec<Tall> = frame.cells.par_iter().map(|cell| counter.count(&cell.units)).collect();
        frame.padding.fill(&mut tables, &counter);
        let mut pooled = tables[0].clone();
        tables[1..].iter().for_each(|table| pooled.add(table, 1.0));
        let size = |cell: usize| frame.cells[cell].units.len() + frame.padding.lacking(cell).len();
        let baseline = self.baseline(&counter, pooled, (0..tables.len()).map(size).sum());
        let cells: Vec<Sums> = (tables.into_par_iter().enumerate())
            .map(|(cell, table)| Sums::new(table, size(cell), &counter, self.k()))
            .collect();
        let features = |&family: &Family| {
            let (rows, width) = baseline.shape(family);
            let mut values = Mat::zeros(rows * width, cells.len());
            let columns = values.col_iter_mut().filter_map(|column| column.try_as_col_major_mut());
            let columns: Vec<&mut [f32]> = columns.map(|column| column.as_slice_mut()).collect();
            columns.into_par_iter().zip(&cells).for_each(|(out, cell)| baseline.residuals(family, cell, out));
            Features::centred(family, width, values, frame)
        };
        families.iter().map(features).collect()
    }

    /// Counts through the memo if that has the `nodes`, and no others that are present in the frame.
    fn counter(&self, frame: &Frame, families: &[Family], nodes: &[u32]) -> Counter<'_> {
        let counter = |nodes| self.counter_by(&self.buckets, nodes);
        if self.memo.is_kept() && (nodes == self.watched || nodes == self.watched_in(frame)) {
            let mut wanted = nodes.iter().peekable();
            let rows =
                (0..self.watched.len()).filter(|&row| wanted.next_if_eq(&&self.watched[row]).is_some());
            return counter(&self.watched).remembering(&self.memo, rows.collect());
        }
        if families.contains(&Family::Ties) { counter(nodes) } else { self.counter_by_community(nodes) }
    }

    pub(crate) fn counter_by_community(&self, nodes: &[u32]) -> Counter<'_> {
        self.counter_by(&Buckets::whole(self.communities()), nodes)
    }

    fn counter_by(&self, buckets: &Buckets, nodes: &[u32]) -> Counter<'_> {
        Counter::new(self.series, self.weighing, buckets, nodes, &self.without, &self.swaps)
    }

    pub(crate) fn link(&self) -> Link {
        if self.series.weights() == Weights::Signed { Link::Additive } else { Link::Proportional }
    }

    pub(crate) fn baseline<'c>(&self, counter: &'c Counter, pooled: Tall, units: usize) -> Baseline<'c> {
        let k = self.k();
        let watched = counter.rows() - k;
        Baseline { link: self.link(), counter, watched, k, pooled: Sums::new(pooled, units, counter, k) }
    }
}
