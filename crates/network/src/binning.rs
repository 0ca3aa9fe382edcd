//! Cutting a time axis into bins, by number or by the calendar.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

/// Weeks start on Monday, and the first Monday of 1970 was its fifth day.
const FIRST_MONDAY: f64 = 4.0 * Unit::Day.seconds();

/// A step of the clock or the calendar.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    /// `s`
    Second,
    /// `m` or `min`
    Minute,
    /// `h`
    Hour,
    /// `d`
    Day,
    /// `w`, from Monday.
    Week,
    /// `mo`
    Month,
    /// `y`
    Year,
}

impl Unit {
    const ALL: [Self; 7] =
        [Self::Second, Self::Minute, Self::Hour, Self::Day, Self::Week, Self::Month, Self::Year];

    /// Its length; for months and years, the mean one.
    pub const fn seconds(self) -> f64 {
        [1.0, 60.0, 3600.0, 86_400.0, 604_800.0, 2_629_746.0, 31_556_952.0][self as usize]
    }

    /// "days", "months".
    pub const fn plural(self) -> &'static str {
        ["seconds", "minutes", "hours", "days", "weeks", "months", "years"][self as usize]
    }

    const fn symbol(self) -> &'static str {
        ["s", "m", "h", "d", "w", "mo", "y"][self as usize]
    }

    /// How many whole units lie between the start of 1970 (UTC) and this many seconds later.
    fn count(self, seconds: f64) -> f64 {
        // Dividing the last fraction of a second could round it up into the next unit.
        let seconds = seconds.floor();
        match self {
            Self::Week => ((seconds - FIRST_MONDAY) / self.seconds()).floor(),
            // Counted from year 0, so that decades and quarters start where people expect.
            Self::Year => civil(seconds).year().into(),
            Self::Month => {
                let date = civil(seconds);
                f64::from(date.year()) * 12.0 + f64::from(date.month() - 1)
            }
            _ => (seconds / self.seconds()).floor(),
        }
    }

    /// The moment at which `count` first takes this value.
    fn start(self, count: f64) -> f64 {
        let first_of = |year: f64, month: f64| {
            let date = Date::new(year as i16, month as i8 + 1, 1).unwrap_or(Date::MIN);
            seconds_of(date.into())
        };
        match self {
            Self::Week => count * self.seconds() + FIRST_MONDAY,
            Self::Year => first_of(count, 0.0),
            Self::Month => first_of(count.div_euclid(12.0), count.rem_euclid(12.0)),
            _ => count * self.seconds(),
        }
    }

    /// A moment in ISO 8601, no finer than this unit.
    pub fn label(self, seconds: f64) -> String {
        let format = match self {
            Self::Second => "%Y-%m-%d %H:%M:%S",
            Self::Minute | Self::Hour => "%Y-%m-%d %H:%M",
            Self::Day | Self::Week => "%Y-%m-%d",
            Self::Month => "%Y-%m",
            Self::Year => "%Y",
        };
        civil(seconds).strftime(format).to_string()
    }
}

/// Seconds since the start of 1970, taking the time as UTC.
pub fn seconds_of(moment: DateTime) -> f64 {
    moment.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs_f64()
}

fn civil(seconds: f64) -> DateTime {
    let within = (seconds.floor() as i64).clamp(Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
    Offset::UTC.to_datetime(Timestamp::from_second(within).unwrap_or_default())
}

/// The width of a snapshot. Bins start at multiples of it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Spelling", into = "String")]
pub enum Bin {
    /// In the unit of the times themselves.
    Width(f64),
    /// So many units, for times in seconds.
    Calendar(u32, Unit),
}

impl Bin {
    /// The smallest of 1, 2, 5, 10, 20… (or their tenths) that is at least `width`.
    pub fn round_number(width: f64) -> Self {
        let power = 10f64.powf(width.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= width).unwrap_or(10.0);
        Self::Width(tidy(step * power))
    }

    /// The shortest customary period of at least so many `seconds`.
    pub fn round_period(seconds: f64) -> Self {
        let customary: [&[u32]; 7] = [
            &[1, 2, 5, 10, 20, 30],
            &[1, 2, 5, 10, 20, 30],
            &[1, 2, 3, 6, 12],
            &[1],
            &[1, 2],
            &[1, 3, 6],
            &[],
        ];
        let mut periods = (Unit::ALL.into_iter().zip(customary))
            .flat_map(|(unit, counts)| counts.iter().map(move |&count| (count, unit)));
        let years = || ((seconds / Unit::Year.seconds()).ceil() as u32, Unit::Year);
        let (count, unit) =
            periods.find(|&(count, unit)| f64::from(count) * unit.seconds() >= seconds).unwrap_or_else(years);
        Self::Calendar(count, unit)
    }

    /// Where the bin that holds `time` lies: in the time's unit for a width, in the bin's for a period.
    pub fn position(self, time: f64) -> f64 {
        match self {
            Self::Width(width) if width.fract() == 0.0 => time - time.rem_euclid(width),
            Self::Width(width) => {
                // 0.3 / 0.1 falls just short of 3.
                let ratio = time / width;
                (ratio + 2.0 * f64::EPSILON * ratio.abs()).floor() * width
            }
            Self::Calendar(count, unit) => (unit.count(time) / f64::from(count)).floor() * f64::from(count),
        }
    }

    /// The distance between the positions of neighbouring bins.
    pub fn step(self) -> f64 {
        match self {
            Self::Width(width) => width,
            Self::Calendar(count, _) => count.into(),
        }
    }

    /// Its width in the unit of the times, which for a period is seconds.
    pub fn length(self) -> f64 {
        match self {
            Self::Width(width) => width,
            Self::Calendar(count, unit) => f64::from(count) * unit.seconds(),
        }
    }

    /// The time at which the bin at this `position` starts.
    pub fn start(self, position: f64) -> f64 {
        match self {
            Self::Width(width) if width.fract() == 0.0 => position,
            Self::Width(_) => tidy(position),
            Self::Calendar(_, unit) => unit.start(position),
        }
    }
}

/// Drops the noise of binary arithmetic: 0.30000000000000004 becomes 0.3.
fn tidy(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}

/// The text is not a bin width.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a bin width\nhint: give a positive number, or a period such as 20m, 2h, 1d, 1w, 1mo or 1y"
)]
pub struct BinError(String);

impl FromStr for Bin {
    type Err = BinError;

    fn from_str(text: &str) -> Result<Self, BinError> {
        let bin = if let Ok(width) = text.trim().parse::<f64>() {
            (width.is_normal() && width > 0.0).then_some(Self::Width(width))
        } else {
            let name = text.trim().trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &text.trim()[..text.trim().len() - name.len()];
            let count = if digits.is_empty() { Some(1) } else { digits.parse().ok() };
            let name = name.trim();
            let spelled =
                |unit: &Unit| name == unit.symbol() || name.len() > 2 && unit.plural().starts_with(name);
            let unit = Unit::ALL.into_iter().find(spelled);
            count.filter(|&count| count > 0).zip(unit).map(|(count, unit)| Self::Calendar(count, unit))
        };
        bin.ok_or_else(|| BinError(text.to_owned()))
    }
}

impl fmt::Display for Bin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Width(width) => write!(out, "{width}"),
            Self::Calendar(count, unit) => write!(out, "{count}{}", unit.symbol()),
        }
    }
}

impl From<Bin> for String {
    fn from(bin: Bin) -> Self {
        bin.to_string()
    }
}

/// A setting that may be given as a number or as text.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
pub enum Spelling {
    /// `1200`
    Number(f64),
    /// `"20m"`
    Text(String),
}

impl From<Spelling> for String {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Number(number) => number.to_string(),
            Spelling::Text(text) => text,
        }
    }
}

impl TryFrom<Spelling> for Bin {
    type Error = BinError;

    fn try_from(spelling: Spelling) -> Result<Self, BinError> {
        String::from(spelling).parse()
    }
}
