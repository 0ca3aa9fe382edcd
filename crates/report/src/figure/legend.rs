//! The key to a figure's marks.

use maud::{Markup, html};

use super::colour::{INK, MUTED};
use super::text::{self, Anchor, LINE};
use super::{Style, Trace};

const SAMPLE: f64 = 24.0;

/// An entry for something that is no trace.
pub fn entry(name: impl Into<String>, style: Style, colour: &'static str) -> Trace {
    Trace::new(name, style, [(0.0, 0.0)]).colour(colour)
}

/// The entries that have a name, in as many rows as they need, and their height.
pub fn draw<'a>(
    entries: impl IntoIterator<Item = &'a Trace>,
    [left, right]: [f64; 2],
    top: f64,
) -> (Markup, f64) {
    let (mut drawn, mut x, mut y) = (Vec::new(), left, top + LINE / 2.0);
    for trace in entries.into_iter().filter(|trace| !trace.name.is_empty()) {
        let name = text::fitted(&trace.name, right - left - SAMPLE);
        let width = SAMPLE + text::width(&name);
        if x > left && x + width > right {
            (x, y) = (left, y + LINE);
        }
        drawn.push(trace.key([x, y], trace.colour.unwrap_or(MUTED)));
        drawn.push(text::label([x + SAMPLE, y], Anchor::Start, INK, &name));
        x += width + 14.0;
    }
    let height = if drawn.is_empty() { 0.0 } else { y + LINE / 2.0 - top };
    (html! { @for part in drawn { (part) } }, height)
}
