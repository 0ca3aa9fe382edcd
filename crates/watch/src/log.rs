//! Catching up with a log that is read again and again, and may have been tampered with in between.

use std::fmt;

use blockshift_measure::volume;
use blockshift_network::{Series, Time};

use crate::error::{Result, WatchError};
use crate::{Alarm, Watcher};

/// Sums in another order differ in their last bits.
const ROUNDING: f64 = 1e-6;

/// What part of a log a series is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Part {
    /// It is read from the log's start, so it should hold the last snapshot that was judged.
    pub from_start: bool,
    /// The log is made of rows, so a snapshot at its start may lack some.
    pub has_rows: bool,
    /// More rows may come for its last snapshot, which is therefore not judged.
    pub is_open: bool,
}

/// Something about a log that its owner should know.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    /// The rows of so many snapshots, of which this is the first, differ from those that were judged.
    Late(usize, String),
    /// The log no longer holds its past. Its first snapshot, at this time, is left out.
    Rotated(String),
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Late(count, time) => {
                let others = if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
                write!(
                    out,
                    "Rows for the snapshot {time:?}{others} came late or were changed. A snapshot is judged only once, so they are left out."
                )
            }
            Self::Rotated(time) => write!(
                out,
                "The input now starts at {time:?}, so it seems to have been rotated. That snapshot may lack rows, and is left out."
            ),
        }
    }
}

impl Watcher {
    /// Whether all the snapshots so far are earlier than a time.
    pub fn is_before(&self, time: &Time) -> bool {
        self.calendar.end() < Some(time.position)
    }

    /// Judges the complete snapshots of a log that are new, and checks the others against what was judged.
    pub fn catch_up(&mut self, series: &Series, part: Part) -> Result<(Vec<Alarm>, Vec<Notice>)> {
        self.check(series)?;
        let (layout, count) = (series.layout(), series.unit_count());
        let (end, complete) = (self.calendar.end(), count - usize::from(part.is_open));
        let mut next = (0..count).take_while(|&unit| !self.is_before(layout.time(unit))).count();
        let last = layout.time(count - 1);
        if part.from_start && Some(last.position) < end {
            return Err(WatchError::Shortened {
                time: last.label.clone(),
                last: self.calendar.latest.clone(),
            });
        }
        let late: Vec<usize> = (0..next).filter(|&unit| self.has_changed(series, unit)).collect();
        let first_late = late.first().map(|&unit| layout.time(unit).label.clone());
        let mut notices = Vec::from_iter(first_late.map(|time| Notice::Late(late.len(), time)));
        if part.from_start && part.has_rows && end.is_some() && next == 0 && complete > 0 {
            notices.push(Notice::Rotated(layout.time(0).label.clone()));
            self.calendar.push(layout.time(0), volume(series, 0));
            next = 1;
        }
        let step = |unit: usize| self.step(series, unit, layout.time(unit).clone()).transpose();
        Ok(((next..complete).filter_map(step).collect::<Result<_>>()?, notices))
    }

    /// Whether a snapshot from the past differs from when it was last read.
    fn has_changed(&mut self, series: &Series, unit: usize) -> bool {
        let (days, position) = (&mut self.calendar.days, series.layout().time(unit).position);
        match days.binary_search_by(|day| day.position.total_cmp(&position)) {
            Ok(place) => {
                let now = volume(series, unit);
                (std::mem::replace(&mut days[place].last_read, now) - now).abs() > ROUNDING * now
            }
            // Nothing is remembered of the distant past.
            Err(place) => place > 0,
        }
    }
}
