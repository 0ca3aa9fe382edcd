//! What a column of times holds, and where each lies.

use foldhash::HashMap;

use super::date::{Date, time_of_day};
use crate::TimeFormat::{self, DayFirst, MonthFirst, YearFirst};
use crate::error::{ErrorKind, ReadError, Result, quoted};
use crate::labels::Labels;

/// Unix times from 1973 to 2100. Counts of anything else rarely lie here.
const UNIX_SECONDS: std::ops::Range<f64> = 1e8..4.1e9;

/// The kinds of time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scale {
    /// Any numbers; seconds, where a period is asked for.
    Numbers,
    /// Numbers that count from 1970, so many to the second.
    Unix(f64),
    /// Dates, placed in seconds since 1970, and read in this order where they leave it open.
    Dates(TimeFormat),
    /// Names, placed at 0, 1, 2…
    Labels,
}

/// A refusal, and the label at fault.
pub type Fault = (usize, ReadError);

/// The scale of the labels, and the value of each on it.
pub fn place(labels: &Labels, format: Option<TimeFormat>) -> Result<(Scale, Vec<f64>), Fault> {
    let is_mostly = |test: &dyn Fn(&str) -> bool| {
        2 * labels.iter().take(1000).filter(|&l| test(l)).count() > labels.len().min(1000)
    };
    let is_compact = |label| Date::compact(label).and_then(|date| date.seconds(YearFirst)).is_some();
    match format {
        Some(TimeFormat::Labels) => Ok((Scale::Labels, in_order_of_file(labels))),
        Some(TimeFormat::Numbers) => Ok((Scale::Numbers, each(labels, "a number", number)?)),
        _ if labels.iter().all(is_compact) => dates(labels, format, Date::compact),
        _ if is_mostly(&|label| number(label).is_some()) => {
            let values = each(labels, "a number", number)?;
            Ok((unix_scale(&values).map_or(Scale::Numbers, Scale::Unix), values))
        }
        _ if is_mostly(&|label| Date::parse(label).is_some()) => dates(labels, format, Date::parse),
        _ => Ok((Scale::Labels, counted(labels).unwrap_or_else(|| in_order_of_file(labels)))),
    }
}

/// A plain number, or a time of day in seconds.
pub fn number(label: &str) -> Option<f64> {
    let value = fast_float2::parse::<f64, _>(label).ok().or_else(|| Some(time_of_day(label)?.0))?;
    // Adding zero turns -0 into 0.
    value.is_finite().then_some(value + 0.0)
}

/// How many ticks make a second, if most of the values look like Unix times.
pub fn unix_scale(values: &[f64]) -> Option<f64> {
    let fits = |ticks: f64| values.iter().filter(|&&value| UNIX_SECONDS.contains(&(value / ticks))).count();
    [1.0, 1e3, 1e6, 1e9].into_iter().find(|&ticks| 2 * fits(ticks) > values.len())
}

fn each(labels: &Labels, kind: &str, value: impl Fn(&str) -> Option<f64>) -> Result<Vec<f64>, Fault> {
    let refusal = |label| {
        let hint = "correct it, choose another column with --columns time=…, or take times as names with --times labels";
        ErrorKind::Malformed.error(format!("the time {} is not {kind}", quoted(label)), hint)
    };
    labels.iter().enumerate().map(|(id, label)| value(label).ok_or_else(|| (id, refusal(label)))).collect()
}

fn dates(
    labels: &Labels,
    format: Option<TimeFormat>,
    parse: fn(&str) -> Option<Date>,
) -> Result<(Scale, Vec<f64>), Fault> {
    let read = |order| each(labels, "a date like the others", |label| parse(label)?.seconds(order));
    if format.is_some() || labels.iter().all(|label| parse(label).is_none_or(|date| date.is_settled())) {
        let order = format.unwrap_or(YearFirst);
        return Ok((Scale::Dates(order), read(order)?));
    }
    let (mut readings, mut faults) = (Vec::new(), Vec::new());
    for order in [DayFirst, MonthFirst, YearFirst] {
        match read(order) {
            Ok(values) => readings.push((order, values)),
            Err(fault) => faults.push(fault),
        }
    }
    let Some((order, values)) = readings.pop() else {
        // The order that went furthest is the likeliest.
        faults.sort_by_key(|fault| fault.0);
        return Err(faults.swap_remove(faults.len() - 1));
    };
    let differs = |id: &usize| readings.iter().any(|(_, other)| other[*id] != values[*id]);
    let Some(id) = (0..values.len()).find(differs) else { return Ok((Scale::Dates(order), values)) };
    let found = format!(
        "the date {} can be read in more than one order, and no row settles which",
        quoted(labels.get(id))
    );
    let third = if order == YearFirst { ", --times year-first" } else { "" };
    Err((
        id,
        ErrorKind::Ambiguous.error(found, format!("say --times day-first{third} or --times month-first")),
    ))
}

fn in_order_of_file(labels: &Labels) -> Vec<f64> {
    let mut ranks = HashMap::default();
    let rank = |label| {
        let next = ranks.len() as f64;
        *ranks.entry(label).or_insert(next)
    };
    labels.iter().map(rank).collect()
}

/// The ranks of labels such as `week 2` and `week 10`, which differ in one whole number only.
fn counted(labels: &Labels) -> Option<Vec<f64>> {
    fn split(label: &str) -> Option<((&str, &str), u64)> {
        let (before, rest) = label.split_at(label.find(|c: char| c.is_ascii_digit())?);
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        Some(((before, after), rest[..rest.len() - after.len()].parse().ok()?))
    }
    let pattern = split(labels.iter().next()?)?.0;
    let key = |label| split(label).filter(|parts| parts.0 == pattern).map(|parts| (parts.1, label));
    let keys: Vec<(u64, &str)> = labels.iter().map(key).collect::<Option<_>>()?;
    let mut sorted = keys.clone();
    sorted.sort_unstable();
    sorted.dedup();
    Some(keys.iter().map(|key| sorted.partition_point(|other| other < key) as f64).collect())
}
