//! The groups as stretches of a frame.

use std::ops::Range;

use blockshift_embedding::{Frame, Timeline, dot};
use blockshift_network::{Factor, Layout};
use blockshift_resample::members;
use statrs::function::factorial::ln_factorial;

use super::Group;
use crate::DiagnosticError;

/// Subjects are pooled only beyond this many. A permutation costs the square of it.
const MOST_CELLS: usize = 128;

/// A frame sorted by group, and the groups that have any cell.
pub(super) struct Groups {
    pub frame: Frame,
    names: Vec<String>,
    /// Each group's cells.
    pub parts: Vec<Range<usize>>,
}

impl Groups {
    /// Fails unless a test of these groups could reject at `level`.
    pub fn new(timeline: &Timeline, group: &Factor, level: f64) -> Result<Self, DiagnosticError> {
        let atoms = timeline.atoms();
        let smallest = atoms.chunk_by(|a, b| a.index == b.index).map(<[_]>::len).min().unwrap_or(0);
        let frame =
            Frame::resolving(timeline, timeline.whole(), atoms.len().div_ceil(MOST_CELLS).min(smallest / 4))?;
        let codes: Vec<u32> = frame.cells.iter().map(|cell| atoms[cell.atoms[0]].index as u32).collect();
        let parts: Vec<_> = members(&codes).iter().map(|cells| cells[0]..cells[0] + cells.len()).collect();
        let names: Vec<_> =
            parts.iter().map(|part| group.levels[codes[part.start] as usize].clone()).collect();
        if parts.len() < 2 {
            return Err(DiagnosticError::OneGroup(names.concat()));
        }
        if let Some((name, _)) = names.iter().zip(&parts).find(|(_, part)| part.len() < 2) {
            return Err(DiagnosticError::LoneMember(name.clone()));
        }
        let contrasts = parts.iter().map(|part| frame.contrast(part.clone()));
        if contrasts.map(|contrast| dot(&contrast, &contrast)).sum::<f64>() < 1e-6 {
            return Err(DiagnosticError::Confounded);
        }
        let least = least_p_value(&frame, &codes, parts.len());
        if least > level {
            return Err(DiagnosticError::SmallGroups { least, level });
        }
        Ok(Self { frame, names, parts })
    }

    pub fn describe(&self, layout: &Layout) -> Vec<Group> {
        let group = |(name, part): (&String, &Range<usize>)| {
            let member = |unit: usize| layout.subject.as_ref().map_or(unit as u32, |who| who.codes[unit]);
            let owners: Vec<u32> = self.units(part).map(member).collect();
            Group { name: name.clone(), units: owners.len(), members: members(&owners).len() }
        };
        self.names.iter().zip(&self.parts).map(group).collect()
    }

    /// The units of a group.
    pub fn units(&self, part: &Range<usize>) -> impl Iterator<Item = usize> {
        self.frame.cells[part.clone()].iter().flat_map(|cell| cell.units.iter().copied())
    }
}

/// One over the number of ways to deal the cells into groups. Two groups of equal size count each way twice.
fn least_p_value(frame: &Frame, codes: &[u32], groups: usize) -> f64 {
    let (mut log_ways, mut mirrored) = (0.0, groups == 2);
    for stratum in members(&frame.cells.iter().map(|cell| cell.stratum).collect::<Vec<_>>()) {
        let sizes: Vec<usize> = stratum.chunk_by(|&a, &b| codes[a] == codes[b]).map(<[_]>::len).collect();
        log_ways += ln_factorial(stratum.len() as u64);
        log_ways -= sizes.iter().map(|&size| ln_factorial(size as u64)).sum::<f64>();
        mirrored &= sizes.iter().all(|&size| size == sizes[0]);
    }
    (-log_ways).exp() * if mirrored { 2.0 } else { 1.0 }
}
