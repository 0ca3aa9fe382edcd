//! Dates as people and spreadsheets write them.

use blockshift_network::binning::{Unit, seconds_of};
use jiff::civil;

use crate::TimeFormat;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Two-digit years from here on are in the 1900s, as in POSIX.
const CENTURY_PIVOT: i16 = 69;

/// A date whose day and month may not yet be told apart.
#[derive(Debug, Clone, Copy)]
pub struct Date {
    parts: Parts,
    /// Seconds since midnight, less any offset from UTC.
    clock: f64,
    /// The finest unit that is written.
    pub precision: Unit,
}

#[derive(Debug, Clone, Copy)]
enum Parts {
    /// Year, month and day.
    Settled([i16; 3]),
    /// Three numbers as written, and whether the first could be a year.
    Open([i16; 3], bool),
}

#[derive(Clone, Copy)]
enum Token {
    Short(i16),
    Year(i16),
    Month(i16),
}

impl Date {
    pub fn parse(text: &str) -> Option<Self> {
        let (day, clock) = match text.find(':') {
            Some(colon) => text.split_at(text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len()),
            None => (text, ""),
        };
        let (parts, precision) = parts(day.trim_end_matches([' ', 'T']))?;
        let (clock, precision) = if clock.is_empty() { (0.0, precision) } else { time_of_day(clock)? };
        Some(Self { parts, clock, precision })
    }

    /// A date written as the number 20210308.
    pub fn compact(text: &str) -> Option<Self> {
        let number: i32 = text.parse().ok().filter(|number| (19_000_000..21_000_000).contains(number))?;
        let parts =
            Parts::Settled([number / 10_000, number / 100 % 100, number % 100].map(|part| part as i16));
        Some(Self { parts, clock: 0.0, precision: Unit::Day })
    }

    pub fn is_settled(&self) -> bool {
        matches!(self.parts, Parts::Settled(_))
    }

    /// Seconds since 1970, if the date exists when read in this order.
    pub fn seconds(&self, order: TimeFormat) -> Option<f64> {
        let [year, month, day] = match (self.parts, order) {
            (Parts::Settled(parts), _) | (Parts::Open(parts, true), TimeFormat::YearFirst) => parts,
            (Parts::Open([day, month, year], _), TimeFormat::DayFirst)
            | (Parts::Open([month, day, year], _), TimeFormat::MonthFirst) => [year, month, day],
            _ => return None,
        };
        let century = [(CENTURY_PIVOT, 2000), (100, 1900)].into_iter().find(|&(end, _)| year < end);
        let date =
            civil::Date::new(year + century.map_or(0, |(_, start)| start), month as i8, day as i8).ok()?;
        Some(seconds_of(date.into()) + self.clock)
    }
}

fn parts(text: &str) -> Option<(Parts, Unit)> {
    use Token::{Month, Short, Year};
    let mut tokens = [Short(0); 3];
    let mut count = 0;
    for word in text.split(['-', '/', '.', ',', ' ']).filter(|word| !word.is_empty()) {
        if named(word, &WEEKDAYS).is_none() {
            *tokens.get_mut(count)? = token(word)?;
            count += 1;
        }
    }
    let day = |parts| Some((Parts::Settled(parts), Unit::Day));
    match tokens[..count] {
        [Year(y), Short(m) | Month(m), Short(d)]
        | [Short(d), Month(m), Year(y) | Short(y)]
        | [Month(m), Short(d), Year(y) | Short(y)] => day([y, m, d]),
        // Nobody who writes dots puts the month first.
        [Short(d), Short(m), Year(y) | Short(y)] if text.contains('.') => day([y, m, d]),
        [Short(a), Short(b), Year(y)] => Some((Parts::Open([a, b, y], false), Unit::Day)),
        [Short(a), Short(b), Short(c)] => Some((Parts::Open([a, b, c], text.contains('-')), Unit::Day)),
        [Year(y), Short(m) | Month(m)] | [Short(m) | Month(m), Year(y)]
            if !text.contains(['.', ',']) && m <= 12 =>
        {
            Some((Parts::Settled([y, m, 1]), Unit::Month))
        }
        _ => None,
    }
}

fn token(word: &str) -> Option<Token> {
    let suffix = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &word[..word.len() - suffix.len()];
    match (digits.len(), suffix) {
        (0, _) => named(word, &MONTHS).map(|month| Token::Month(month as i16 + 1)),
        (1 | 2, "" | "st" | "nd" | "rd" | "th") => digits.parse().ok().map(Token::Short),
        (4, "") => digits.parse().ok().filter(|&year| year >= 100).map(Token::Year),
        _ => None,
    }
}

/// Which of the names a word is, in full or cut to three letters or more.
fn named(word: &str, names: &[&str]) -> Option<usize> {
    if word.len() < 3 || !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    names.iter().position(|name| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)))
}

/// Seconds since midnight UTC of `9:30`, `09:30:15.5`, `9:30 PM` or `09:30:00+01:00`.
pub fn time_of_day(text: &str) -> Option<(f64, Unit)> {
    let (digits, suffix) =
        text.split_at(text.find(|c: char| !matches!(c, '0'..='9' | ':' | '.')).unwrap_or(text.len()));
    let mut fields = digits.splitn(3, ':');
    let mut hour = fields.next()?.parse::<u8>().ok().filter(|&hour| hour <= 24)?;
    let minute = fields.next()?.parse::<u8>().ok().filter(|&minute| minute < 60)?;
    let (second, precision) = match fields.next() {
        Some(second) => (second.parse::<f64>().ok().filter(|&second| second < 61.0)?, Unit::Second),
        None => (0.0, Unit::Minute),
    };
    let mut offset = 0.0;
    for word in suffix.split_whitespace() {
        match word {
            "AM" | "am" | "a.m." if hour <= 12 => hour %= 12,
            "PM" | "pm" | "p.m." if hour <= 12 => hour = hour % 12 + 12,
            "Z" | "z" | "UTC" | "GMT" => {}
            _ => offset = utc_offset(word)?,
        }
    }
    Some((f64::from(hour) * 3600.0 + f64::from(minute) * 60.0 + second - offset, precision))
}

fn utc_offset(text: &str) -> Option<f64> {
    let digits = text.strip_prefix(['+', '-'])?.replace(':', "");
    let (hours, minutes) = digits.split_at_checked(2)?;
    let minutes: u8 = if minutes.is_empty() { 0 } else { minutes.parse().ok()? };
    let size = f64::from(hours.parse::<u8>().ok()?) * 3600.0 + f64::from(minutes) * 60.0;
    Some(if text.starts_with('-') { -size } else { size })
}
