//! The key to a figure's marks.

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::colour::{Colours, INK, MUTED};
use super::text::{self, Anchor, LINE};
use super::{Style, Trace};

const SAMPLE: f64 = 24.0;
const MOST_COMMUNITIES: usize = 12;

/// An entry for something that is no trace.
pub fn entry(name: impl Into<String>, style: Style, colour: &'static str) -> Trace {
    Trace::new(name, style, [(0.0, 0.0)]).colour(colour)
}

/// Entries for the largest communities among some `members`.
pub fn communities(
    members: impl Iterator<Item = Option<u32>>,
    colours: &Colours,
    style: Style,
) -> Vec<Trace> {
    let mut sizes = BTreeMap::<u32, usize>::new();
    members.flatten().for_each(|id| *sizes.entry(id).or_default() += 1);
    let mut ids = Vec::from_iter(sizes.keys().copied());
    ids.sort_by_key(|id| std::cmp::Reverse(sizes[id]));
    ids.truncate(MOST_COMMUNITIES);
    ids.sort_unstable();
    let named = |(place, id): (usize, u32)| {
        entry(
            format!("{}{}", if place == 0 { "Community " } else { "" }, colours.name(id)),
            style,
            colours.of(id),
        )
    };
    ids.into_iter().enumerate().map(named).collect()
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
