//! The groups as stretches of a segment.

use std::ops::Range;

use blockshift_embedding::{BinnedSegment, NullModel, PermutationDesign};
use blockshift_linalg::dot;
use blockshift_network::{Factor, Layout};
use blockshift_resample::members;
use blockshift_twosample::{Samples, least_p_value};
use faer::RowRef;
use serde::{Deserialize, Serialize};

use crate::DiagnosticError;

/// Subjects are pooled only beyond this many. A permutation costs the square of it.
const MOST_BINS: usize = 128;

/// One of the groups.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// Its label.
    pub name: String,
    /// Its networks.
    pub units: usize,
    /// Its independent members: subjects, or networks if no subjects are given.
    pub members: usize,
    /// The places of its networks in the series.
    #[serde(skip)]
    pub indices: Vec<usize>,
}

/// A segment sorted by group, and the groups that have any bin.
pub(super) struct Groups {
    pub segment: BinnedSegment,
    pub names: Vec<String>,
    /// Each group's bins.
    pub parts: Vec<Range<usize>>,
}

impl Groups {
    /// Fails unless a test of these groups could reject at `level`.
    pub fn new(design: &PermutationDesign, group: &Factor, level: f64) -> Result<Self, DiagnosticError> {
        let everyone = design.within(design.whole());
        let smallest = everyone.chunk_by(|a, b| a.time == b.time).map(<[_]>::len).min().unwrap_or(0);
        let segment = BinnedSegment::resolving(
            design,
            design.whole(),
            everyone.len().div_ceil(MOST_BINS).min(smallest / 4),
        )?;
        let codes: Vec<usize> = segment.bins().iter().map(|bin| design.at(bin.middle()).time.0).collect();
        let parts: Vec<_> = members(&codes).iter().map(|bins| bins[0]..bins[0] + bins.len()).collect();
        let names: Vec<_> = parts.iter().map(|part| group.levels[codes[part.start]].clone()).collect();
        if parts.len() < 2 {
            return Err(DiagnosticError::OneGroup(names.concat()));
        }
        if let Some((name, _)) = names.iter().zip(&parts).find(|(_, part)| part.len() < 2) {
            return Err(DiagnosticError::LoneMember(name.clone()));
        }
        let contrasts = parts.iter().map(|part| segment.indicator(part.clone()));
        if contrasts.map(|contrast| dot(&contrast, &contrast)).sum::<f64>() < 1e-6 {
            return Err(DiagnosticError::Confounded);
        }
        let least = least_p_value(&segment, &parts);
        if least > level {
            return Err(DiagnosticError::SmallGroups { least, level });
        }
        Ok(Self { segment, names, parts })
    }

    pub fn samples<'a>(&'a self, model: &'a NullModel) -> Samples<'a> {
        Samples { model, segment: &self.segment, parts: &self.parts }
    }

    pub fn describe(&self, layout: &Layout) -> Vec<Group> {
        let group = |(name, part): (&String, &Range<usize>)| {
            let member = |unit: usize| layout.subject.as_ref().map_or(unit as u32, |who| who.codes[unit]);
            let indices = self.segment.units_in(part.clone());
            let owners: Vec<u32> = indices.iter().copied().map(member).collect();
            Group { name: name.clone(), units: owners.len(), members: members(&owners).len(), indices }
        };
        self.names.iter().zip(&self.parts).map(group).collect()
    }

    /// Each group's mean over its units, given the mean in each bin.
    pub fn means(&self, by_bin: RowRef<f32>) -> Vec<f64> {
        let size = |bin: usize| self.segment.bins()[bin].units.len() as f64;
        let total = |bin: usize| f64::from(by_bin[bin]) * size(bin);
        let mean =
            |part: &Range<usize>| part.clone().map(total).sum::<f64>() / part.clone().map(size).sum::<f64>();
        self.parts.iter().map(mean).collect()
    }
}
