//! Single nodes' own jumps, each with its curve.

use blockshift::analyze::{Analysis, NodeEvent};
use blockshift::measure::{Direction, Quantity};
use blockshift::{Detector, Outcome};

use super::clock;
use super::parts::{Figure, Part};
use super::{tables, timeline};
use crate::analyze::node_events::table;
use crate::figure::{Axis, Chart, Style, Trace};
use crate::words::shortened;

/// The table has the rest.
const MOST_DRAWN: usize = 18;

pub fn parts(outcome: &Outcome<Detector, Analysis>) -> Vec<Part<'static>> {
    let (events, quantity) = (&outcome.findings.node_events, Quantity::of(&outcome.series));
    if events.is_empty() {
        return Vec::new();
    }
    let panel = |event: &NodeEvent| {
        let way = event.direction.map_or("", |way| if way == Direction::Out { ", out," } else { ", in," });
        let name = timeline::activity_name(quantity);
        let chart = Chart::new(clock::axis(outcome), Axis::linear(name).including(0.0))
            .title(format!("{}{way} at {}", shortened(&event.name, 28), shortened(&event.time, 24)))
            .height(80.0)
            .trace(Trace::new("", Style::Area, event.strengths.iter().copied()));
        event
            .times
            .into_iter()
            .zip([event.before, event.after])
            .map(|side| timeline::mean("", side))
            .fold(chart, Chart::trace)
    };
    let caption = "Each node is judged against its own variation, and the most important come first. The dashed lines are \
                   its means before and after the jump.";
    let curves = Figure::small("node-events", Vec::from_iter(events.iter().take(MOST_DRAWN).map(panel)));
    vec![
        curves.captioned("Nodes that jump", caption).into(),
        tables::named("All such jumps", &table(&outcome.findings), "node-jumps").into(),
    ]
}
