//! The published statistics as gauges, with dependence in time filtered out of the snapshots themselves.

use std::collections::HashMap;

use blockshift_embedding::{Cell, Class, Comparison, Embedder, Family, Frame, Kernel, Memory, dot, median};
use blockshift_network::{Edge, Layout, Series, Snapshot};
use blockshift_resample::{Arrangement, Permutation, Statistic};
use blockshift_sbm::likelihood;

use crate::gauge::{Gauge, Reading};
use crate::published::{Form, Published, Settings, Split};

/// Slow variation this much above that of independent snapshots does not move the level noticeably.
const HARMLESS_EXCESS: f64 = 1.08;
const FILTER_STEP: f64 = 0.025;
const STRONGEST_FILTER: f64 = 0.975;
/// A longer series gets its curve at the cuts of a frame, and straight lines between them.
const MOST_CURVE_POINTS: usize = 512;

pub(crate) struct Spectral<'a> {
    pub embedder: &'a Embedder<'a>,
    pub settings: Settings,
}

self_cell::self_cell!(
    struct Prepared {
        owner: Series,
        #[not_covariant]
        dependent: Published,
    }
);

pub(crate) struct SpectralReading {
    prepared: Prepared,
    /// Each cell's units in the prepared series.
    cells: Vec<Vec<u32>>,
    classes: Vec<Class>,
    families: &'static [Family],
    memory: Memory,
    needs_blocks: bool,
    /// The class of each cell's number of samples, by its first unit.
    lengths: HashMap<usize, i32>,
}

impl Spectral<'_> {
    /// The statistic as published, on the snapshots as they are, with the index of each split.
    pub fn curve(&self, whole: &Frame) -> Vec<(usize, f64)> {
        let timeline = self.embedder.timeline();
        let starts = |atom: &usize| timeline.atoms()[atom - 1].index < timeline.index(*atom);
        let mut atoms: Vec<usize> = (1..timeline.whole().end).filter(starts).collect();
        if atoms.len() > MOST_CURVE_POINTS {
            atoms = whole.cuts.iter().map(|cut| cut.atom).collect();
        }
        let order: Vec<u32> = timeline.units(timeline.whole()).into_iter().map(|unit| unit as u32).collect();
        let split = |&atom: &usize| Split { start: 0, at: timeline.units(0..atom).len(), end: order.len() };
        let splits: Vec<Split> = atoms.iter().map(split).collect();
        let scores = Published::new(self.embedder.series(), self.settings).score(&order, &splits);
        atoms.iter().zip(scores).map(|(&atom, score)| (timeline.index(atom), score.published)).collect()
    }

    fn families(&self) -> &'static [Family] {
        match self.settings.form {
            Form::Likelihood => &Family::ALL,
            Form::Eigen | Form::Ncpd => &[Family::Degree, Family::Membership],
        }
    }
}

impl Gauge for Spectral<'_> {
    const SEES_EPISODES: bool = false;
    type Reading = SpectralReading;

    fn read(&self, frame: &Frame, classes: &[Class]) -> SpectralReading {
        let (series, memory) = (self.embedder.series(), self.embedder.memory(frame));
        let coefficient = filter_coefficient(memory.beyond_doubt(self.families()), frame);
        // A difference of correlation networks is no longer made of samples.
        let can_filter = !matches!(series.unit(0), Snapshot::LowRank(_));
        let filtered =
            (coefficient > 0.0 && can_filter).then(|| filter(series, frame, coefficient)).flatten();
        let lengths = length_classes(series, frame);
        let needs_blocks = coefficient > 0.0 && filtered.is_none();
        // Filtered weights are real numbers, but a Gaussian model would compare their squares, which stay dependent.
        let settings = Settings { family: Some(likelihood::Family::of(series)), ..self.settings };
        let (series, cells) = filtered.unwrap_or_else(|| select(series, frame));
        let prepared = Prepared::new(series, |series| Published::new(series, settings));
        SpectralReading {
            prepared,
            cells,
            classes: classes.to_vec(),
            families: self.families(),
            memory,
            needs_blocks,
            lengths,
        }
    }
}

impl SpectralReading {
    /// The units in an order of the cells, and each comparison in terms of them.
    fn unfold<'a>(
        &self,
        cells: &[u32],
        comparisons: impl Iterator<Item = &'a Comparison>,
    ) -> (Vec<u32>, Vec<Split>) {
        let (mut order, mut starts) = (Vec::new(), vec![0]);
        for &cell in cells {
            order.extend(&self.cells[cell as usize]);
            starts.push(order.len());
        }
        let split = |comparison: &Comparison| match *comparison {
            Comparison::Split { start, at, end } => {
                Split { start: starts[start], at: starts[at], end: starts[end] }
            }
            Comparison::Episode(_) => unreachable!("this gauge is not given episodes"),
        };
        (order, comparisons.map(split).collect())
    }

    fn scores(&self, cells: &[u32]) -> Vec<f64> {
        let (order, splits) = self.unfold(cells, self.classes.iter().flat_map(|class| &class.comparisons));
        self.prepared.with_dependent(|_, published| published.test_scores(&order, &splits))
    }

    fn in_order(&self) -> Vec<u32> {
        (0..self.cells.len() as u32).collect()
    }
}

impl Statistic for SpectralReading {
    type Scratch = ();

    fn weights(&self) -> Vec<f64> {
        self.classes.iter().map(|class| class.weight).collect()
    }

    fn score(&self, arrangement: &Arrangement, (): &mut (), channels: &mut [f64]) {
        let mut scores = self.scores(&arrangement.units).into_iter();
        for (channel, class) in channels.iter_mut().zip(&self.classes) {
            *channel = scores.by_ref().take(class.comparisons.len()).fold(f64::MIN, f64::max);
        }
    }
}

impl Reading for SpectralReading {
    fn observed(&self) -> Vec<Vec<f64>> {
        vec![self.scores(&self.in_order())]
    }

    fn projections(&self, _: &Frame, _: usize, comparison: &Comparison) -> Vec<f64> {
        let (order, splits) = self.unfold(&self.in_order(), [comparison].into_iter());
        let mut units =
            self.prepared.with_dependent(|_, published| published.projections(&order, splits[0])).into_iter();
        self.cells
            .iter()
            .map(|cell| -units.by_ref().take(cell.len()).sum::<f64>() / cell.len() as f64)
            .collect()
    }

    fn families(&self, _: usize) -> Vec<Family> {
        self.families.to_vec()
    }

    fn memory(&self) -> &Memory {
        &self.memory
    }

    /// A short scan is noisier than a long one, so only those of about the same length trade places.
    fn permutation(&self, frame: &Frame) -> Permutation {
        frame.permutation_among(|cell| self.lengths[&cell.units[0]])
    }

    fn needs_blocks(&self) -> bool {
        self.needs_blocks
    }
}

/// The least ρ for which `x(t) − ρ x(t−1)` differs between the frame's halves less than independent cells would.
fn filter_coefficient(kernel: &Kernel, frame: &Frame) -> f64 {
    let halves = frame.contrast(0..frame.cells.len() / 2);
    let excess = |coefficient: f64| {
        let padded = [&[0.0], &halves[..], &[0.0]].concat();
        let filtered: Vec<f64> = padded.windows(2).map(|pair| pair[0] - coefficient * pair[1]).collect();
        kernel.variance_along(&filtered)
            / (dot(&halves, &halves) * kernel.variance_along(&[-coefficient, 1.0])).max(f64::EPSILON)
    };
    if excess(0.0) <= HARMLESS_EXCESS {
        return 0.0;
    }
    let mut steps =
        (1..).map(|step| f64::from(step) * FILTER_STEP).take_while(|&step| step < STRONGEST_FILTER);
    steps.find(|&coefficient| excess(coefficient) <= 1.0 / HARMLESS_EXCESS).unwrap_or(STRONGEST_FILTER)
}

/// Half octaves of the mean number of samples behind a cell's units, around the usual number.
fn length_classes(series: &Series, frame: &Frame) -> HashMap<usize, i32> {
    let samples =
        |&unit: &usize| if let Snapshot::LowRank(factor) = series.unit(unit) { factor.ncols() } else { 1 };
    let length = |cell: &Cell| cell.units.iter().map(samples).sum::<usize>() as f64 / cell.units.len() as f64;
    let usual = median(frame.cells.iter().map(length));
    frame
        .cells
        .iter()
        .map(|cell| (cell.units[0], (2.0 * (length(cell) / usual).log2()).round() as i32))
        .collect()
}

/// One snapshot per cell: its innovation under an AR(1), scaled so that all have the same variance and a
/// lasting change keeps its size, plus the mean network. None if that takes weights out of range.
fn filter(series: &Series, frame: &Frame, coefficient: f64) -> Option<(Series, Vec<Vec<u32>>)> {
    let (count, directed, all) = (frame.cells.len(), series.is_directed(), frame.units());
    let snapshot = |cell: usize| {
        let before = cell.saturating_sub(1);
        let kept = if cell == 0 { 0.0 } else { coefficient.powf(frame.gaps[before]) };
        let scale = ((1.0 + coefficient) / (1.0 - coefficient) / (1.0 - kept * kept)).sqrt();
        let terms = [
            (&frame.cells[cell].units, scale),
            (&frame.cells[before].units, -scale * kept),
            (&all, 1.0 - scale * (1.0 - kept)),
        ];
        let mut edges = Vec::new();
        // After a usual gap the mean cancels.
        for (units, factor) in terms.into_iter().filter(|term| term.1.abs() > 1e-6) {
            let factor = (factor / units.len() as f64) as f32;
            for &unit in units {
                series.unit(unit).for_each_edge(directed, |edge| {
                    edges.push(Edge { weight: factor * edge.weight, ..edge })
                });
            }
        }
        Snapshot::from_edges(edges, directed)
    };
    let filtered = Series::new(
        series.nodes().clone(),
        (0..count).map(snapshot).collect(),
        Layout::numbered(count),
        directed,
    );
    Some((filtered.ok()?, (0..count as u32).map(|cell| vec![cell]).collect()))
}

/// The frame's own units, and each cell's places among them.
fn select(series: &Series, frame: &Frame) -> (Series, Vec<Vec<u32>>) {
    let mut units = frame.units();
    units.sort_unstable();
    let place = |unit: &usize| units.partition_point(|other| other < unit) as u32;
    let cells = frame.cells.iter().map(|cell| cell.units.iter().map(place).collect()).collect();
    (series.select(units), cells)
}
