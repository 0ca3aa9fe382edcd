//! What a permutation may move, and in what order it was observed.

use std::ops::Range;

use blockshift_network::{Factor, Layout, Sampling};
use blockshift_resample::members;

use crate::median;

/// The smallest thing that is moved: a unit, or all the scans of one subject.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Atom {
    /// Its units in the series.
    pub units: Vec<usize>,
    /// Its place in the layout's times, or its group. Atoms that share one are never split.
    pub index: usize,
    /// Atoms only trade places within a stratum.
    pub stratum: u32,
    /// Regular time steps since the first atom, counting those that have no snapshot.
    pub tick: usize,
}

/// The atoms of a series in order. Segments are ranges of them.
#[derive(Debug, Clone)]
pub struct Timeline {
    pub(crate) atoms: Vec<Atom>,
    pub(crate) period: Option<usize>,
    /// Whether neighbours may depend on each other.
    pub(crate) serial: bool,
    /// Whether neighbouring indices are alike, as times are and groups are not.
    pub(crate) ordered: bool,
    pub(crate) covariates: Vec<Vec<f64>>,
    end_index: usize,
}

impl Timeline {
    /// The series in time order. With a `period`, only snapshots of the same phase are compared.
    ///
    /// If subjects differ more in their times than their visits do, each subject is one atom at its mean
    /// time. Otherwise the study is longitudinal, and scans trade places within their subject.
    pub fn new(layout: &Layout, period: Option<usize>) -> Self {
        let positions: Vec<f64> = (0..layout.time_of.len()).map(|unit| layout.time(unit).position).collect();
        let Some(subject) = &layout.subject else { return Self::of_units(layout, period) };
        let subjects = members(&subject.codes);
        let everyone: Vec<usize> = (0..positions.len()).collect();
        let within: f64 = subjects.iter().map(|units| scatter(&positions, units)).sum();
        if 2.0 * within > scatter(&positions, &everyone) {
            return Self::of_units(&Layout { stratum: Some(subject.clone()), ..layout.clone() }, period);
        }
        let index = |units: &[usize]| {
            let (time, last) = (mean(&positions, units), layout.time_of[units[units.len() - 1]] as usize);
            layout.times[..last].partition_point(|earlier| earlier.position < time)
        };
        Self::from_parts(layout, subjects, index, layout.stratum.as_ref())
    }

    /// One atom per unit, whoever the subjects are.
    pub fn of_units(layout: &Layout, period: Option<usize>) -> Self {
        let index = |units: &[usize]| layout.time_of[units[0]] as usize;
        let mut timeline = Self::from_parts(layout, singles(layout), index, layout.stratum.as_ref());
        timeline.serial = matches!(layout.sampling, Sampling::Snapshots | Sampling::Recording);
        timeline.count_ticks(layout);
        timeline.period = period.filter(|&period| period > 1);
        if let Some(period) = timeline.period {
            for atom in &mut timeline.atoms {
                atom.stratum = (atom.stratum as usize * period + atom.tick % period) as u32;
            }
        }
        timeline
    }

    /// The series sorted by `group`. If any subject is in two groups, the design is paired.
    pub fn of_groups(layout: &Layout, group: &Factor) -> Self {
        let index = |units: &[usize]| group.codes[units[0]] as usize;
        let crosses = |units: &Vec<usize>| units.iter().any(|&unit| index(&[unit]) != index(units));
        let (parts, strata) = match layout.subject.as_ref().map(|subject| members(&subject.codes)) {
            Some(subjects) if subjects.iter().any(crosses) => (singles(layout), &layout.subject),
            Some(subjects) => (subjects, &layout.stratum),
            None => (singles(layout), &layout.stratum),
        };
        let timeline = Self::from_parts(layout, parts, index, strata.as_ref());
        Self { ordered: false, end_index: group.levels.len(), ..timeline }
    }

    fn from_parts(
        layout: &Layout,
        parts: Vec<Vec<usize>>,
        index: impl Fn(&[usize]) -> usize,
        strata: Option<&Factor>,
    ) -> Self {
        let atom = |units: Vec<usize>| {
            let stratum = strata.map_or(0, |strata| strata.codes[units[0]]);
            Atom { index: index(&units), stratum, tick: 0, units }
        };
        let mut atoms: Vec<Atom> = parts.into_iter().map(atom).collect();
        atoms.sort_by_key(|atom| atom.index);
        let covariates = layout.covariates.iter().map(|covariate| covariate.values.clone()).collect();
        Self { atoms, period: None, serial: false, ordered: true, covariates, end_index: layout.times.len() }
    }

    /// Gaps are rounded one by one, so that months of unequal length do not drift out of phase.
    fn count_ticks(&mut self, layout: &Layout) {
        let position = |atom: &Atom| layout.times[atom.index].position;
        let gaps: Vec<f64> =
            self.atoms.windows(2).map(|pair| position(&pair[1]) - position(&pair[0])).collect();
        let step = median(gaps.iter().copied().filter(|&gap| gap > 0.0));
        for (before, gap) in gaps.into_iter().enumerate() {
            let steps = if gap > 0.0 { (gap / step).round().clamp(1.0, f64::from(u32::MAX)) } else { 0.0 };
            self.atoms[before + 1].tick = self.atoms[before].tick + steps as usize;
        }
    }

    /// The atoms, in order.
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The regular time steps from the first atom to the last, with or without a snapshot.
    pub fn ticks(&self) -> usize {
        self.atoms.last().map_or(0, |atom| atom.tick + 1)
    }

    /// The range of all atoms.
    pub fn whole(&self) -> Range<usize> {
        0..self.atoms.len()
    }

    /// The index at which a segment that starts with this atom starts. One past the last atom is the end.
    pub fn index(&self, atom: usize) -> usize {
        match atom {
            0 => 0,
            _ => self.atoms.get(atom).map_or(self.end_index, |atom| atom.index),
        }
    }

    /// The units of a segment.
    pub fn units(&self, atoms: Range<usize>) -> Vec<usize> {
        self.atoms[atoms].iter().flat_map(|atom| atom.units.iter().copied()).collect()
    }

    /// Whether neighbours may depend on each other, as snapshots do and independent subjects do not.
    pub fn is_serial(&self) -> bool {
        self.serial
    }

    /// The first atom from `atom` on that may start a segment.
    pub(crate) fn next_cut(&self, atom: usize) -> usize {
        let before = self.atoms[atom - 1].index;
        self.atoms.partition_point(|other| other.index <= before)
    }
}

fn singles(layout: &Layout) -> Vec<Vec<usize>> {
    (0..layout.time_of.len()).map(|unit| vec![unit]).collect()
}

pub(crate) fn mean(values: &[f64], units: &[usize]) -> f64 {
    units.iter().map(|&unit| values[unit]).sum::<f64>() / units.len() as f64
}

fn scatter(values: &[f64], units: &[usize]) -> f64 {
    let mean = mean(values, units);
    units.iter().map(|&unit| (values[unit] - mean).powi(2)).sum()
}
