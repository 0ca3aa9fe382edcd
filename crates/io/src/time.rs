//! From the labels in a time column to the times of a series.

mod date;
mod scale;

use blockshift_network::Time;
use blockshift_network::binning::{Bin, Unit};

use self::date::Date;
pub use self::scale::{Fault, unix_scale};
use self::scale::{Scale, number};
use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::labels::Labels;
use crate::{Account, ReadOptions, TimeFormat, limits};

/// At most this share of the records, at either end, can be strays.
const STRAY_SHARE: f64 = 0.01;
/// Up to this many distinct times are taken as snapshots, however thin.
const FEW_TIMES: usize = 60;
/// With fewer records per node and time than this, a time is a moment and not a network.
const THIN: f64 = 0.25;
/// A chosen width aims at two records per node and bin, within this range of bins.
const CHOSEN_BINS: (f64, f64) = (30.0, 200.0);

pub fn is_date(text: &str) -> bool {
    Date::parse(text).is_some()
}

pub fn is_clock(text: &str) -> bool {
    date::time_of_day(text).is_some()
}

/// The times of a series, and the place in them of each label that was kept.
pub struct Timeline {
    pub times: Vec<Time>,
    pub unit: Option<String>,
    pub place_of: Vec<Option<u32>>,
}

/// Labels placed on a line.
pub struct Axis<'a> {
    labels: &'a Labels,
    scale: Scale,
    values: Vec<f64>,
    /// The labels that are kept, in time order.
    kept: Vec<u32>,
}

impl<'a> Axis<'a> {
    pub fn new(labels: &'a Labels, format: Option<TimeFormat>) -> Result<Self, Fault> {
        let (scale, values) = scale::place(labels, format)?;
        let mut sorted: Vec<(f64, u32)> = values.iter().copied().zip(0..).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(Self { labels, scale, values, kept: sorted.into_iter().map(|(_, id)| id).collect() })
    }

    pub fn is_labels(&self) -> bool {
        self.scale == Scale::Labels
    }

    fn is_dates(&self) -> bool {
        matches!(self.scale, Scale::Dates(_))
    }

    fn value(&self, id: u32) -> f64 {
        self.values[id as usize]
    }

    fn label(&self, id: u32) -> &str {
        self.labels.get(id as usize)
    }

    /// How many values make a second, if they are on the calendar.
    fn ticks(&self) -> Option<f64> {
        match self.scale {
            Scale::Unix(ticks) => Some(ticks),
            Scale::Dates(_) => Some(1.0),
            Scale::Numbers | Scale::Labels => None,
        }
    }

    /// Keeps the times from `--from` to `--to`.
    pub fn restrict(&mut self, options: &ReadOptions) -> Result<()> {
        let (Some(&first), Some(&last)) = (self.kept.first(), self.kept.last()) else { return Ok(()) };
        let from =
            options.from.as_ref().map_or(Ok(f64::MIN), |text| self.extent(text).map(|extent| extent.0))?;
        let to = options.to.as_ref().map_or(Ok(f64::MAX), |text| self.extent(text).map(|extent| extent.1))?;
        self.kept.retain(|&id| (from..=to).contains(&self.values[id as usize]));
        if self.kept.is_empty() {
            let hint = format!("the times run from {} to {}", self.label(first), self.label(last));
            return Err(ErrorKind::Options.error("nothing lies between --from and --to", hint));
        }
        Ok(())
    }

    /// The first and the last value that a bound covers.
    fn extent(&self, text: &str) -> Result<(f64, f64)> {
        let on_calendar = |ticks: f64| {
            let order = if let Scale::Dates(order) = self.scale { order } else { TimeFormat::YearFirst };
            let year = Date::parse(&format!("{text}-01")).filter(|_| text.len() == 4);
            let date = year.or_else(|| Date::parse(text)).or_else(|| Date::compact(text))?;
            let (start, unit) =
                (date.seconds(order)?, if year.is_some() { Unit::Year } else { date.precision });
            let period = Bin::Calendar(1, unit);
            Some((start * ticks, (period.start(period.position(start) + 1.0) * ticks).next_down()))
        };
        let value = match self.scale {
            Scale::Labels => self.labels.iter().position(|label| label == text).map(|id| self.values[id]),
            Scale::Dates(_) => None,
            Scale::Numbers | Scale::Unix(_) => number(text),
        };
        self.ticks().and_then(on_calendar).or(value.map(|value| (value, value))).ok_or_else(|| {
            let hint = format!("write it like {}", quoted(self.labels.get(0)));
            ErrorKind::Options.error(format!("{} is not one of this input's times", quoted(text)), hint)
        })
    }

    /// Drops the few records whose dates lie further from all others than those others span.
    pub fn drop_strays(&mut self, records: &[u32], options: &ReadOptions, account: &mut Account) {
        let Some(ticks) = self.ticks() else { return };
        let count = |ids: &[u32]| ids.iter().map(|&id| u64::from(records[id as usize])).sum::<u64>();
        let allowance = (STRAY_SHARE * count(&self.kept) as f64) as u64;
        let mut seen = [0, 0];
        let mut is_core = |end: usize, id: u32| {
            seen[end] += count(&[id]);
            seen[end] > allowance
        };
        let low = self.kept.iter().position(|&id| is_core(0, id));
        let (Some(low), Some(high)) = (low, self.kept.iter().rposition(|&id| is_core(1, id))) else { return };
        let at = |place: usize| self.value(self.kept[place]);
        let span = at(high) - at(low);
        let follows_gap = |&place: &usize| span > 0.0 && at(place) - at(place - 1) > span;
        let start = (1..=low).rfind(follows_gap).filter(|_| options.from.is_none()).unwrap_or(0);
        let end = (high + 1..self.kept.len()).find(follows_gap).filter(|_| options.to.is_none());
        let end = end.unwrap_or(self.kept.len());
        for (strays, option) in [(&self.kept[..start], "--from"), (&self.kept[end..], "--to")] {
            if let Some(&id) = strays.first() {
                let (count, day) = (count(strays), Unit::Day.label(self.value(id) / ticks));
                account.note(format!(
                    "Left out {count} records with stray dates such as {day}; {option} can keep them."
                ));
            }
        }
        self.kept = self.kept[start..end].to_vec();
    }

    /// A round width, if the times are those of single events rather than of networks.
    pub fn width_for_events(&self, records: &[u32], nodes: usize) -> Option<Bin> {
        let distinct = self.kept.chunk_by(|&a, &b| self.value(a) == self.value(b)).count();
        let total: f64 = self.kept.iter().map(|&id| f64::from(records[id as usize])).sum();
        let span = self.value(*self.kept.last()?) - self.value(self.kept[0]);
        let per_time = total / distinct as f64;
        let are_frames = self.scale == Scale::Numbers && span + 1.0 == distinct as f64 && per_time >= 10.0;
        let is_thin = per_time < (THIN * nodes as f64).max(2.0);
        if self.is_labels() || distinct <= FEW_TIMES || !is_thin || are_frames || !span.is_normal() {
            return None;
        }
        let width = span / (total / (2.0 * nodes as f64)).clamp(CHOSEN_BINS.0, CHOSEN_BINS.1);
        Some(self.ticks().map_or_else(|| Bin::round_number(width), |ticks| Bin::round_period(width / ticks)))
    }

    /// The distinct times or, with a width, the bins that hold anything.
    pub fn timeline(&self, bin: Option<Bin>, account: &mut Account) -> Result<Timeline> {
        let unit = self.unit(bin)?;
        let position = |id: u32| match bin {
            Some(bin @ Bin::Calendar(..)) => bin.position(self.value(id) / self.ticks().unwrap_or(1.0)),
            Some(bin) => bin.position(self.value(id)),
            None if self.is_dates() => self.value(id) / Unit::Day.seconds(),
            None => self.value(id),
        };
        let (mut times, mut place_of) = (Vec::new(), vec![None; self.values.len()]);
        let mut rest = &self.kept[..];
        while let Some(&first) = rest.first() {
            let here = position(first);
            let members;
            (members, rest) = rest.split_at(rest.partition_point(|&id| position(id) <= here).max(1));
            members.iter().for_each(|&id| place_of[id as usize] = Some(times.len() as u32));
            times.push(Time { label: self.name(members, here, bin), position: here });
            limits::SNAPSHOTS.check(times.len())?;
        }
        if self.is_labels() && times.len() > 1 {
            let order = some_of(times.iter().map(|time| &time.label));
            account.note(format!("The times are names, taken in this order: {order}."));
        }
        account.bin = bin;
        Ok(Timeline { times, unit: unit.map(|unit| unit.plural().to_owned()), place_of })
    }

    /// The unit of positions, where it is known.
    fn unit(&self, bin: Option<Bin>) -> Result<Option<Unit>> {
        match (bin, self.scale) {
            (Some(Bin::Width(width)), Scale::Dates(_)) => Err(ErrorKind::Options.error(
                format!("the times are dates, so --bin {width} needs a unit"),
                format!("write --bin {width}d for days, or use s, m, h, w, mo or y"),
            )),
            (Some(bin @ Bin::Calendar(_, unit)), Scale::Labels | Scale::Numbers)
                if self.is_labels() || unit >= Unit::Month =>
            {
                let found =
                    format!("--bin {bin} needs dates, but the times are like {}", quoted(self.labels.get(0)));
                Err(ErrorKind::Options.error(found, "give --bin a plain number"))
            }
            (Some(Bin::Calendar(_, unit)), _) => Ok(Some(unit)),
            (None, Scale::Dates(_)) => Ok(Some(Unit::Day)),
            (_, Scale::Unix(1.0)) => Ok(Some(Unit::Second)),
            _ => Ok(None),
        }
    }

    /// A bin's start, or else the user's own spelling.
    fn name(&self, members: &[u32], position: f64, bin: Option<Bin>) -> String {
        match bin {
            Some(bin @ Bin::Calendar(_, unit)) if self.ticks().is_some() => unit.label(bin.start(position)),

            Some(_) if self.is_labels() => self.label(members[0]).to_owned(),
            Some(bin) => bin.start(position).to_string(),
            None => {
                let spellings = members.iter().map(|&id| self.label(id));
                spellings.min_by_key(|label| (label.len(), *label)).unwrap_or_default().to_owned()
            }
        }
    }
}
