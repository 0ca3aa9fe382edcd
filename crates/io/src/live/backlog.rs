//! The rows of the snapshots that are not yet complete.

use blockshift_network::{Edge, Time};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::clock::{Clock, LEAST_QUORUM, MOST_QUORUM};
use crate::error::Result;
use crate::limits;

/// A few rows this many steps before all others have no true date, like those of 1970.
const DISTANT: f64 = 1000.0;

/// Source, target, weight, and a hash of the time as it was written. A sum that was read from a whole input has 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Row(pub u32, pub u32, pub f32, pub u32);

impl Row {
    fn key(&self) -> [u32; 3] {
        [self.0, self.1, self.3]
    }

    fn is_sum(&self) -> bool {
        self.3 == 0
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bucket {
    pub label: String,
    pub position: f64,
    pub rows: Vec<Row>,
    /// So many of the rows came from earlier files.
    carried: usize,
}

impl Bucket {
    /// Drops the rows of earlier files that this one repeats. It is known to, or opens with a run of them.
    fn merge(&mut self, is_repeated: bool) {
        let (old, new) = self.rows.split_at(self.carried);
        let opens_with = |run: &[Row]| {
            let distinct = || run.iter().take(new.len()).map(Row::key).collect::<HashSet<_>>().len();
            run.iter().zip(new).all(|(old, new)| old == new) && distinct() >= LEAST_QUORUM
        };
        let starts = || (0..old.len()).filter(|&at| at == 0 || old[at] != old[at - 1]);
        if is_repeated {
            let mut counts = HashMap::<_, usize>::default();
            new.iter().for_each(|row| *counts.entry(row.key()).or_default() += 1);
            let is_kept = |row: &&Row| {
                let left = counts.get_mut(&row.key()).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            };
            // Single rows never match a sum of them.
            let has_rows = new.iter().any(|row| !row.is_sum());
            let old = old.iter().filter(|row| !(has_rows && row.is_sum()));
            self.rows = old.filter(is_kept).chain(new).copied().collect();
        } else if let Some(at) = starts().find(|&at| opens_with(&old[at..])) {
            let repeated = new.len().min(old.len() - at);
            self.rows.drain(self.carried..self.carried + repeated);
        }
        self.carried = self.rows.len();
    }

    /// Takes the sums that a file has for it. They replace all if the file `is_whole`, and else those that they grew from.
    pub fn update(&mut self, sums: Vec<Row>, is_whole: bool) {
        let now: HashMap<_, f32> = sums.iter().map(|row| (row.key(), row.2)).collect();
        let has_grown = |row: &Row| now.get(&row.key()).is_some_and(|now| now.abs() >= row.2.abs());
        if is_whole {
            self.carried = 0;
        } else if !self.rows[self.carried..].iter().all(has_grown) {
            self.carried = self.rows.len();
        }
        self.rows.truncate(self.carried);
        self.rows.extend(sums);
    }

    pub fn time(&self) -> Time {
        Time { label: self.label.clone(), position: self.position }
    }

    pub fn edges(&self) -> impl Iterator<Item = Edge> {
        self.rows.iter().map(|&Row(source, target, weight, _)| Edge { source, target, weight })
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Backlog {
    pub names: Vec<String>,
    #[serde(skip)]
    ids: HashMap<String, u32>,
    /// In time order.
    pub open: Vec<Bucket>,
    pub clock: Clock,
    /// The position of the last snapshot that was given out.
    pub closed: Option<f64>,
    /// The earliest position in the present file. If that is before a snapshot, the file holds all of it.
    earliest: Option<f64>,
}

impl Backlog {
    pub fn id(&mut self, name: &str) -> u32 {
        if self.ids.is_empty() {
            self.ids = self.names.iter().cloned().zip(0..).collect();
        }
        self.ids.get(name).copied().unwrap_or_else(|| {
            self.ids.insert(name.to_owned(), self.names.len() as u32);
            self.names.push(name.to_owned());
            self.names.len() as u32 - 1
        })
    }

    /// The snapshot at a position, unless it was given out already.
    pub fn bucket(&mut self, position: f64, label: impl FnOnce() -> String) -> Result<Option<&mut Bucket>> {
        self.earliest = Some(self.earliest.map_or(position, |earliest| earliest.min(position)));
        if Some(position) <= self.closed {
            return Ok(None);
        }
        let place = self.open.partition_point(|bucket| bucket.position < position);
        if self.open.get(place).is_none_or(|bucket| bucket.position != position) {
            limits::SNAPSHOTS.check(self.open.len() + 1)?;
            self.open.insert(place, Bucket { label: label(), position, rows: Vec::new(), carried: 0 });
        }
        Ok(Some(&mut self.open[place]))
    }

    /// The rows that follow are from another file, which may repeat some.
    pub fn begin_file(&mut self) {
        let earliest = self.earliest.take();
        self.open.iter_mut().for_each(|bucket| bucket.merge(earliest.is_some_and(|at| at < bucket.position)));
    }

    /// Single rows follow. Sums of a whole input then count as from another file.
    pub fn begin_rows(&mut self) {
        if self.open.iter().any(|bucket| bucket.rows[bucket.carried..].last().is_some_and(Row::is_sum)) {
            self.begin_file();
        }
    }

    /// Sets the clock as if the rows had come in time order.
    pub fn sort(&mut self, step: Option<f64>) {
        self.clock = Clock::default();
        let mut left: usize = self.open.iter().map(|bucket| bucket.rows.len()).sum();
        for Bucket { position, rows, .. } in &self.open {
            // Sorting gathers the rows with wrong dates, which would pass for a log that moves on.
            if self.clock.reach(step) < *position && left < self.clock.usual_rows() {
                break;
            }
            for _ in 0..rows.len().min(10 * MOST_QUORUM) {
                self.clock.vote(*position, step);
            }
            left -= rows.len();
        }
    }

    /// Gives out the snapshots up to a position, with the names that their rows refer to.
    pub fn close(&mut self, last: Option<f64>, step: Option<f64>) -> (Vec<Bucket>, Vec<String>) {
        let count = self.open.partition_point(|bucket| Some(bucket.position) <= last);
        if count == 0 {
            return Default::default();
        }
        let is_stray = |pair: &&[Bucket]| {
            let is_distant = step.is_some_and(|step| pair[1].position - pair[0].position > DISTANT * step);
            self.closed.is_none() && is_distant && pair[0].rows.len() < LEAST_QUORUM
        };
        let strays = self.open.windows(2).take(count).take_while(is_stray).count();
        let mut complete: Vec<Bucket> = self.open.drain(..count).skip(strays).collect();
        complete.iter_mut().for_each(|own| own.merge(self.earliest.is_some_and(|at| at < own.position)));
        self.closed = complete.last().map(|bucket| bucket.position).or(self.closed);
        // Only the names that are still in use are kept.
        let (names, mut open) = (std::mem::take(&mut self.names), std::mem::take(&mut self.open));
        self.ids.clear();
        for row in open.iter_mut().flat_map(|bucket| &mut bucket.rows) {
            (row.0, row.1) = (self.id(&names[row.0 as usize]), self.id(&names[row.1 as usize]));
        }
        self.open = open;
        (complete, names)
    }
}
