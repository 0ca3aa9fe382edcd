//! Which stretches of a frame are compared, in classes of about equal length.

use std::collections::BTreeMap;

use blockshift_embedding::{Class, Comparison, Cut, Frame, Timeline};

use crate::{Detector, Search, Window};

/// The prior weight of plain splits away from the ends. All other classes share the rest.
const SPLIT_WEIGHT: f64 = 0.6;
/// A split is near an end if its shorter side is under this share of the frame.
const END_SHARE: f64 = 0.125;
/// Stretches start at every quarter of their length, which misses little of any change.
const STRIDES: usize = 4;

/// The places where a frame may be split without leaving a segment too short.
pub(crate) struct Grid<'a> {
    pub frame: &'a Frame,
    timeline: &'a Timeline,
    min_segment: usize,
    pub cuts: Vec<Cut>,
}

impl<'a> Grid<'a> {
    pub fn new(frame: &'a Frame, timeline: &'a Timeline, min_segment: usize) -> Self {
        let mut grid = Self { frame, timeline, min_segment, cuts: Vec::new() };
        let fits =
            |cut: &&Cut| grid.apart(frame.atoms.start, cut.atom) && grid.apart(cut.atom, frame.atoms.end);
        grid.cuts = frame.cuts.iter().filter(fits).copied().collect();
        grid
    }

    /// Whether a segment may lie between two atoms.
    pub fn apart(&self, a: usize, b: usize) -> bool {
        self.timeline.index(a).abs_diff(self.timeline.index(b)) >= self.min_segment
    }

    pub fn cut_at(&self, cell: usize) -> Option<Cut> {
        self.cuts.binary_search_by_key(&cell, |cut| cut.cell).ok().map(|found| self.cuts[found])
    }

    /// The split of the whole frame at the cut nearest to an atom.
    pub fn split_near(&self, atom: usize) -> Option<Comparison> {
        self.cuts.iter().min_by_key(|cut| cut.atom.abs_diff(atom)).map(|cut| self.split(cut.cell))
    }

    fn split(&self, at: usize) -> Comparison {
        Comparison::Split { start: 0, at, end: self.frame.cells.len() }
    }

    /// Every split of the whole frame, as one class.
    pub fn splits(&self) -> Vec<Class> {
        Class::only(self.cuts.iter().map(|cut| self.split(cut.cell)).collect())
    }

    /// The comparisons that the options ask for. A frame shorter than two windows is simply split.
    pub fn classes(&self, options: &Detector, episodes: bool) -> Vec<Class> {
        let cells = self.frame.cells.len();
        let classes = match (options.window, options.search) {
            (Some(Window::Width(width)), _) => self.windows([self.cells_spanning(width)]),
            (Some(Window::Auto), _) => {
                self.windows((1..).map(|octave| 1 << octave).take_while(|width| 2 * width <= cells))
            }
            (None, Search::Seeded) => self.with_splits(self.seeded()),
            (None, Search::Bisection) if episodes => self.with_splits(self.episodes()),
            (None, Search::Bisection) => Vec::new(),
        };
        if classes.is_empty() { self.splits() } else { classes }
    }

    fn cells_spanning(&self, snapshots: usize) -> usize {
        let span = self.timeline.index(self.frame.atoms.end) - self.timeline.index(self.frame.atoms.start);
        ((snapshots * self.frame.cells.len() + span / 2) / span).max(2)
    }

    fn windows(&self, widths: impl IntoIterator<Item = usize>) -> Vec<Class> {
        let class = |width: usize| {
            let fits = |cut: &&Cut| cut.cell >= width && cut.cell + width <= self.frame.cells.len();
            let window = |cut: &Cut| Comparison::Split {
                start: cut.cell - width,
                at: cut.cell,
                end: cut.cell + width,
            };
            Class { weight: 1.0, comparisons: self.cuts.iter().filter(fits).map(window).collect() }
        };
        widths.into_iter().map(class).filter(|class| !class.comparisons.is_empty()).collect()
    }

    /// Inner stretches of 3, 4, 6, 8, 12… cells, with their lengths.
    fn episodes(&self) -> Vec<(usize, Comparison)> {
        let lengths = (0..).flat_map(|octave| [3 << octave, 4 << octave]);
        let mut episodes = Vec::new();
        for length in lengths.take_while(|length| 2 * length <= self.frame.cells.len()) {
            let mut next = 0;
            for start in &self.cuts {
                let Some(end) = self.cuts.iter().find(|end| end.cell >= start.cell + length) else { break };
                let inside = start.cell..end.cell;
                if start.cell >= next && 2 * inside.len() < 3 * length && self.apart(start.atom, end.atom) {
                    next = start.cell + length / STRIDES;
                    episodes.push((inside.len(), Comparison::Episode(inside)));
                }
            }
        }
        episodes
    }

    /// Splits of intervals that halve in length and overlap by half (Kovács and others), with their sides.
    fn seeded(&self) -> Vec<(usize, Comparison)> {
        let cells = self.frame.cells.len();
        let mut splits = Vec::new();
        for length in (1..).map(|octave| cells.div_ceil(1 << octave)).take_while(|&length| length >= 4) {
            let starts = (0..cells - length).step_by(length / 2).chain([cells - length]);
            for (start, end) in starts.map(|start| (start, start + length)) {
                let margin = (length / STRIDES).max(2);
                let inner =
                    self.cuts.iter().filter(|cut| (start + margin..=end - margin).contains(&cut.cell));
                splits.extend(inner.map(|cut| (length / 2, Comparison::Split { start, at: cut.cell, end })));
            }
        }
        splits
    }

    /// Short stretches have heavier tails, so they are classed by octave, and the splits near the ends too.
    fn with_splits(&self, others: Vec<(usize, Comparison)>) -> Vec<Class> {
        let cells = self.frame.cells.len();
        let splits = self.cuts.iter().map(|cut| (cut.cell.min(cells - cut.cell), self.split(cut.cell)));
        let (middle, ends): (Vec<_>, Vec<_>) =
            splits.partition(|(side, _)| *side as f64 >= END_SHARE * cells as f64);
        let mut octaves: BTreeMap<u32, Vec<Comparison>> = BTreeMap::new();
        for (length, comparison) in ends.into_iter().chain(others) {
            octaves.entry((length.max(3) - 1).ilog2()).or_default().push(comparison);
        }
        let weight = (1.0 - SPLIT_WEIGHT) / octaves.len() as f64;
        let middle =
            Class { weight: SPLIT_WEIGHT, comparisons: middle.into_iter().map(|split| split.1).collect() };
        let octaves = octaves.into_values().map(|comparisons| Class { weight, comparisons });
        [middle].into_iter().chain(octaves).filter(|class| !class.comparisons.is_empty()).collect()
    }
}
