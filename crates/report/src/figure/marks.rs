//! What a chart shows beside its data.

use maud::{Markup, html};

use super::axis::Scale;
use super::colour::{MUTED, VERMILION, WINE};
use super::text::{self, Anchor, px};
use super::{Canvas, Style, Trace, legend, line, rectangle};

const BADGE_RADIUS: f64 = 9.0;
const BADGE_PITCH: f64 = 2.0 * BADGE_RADIUS + 1.5;
const BADGE_ROWS: usize = 2;
/// Intervals lie in a strip of this height, between the badges and the plot.
const INTERVAL: f64 = 5.0;
/// A pale vermilion.
const SHADE: &str = "#eeb48a";

/// What an event is, which decides how it looks.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Sign {
    /// A change that a test proves: a solid line under a filled disc.
    #[default]
    Proven,
    /// A turning point that no test backs: a dotted line under a hollow disc.
    Unproven,
    /// A passing event: a dot on the point at this height.
    Outlier(f64),
}

impl Sign {
    pub(super) fn colour(self) -> &'static str {
        match self {
            Self::Proven => VERMILION,
            Self::Unproven => MUTED,
            Self::Outlier(_) => WINE,
        }
    }

    pub(super) fn dashes(self) -> Option<&'static str> {
        (self == Self::Unproven).then_some("2 3")
    }

    pub(super) fn disc(self, [x, y]: [f64; 2], radius: f64) -> Markup {
        let (is_hollow, rim) = (self == Self::Unproven, self.colour());
        html! {
            circle.hollow[is_hollow] cx=(px(x)) cy=(px(y)) r=(radius) fill=(if is_hollow { "#fff" } else { rim })
                stroke=(rim) stroke-width="1.4" {}
        }
    }
}

/// Something that happened at one value of x.
#[derive(Debug, Clone, Default)]
pub struct Event {
    /// Where it happened.
    pub at: f64,
    /// Where it may have happened, which is drawn as a bar above the plot.
    pub interval: [f64; 2],
    /// What it is.
    pub sign: Sign,
    /// Its number, for a badge above its line. A line without one has no entry in the legend.
    pub badge: String,
    /// What hovering shows.
    pub tip: String,
    /// The id of the element of the page that a click opens.
    pub target: Option<String>,
}

impl Event {
    fn has_interval(&self) -> bool {
        self.interval[0] < self.interval[1]
    }

    /// Its `shapes` with its tip and, on a page, its link.
    pub(super) fn linked(&self, shapes: &Markup, canvas: Canvas) -> Markup {
        let mark = html! { g.event { (text::tip(&self.tip)) (shapes) } };
        match self.target.as_ref().filter(|_| canvas.interactive) {
            // The arrow keys reach it, so that Tab need not stop at each.
            Some(target) => html! { a href={ "#" (target) } tabindex="-1" { (mark) } },
            None => mark,
        }
    }
}

/// The legend's entries for the marks that these events have.
pub fn key(events: &[Event]) -> impl Iterator<Item = Trace> {
    let entry = |name: &str, sign: Sign| legend::entry(name, Style::Sign(sign), sign.colour());
    let numbered = |sign: Sign| events.iter().any(|event| event.sign == sign && !event.badge.is_empty());
    let outlier = events.iter().find(|event| matches!(event.sign, Sign::Outlier(_)));
    [
        numbered(Sign::Proven).then(|| entry("Proven change", Sign::Proven)),
        events.iter().any(Event::has_interval).then(|| legend::entry("Its interval", Style::Bars, SHADE)),
        numbered(Sign::Unproven).then(|| entry("Turning point, not proven", Sign::Unproven)),
        outlier.map(|event| entry("Outlier", event.sign)),
        (events.iter().filter(|event| !event.badge.is_empty()).count() > 1)
            .then(|| legend::entry("Numbers rank the events by size", Style::Dots, "none")),
    ]
    .into_iter()
    .flatten()
}

/// The row of each event's badge, from the plot upwards. None if earlier ones leave it no room.
fn rows(events: &[Event], x: &Scale) -> Vec<Option<usize>> {
    let mut taken = [const { Vec::<f64>::new() }; BADGE_ROWS];
    let row = |event: &Event| {
        let at = x.at(event.at);
        let is_free = |row: &Vec<f64>| row.iter().all(|other| (at - other).abs() >= BADGE_PITCH);
        let row = taken.iter().position(is_free).filter(|_| !event.badge.is_empty())?;
        taken[row].push(at);
        Some(row)
    };
    events.iter().map(row).collect()
}

/// The room above a chart that its events take.
pub fn headroom(events: &[Event], x: &Scale) -> f64 {
    rows(events, x).into_iter().flatten().max().map_or(0.0, |row| INTERVAL + (row + 1) as f64 * BADGE_PITCH)
}

/// The marks, the most important on top. A badge without room shrinks to a dot.
pub fn events(events: &[Event], x: &Scale, y: &Scale, canvas: Canvas) -> Markup {
    let [bottom, top] = y.pixels;
    let draw = |(event, row): (&Event, Option<usize>)| {
        let (at, sign) = (x.at(event.at), event.sign);
        let middle = row.map_or(top, |row| top - INTERVAL - (row as f64 + 0.5) * BADGE_PITCH);
        let ink = if sign == Sign::Proven { "#fff" } else { MUTED };
        let shapes = html! {
            @if let Sign::Outlier(value) = sign { (sign.disc([at, y.at(value)], 3.5)) } @else {
                g stroke-dasharray=[sign.dashes()] { (line([at, middle], [at, bottom], sign.colour())) }
                @if canvas.interactive { (rectangle([at - 2.0, at + 2.0], y.pixels, "transparent", None)) }
                @if !event.badge.is_empty() { (sign.disc([at, middle], row.map_or(2.5, |_| BADGE_RADIUS - 0.5))) }
                @if row.is_some() {
                    g font-weight="bold" font-size="11" { (text::label([at, middle - 0.3], Anchor::Middle, ink, &event.badge)) }
                }
            }
        };
        event.linked(&shapes, canvas)
    };
    let mut marks = Vec::from_iter(events.iter().zip(rows(events, x)));
    // The line of a higher badge passes under the lower ones.
    marks.sort_by_key(|&(event, row)| (matches!(event.sign, Sign::Outlier(_)), row.map(std::cmp::Reverse)));
    html! {
        @for event in events.iter().filter(|event| event.has_interval()) {
            (rectangle(event.interval.map(|end| x.at(end)), [top - INTERVAL, top], SHADE, None))
        }
        @for mark in marks { (draw(mark)) }
    }
}
