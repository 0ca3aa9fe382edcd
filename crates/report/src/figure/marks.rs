//! What a chart shows beside its data.

use maud::{Markup, html};

use super::axis::Scale;
use super::colour::VERMILION;
use super::text::{self, Anchor};
use super::{Canvas, line, px, rectangle};

const BADGE_RADIUS: f64 = 9.5;
/// The room above a chart that its events' badges take.
pub const BADGE_ROW: f64 = 2.0 * BADGE_RADIUS + 4.0;

/// Something that happened at one value of x, drawn as a vertical line.
#[derive(Debug, Clone, Default)]
pub struct Event {
    /// Where it happened.
    pub at: f64,
    /// Where it may have happened; shaded.
    pub interval: [f64; 2],
    /// A few characters for a badge above the line; no badge if empty.
    pub badge: String,
    /// What hovering shows.
    pub tip: String,
    /// The id of the element of the page that a click opens.
    pub target: Option<String>,
}

/// The intervals, which go under the data.
pub fn intervals(events: &[Event], x: &Scale, y: &Scale) -> Markup {
    html! {
        g fill-opacity="0.13" {
            @for event in events.iter().filter(|event| event.interval[0] < event.interval[1]) {
                (rectangle(event.interval.map(|end| x.at(end)), y.pixels, VERMILION, None))
            }
        }
    }
}

/// The lines and badges. A badge that would cover the one before it shrinks to a dot below them.
pub fn events(events: &[Event], x: &Scale, y: &Scale, canvas: Canvas) -> Markup {
    let ([bottom, top], mut free_from) = (y.pixels, 0.0);
    let draw = |event: &Event| {
        let (at, middle) = (x.at(event.at), top - BADGE_RADIUS - 3.0);
        let has_badge = !event.badge.is_empty() && at - BADGE_RADIUS >= free_from;
        free_from = if has_badge { at + BADGE_RADIUS } else { free_from };
        let mark = html! {
            g.event {
                (text::tip(&event.tip))
                (line([at, if has_badge { middle } else { top }], [at, bottom], VERMILION))
                @if canvas.interactive { (rectangle([at - 3.0, at + 3.0], y.pixels, "transparent", None)) }
                @if has_badge {
                    circle cx=(px(at)) cy=(px(middle)) r=(BADGE_RADIUS) fill=(VERMILION) {}
                    g font-weight="bold" font-size="11" {
                        (text::label([at, middle - 0.3], Anchor::Middle, "#fff", &event.badge))
                    }
                } @else if !event.badge.is_empty() {
                    circle cx=(px(at)) cy=(px(top)) r="2.5" fill=(VERMILION) {}
                }
            }
        };
        match event.target.as_ref().filter(|_| canvas.interactive) {
            Some(target) => html! { a href={ "#" (target) } { (mark) } },
            None => mark,
        }
    };
    html! { @for mark in events.iter().map(draw) { (mark) } }
}
