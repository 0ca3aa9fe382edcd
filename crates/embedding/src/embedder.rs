//! From a series and a frame to features that may be permuted.

use std::ops::Range;

use blockshift_network::{Series, Snapshot, Weights};
use blockshift_resample::{Run, Seed, members};
use blockshift_sbm::fit::{Blocks, fit};
use faer::Mat;
use rayon::prelude::*;

use crate::buckets::Buckets;
use crate::residuals::{Baseline, Link, Sums};
use crate::tally::{Counter, Table, Weighing};
use crate::{Cell, Family, Features, Frame, Memory, Timeline};

/// Beyond this many nodes, only those that vary most get rows of their own in a test.
const MOST_WATCHED: usize = 4096;
/// The amounts held at once while visiting every node: 128 MB.
const BATCH_AMOUNTS: usize = 1 << 24;
/// A tally cannot number many more rows.
const BATCH_ROWS: usize = 1 << 21;

/// How much dependence in time is removed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Whitening {
    /// All that was found.
    #[default]
    Full,
    /// Lasting edges and wandering activity, but not the communities' own drift.
    KeepDrift,
    /// Lasting edges alone.
    Edges,
    /// None.
    None,
}

/// What to embed.
#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    /// The families wanted, from the coarsest to the finest.
    pub families: &'a [Family],
    /// Nodes to treat as if they did not exist.
    pub without: &'a [u32],
    /// How much dependence to remove.
    pub whitening: Whitening,
}

impl<'a> Request<'a> {
    /// These families, with every node, fully whitened.
    pub fn of(families: &'a [Family]) -> Self {
        Self { families, without: &[], whitening: Whitening::Full }
    }
}

/// Features whose cells are exchangeable within strata if nothing changed.
#[derive(Debug, Clone)]
pub struct Embedding {
    /// The families asked for.
    pub families: Vec<Features>,
    /// The dependence that was found in them, and in the finer families that they take it over from.
    pub memory: Memory,
}

/// A series with its pooled block model. The fit ignores order, so it does not disturb a permutation test.
#[derive(Clone)]
pub struct Embedder<'a> {
    series: &'a Series,
    timeline: &'a Timeline,
    buckets: Buckets,
    degrees: Vec<f64>,
    weighing: Weighing,
    watched: Vec<u32>,
}

impl<'a> Embedder<'a> {
    /// Fits `k` communities to the pooled network, or as many as it shows, and at least two.
    pub fn new(series: &'a Series, timeline: &'a Timeline, k: Option<usize>, run: &Run) -> Self {
        let units: Vec<usize> = (0..series.unit_count()).collect();
        let labels = fit(series, &units, Blocks::given_or_at_least(k, 2), run.seed.child("fit")).labels;
        let (weighing, degrees) = weigh(series);
        let buckets = Buckets::deal(&labels, &degrees);
        let mut embedder = Self { series, timeline, buckets, degrees, weighing, watched: Vec::new() };
        embedder.watched = embedder.most_varied();
        embedder
    }

    /// The same model for a selection of the series' units.
    pub fn with_units<'b>(&self, series: &'b Series, timeline: &'b Timeline) -> Embedder<'b> {
        Embedder {
            series,
            timeline,
            buckets: self.buckets.clone(),
            degrees: self.degrees.clone(),
            weighing: self.weighing,
            watched: self.watched.clone(),
        }
    }

    /// The model fitted again to a segment alone. After many changes, that of the whole series fits no part of it.
    #[must_use]
    pub fn fitted_to(&self, atoms: Range<usize>, k: Option<usize>, seed: Seed) -> Self {
        let same = self.with_units(self.series, self.timeline);
        if atoms == self.timeline.whole() {
            return same;
        }
        let mut units = self.timeline.units(atoms);
        units.sort_unstable();
        let labels = fit(self.series, &units, Blocks::given_or_at_least(k, 2), seed).labels;
        Self { buckets: Buckets::deal(&labels, &self.degrees), ..same }
    }

    /// The same model on the weights as they are. Roots bend small counts less than large ones, so a rise
    /// in all rates alike would look like a change in their proportions.
    #[must_use]
    pub fn without_roots(&self) -> Self {
        let factor = if self.weighing.root { self.weighing.factor.powi(2) } else { self.weighing.factor };
        Self { weighing: Weighing { root: false, factor: factor.min(f32::MAX) }, ..self.clone() }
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

    /// The nodes that get rows of their own: all, or the few thousand that vary most.
    pub fn watched(&self) -> &[u32] {
        &self.watched
    }

    /// Those of them that are present in a frame; all if none is.
    pub fn watched_in(&self, frame: &Frame) -> Vec<u32> {
        let present = self.series.presence(&frame.units());
        let here: Vec<u32> = self.watched.iter().copied().filter(|&node| present[node as usize]).collect();
        if here.is_empty() { self.watched.clone() } else { here }
    }

    /// The frame's features, ready for permutation.
    pub fn embed(&self, frame: &Frame, request: Request) -> Embedding {
        let dependent = frame.serial && request.whitening != Whitening::None;
        let mut families = self.standardised(frame, &Family::with_finer(request.families), request.without);
        let memory = if dependent { Memory::fit(&families, frame) } else { Memory::default() };
        families.retain(|features| request.families.contains(&features.family));
        families.par_iter_mut().for_each(|features| whiten(features, frame, &memory, request.whitening));
        Embedding { families, memory }
    }

    /// The dependence between a frame's cells, in every family.
    pub fn memory(&self, frame: &Frame) -> Memory {
        if frame.serial {
            Memory::fit(&self.standardised(frame, &Family::ALL, &[]), frame)
        } else {
            Memory::default()
        }
    }

    /// Signed weights have no variance that follows from their mean, so the noise of a cell's total and block
    /// table is read from its ties, which come last.
    fn standardised(&self, frame: &Frame, families: &[Family], without: &[u32]) -> Vec<Features> {
        let mut families = self.residuals(frame, families, &self.watched_in(frame), without);
        let noise = families.last().filter(|_| self.link() == Link::Additive).map(Features::cell_energies);
        families.par_iter_mut().for_each(|features| {
            if let Some(noise) = noise.as_ref().filter(|_| !features.family.is_per_node()) {
                features.divide_by_noise(noise, 0.0, &frame.strata());
            }
            standardise(features, frame);
        });
        families
    }

    /// Centred residuals of the `nodes` against the frame's pooled cells, neither scaled nor whitened.
    pub fn residuals(
        &self,
        frame: &Frame,
        families: &[Family],
        nodes: &[u32],
        without: &[u32],
    ) -> Vec<Features> {
        let whole = (!families.contains(&Family::Ties)).then(|| Buckets::whole(self.communities()));
        let counter =
            Counter::new(self.series, self.weighing, whole.as_ref().unwrap_or(&self.buckets), nodes, without);
        let mut tables: Vec<Table> = frame.cells.par_iter().map(|cell| counter.count(&cell.units)).collect();
        frame.padding.fill(&mut tables, &counter);
        let size = |cell: usize| frame.cells[cell].units.len() + frame.padding.lacking(cell).len();
        let baseline = self.baseline(&counter, pool(&tables), (0..tables.len()).map(size).sum());
        let cells: Vec<Sums> = (tables.into_par_iter().enumerate())
            .map(|(cell, table)| Sums::new(table, size(cell), &counter, self.k()))
            .collect();
        let features = |&family: &Family| {
            let (rows, width) = baseline.shape(family);
            let mut values = Mat::zeros(rows * width, cells.len());
            let columns = values.col_iter_mut().filter_map(|column| column.try_as_col_major_mut());
            let columns: Vec<&mut [f32]> = columns.map(|column| column.as_slice_mut()).collect();
            columns.into_par_iter().zip(&cells).for_each(|(out, cell)| baseline.residuals(family, cell, out));
            Features::centred(family, width, values, &frame.projector)
        };
        families.iter().map(features).collect()
    }

    /// The squared distance that a typical node covers in one cell by changing community, over the noise.
    pub fn signal_of_one_move(&self, frame: &Frame) -> f64 {
        let counter = Counter::new(self.series, self.weighing, &Buckets::whole(self.communities()), &[], &[]);

        let sizes: Vec<usize> = members(self.communities()).iter().map(Vec::len).collect();
        let distance =
            self.link().distance_between_rows(&counter.count(&frame.units()), &sizes, frame.cells.len());
        let residuals = &self.residuals(frame, &[Family::Membership], &self.watched_in(frame), &[])[0];
        distance * (1.0 - 1.0 / self.k() as f64) / residuals.dispersion.max(f64::EPSILON)
    }

    fn link(&self) -> Link {
        if self.series.weights() == Weights::Signed { Link::Additive } else { Link::Proportional }
    }

    /// All nodes, in batches whose residuals fit in memory.
    pub(crate) fn batches(&self, family: Family, cells: usize) -> Vec<Vec<u32>> {
        let buckets = if family == Family::Ties { self.buckets.count() } else { self.k() };
        let nodes: Vec<u32> = (0..self.series.node_count() as u32).collect();
        let per_node = (buckets + self.k()) * cells * (1 + usize::from(self.series.is_directed()));
        let count = (nodes.len() * per_node.max(BATCH_AMOUNTS / BATCH_ROWS)).div_ceil(BATCH_AMOUNTS).max(1);
        nodes.chunks(nodes.len().div_ceil(count).max(1)).map(<[u32]>::to_vec).collect()
    }

    /// The nodes whose degree or membership varies most, in whatever order.
    fn most_varied(&self) -> Vec<u32> {
        let mut nodes: Vec<u32> = (0..self.series.node_count() as u32).collect();
        let frame = Frame::new(self.timeline, self.timeline.whole());
        if let Some(frame) = frame.ok().filter(|_| nodes.len() > MOST_WATCHED) {
            let batches = self.batches(Family::Membership, 1);
            let variations: Vec<f32> =
                batches.iter().flat_map(|batch| self.variations(&frame, batch)).collect();
            nodes.sort_by(|&a, &b| variations[b as usize].total_cmp(&variations[a as usize]));
        }
        nodes.truncate(MOST_WATCHED);
        nodes.sort_unstable();
        nodes
    }

    /// Each node's sum of squared residuals. Cells are not kept, so a batch can be large.
    fn variations(&self, frame: &Frame, nodes: &[u32]) -> Vec<f32> {
        let counter =
            Counter::new(self.series, self.weighing, &Buckets::whole(self.communities()), nodes, &[]);
        let baseline = self.baseline(&counter, counter.count(&frame.units()), frame.units().len());
        let of_cell = |cell: &Cell| {
            let sums = Sums::new(counter.count(&cell.units), cell.units.len(), &counter, self.k());
            let mut squares = vec![0.0; nodes.len()];
            for family in [Family::Degree, Family::Membership] {
                let (rows, width) = baseline.shape(family);
                let mut residuals = vec![0.0; rows * width];
                baseline.residuals(family, &sums, &mut residuals);
                for (sum, row) in squares.iter_mut().zip(residuals.chunks_exact(width)) {
                    *sum += row.iter().map(|residual| residual * residual).sum::<f32>();
                }
            }
            squares
        };
        let cells: Vec<Vec<f32>> = frame.cells.par_iter().map(of_cell).collect();
        (0..nodes.len()).map(|node| cells.iter().map(|cell| cell[node]).sum()).collect()
    }

    fn baseline<'c>(&self, counter: &'c Counter, pooled: Table, units: usize) -> Baseline<'c> {
        let k = self.k();
        let watched = counter.community_of_row.len() - k;
        Baseline { link: self.link(), counter, watched, k, pooled: Sums::new(pooled, units, counter, k) }
    }
}

pub(crate) fn standardise(features: &mut Features, frame: &Frame) {
    features.equalise_cells(&frame.strata());
    features.balance_rows();
}

pub(crate) fn whiten(features: &mut Features, frame: &Frame, memory: &Memory, whitening: Whitening) {
    let kernel = match (whitening, features.family) {
        (Whitening::KeepDrift, Family::Membership | Family::Connectivity) | (Whitening::Edges, _) => {
            memory.of(Family::Ties)
        }
        (_, family) => memory.of(family),
    };
    if !kernel.is_white() {
        features.mix_cells(kernel.whitener(frame).as_ref());
        features.equalise_cells(&frame.strata());
    }
    features.mix_cells(frame.projector.as_ref());
}

fn pool(tables: &[Table]) -> Table {
    let mut pooled = tables[0].clone();
    for table in &tables[1..] {
        pooled.amounts.iter_mut().zip(&table.amounts).for_each(|(sum, &amount)| *sum += amount);
    }
    pooled
}

/// The weighing under which an average edge counts 1, and the nodes' pooled degrees.
fn weigh(series: &Series) -> (Weighing, Vec<f64>) {
    let root = matches!(series.weights(), Weights::Counts | Weights::Positive);
    if matches!(series.unit(0), Snapshot::LowRank(_)) {
        return (Weighing { root, factor: 1.0 }, vec![0.0; series.node_count()]);
    }
    let mut degrees = vec![0.0; series.node_count()];
    let mut edges = 0_u64;
    for snapshot in series.units() {
        snapshot.for_each_edge(series.is_directed(), |edge| {
            let weight = f64::from(Weighing { root, factor: 1.0 }.of(edge.weight).abs());
            degrees[edge.source as usize] += weight;
            degrees[edge.target as usize] += weight;
            edges += 1;
        });
    }
    let factor = 2.0 * edges as f64 / degrees.iter().sum::<f64>();
    (Weighing { root, factor: (factor as f32).min(f32::MAX) }, degrees)
}
