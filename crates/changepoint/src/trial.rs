//! Testing one segment, and placing what the test points at.

use std::ops::Range;

use blockshift_embedding::{Class, Comparison, Family, Frame, Timeline, dot};
use blockshift_resample::{Arrangement, Null, Run, Table, Test, TestOptions, Verdict};

use crate::calibrate::Calibration;
use crate::comparisons::Grid;
use crate::error::LEAST_CELLS;
use crate::gauge::{Gauge, Reading};
use crate::place::Profile;
use crate::{DetectError, Detector, Window};

/// A zoomed zone has at least this many atoms, so that a step can be fitted to it.
const LEAST_ZONE: usize = 32;

/// A lens with less than this share of the strongest one's surprise would only blur a change's place.
const MINOR_LENS: f64 = 0.25;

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

/// What a segment's test is made of.
pub(crate) struct Setup<R> {
    pub reading: R,
    pub calibration: Calibration,
    pub observed: Arrangement,
    pub null: Box<dyn Null>,
    /// With the segment's own seed.
    pub run: Run,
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

/// The comparison that a trial points at.
pub(crate) struct Lead {
    pub comparison: Comparison,
    /// How surprising it is through each lens.
    pub surprises: Vec<f64>,
}

impl Lead {
    pub fn evidence(&self) -> f64 {
        self.surprises.iter().sum()
    }

    /// The lenses that show it well, with their surprises.
    fn lenses(&self) -> impl Iterator<Item = (usize, f64)> {
        let strongest = self.surprises.iter().copied().fold(0.0, f64::max);
        self.surprises.iter().copied().enumerate().filter(move |lens| lens.1 >= MINOR_LENS * strongest)
    }

    /// The families of features that show it.
    pub fn families(&self, reading: &impl Reading) -> Vec<Family> {
        let shows = |family: &Family| self.lenses().any(|(lens, _)| reading.families(lens).contains(family));
        Family::ALL.into_iter().filter(shows).collect()
    }

    /// The cells' projections through those lenses, each counting by its surprise.
    fn profile<'a>(&self, reading: &impl Reading, frame: &'a Frame, comparison: &Comparison) -> Profile<'a> {
        let mut heights = vec![0.0; frame.cells.len()];
        for (lens, surprise) in self.lenses() {
            let projections = reading.projections(frame, lens, comparison);
            let weight =
                surprise.max(f64::EPSILON) / dot(&projections, &projections).sqrt().max(f64::EPSILON);
            heights
                .iter_mut()
                .zip(projections)
                .for_each(|(height, projection)| *height += weight * projection);
        }
        Profile::new(frame, &heights)
    }
}

impl<R: Reading> Trial<R> {
    /// Every comparison with its class, in the order of the reading's scores.
    pub fn comparisons(&self) -> impl Iterator<Item = (usize, &Comparison)> {
        let classes = self.classes.iter().enumerate();
        classes.flat_map(|(index, class)| class.comparisons.iter().map(move |comparison| (index, comparison)))
    }

    /// The comparison that is most surprising over all lenses. Real changes show in several at once.
    pub fn lead(&self) -> Lead {
        let scores = self.reading.observed();
        let surprises: Vec<_> =
            (0..scores.len() * self.classes.len()).map(|channel| self.table.surprise(channel)).collect();
        let lead = |(index, (class, comparison)): (usize, (usize, &Comparison))| {
            let through = |(lens, scores): (usize, &Vec<f64>)| {
                surprises[lens * self.classes.len() + class](scores[index])
            };
            let lead = Lead {
                comparison: comparison.clone(),
                surprises: scores.iter().enumerate().map(through).collect(),
            };
            ((lead.evidence(), scores[0][index]), lead)
        };
        let leads = self.comparisons().enumerate().map(lead);
        leads.reduce(|best, next| if next.0 > best.0 { next } else { best }).expect("no class is empty").1
    }
}

impl<G: Gauge> Examiner<'_, G> {
    pub fn grid<'a>(&'a self, frame: &'a Frame) -> Grid<'a> {
        Grid::new(frame, self.timeline, self.options.min_segment)
    }

    /// Tests a segment for any change at the scale of its cells. None if it is too short to split.
    pub fn search(
        &self,
        atoms: Range<usize>,
        test: &TestOptions,
        run: &Run,
    ) -> Result<Option<Trial<G::Reading>>, DetectError> {
        let (frame, classes) = self.plan(atoms)?;
        self.test(frame, classes, test, run)
    }

    /// The cells of a segment, and what a search compares among them.
    pub fn plan(&self, atoms: Range<usize>) -> Result<(Frame, Vec<Class>), DetectError> {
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
        Ok((frame, classes))
    }

    /// Tests a segment for a change at about one atom.
    pub fn confirm(
        &self,
        atoms: Range<usize>,
        atom: usize,
        test: &TestOptions,
        run: &Run,
    ) -> Result<Option<Trial<G::Reading>>, DetectError> {
        let frame = Frame::new(self.timeline, Frame::split_at(self.timeline, atoms, atom)?.atoms)?;
        let classes = Class::only(self.grid(&frame).split_near(atom).into_iter().collect());
        self.test(frame, classes, test, run)
    }

    /// None if there is nothing to compare.
    pub fn set_up(&self, frame: &Frame, classes: &[Class], run: &Run) -> Option<Setup<G::Reading>> {
        if frame.cells.len() < LEAST_CELLS || classes[0].comparisons.is_empty() {
            return None;
        }
        let reading = self.gauge.read(frame, classes);
        let calibration = Calibration::choose(self.options.null, frame, &reading);
        let (observed, null) = (frame.observed(), calibration.null(frame, &reading));
        let run = run.nth(frame.atoms.start as u64).nth(frame.atoms.end as u64);
        Some(Setup { reading, calibration, observed, null, run })
    }

    fn test(
        &self,
        frame: Frame,
        classes: Vec<Class>,
        test: &TestOptions,
        run: &Run,
    ) -> Result<Option<Trial<G::Reading>>, DetectError> {
        let Some(Setup { reading, calibration, observed, null, run }) = self.set_up(&frame, &classes, run)
        else {
            return Ok(None);
        };
        let (verdict, table) =
            Test { statistic: &reading, observed: &observed, null: &*null }.run(test, &run)?;
        Ok(Some(Trial { frame, classes, reading, calibration, verdict, table }))
    }

    /// The edges of a trial's strongest comparison, moved to where they fit best. An episode has two, unless
    /// it turns out to reach an end.
    pub fn edges(&self, trial: &Trial<G::Reading>, lead: &Lead) -> Vec<usize> {
        let comparison = &lead.comparison;
        let (grid, cells) = (self.grid(&trial.frame), trial.frame.cells.len());
        let Comparison::Episode(inside) = comparison else {
            return grid.cut_at(comparison.inside().start).map(|cut| cut.atom).into_iter().collect();
        };
        let profile = lead.profile(&trial.reading, &trial.frame, comparison);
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

    /// Places the one change of a trial's segment near its lead, zooming in while its cells pool several atoms.
    pub fn place(&self, trial: &Trial<G::Reading>, lead: &Lead) -> Result<Place, DetectError> {
        self.place_in(&trial.frame, &trial.reading, lead)
    }

    /// The same for a frame that was read but not tested.
    pub fn place_in(&self, frame: &Frame, reading: &G::Reading, lead: &Lead) -> Result<Place, DetectError> {
        let segment = &frame.atoms;
        let mut step = lead.profile(reading, frame, &lead.comparison).step(&self.grid(frame).cuts);
        let mut width = frame.width;
        while width > 1 {
            let margin = (2 * width).max(LEAST_ZONE / 2);
            let zone = step.first.atom.saturating_sub(margin).max(segment.start)
                ..(step.last.atom + margin).min(segment.end);
            let frame = Frame::zoomed(self.timeline, segment.clone(), zone)?;
            let grid = self.grid(&frame);
            let Some(split) = grid.split_near(step.best.atom).filter(|_| frame.width < width) else {
                break;
            };
            let reading = self.gauge.read(&frame, &Class::only(vec![split.clone()]));
            step = lead.profile(&reading, &frame, &split).step(&grid.cuts);
            width = frame.width;
        }
        let first = step.first.atom.saturating_sub(width - 1).max(segment.start + 1);
        Ok(Place { atom: step.best.atom, first, last: (step.last.atom + width - 1).min(segment.end - 1) })
    }
}
