//! One event in words: what was measured, and what the tests add.

use blockshift::analyze::{Analysis, Change, TurningPoint};
use blockshift::changepoint::Shape;

use super::remarks::span;
use crate::account::Account;
use crate::words::{percent, printable, rounded, sentence};

/// A node's own jump is part of an event that is at most so many snapshots away.
const NEAR: usize = 2;

/// A turning point, with what the tests say of it.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub analysis: &'a Analysis,
    pub point: &'a TurningPoint,
    /// Its place by size, from 1.
    pub number: usize,
    /// Its description, if it is proven.
    pub change: Option<&'a Change>,
}

/// The turning points that are proven, more than noise, or asked for, largest first.
pub fn events(analysis: &Analysis) -> Vec<Event<'_>> {
    let changes = &analysis.detection.change_points;
    let all = analysis.turning_points.iter().map(|point| Event {
        analysis,
        point,
        number: 0,
        change: changes.iter().find(|change| change.point.index == point.turn.index),
    });
    let shown = all.filter(|event| event.p_value().is_some() || event.point.turn.beyond_noise);
    (1..).zip(shown).map(|(number, event)| Event { number, ..event }).collect()
}

impl Event<'_> {
    /// Its p-value, if its time was fixed in advance.
    pub fn given(&self) -> Option<f64> {
        self.analysis
            .detection
            .given
            .iter()
            .find(|time| time.index == self.point.turn.index)
            .map(|time| time.p_value)
    }

    /// Its p-value, if it is proven or was given.
    pub fn p_value(&self) -> Option<f64> {
        self.change.map(|change| change.point.p_value).or(self.given())
    }

    /// The number of changes before it.
    pub fn step(&self) -> usize {
        self.analysis
            .detection
            .change_points
            .partition_point(|change| change.point.index < self.point.turn.index)
    }

    /// "abrupt, p = 0.001", or "not proven".
    pub fn proof(&self) -> String {
        let shape = self.change.map_or("not proven", |change| change.point.shape.name());
        self.p_value().map_or(shape.to_owned(), |p_value| format!("{shape}, p = {}", rounded(p_value)))
    }

    /// "At 2001-10 (size 31%, abrupt, p = 0.001), the ties per snapshot fell from 412 to 198. …"
    pub fn tell(&self) -> String {
        let is_dated = self.change.map_or(self.point.sharp, |change| change.point.shape == Shape::Abrupt);
        let when = if is_dated || self.given().is_some() { "At" } else { "Around" };
        let (time, size, clauses) =
            (printable(&self.point.time), percent(self.point.turn.size), self.account().clauses);
        let mut text = format!("{when} {time} (size {size}, {}), {}.", self.proof(), clauses[0]);
        clauses[1..].iter().for_each(|clause| text += &format!(" {}", sentence(clause)));
        if let Some(past) = self.change.and_then(|change| change.returns_to) {
            text += &format!(
                " This is a return to the state of {}.",
                span(&self.analysis.segments[past], self.analysis)
            );
        }
        text
    }

    /// What happened, in one sentence.
    pub fn brief(&self) -> String {
        sentence(&self.account().brief().join("; "))
    }

    fn account(&self) -> Account {
        let ([[first, _], [_, last]], jumps) = (self.point.measured.times, &self.analysis.node_events);
        let is_now = |name: &String| {
            jumps.iter().any(|own| own.name == *name && own.index.abs_diff(self.point.turn.index) <= NEAR)
        };
        let within = jumps.iter().filter(|own| (first + 1..=last).contains(&own.index)).map(|own| &own.name);
        Account::new(&self.point.measured, self.change, &Vec::from_iter(within.filter(|name| !is_now(name))))
    }
}
