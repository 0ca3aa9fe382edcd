//! Where the series turns, and how that bears on the changes that the tests prove.

use serde::Serialize;

use crate::changepoint::{ChangePoint, DetectError, Detection, Method};
use crate::embedding::{NullModel, PermutationDesign, Span, TimeIndex};
use crate::measure::{Difference, Sides, Turn, Variation, differences};
use crate::{Detector, Run, Series};

/// The turning points that are listed, beside the changes that are not among them.
const LISTED: usize = 10;

/// Where ties last, a network takes up to this many snapshots to get halfway to a new regime (0.8³ ≈ ½).
const LAG: usize = 3;

/// A time at which the series turns, whether or not a test proves it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TurningPoint {
    /// Where it is, and how large.
    #[serde(flatten)]
    pub turn: Turn,
    /// The label of its time.
    pub time: String,
    /// Whether it is also a change point.
    pub proven: bool,
    /// The index of a change just before it, which is the same event: ties that last delay a turn.
    pub lags: Option<usize>,
    /// What differs between the stretches on its two sides.
    pub measured: Difference,
}

/// Runs the search. The scan is quick enough to find every change before the largest are kept.
pub(crate) fn search_in_full(
    model: &NullModel,
    options: &Detector,
    run: &Run,
) -> Result<Detection, DetectError> {
    let max_changes = options.max_changes.filter(|_| options.method != Method::Scan);
    Detector { max_changes, ..options.clone() }.detect_in(model, run)
}

/// The turning points of a series, which no test and no seed has a part in.
pub(crate) struct Turns<'a> {
    series: &'a Series,
    pub variation: Variation<'a>,
    /// Largest first.
    turns: Vec<Turn>,
    are_given: bool,
}

impl<'a> Turns<'a> {
    /// The largest turns, or else those at the times that the `detection` was given.
    pub fn new(model: &'a NullModel, detection: &Detection) -> Self {
        let given: Vec<usize> = detection.given.iter().map(|time| time.index).collect();
        let variation = Variation::new(model.series(), model.design().period(), &given);
        let turns = match given[..] {
            [] => variation.turning_points(LISTED),
            _ => given.iter().map(|&index| variation.turn_at(index, &given)).collect(),
        };
        Self { series: model.series(), variation, turns, are_given: !given.is_empty() }
    }

    /// Keeps the `count` largest changes. One that lies at no turning point has the size that it adds to the others.
    pub fn keep_largest(&self, changes: &mut Vec<ChangePoint>, count: usize, design: &PermutationDesign) {
        while changes.len() > count {
            let indices: Vec<usize> = changes.iter().map(|change| change.index).collect();
            let size = |change: &ChangePoint| match self.within_reach(change, design) {
                Some(rank) => (self.turns[rank].size, self.turns.len() - rank),
                None => (self.variation.turn_at(change.index, &indices).size, 0),
            };
            let sizes = changes.iter().map(size).enumerate();
            let smallest = sizes.min_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            changes.remove(smallest.map_or(0, |(place, _)| place));
        }
    }

    /// Moves each change onto a turning point within its reach, so that one event is told once.
    pub fn align(&self, changes: &mut [ChangePoint], design: &PermutationDesign, min_segment: usize) {
        for place in (0..changes.len()).filter(|_| !self.are_given) {
            let Some(rank) = self.within_reach(&changes[place], design) else { continue };
            let index = self.turns[rank].index;
            let position = design.position_of(TimeIndex(index));
            let previous =
                place.checked_sub(1).map_or(design.whole().start, |before| changes[before].position);
            let next = changes.get(place + 1).map_or(design.whole().end, |after| after.position);
            let leaves_room = |from, to| from < to && design.duration(Span::new(from, to)) >= min_segment;
            // Where ties last, the first step of a change is its largest.
            let only_lags = self.steps(changes[place].index, index).is_some_and(|steps| steps <= LAG)
                && !self.variation.is_steeper(index, changes[place].index);
            if !only_lags && leaves_room(previous, position) && leaves_room(position, next) {
                let change = &mut changes[place];
                let interval = [change.interval[0].min(index), change.interval[1].max(index)];
                let time = self.series.layout().times[index].label.clone();
                *change = ChangePoint { index, time, interval, position, ..*change };
            }
        }
    }

    /// The rank of the largest turn beyond noise that is next to a change, or else in its interval. A wide interval holds
    /// many turns, and reaches as far as a neighbour that may be in doubt.
    fn within_reach(&self, change: &ChangePoint, design: &PermutationDesign) -> Option<usize> {
        let rank = |fits: &dyn Fn(usize) -> bool| {
            self.turns.iter().position(|turn| turn.beyond_noise && fits(turn.index))
        };
        let is_beside =
            |index: usize| design.position_of(TimeIndex(index)).0.abs_diff(change.position.0) <= 1;
        let is_inside = |index: usize| (change.interval[0]..=change.interval[1]).contains(&index);
        rank(&is_beside).or_else(|| rank(&is_inside))
    }

    /// The units from one time index to another, unless that is earlier.
    fn steps(&self, from: usize, to: usize) -> Option<usize> {
        let place =
            |index: usize| self.series.layout().time_of.partition_point(|&time| (time as usize) < index);
        place(to).checked_sub(place(from))
    }

    /// The index of the change that a turn follows closely. One that is a turn itself must be smaller, and next to it.
    fn lagged(&self, turn: &Turn, changes: &[ChangePoint]) -> Option<usize> {
        let change = changes.iter().rfind(|change| change.index <= turn.index)?;
        let own = self.turns.iter().find(|own| own.index == change.index && own.beyond_noise);
        let reach = own.map_or(LAG, |own| usize::from(own.size < turn.size));
        let follows = (1..=reach).contains(&self.steps(change.index, turn.index)?);
        (follows && turn.beyond_noise && !self.are_given).then_some(change.index)
    }

    /// Measures the turns and the other `changes`, largest first. The units at the `outliers`' places are left out.
    ///
    /// A turn is measured between its neighbours. One that may be mere noise does not cut short the sides of one that is not.
    pub fn measure(
        &self,
        changes: &[ChangePoint],
        period: Option<usize>,
        outliers: &[usize],
    ) -> Vec<TurningPoint> {
        let (layout, found) =
            (self.series.layout(), self.turns.iter().map(|turn| turn.index).collect::<Vec<_>>());
        let others = changes.iter().filter(|change| !found.contains(&change.index));
        let mut turns = self.turns.clone();
        turns.extend(others.map(|change| self.variation.turn_at(change.index, &found)));
        turns.sort_by(|a, b| b.size.total_cmp(&a.size));
        let is_proven = |turn: &Turn| changes.iter().any(|change| change.index == turn.index);
        let is_firm = |turn: &Turn| self.are_given || turn.beyond_noise || is_proven(turn);
        let sides = |turn: &Turn| {
            // A snapshot that lies halfway through a turn makes a smaller one beside it.
            let is_beside = |other: &Turn| {
                self.steps(other.index.min(turn.index), other.index.max(turn.index)) == Some(1)
            };
            let is_echo = |other: &Turn| {
                other.size < turn.size && is_beside(other) && !self.are_given && !is_proven(other)
                    || self.lagged(other, changes) == Some(turn.index)
                    || self.lagged(turn, changes) == Some(other.index)
            };
            let bounds = turns
                .iter()
                .filter(|other| (is_firm(other) || !is_firm(turn)) && !is_echo(other))
                .map(|other| other.index);
            let start = bounds.clone().filter(|&index| index < turn.index).max().unwrap_or(0);
            let end = bounds.filter(|&index| index > turn.index).min().unwrap_or(layout.times.len());
            Sides::across(layout, start..end, turn.index, period, outliers)
        };
        let measured = differences(self.series, &turns.iter().map(sides).collect::<Vec<_>>());
        let point = |(&turn, measured): (&Turn, Difference)| TurningPoint {
            turn,
            time: layout.times[turn.index].label.clone(),
            proven: is_proven(&turn),
            lags: self.lagged(&turn, changes),
            measured,
        };
        turns.iter().zip(measured).map(point).collect()
    }
}
