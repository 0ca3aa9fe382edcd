//! Axes: from values to pixels, with ticks that do not collide.

mod clock;
mod spacing;

use blockshift::network::binning::Bin;
use maud::{Markup, html};
use serde_json::{Value, json};

use super::colour::{GREY, MUTED};
use super::line;
use super::text::{self, Anchor, number};
use crate::words::shortened;
pub use clock::{Clock, date};
use spacing::Spacing;
pub use spacing::{Times, are_proportional};

/// A longer label is cut short under an axis; hovering shows more of it.
const WIDEST_LABEL: f64 = 130.0;
const LABEL_GAP: f64 = 14.0;
const NARROWEST_GAP: f64 = 1.0;
/// The page has ticks for zooming in by a factor of 1, 2, 4 and so on, so many of them.
const ZOOM_LEVELS: i32 = 6;

#[derive(Debug, Clone)]
enum Kind {
    Linear,
    Whole,
    Log,
    Labelled(Vec<String>, Option<Spacing>),
}

/// One axis of a chart. It covers the data unless it is told otherwise.
#[derive(Debug, Clone)]
pub struct Axis {
    pub(super) title: String,
    kind: Kind,
    included: Vec<f64>,
    fixed: bool,
}

impl Axis {
    fn new(title: impl Into<String>, kind: Kind) -> Self {
        Self { title: title.into(), kind, included: Vec::new(), fixed: false }
    }

    /// Real numbers.
    pub fn linear(title: impl Into<String>) -> Self {
        Self::new(title, Kind::Linear)
    }

    /// Counts, with ticks at whole numbers only.
    pub fn whole(title: impl Into<String>) -> Self {
        Self::new(title, Kind::Whole)
    }

    /// Positive numbers on a logarithmic scale. Others are left out.
    pub fn log(title: impl Into<String>) -> Self {
        Self::new(title, Kind::Log)
    }

    /// Categories, at 0, 1, 2 and so on.
    pub fn labelled(title: impl Into<String>, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of_labels(title, labels.into_iter().map(Into::into).collect(), None)
    }

    /// Data still gives a time as its place: 0, 1, 2 and so on.
    pub(crate) fn time(title: impl Into<String>, mut times: Times) -> Self {
        Self::of_labels(title, std::mem::take(&mut times.labels), Spacing::new(times))
    }

    fn of_labels(title: impl Into<String>, labels: Vec<String>, spacing: Option<Spacing>) -> Self {
        let end = labels.len().max(1) as f64 - 0.5;
        Self::new(title, Kind::Labelled(labels, spacing)).between(-0.5, end)
    }

    pub(crate) fn name(&self) -> &str {
        &self.title
    }

    /// The axis along so many pixels, for a chart that the page draws itself.
    pub(crate) fn along(&self, length: f64) -> Scale<'_> {
        self.scale(std::iter::empty(), [0.0, length])
    }

    /// Also covers this value, such as 0.
    #[must_use]
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }

    /// Covers exactly this range. Points beyond it are drawn at its ends.
    #[must_use]
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { included: vec![low, high], fixed: true, ..self }
    }

    pub(super) fn holds(&self, value: f64) -> bool {
        self.transform(value).is_finite()
    }

    fn transform(&self, value: f64) -> f64 {
        match &self.kind {
            Kind::Log => value.log10(),
            Kind::Labelled(_, Some(spacing)) => spacing.position(value),
            _ => value,
        }
    }

    /// A value as hovering shows it. A place between two labels is named for the later.
    pub(super) fn describe(&self, value: f64) -> String {
        match &self.kind {
            Kind::Labelled(labels, _) => {
                labels.get((value + 0.5) as usize).map_or_else(String::new, |label| shortened(label, 60))
            }
            _ => format!("{}: {}", self.title, number(value)),
        }
    }

    pub(super) fn scale(&self, data: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Scale<'_> {
        let values = data.filter(|_| !self.fixed).chain(self.included.iter().copied());
        let [low, high] = extent(values.map(|value| self.transform(value))).unwrap_or([0.0, 1.0]);
        let is_flat = high - low <= 1e-9 * high.abs();
        let margin = match self.kind {
            _ if is_flat => (0.1 * high.abs()).max(1.0),
            _ if self.fixed => 0.0,
            _ => 0.05 * (high - low),
        };
        let starts_at_low = self.included.iter().any(|&value| self.transform(value) == low);
        Scale { axis: self, low: if starts_at_low { low } else { low - margin }, high: high + margin, pixels }
    }
}

/// The least and the greatest of the finite values.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let spans = values.filter(|value| value.is_finite()).map(|value| [value; 2]);
    spans.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// An axis laid along a stretch of pixels.
pub(crate) struct Scale<'a> {
    pub axis: &'a Axis,
    low: f64,
    high: f64,
    pub pixels: [f64; 2],
}

pub(crate) struct Tick {
    pub at: f64,
    pub label: String,
}

impl Scale<'_> {
    pub fn at(&self, value: f64) -> f64 {
        self.at_transformed(self.axis.transform(value))
    }

    /// The pixels of each stretch without data that takes enough room to be seen.
    pub fn gaps(&self) -> Vec<[f64; 2]> {
        let Kind::Labelled(_, Some(spacing)) = &self.axis.kind else { return Vec::new() };
        let ends =
            |&next: &usize| [1.5, 0.5].map(|back| self.at_transformed(spacing.position(next as f64) - back));
        spacing.gaps.iter().map(ends).filter(|[from, to]| to - from >= NARROWEST_GAP).collect()
    }

    fn at_transformed(&self, value: f64) -> f64 {
        let share = (value.max(self.low) - self.low) / (self.high - self.low);
        self.pixels[0] + share.min(1.0) * (self.pixels[1] - self.pixels[0])
    }

    /// Ticks whose labels stand side by side, and stay between `left` and `right`.
    pub fn ticks_across(&self, [left, right]: [f64; 2]) -> Vec<Tick> {
        let mut ticks = self.ticks(46.0);
        if let Kind::Labelled(..) = self.axis.kind {
            // The labels decide how much room they need, and coarser ones are no longer.
            let widest = ticks.iter().map(|tick| text::width(&tick.label)).fold(0.0, f64::max);
            ticks = self.ticks(widest + LABEL_GAP / 2.0);
        }
        let mut free_from = left;
        ticks.retain(|tick| {
            let half = text::width(&tick.label) / 2.0;
            let fits = tick.at - half >= free_from && tick.at + half <= right;
            free_from = if fits { tick.at + half + 4.0 } else { free_from };
            fits
        });
        ticks
    }

    /// Those ticks, hanging from the height `y`.
    pub fn ruler(&self, y: f64, room: [f64; 2]) -> Markup {
        html! {
            g.ruler data-place=(json!([text::px(y), room])) {
                @for tick in self.ticks_across(room) {
                    (line([tick.at, y], [tick.at, y + 4.0], GREY))
                    (text::label([tick.at, y + 14.0], Anchor::Middle, MUTED, &tick.label))
                }
            }
        }
    }

    /// What the page's script needs to zoom: the ends, and the ticks of each level as shares of the way between them.
    pub fn zoom(&self) -> Value {
        let level = |level: i32| {
            let length = 2_f64.powi(level) * (self.pixels[1] - self.pixels[0]);
            let ticks = Scale { pixels: [0.0, length], ..*self }.ticks_across([f64::MIN, f64::MAX]);
            let share = |at: f64| (1e5 * at / length).round() / 1e5;
            Vec::from_iter(ticks.into_iter().map(|tick| (share(tick.at), tick.label)))
        };
        json!({ "ends": self.pixels, "ticks": Vec::from_iter((0..ZOOM_LEVELS).map(level)) })
    }

    /// Ticks at round values, at least `spacing` pixels apart.
    pub fn ticks(&self, spacing: f64) -> Vec<Tick> {
        let least = (self.high - self.low) * spacing / (self.pixels[1] - self.pixels[0]).abs().max(1.0);
        let step = round_step(if matches!(self.axis.kind, Kind::Linear) { least } else { least.max(1.0) });
        let multiples = |low: f64, step: f64| {
            ((low / step - 1e-9).ceil() as i64..=(self.high / step + 1e-9).floor() as i64)
                .map(move |multiple| multiple as f64 * step)
        };
        let tick = |value: f64, label: String| Tick { at: self.at(value), label };
        match &self.axis.kind {
            Kind::Labelled(labels, times) => {
                let mut free_from = f64::MIN;
                let is_clear = |&place: &usize| {
                    let at = self.at(place as f64);
                    (at >= free_from).then(|| free_from = at + spacing).is_some()
                };
                let named = |place: usize| (place as f64, text::fitted(&labels[place], WIDEST_LABEL));
                let round = times.as_ref().and_then(|times| times.ticks(least));
                let ticks = round.unwrap_or_else(|| (0..labels.len()).filter(is_clear).map(named).collect());
                ticks.into_iter().map(|(place, label)| tick(place, label)).collect()
            }
            Kind::Log => {
                let factors: &[f64] = if least < 0.3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
                multiples(self.low.floor(), step)
                    .flat_map(|power| factors.iter().map(move |factor| factor * 10_f64.powf(power)))
                    .filter(|value| (self.low - 1e-9..=self.high + 1e-9).contains(&value.log10()))
                    .map(|value| tick(value, tick_label(value, value)))
                    .collect()
            }
            _ => multiples(self.low, step).map(|value| tick(value, tick_label(value, step))).collect(),
        }
    }
}

/// The first of 1, 2, 5, 10, 20 and so on, at any power of ten, that is at least `least`.
fn round_step(least: f64) -> f64 {
    Bin::round_number(least).length()
}

fn tick_label(value: f64, step: f64) -> String {
    let label = match step {
        _ if value == 0.0 => "0".to_owned(),
        1e9.. | ..1e-4 => format!("{:e}", value as f32),
        1e6.. => format!("{}M", (value / 1e6).round()),
        5e3.. => format!("{}k", (value / 1e3).round()),
        _ => format!("{value:.*}", (-(step.log10() + 1e-9).floor()).max(0.0) as usize),
    };
    label.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, data: &[f64]) -> Vec<String> {
        axis.scale(data.iter().copied(), [0.0, 200.0])
            .ticks(35.0)
            .into_iter()
            .map(|tick| tick.label)
            .collect()
    }

    fn axis(clock: Clock, moments: &[f64], are_bins: bool) -> Axis {
        let (labels, positions) = (moments.iter().map(f64::to_string).collect(), moments.to_vec());
        Axis::time("", Times { labels, positions, moments: Some((clock, moments.to_vec())), are_bins })
    }

    #[test]
    fn uneven_times_lie_where_they_are() {
        let ages = axis(Clock::Plain, &[1.0, 2.0, 4.0, 9.0, 21.0], false);
        let x = ages.along(200.0);
        assert!(((x.at(4.0) - x.at(0.0)) / (x.at(1.0) - x.at(0.0)) - 20.0).abs() < 1e-9);
        assert_eq!(labels(&ages, &[]), ["5", "10", "15", "20"]);
        assert!(x.gaps().is_empty());
    }

    #[test]
    fn a_night_takes_one_step_and_its_tick_moves_to_the_morning() {
        let hours =
            axis(Clock::Elapsed, &[9.0, 10.0, 11.0, 12.0, 33.0, 34.0, 35.0].map(|hour| 3600.0 * hour), true);
        assert_eq!(hours.along(80.0).gaps(), [[40.0, 50.0]]);
        assert_eq!(labels(&hours, &[]), ["day 1, 10:00", "day 1, 12:00", "day 2, 09:00", "day 2, 10:00"]);
    }

    #[test]
    fn weeks_have_their_ticks_on_the_first_of_a_month() {
        let mondays =
            Vec::from_iter((0..52).map(|week| date("2024-01-08").unwrap() + 604_800.0 * f64::from(week)));
        let weeks = axis(Clock::Calendar, &mondays, true);
        assert_eq!(labels(&weeks, &[]), ["2024-04", "2024-07", "2024-10"]);
        // The first of April is the twelfth Monday after the first.
        assert_eq!(weeks.along(520.0).ticks(100.0)[0].at, 125.0);
    }

    #[test]
    fn ticks_are_round_numbers_within_the_range() {
        assert_eq!(
            labels(&Axis::linear("").between(0.0, 1.0), &[]),
            ["0", "0.2", "0.4", "0.6", "0.8", "1.0"]
        );
        assert_eq!(labels(&Axis::linear("").including(0.0), &[31e3]), ["0", "10k", "20k", "30k"]);
        assert_eq!(labels(&Axis::whole(""), &[2.0, 3.0]), ["2", "3"]);
        assert_eq!(labels(&Axis::log(""), &[0.01, 0.0, 10.0]), ["0.01", "0.1", "1", "10"]);
        assert_eq!(labels(&Axis::whole(""), &[4.0, f64::NAN]), ["3", "4", "5"]);
    }
}
