//! Who went from which community to which.

mod layout;
mod order;
mod stage;

use std::collections::{BTreeMap, BTreeSet};

use maud::html;

use super::colour::{Colours, GREY, INK};
use super::text::{self, Anchor};
use super::{Axis, Canvas, Drawing, Picture, Style, Trace, legend};
use crate::words::counted;
use layout::{Layout, TOP};
pub use stage::Stage;

const NARROWEST_COLUMN: f64 = 17.0;
/// Bounds the size of a plot, whatever the size of the series.
const MOST_BARS: usize = 1000;
const MOST_CAPTIONS: usize = 30;
/// The room for the title of the vertical axis.
const LEFT: f64 = 18.0;

/// A Sankey plot. If there is no room for all stages, it shows evenly spaced ones and says so.
#[derive(Debug, Clone)]
pub struct Sankey<'a> {
    /// The names of the nodes.
    pub names: &'a [String],
    /// The stages, in order.
    pub stages: Vec<Stage<'a>>,
    /// What the stages are, as the title of their axis.
    pub title: String,
    /// The communities' colours.
    pub colours: Colours,
    /// Some words on each community, for the legend.
    pub captions: BTreeMap<u32, String>,
}

impl<'a> Sankey<'a> {
    /// A plot without a title or captions.
    pub fn new(names: &'a [String], stages: Vec<Stage<'a>>) -> Self {
        let colours = Colours::new(stages.iter().map(|stage| stage.communities));
        Self { names, stages, title: String::new(), colours, captions: BTreeMap::new() }
    }
}

impl Sankey<'_> {
    fn evenly(&self, most: usize) -> Vec<&Stage<'_>> {
        let (all, shown) = (self.stages.len(), self.stages.len().min(most.max(2)));
        (0..shown).map(|place| &self.stages[place * (all - 1) / (shown - 1).max(1)]).collect()
    }

    /// The communities that are seen most.
    fn key(&self, stages: &[&Stage]) -> Vec<Trace> {
        let mut areas = BTreeMap::<u32, usize>::new();
        stages
            .iter()
            .flat_map(|stage| stage.sizes())
            .for_each(|(id, size)| *areas.entry(id).or_default() += size);
        let mut largest = Vec::from_iter(areas);
        largest.sort_by_key(|&(_, area)| std::cmp::Reverse(area));
        let shown: BTreeSet<u32> = largest.iter().take(MOST_CAPTIONS).map(|&(id, _)| id).collect();
        let entry = |id: u32| {
            let name =
                self.captions.get(&id).map_or(format!("Community {id}"), |words| format!("{id} {words}"));
            legend::entry(name, Style::Bars, self.colours.of(id))
        };
        let absent = |pair: &[&Stage]| {
            pair[0].communities.iter().zip(pair[1].communities).any(|(a, b)| a.is_some() != b.is_some())
        };
        let turnover = stages
            .windows(2)
            .any(absent)
            .then(|| legend::entry("No edge in the column before or after", Style::Bars, GREY));
        shown.into_iter().map(entry).chain(turnover).collect()
    }
}

impl Drawing for Sankey<'_> {
    fn draw(&self, canvas: Canvas) -> Picture {
        let room = (canvas.width / NARROWEST_COLUMN) as usize;
        let most_communities = self.evenly(room).iter().map(|stage| stage.sizes().len()).fold(1, usize::max);
        let stages = self.evenly(room.min(MOST_BARS / most_communities));
        let height = (160.0 + 26.0 * most_communities as f64).min(760.0);
        let axis = Axis::labelled("", stages.iter().map(|stage| &stage.label));
        // The outer columns stand far enough inside for their labels.
        let inset =
            stages.iter().map(|stage| text::width(&stage.label).min(130.0) / 2.0).fold(12.0, f64::max) + 1.0;
        let first = inset.max(LEFT + 20.0);
        let half = (canvas.width - first - inset) / (stages.len().max(2) - 1) as f64 / 2.0;
        let x = axis.scale(std::iter::empty(), [first - half, canvas.width - inset + half]);
        let xs = (0..stages.len()).map(|place| x.at(place as f64)).collect();
        let layout = Layout::new(stages, xs, 0.4 * half, height, &self.colours);
        let (ribbons, left_out) = layout.ribbons(self.names, canvas);
        let notes = [
            (!self.title.is_empty()).then(|| self.title.clone()),
            (layout.stages.len() < self.stages.len()).then(|| {
                format!("{} of {} shown", layout.stages.len(), counted(self.stages.len(), "time", "times"))
            }),
            (left_out > 0).then(|| format!("{} left out", counted(left_out, "thin flow", "thin flows"))),
        ];
        let (note, bottom) =
            (notes.into_iter().flatten().collect::<Vec<_>>().join("; "), TOP + height + 10.0);
        let (key, key_height) = legend::draw(&self.key(&layout.stages), [LEFT, canvas.width], bottom + 46.0);
        let body = html! {
            (ribbons) (layout.columns()) (key)
            (text::upright([9.0, TOP + height / 2.0], "Nodes, by community"))
            (x.ruler(bottom - 4.0, [0.0, canvas.width]))
            @if !note.is_empty() {
                (text::label([canvas.width / 2.0, bottom + 30.0], Anchor::Middle, INK, &text::fitted(&note, canvas.width)))
            }
        };
        Picture { height: bottom + 50.0 + key_height, body }
    }
}
