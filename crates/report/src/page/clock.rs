//! The times of a series as an axis, with their unit.

use blockshift::Outcome;
use blockshift::network::binning::{Bin, Unit};

use crate::figure::{Axis, Clock, Times, are_proportional, date};
use crate::words::counted;

/// A count of seconds above this, which is three years, is a Unix time.
const LEAST_UNIX: f64 = 1e8;

/// What the times are on a clock, unless they are mere names.
fn moments<O, F>(outcome: &Outcome<O, F>) -> Option<(Clock, Vec<f64>)> {
    let layout = outcome.series.layout();
    let (labels, unit) = (layout.times.iter().map(|time| time.label.as_str()), layout.time_unit.as_deref());
    let positions = Vec::from_iter(layout.times.iter().map(|time| time.position));
    let numbers: Option<Vec<f64>> = labels.clone().map(|label| label.parse().ok()).collect();
    if let Some(numbers) = numbers.filter(|numbers| are_proportional(numbers, &positions)) {
        let clock = match are_seconds(outcome) {
            false => Clock::Plain,
            true if numbers[0] < LEAST_UNIX => Clock::Elapsed,
            true => Clock::Calendar,
        };
        return Some((clock, numbers));
    }
    // Dates that were not binned keep the user's spelling.
    let days = || Vec::from_iter(positions.iter().map(|days| (days * Unit::Day.seconds()).round()));
    let dates =
        if unit == Some(Unit::Day.plural()) { Some(days()) } else { unit.and(labels.map(date).collect()) };
    Some((Clock::Calendar, dates?))
}

/// Plain numbers are seconds if the bin was given in a unit of the clock.
fn are_seconds<O, F>(outcome: &Outcome<O, F>) -> bool {
    let unit = outcome.series.layout().time_unit.as_deref();
    unit == Some(Unit::Second.plural())
        || matches!(outcome.input.account.bin, Some(Bin::Calendar(_, unit)) if unit < Unit::Month)
}

/// A time that is a count of seconds, as people read it: "day 2, 12:00".
pub fn reading<O, F>(outcome: &Outcome<O, F>, label: &str) -> Option<String> {
    let seconds: f64 = label.parse().ok().filter(|_| are_seconds(outcome))?;
    let clock = if seconds < LEAST_UNIX { Clock::Elapsed } else { Clock::Calendar };
    Some(
        clock.label(
            seconds,
            Bin::Calendar(1, if seconds % 60.0 == 0.0 { Unit::Minute } else { Unit::Second }),
        ),
    )
}

/// What to do about times without a unit, if their bins look like whole minutes.
pub fn advice<O, F>(outcome: &Outcome<O, F>) -> Option<String> {
    let Bin::Width(width) = outcome.input.account.bin? else { return None };
    let period = Bin::round_period(width);
    (!are_seconds(outcome) && width >= 60.0 && period.length() == width).then(|| {
        format!("The file gives no unit for its times. If they are seconds, `bin={period}` says so, and the page shows days and hours.")
    })
}

/// The name of the user's column of times, where it has one, and the width of a bin.
pub fn title<O, F>(outcome: &Outcome<O, F>) -> String {
    let account = &outcome.input.account;
    let mut roles = account.columns.iter().flat_map(|columns| columns.split(','));
    let column = roles.find_map(|role| role.strip_prefix("time="));
    let column = column.filter(|name| name.chars().count() > 2 && name.starts_with(char::is_alphabetic));
    let mut letters = column.unwrap_or("time").chars();
    let name: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.take(40)).collect();
    let amount = |count: u32, unit: Unit| counted(count, unit.plural().trim_end_matches('s'), unit.plural());
    match account.bin {
        None => name,
        Some(Bin::Calendar(count, unit)) => format!("{name}, in bins of {}", amount(count, unit)),
        Some(width) if are_seconds(outcome) => format!("{name}, in bins of {width} seconds"),
        Some(width) => format!("{name} in the file's own unit, in bins of {width}"),
    }
}

/// All times of the series.
pub fn axis<O, F>(outcome: &Outcome<O, F>) -> Axis {
    axis_of(outcome, 0..outcome.series.layout().times.len())
}

/// The times with these indices, which may repeat.
pub fn axis_of<O, F>(outcome: &Outcome<O, F>, indices: impl IntoIterator<Item = usize>) -> Axis {
    let (all, indices) = (&outcome.series.layout().times, Vec::from_iter(indices));
    let times = Times {
        labels: indices.iter().map(|&index| all[index].label.clone()).collect(),
        positions: indices.iter().map(|&index| all[index].position).collect(),
        moments: moments(outcome)
            .map(|(clock, all)| (clock, indices.iter().map(|&index| all[index]).collect())),
        are_bins: outcome.input.account.bin.is_some(),
    };
    Axis::time(title(outcome), times)
}
