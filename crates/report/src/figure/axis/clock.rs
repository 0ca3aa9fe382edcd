//! What the times of a series mean, and which of them are round.

use blockshift::network::binning::{Bin, Unit, seconds_of};

use super::{round_step, tick_label};

const DAY: f64 = Unit::Day.seconds();

/// How a moment is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// A number in the user's own unit.
    Plain,
    /// Seconds since the start of 1970.
    Calendar,
    /// Seconds since the start of a first day.
    Elapsed,
}

impl Clock {
    /// The shortest round step of at least this `length`.
    pub(super) fn step(self, length: f64) -> Bin {
        match (self, Bin::round_period(length)) {
            (Self::Plain, _) => Bin::round_number(length),
            (Self::Calendar, Bin::Calendar(years, Unit::Year)) => {
                Bin::Calendar(round_step(years.into()) as u32, Unit::Year)
            }
            (Self::Elapsed, _) if length > DAY => Bin::Width(DAY * round_step(length / DAY)),
            (_, period) => period,
        }
    }

    /// A moment, no finer than a `step`.
    pub fn label(self, moment: f64, step: Bin) -> String {
        let day = || format!("day {}", (moment / DAY).floor() + 1.0);
        match (self, step) {
            (Self::Calendar, Bin::Calendar(_, unit)) => unit.label(moment),
            (Self::Elapsed, Bin::Calendar(_, unit)) if unit < Unit::Day => {
                format!("{}, {}", day(), unit.label(moment).rsplit(' ').next().unwrap_or_default())
            }
            (Self::Elapsed, _) => day(),
            _ => tick_label(moment, step.length()),
        }
    }
}

/// The local time of a label in ISO 8601, which may stop at the month.
pub fn date(label: &str) -> Option<f64> {
    label.parse().or_else(|_| format!("{label}-01").parse()).ok().map(seconds_of)
}
