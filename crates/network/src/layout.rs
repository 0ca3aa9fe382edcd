//! Where each unit of a series sits: its time, and for a cohort its subject, group and stratum.

use std::cmp::Ordering;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One of the series' distinct times.
#[derive(Debug, Clone, PartialEq)]
pub struct Time {
    /// The user's own spelling.
    pub label: String,
    /// Its place on the time axis, in the layout's `time_unit`.
    pub position: f64,
}

/// How the units came about, which decides what may be permuted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    /// One network per time.
    #[default]
    Snapshots,
    /// Short stretches of one recording. A unit covers the times from its own up to the next unit's.
    Recording,
    /// Batches of independent samples, one or more per time.
    Replicates,
    /// One scan per unit. Times may tie, and a subject may come back.
    Cohort,
}

/// A categorical label of every unit, or of every node.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Factor {
    /// The distinct labels, sorted.
    pub levels: Vec<String>,
    /// Each one's place in `levels`.
    pub codes: Vec<u32>,
}

impl Factor {
    /// Encodes one label per unit.
    pub fn new(labels: &[impl AsRef<str>]) -> Self {
        let mut levels: Vec<String> = labels.iter().map(|label| label.as_ref().to_owned()).collect();
        levels.sort_unstable();
        levels.dedup();
        let code = |label: &str| levels.partition_point(|level| level.as_str() < label) as u32;
        Self { codes: labels.iter().map(|label| code(label.as_ref())).collect(), levels }
    }

    /// Whether it has a valid code for each of so many.
    pub(crate) fn fits(&self, count: usize) -> bool {
        codes_fit(&self.codes, count, self.levels.len())
    }
}

/// A number per unit whose effect is removed before testing, such as head motion.
#[derive(Debug, Clone, PartialEq)]
pub struct Covariate {
    /// The column it came from.
    pub name: String,
    /// One finite value per unit.
    pub values: Vec<f64>,
}

/// The times of a series, and what is known about each unit.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Layout {
    /// The distinct times, in increasing order. Every reported index refers to this list.
    pub times: Vec<Time>,
    /// What a difference of 1 in position means ("days"), where that is known.
    pub time_unit: Option<String>,
    /// Each unit's place in `times`; never decreasing.
    pub time_of: Vec<u32>,
    /// How the units came about.
    pub sampling: Sampling,
    /// Who was scanned.
    pub subject: Option<Factor>,
    /// The groups to compare.
    pub group: Option<Factor>,
    /// Units are only exchanged within a stratum, such as a site.
    pub stratum: Option<Factor>,
    /// Effects to remove.
    pub covariates: Vec<Covariate>,
}

impl Layout {
    /// One unit at each of the `times`.
    pub fn of_times(times: Vec<Time>) -> Self {
        Self { time_of: (0..times.len() as u32).collect(), times, ..Self::default() }
    }

    /// One unit at each of the times 0, 1, 2…
    pub fn numbered(count: usize) -> Self {
        Self::of_times((0..count).map(|t| Time { label: t.to_string(), position: t as f64 }).collect())
    }

    /// The time of a unit.
    pub fn time(&self, unit: usize) -> &Time {
        &self.times[self.time_of[unit] as usize]
    }

    /// The indices of the times that a user means: a label, a number, or an ISO date, which may be a whole year or month.
    /// One that falls between two times gives an empty range at the later. None if it cannot be compared with the labels.
    pub fn times_at(&self, time: &str) -> Option<Range<usize>> {
        if let Some(index) = self.times.iter().position(|own| own.label == time) {
            return Some(index..index + 1);
        }
        let number = |text: &str| text.parse::<f64>().ok();
        let compare = |Time { label, .. }: &Time| match number(label).zip(number(time)) {
            Some((label, time)) => label.partial_cmp(&time),
            None => {
                let (label, start) = (in_full(label)?, in_full(time)?);
                Some(if label.starts_with(&start[..time.len()]) {
                    Ordering::Equal
                } else {
                    label.cmp(&start)
                })
            }
        };
        let order: Vec<Ordering> = self.times.iter().map(compare).collect::<Option<_>>()?;
        Some(order.partition_point(|own| own.is_lt())..order.partition_point(|own| own.is_le()))
    }

    /// The runs of units that share a time, in order.
    pub fn ties(&self) -> Vec<Range<usize>> {
        let mut end = 0;
        let runs = self.time_of.chunk_by(|a, b| a == b).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        runs.collect()
    }

    /// For each unit, the regular time steps since the first, counting those that have no snapshot. A step is
    /// the median gap. Gaps are rounded one by one, so that months of unequal length do not drift out of phase.
    pub fn ticks(&self) -> Vec<usize> {
        let gap = |unit: usize| self.time(unit).position - self.time(unit.saturating_sub(1)).position;
        let gaps = (0..self.time_of.len()).map(gap);
        let mut sorted: Vec<f64> = gaps.clone().filter(|&gap| gap > 0.0).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let mut tick = 0;
        let advance = |gap: f64| {
            if gap > 0.0 {
                let step = sorted[sorted.len() / 2].midpoint(sorted[(sorted.len() - 1) / 2]);
                tick += (gap / step).round().clamp(1.0, f64::from(u32::MAX)) as usize;
            }
            tick
        };
        gaps.map(advance).collect()
    }

    /// The layout of some of the units. The list of times stays whole, so indices keep their meaning.
    #[must_use]
    pub fn select(&self, units: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], units: &[usize]) -> Vec<T> {
            units.iter().map(|&unit| values[unit]).collect()
        }
        let factor =
            |factor: &Factor| Factor { levels: factor.levels.clone(), codes: pick(&factor.codes, units) };
        let covariate =
            |old: &Covariate| Covariate { name: old.name.clone(), values: pick(&old.values, units) };
        Self {
            times: self.times.clone(),
            time_unit: self.time_unit.clone(),
            time_of: pick(&self.time_of, units),
            sampling: self.sampling,
            subject: self.subject.as_ref().map(factor),
            group: self.group.as_ref().map(factor),
            stratum: self.stratum.as_ref().map(factor),
            covariates: self.covariates.iter().map(covariate).collect(),
        }
    }

    /// Whether times increase, and every list has one valid entry for each of the `units`.
    pub(crate) fn fits(&self, units: usize) -> bool {
        let mut factors = [&self.subject, &self.group, &self.stratum].into_iter().flatten();
        codes_fit(&self.time_of, units, self.times.len())
            && self.time_of.is_sorted()
            && self.times.iter().all(|time| time.position.is_finite())
            && self.times.is_sorted_by(|a, b| a.position < b.position)
            && factors.all(|factor| factor.fits(units))
            && self
                .covariates
                .iter()
                .all(|c| c.values.len() == units && c.values.iter().all(|v| v.is_finite()))
    }
}

/// The start of an ISO date or a part of one, to the second.
fn in_full(date: &str) -> Option<String> {
    const START: &str = "0000-01-01 00:00:00";
    let date = date.replace('T', " ");
    let fits = |(own, model): (char, char)| own == model || own.is_ascii_digit() && model.is_ascii_digit();
    let is_date = date.len() >= 4 && date.chars().zip(START.chars()).all(fits);
    is_date.then(|| format!("{date}{}", START.get(date.len()..).unwrap_or_default()))
}

fn codes_fit(codes: &[u32], count: usize, levels: usize) -> bool {
    codes.len() == count && codes.iter().all(|&code| (code as usize) < levels)
}
