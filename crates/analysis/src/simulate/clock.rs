//! How simulated times are written.

use jiff::SignedDuration;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::SimulateError;
use crate::network::Time;
use crate::sbm::simulate::TICKS;

/// Evenly spaced numbers or dates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Clock {
    /// The first time: a whole number, or a date such as 2024-01-31
    #[cfg_attr(feature = "clap", arg(long, value_name = "TIME", default_value_t = Self::default().start))]
    pub start: String,
    /// From one snapshot to the next (in a recording, one row); in days if --start is a date
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().step))]
    pub step: u32,
}

impl Default for Clock {
    fn default() -> Self {
        Self { start: "0".to_owned(), step: 1 }
    }
}

impl Clock {
    /// The time of each index below `count`.
    pub(super) fn times(&self, count: usize) -> Result<Box<dyn Fn(usize) -> Time>, SimulateError> {
        let step = self.step()?;
        if let Ok(start) = self.start.parse::<u32>() {
            let time = move |position: f64| Time { label: position.to_string(), position };
            return Ok(Box::new(move |index| time(f64::from(start) + step * index as f64)));
        }
        let start: Date = self.start.parse().map_err(|_| self.error("the start is not a time"))?;
        let days = |from: Date, to: Date| (from.duration_until(to).as_hours() / 24) as f64;
        if step * count as f64 > days(start, Date::MAX) {
            return Err(self.error("the dates would pass the year 9999"));
        }
        Ok(Box::new(move |index| {
            let position = step * index as f64;
            let date = start.saturating_add(SignedDuration::from_hours(24 * position as i64));
            Time { label: date.to_string(), position }
        }))
    }

    /// An age in ticks, as it is written.
    pub(super) fn ages(&self) -> Result<impl Fn(usize) -> String, SimulateError> {
        let start: u32 = self.start.parse().map_err(|_| self.error("a cohort's ages start at a number"))?;
        let step = self.step()?;
        Ok(move |ticks| format!("{:.2}", f64::from(start) + step * ticks as f64 / TICKS as f64))
    }

    fn step(&self) -> Result<f64, SimulateError> {
        if self.step > 0 { Ok(self.step.into()) } else { Err(self.error("time would stand still")) }
    }

    fn error(&self, fault: &'static str) -> SimulateError {
        SimulateError::Clock { start: self.start.escape_debug().to_string(), step: self.step, fault }
    }
}
