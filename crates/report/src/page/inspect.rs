//! The page of `inspect`.

use blockshift::Outcome;
use blockshift::inspect::{InspectOptions, Inspection, UnitSize};
use maud::html;

use super::clock;
use super::lookup::Lookup;
use super::methods::Methods;
use super::parts::{self, Figure};
use super::{Illustrated, Page, Section};
use crate::figure::{Axis, Chart, Style, Trace};
use crate::input::{self, tidying};

impl Illustrated for Outcome<InspectOptions, Inspection> {
    fn page(&self) -> Page<'_> {
        let Inspection { names, sizes, .. } = &self.findings;
        let style = if self.input.units > self.input.snapshots { Style::Dots } else { Style::Area };
        let chart = |title: &str, count: fn(&UnitSize) -> f64| {
            let times = clock::axis_of(self, sizes.iter().map(|size| size.index));
            let trace = Trace::new("", style, sizes.iter().map(count).enumerate());
            Chart::new(times, Axis::whole(title).including(0.0))
                .title(title)
                .height(120.0)
                .trace(trace)
                .zooming()
        };
        let charts = [chart("Edges", |size| size.edges as f64), chart("Nodes", |size| size.nodes as f64)];
        let caption = "A node counts where it has a tie.";
        let sections = [
            Section::new(
                "Timeline",
                [Figure::wide("sizes", charts).captioned("The size of each network", caption)],
            ),
            Lookup::over_time(self).section(),
            Section::new("Names", [parts::names(&html! { "In order" }, names.iter().map(String::as_str))]),
        ];
        let findings = [input::size(&self.input)].into_iter().chain(tidying(&self.input)).collect();
        Page::new("inspect", self, findings, sections, &Methods::default())
    }
}
