//! Testing one segment, and placing what the test points at.

use std::ops::Range;

use blockshift_embedding::{Class, Comparison, Frame, Timeline};
use blockshift_resample::{Run, Table, Test, TestOptions, Verdict};

use crate::calibrate::Calibration;
use crate::comparisons::Grid;
use crate::error::LEAST_CELLS;
use crate::gauge::{Gauge, Reading};
use crate::place::Profile;
use crate::{DetectError, Detector, Window};

/// A zoomed zone has at least this many atoms, so that a step can be fitted to it.
const LEAST_ZONE: usize = 32;

/// A change's likeliest first atom, and the first and last of its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Place {
    pub atom: usize,
    pub first: usize,
    pub last: usize,
}

/// A statistic on a timeline, with the options that say how it is used.
pub(crate) struct Examiner<'a, G> {
    pub gauge: &'a G,
    pub timeline: &'a Timeline,
    pub options: &'a Detector,
}

/// A tested segment.
pub(crate) struct Trial<R> {
    pub frame: Frame,
    pub classes: Vec<Class>,
    pub reading: R,
    pub calibration: Calibration,
    pub verdict: Verdict,
    pub table: Table,
}

impl<R: Reading> Trial<R> {
    /// Every comparison with its class and its score, through the lens with the most evidence.
    pub fn scores(&self) -> Vec<(usize, &Comparison, f64)> {
        let classes = self.classes.iter().enumerate();
        let comparisons =
            classes.flat_map(|(index, class)| class.comparisons.iter().map(move |c| (index, c)));
        comparisons
            .zip(self.reading.observed(self.verdict.channel))
            .map(|((i, c), score)| (i, c, score))
            .collect()
    }

    pub fn class(&self) -> usize {
        self.verdict.channel % self.classes.len()
    }

    /// The comparison with the most evidence, and its score.
    pub fn strongest(&self) -> (Comparison, f64) {
        let scores = self.scores().into_iter().filter(|(class, ..)| *class == self.class());
        let best = scores.max_by(|a, b| a.2.total_cmp(&b.2)).expect("no class is empty");
        (best.1.clone(), best.2)
    }
}

impl<G: Gauge> Examiner<'_, G> {
    fn grid<'a>(&'a self, frame: &'a Frame) -> Grid<'a> {
        Grid::new(frame, self.timeline, self.options.min_segment)
    }

    /// Tests a segment for any change, as the options ask. None if it is too short to split.
    pub fn search(
        &self,
        atoms: Range<usize>,
        test: &TestOptions,
        run: &Run,
    ) -> Result<Option<Trial<G::Reading>>, DetectError> {
        let snapshots_per_atom =
            self.timeline.index(self.timeline.whole().end).div_ceil(self.timeline.whole().end);
        let widest = match self.options.window {
            Some(Window::Width(width)) => width / snapshots_per_atom / 2,
            _ => usize::MAX,
        };
        let frame = Frame::resolving(
            self.timeline,
            atoms,
            if self.timeline.is_serial() { widest } else { usize::MAX },
        )?;
        let classes = self.grid(&frame).classes(self.options, G::SEES_EPISODES);
        self.test(frame, classes, test, run)
    }

    /// Tests a segment for a single change.
    pub fn confirm(
        &self,
        atoms: Range<usize>,
        test: &TestOptions,
        run: &Run,
    ) -> Result<Option<Trial<G::Reading>>, DetectError> {
        let frame = Frame::new(self.timeline, atoms)?;
        let classes = self.grid(&frame).splits();
        self.test(frame, classes, test, run)
    }

    fn test(
        &self,
        frame: Frame,
        classes: Vec<Class>,
        test: &TestOptions,
        run: &Run,
    ) -> Result<Option<Trial<G::Reading>>, DetectError> {
        if frame.cells.len() < LEAST_CELLS || classes[0].comparisons.is_empty() {
            return Ok(None);
        }
        let reading = self.gauge.read(&frame, &classes);
        let calibration = Calibration::choose(self.options.null, &frame, &reading);
        let (observed, null) = (frame.observed(), calibration.null(&frame));
        let run = run.nth(frame.atoms.start as u64).nth(frame.atoms.end as u64);
        let (verdict, table) =
            Test { statistic: &reading, observed: &observed, null: &*null }.run(test, &run)?;
        Ok(Some(Trial { frame, classes, reading, calibration, verdict, table }))
    }

    /// The edges of a trial's strongest comparison, moved to where they fit best. An episode has two, unless
    /// it turns out to reach an end.
    pub fn edges(&self, trial: &Trial<G::Reading>, comparison: &Comparison) -> Vec<usize> {
        let (grid, cells) = (self.grid(&trial.frame), trial.frame.cells.len());
        let Comparison::Episode(inside) = comparison else {
            return grid.cut_at(comparison.inside().start).map(|cut| cut.atom).into_iter().collect();
        };
        let profile = Profile::new(
            &trial.frame,
            &trial.reading.projections(&trial.frame, trial.verdict.channel, comparison),
        );
        let refit = |edge: usize, other: usize| {
            let spaced = |cell: usize| {
                grid.cut_at(cell).zip(grid.cut_at(other)).is_none_or(|(a, b)| grid.apart(a.atom, b.atom))
            };
            let choices = grid.cuts.iter().map(|cut| cut.cell).chain([0, cells]);
            let choices = choices.filter(|&cell| cell.cmp(&other) == edge.cmp(&other) && spaced(cell));
            let fits = choices.map(|cell| (cell, profile.explained(cell, other)));
            fits.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(edge, |(cell, _)| cell)
        };
        let start = refit(inside.start, inside.end);
        [start, refit(inside.end, start)]
            .into_iter()
            .filter_map(|cell| Some(grid.cut_at(cell)?.atom))
            .collect()
    }

    /// Places the one change of a trial's segment near a split, zooming in while its cells pool several atoms.
    pub fn place(&self, trial: &Trial<G::Reading>, split: &Comparison) -> Result<Place, DetectError> {
        let (segment, lens) = (&trial.frame.atoms, trial.verdict.channel / trial.classes.len());
        let projections = trial.reading.projections(&trial.frame, trial.verdict.channel, split);
        let mut step = Profile::new(&trial.frame, &projections).step(&self.grid(&trial.frame).cuts);
        let mut width = trial.frame.width;
        while width > 1 {
            let margin = (2 * width).max(LEAST_ZONE / 2);
            let zone = step.first.atom.saturating_sub(margin).max(segment.start)
                ..(step.last.atom + margin).min(segment.end);
            let frame = Frame::zoomed(self.timeline, segment.clone(), zone)?;
            let grid = self.grid(&frame);
            let nearest = grid.cuts.iter().min_by_key(|cut| cut.atom.abs_diff(step.best.atom));
            let Some(split) = nearest.filter(|_| frame.width < width).map(|cut| grid.split(cut.cell)) else {
                break;
            };
            let reading = self.gauge.read(&frame, &Class::only(vec![split.clone()]));
            step = Profile::new(&frame, &reading.projections(&frame, lens, &split)).step(&grid.cuts);
            width = frame.width;
        }
        let first = step.first.atom.saturating_sub(width - 1).max(segment.start + 1);
        Ok(Place { atom: step.best.atom, first, last: (step.last.atom + width - 1).min(segment.end - 1) })
    }
}
