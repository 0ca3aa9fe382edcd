//! One list of events: the proven changes, and the further turning points given those.

use serde::{Deserialize, Serialize};

use crate::embedding::TimeIndex;
use crate::measure::{Difference, Sides, Turn, differences};
use crate::search::Search;

/// The turning points that are listed, unless there are more changes.
const LISTED: usize = 10;
/// So many further ones are listed in any case.
const LEAST_FURTHER: usize = 3;

/// A time at which the series turns, whether or not a test proves it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TurningPoint {
    /// Where it is, and how large.
    #[serde(flatten)]
    pub turn: Turn,
    /// Whether the test for jumps would find one there, had its time been fixed in advance.
    pub sharp: bool,
    /// The label of its time.
    pub time: String,
    /// Whether it is also a change point.
    pub proven: bool,
    /// What differs between the stretches on its two sides.
    pub measured: Difference,
}

impl Search {
    /// The turns at the given times, or else the changes and the largest turns beside them. The largest come first.
    pub(crate) fn turns(&self) -> Vec<Turn> {
        let given = Vec::from_iter(self.detection.given.iter().map(|time| time.index));
        let proven = Vec::from_iter(self.detection.change_points.iter().map(|change| change.index));
        match given[..] {
            [] => self.variation.turns(&proven, LISTED.saturating_sub(proven.len()).max(LEAST_FURTHER)),
            _ => self.variation.turns(&given, 0),
        }
    }

    /// Measures each of those once, between its neighbours. What lies partway through a change is on neither side.
    pub(crate) fn events(&self) -> Vec<TurningPoint> {
        let (series, design, turns) = (self.model.series(), self.model.design(), self.turns());
        let change = |index: usize| self.detection.change_points.iter().find(|change| change.index == index);
        let partway = |index: usize| change(index).map_or(index..index, |change| change.partway.clone());
        let sides = |Turn { index, within, .. }: &Turn| {
            let (start, own, end) = (partway(within.start).end, partway(*index), partway(within.end).start);
            let times = match start < own.start && own.end < end {
                true => [start..own.start, own.end..end],
                false => [within.start..*index, *index..within.end],
            };
            Sides::across(series.layout(), times, design.period(), &[])
        };
        let mut measured = differences(series, &Vec::from_iter(turns.iter().map(sides)));
        let compared = measured
            .iter_mut()
            .flat_map(|Difference { sides, .. }| sides.before.iter_mut().chain(&mut sides.after));
        compared.for_each(|unit| *unit = self.kept[*unit]);
        let position = |index: usize| design.position_of(TimeIndex(index)).0;
        let known = Vec::from_iter(self.detection.change_points.iter().map(|change| change.position.0));
        let point = |(turn, measured): (Turn, Difference)| TurningPoint {
            sharp: turn.beyond_noise
                && self.jumps.p_value_at(position(turn.index), &known) <= self.options.test.level,
            time: series.layout().times[turn.index].label.clone(),
            proven: change(turn.index).is_some(),
            turn,
            measured,
        };
        turns.into_iter().zip(measured).map(point).collect()
    }
}
