//! Who went from which community to which.

mod layout;
mod order;

use std::collections::BTreeMap;

use maud::html;

use super::colour::{GREY, INK, MUTED};
use super::text::{self, Anchor};
use super::{Axis, Canvas, Drawing, Picture, line};
use crate::words::counted;
use layout::{Layout, TOP};
use order::Flows;

const NARROWEST_COLUMN: f64 = 17.0;
/// Bounds the size of a plot, whatever the size of the series.
const MOST_BARS: usize = 1000;

/// The communities at one time.
#[derive(Debug, Clone)]
pub struct Stage<'a> {
    /// That time.
    pub label: String,
    /// Each node's community; none if it is absent.
    pub communities: &'a [Option<u32>],
}

/// A Sankey plot. If there is no room for all stages, it shows evenly spaced ones and says so.
#[derive(Debug, Clone)]
pub struct Sankey<'a> {
    /// The names of the nodes.
    pub names: &'a [String],
    /// The stages, in order.
    pub stages: Vec<Stage<'a>>,
}

impl Stage<'_> {
    fn sizes(&self) -> BTreeMap<u32, usize> {
        let mut sizes = BTreeMap::new();
        self.communities.iter().flatten().for_each(|&id| *sizes.entry(id).or_default() += 1);
        sizes
    }

    fn flows_to(&self, next: &Self) -> Flows {
        let mut flows = Flows::new();
        for (node, (&from, &to)) in (0..).zip(self.communities.iter().zip(next.communities)) {
            flows.entry([from, to]).or_default().push(node);
        }
        flows.remove(&[None, None]);
        flows
    }
}

impl Sankey<'_> {
    fn evenly(&self, most: usize) -> Vec<&Stage<'_>> {
        let (all, shown) = (self.stages.len(), self.stages.len().min(most.max(2)));
        (0..shown).map(|place| &self.stages[place * (all - 1) / (shown - 1).max(1)]).collect()
    }
}

impl Drawing for Sankey<'_> {
    fn draw(&self, canvas: Canvas) -> Picture {
        let room = (canvas.width / NARROWEST_COLUMN) as usize;
        let most_communities = self.evenly(room).iter().map(|stage| stage.sizes().len()).fold(1, usize::max);
        let stages = self.evenly(room.min(MOST_BARS / most_communities));
        let height = (160.0 + 26.0 * most_communities as f64).min(440.0);
        let axis = Axis::labelled("", stages.iter().map(|stage| &stage.label));
        // The outer columns stand far enough inside for their labels.
        let inset =
            stages.iter().map(|stage| text::width(&stage.label).min(130.0) / 2.0).fold(12.0, f64::max) + 1.0;
        let half = (canvas.width - 2.0 * inset) / (stages.len().max(2) - 1) as f64 / 2.0;
        let x = axis.scale(std::iter::empty(), [inset - half, canvas.width - inset + half]);
        let xs = (0..stages.len()).map(|place| x.at(place as f64)).collect();
        let layout = Layout::new(stages, xs, 0.4 * half, height);
        let (ribbons, left_out) = layout.ribbons(self.names, canvas);
        let notes = [
            (layout.stages.len() < self.stages.len()).then(|| {
                format!("{} of {} shown.", layout.stages.len(), counted(self.stages.len(), "time", "times"))
            }),
            (left_out > 0).then(|| format!("{} left out.", counted(left_out, "thin flow", "thin flows"))),
        ];
        let (note, bottom) = (notes.into_iter().flatten().collect::<Vec<_>>().join(" "), TOP + height + 10.0);
        let body = html! {
            (ribbons) (layout.columns())
            @for tick in x.ticks_across(canvas.width) {
                (line([tick.at, bottom - 4.0], [tick.at, bottom], GREY))
                (text::label([tick.at, bottom + 10.0], Anchor::Middle, MUTED, &tick.label))
            }
            @if !note.is_empty() {
                (text::label([canvas.width / 2.0, bottom + 30.0], Anchor::Middle, INK, &note))
            }
        };
        Picture { height: bottom + if note.is_empty() { 22.0 } else { 42.0 }, body }
    }
}
