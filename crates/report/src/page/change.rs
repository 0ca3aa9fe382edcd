//! The details of each turning point: what was measured, what the tests add, and the network on both sides.

use std::collections::{BTreeMap, HashSet};

use blockshift::analyze::{Analysis, BlockModel, Change, ChangedNode, Segment, TurningPoint};
use blockshift::changepoint::Shape;
use blockshift::embedding::Kind;
use blockshift::network::Sampling;
use blockshift::{Detector, Outcome};
use maud::{Markup, html};
use rayon::prelude::*;

use super::drawing::Drawing;
use super::network::Places;
use super::parts::{self, Figure, Part};
use super::timeline::Mark;
use super::{clock, development, measured, network, tables, timeline};
use crate::Table;
use crate::analyze::event::{Event, events};
use crate::analyze::remarks::span;
use crate::detect::interval;
use crate::figure::Colours;
use crate::words::{counted, percent, rounded, shortened};

/// Of more turning points than this, the largest get details.
const MOST_DETAILED: usize = 24;
const MOST_NAME_LISTS: usize = 18;

/// One turning point of an analysis.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    outcome: &'a Outcome<Detector, Analysis>,
    pub event: Event<'a>,
}

/// The events that are shown, largest first.
pub fn turns(outcome: &Outcome<Detector, Analysis>) -> Vec<Turn<'_>> {
    events(&outcome.findings).into_iter().map(|event| Turn { outcome, event }).collect()
}

pub fn parts(outcome: &Outcome<Detector, Analysis>, turns: &[Turn], colours: &Colours) -> Vec<Part<'static>> {
    let (detailed, places) = (&turns[..turns.len().min(MOST_DETAILED)], Places::new(&outcome.series));
    let drawings: Vec<Drawing> = detailed.par_iter().map(|turn| turn.drawing(&places, colours)).collect();
    let fold = |(turn, drawing): (&Turn, Drawing)| {
        let summary = turn.summary(turns[0].event.point.turn.size);
        Part::Fold {
            id: turn.target(),
            summary,
            open: turn.event.number == 1,
            parts: turn.card(drawing, &places, colours),
        }
    };
    let mut parts: Vec<Part> = detailed.iter().zip(drawings).map(fold).collect();
    let title = if turns.is_empty() {
        "The largest turning points, none of which is beyond noise"
    } else {
        "All turning points"
    };
    let row = |TurningPoint { turn, time, proven, measured, .. }: &TurningPoint| {
        let [before, after] = measured.activity.map(Into::into);
        [
            time.as_str().into(),
            turn.index.into(),
            turn.size.into(),
            (*proven).into(),
            turn.beyond_noise.into(),
            before,
            after,
        ]
    };
    let columns = ["time", "index", "size", "proven", "beyond noise", "activity before", "activity after"];
    let all = Table::new("turning-points", columns, outcome.findings.turning_points.iter().map(row));
    parts.extend((!all.rows.is_empty()).then(|| tables::table(title, &all).into()));
    parts
}

impl<'a> Turn<'a> {
    /// The id of its details, or of the table that has its row.
    pub fn target(&self) -> String {
        if self.event.number <= MOST_DETAILED {
            format!("turn-{}", self.event.number)
        } else {
            "turning-points".to_owned()
        }
    }

    /// A change's files are numbered in order of time.
    fn stem(&self) -> String {
        self.event.change.map_or_else(|| self.target(), |_| format!("change-{}", self.event.step() + 1))
    }

    pub fn mark(&self) -> Mark<'a> {
        let TurningPoint { turn, measured, .. } = self.event.point;
        let (change, sides) = (
            self.event.change.map(|change| &change.point),
            measured.times.into_iter().zip(measured.activity),
        );
        Mark { index: turn.index, size: turn.size, change, sides: sides.collect(), target: self.target() }
    }

    /// Its number by size, filled if it is proven and hollow if not, as on the timeline.
    pub fn badge(&self) -> Markup {
        html! { span.badge.unproven[self.event.change.is_none()] { (self.event.number) } }
    }

    fn card(&self, drawing: Drawing, places: &Places, colours: &Colours) -> Vec<Part<'static>> {
        let (series, measured) = (&self.outcome.series, &self.event.point.measured);
        let lead = html! { p { (shortened(&self.event.tell(), 2000)) } };
        let mut parts = vec![lead.into(), drawing.figure(format!("{}-network", self.stem())).into()];
        parts.extend(network::is_dense(series).then(|| self.matrices(places, colours).into()));
        if series.layout().sampling == Sampling::Cohort {
            parts.push(development::steps(self.outcome, &self.stem(), measured, places).into());
        }
        parts.push(self.facts().into());
        parts.extend(self.who(colours).map(Part::from));
        parts.extend(measured::tables(&self.stem(), measured, ["before", "after"]));
        parts.extend(self.rates(colours).map(Part::from));
        parts
    }

    /// Those that moved come first, and then those that differ most.
    fn drawing(&self, places: &Places, colours: &Colours) -> Drawing {
        let measured = &self.event.point.measured;
        let tested =
            |moved: bool| self.named().filter(move |node| node.moved == moved).map(|node| &node.name);
        let clear = measured.nodes.iter().filter(|node| node.beyond_noise).map(|node| &node.name);
        let names =
            tested(true).chain(clear).chain(tested(false)).chain(&measured.entered).chain(&measured.left);
        let mut seen = HashSet::new();
        let changed =
            Vec::from_iter(names.filter_map(|name| places.of(name)).filter(|&node| seen.insert(node)));
        let communities = self.segments().map(|segment| segment.labels.as_slice());
        Drawing::new(&self.outcome.series, measured, &changed, communities, colours)
    }

    fn summary(&self, largest: f64) -> Markup {
        let (size, explained) =
            (self.event.point.turn.size, self.event.change.filter(|change| change.is_explained()));
        html! {
            (self.badge())
            b { (shortened(&self.event.point.time, 60)) }
            @if let Some(reading) = clock::reading(self.outcome, &self.event.point.time) { span { (reading) } }
            span.size { (parts::meter(size / largest)) (percent(size)) }
            span.kinds { @for kind in explained.iter().flat_map(|change| &change.kinds) { span.kind { (kind.name()) } } }
            span.note { (self.event.proof()) }
        }
    }

    fn facts(&self) -> Markup {
        let (analysis, step) = (&self.outcome.findings, self.event.step());
        html! {
            div.pair {
                dl {
                    (measured::facts(&self.event.point.measured, self.outcome.series.layout(), ["Before", "After"]))
                    @if let Some(Change { point, .. }) = self.event.change {
                        dt { (if point.shape == Shape::Gradual { "Spread over" } else { "95% interval" }) }
                        dd { (shortened(&interval(point, &analysis.detection.times).shown(), 130)) }
                    }
                }
                @if let Some(change) = self.event.change {
                    @let [before, after] = [step, step + 1].map(|step| span(&analysis.segments[step], analysis));
                    div {
                        (super::compare::kind_tests(&change.tests))
                        p.note {
                            "The tests compare " (before) " with " (after) "."
                            @if !change.is_explained() { " No kind is significant by itself." }
                        }
                    }
                }
            }
        }
    }

    /// The nodes that the tests name, by what they did.
    fn named(&self) -> impl Iterator<Item = &'a ChangedNode> + use<'a> {
        self.event
            .change
            .into_iter()
            .flat_map(|change| &change.nodes)
            .filter(|node| node.from.and(node.to).is_some())
    }

    fn who(&self, colours: &Colours) -> Option<Markup> {
        let mut groups = BTreeMap::<_, Vec<&str>>::new();
        self.named()
            .for_each(|node| groups.entry((deed(node.kind), path(node))).or_default().push(&node.name));
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
        let hidden = groups.split_off(groups.len().min(MOST_NAME_LISTS)).len();
        groups.sort_by_key(|((_, path), _)| path.is_none());
        let heading = |deed: &str, path: Option<(u32, u32)>| match path {
            Some((from, to)) => {
                html! { (parts::community(from, colours)) " → " (parts::community(to, colours)) }
            }
            None => html! { (deed) },
        };
        let (arrivals, is_tested) = (measured::arrivals(&self.event.point.measured), !groups.is_empty());
        (is_tested || !arrivals.0.is_empty()).then(|| html! {
            h3 { "Who changed" }
            div.groups { @for ((deed, path), names) in groups { (parts::names(&heading(deed, path), names)) } (arrivals) }
            @if is_tested {
                p.note {
                    @if hidden > 0 { (counted(hidden, "smaller group is", "smaller groups are")) " not shown. " }
                    a href="#tables" { "nodes.csv" } " has every node that a test names, with its p-value."
                }
            }
        })
    }

    /// What each node did, for the search.
    pub fn remarks(&self) -> impl Iterator<Item = (&'a str, String)> + use<'a> {
        let tested = self.named().map(|node| {
            let did = path(node).map_or(deed(node.kind).to_owned(), |(from, to)| {
                format!("Moved from community {from} to {to}")
            });
            (node.name.as_str(), format!("{did} (p = {})", rounded(node.p_value)))
        });
        tested.chain(measured::remarks(&self.event.point.measured))
    }

    /// The segments that hold the last time before it and the first after.
    fn segments(&self) -> [&'a Segment; 2] {
        let (segments, index) = (&self.outcome.findings.segments, self.event.point.turn.index);
        [index - 1, index].map(|index| {
            &segments[segments.partition_point(|segment| segment.start <= index).saturating_sub(1)]
        })
    }

    fn rates(&self, colours: &Colours) -> Option<Figure<'static>> {
        let (analysis, change) = (&self.outcome.findings, self.event.change?);
        let title = |segment: &Segment, model: &BlockModel| {
            format!(
                "{} ({})",
                span(segment, analysis),
                counted(model.sizes.iter().sum::<usize>(), "node", "nodes")
            )
        };
        let [before, after] = self.segments();
        let titles = [title(before, &change.before), title(after, &change.after)];
        let models = [(titles[0].as_str(), &change.before), (titles[1].as_str(), &change.after)];
        let panels = network::rate_maps(&models, colours, self.outcome.input.directed);
        let caption = "The mean weight of a pair of nodes in one snapshot, in the segments before and after. Each has its \
                       own nodes and communities, and signs count, so a rate can fall while the activity rises.";
        (change.before.communities.len().max(change.after.communities.len()) > 1).then(|| {
            Figure::small(format!("{}-rates", self.stem()), panels).captioned("Block rates", caption)
        })
    }

    /// The mean network of the very stretches that were measured.
    fn matrices(&self, places: &Places, colours: &Colours) -> Figure<'static> {
        let (series, [before, after]) =
            (&self.outcome.series, self.segments().map(|segment| &segment.labels));
        let sides = self.event.point.measured.sides.both();
        let presence = sides.map(|units| series.presence(units));
        let mut order: Vec<usize> =
            (0..series.node_count()).filter(|&node| presence[0][node] || presence[1][node]).collect();
        order.sort_by_key(|&node| {
            (before[node].or(after[node]), !presence[0][node], !presence[1][node], after[node])
        });
        let bins = network::bins(&order);
        let rows = network::row_names(series, &bins);
        let means = sides.map(|units| network::mean_weights(series, units, &bins));
        let strips = |side: usize| -> Vec<Option<u32>> {
            let middles = bins.iter().map(|bin| bin[bin.len() / 2]);
            middles.map(|node| [before, after][side][node].filter(|_| presence[side][node])).collect()
        };
        let measured = &self.event.point.measured;
        let clear =
            measured.pairs.iter().filter(|pair| pair.beyond_noise).map(|pair| [&pair.source, &pair.target]);
        let change = network::difference_map(network::difference(&means[0], &means[1]))
            .dots("Listed pair, beyond noise", places.cells(clear, &bins));
        let [early, late] = measured.times.map(|[first, last]| timeline::span(series.layout(), first, last));
        let titles = [
            (format!("Before: {early}"), 0),
            (format!("After: {late}"), 1),
            ("After − before".to_owned(), 0),
        ];
        let maps = network::weight_maps(means.into()).into_iter().chain([change]);
        let panels = maps.zip(titles).map(|(map, (title, side))| {
            let map = map.title(title).names(rows.clone()).communities(strips(side), colours);
            network::with_axes(map, "Nodes, by community", series.is_directed())
        });
        let caption = format!(
            "The nodes are in one order: by community before, then after. The strips give the communities, so nodes that \
             moved show as a new colour and as stripes off the diagonal. Blue pairs gained, and brown ones lost.{}",
            network::pooling_note(&bins)
        );
        Figure::small(format!("{}-adjacency", self.stem()), panels)
            .captioned("Every pair before and after", caption)
    }
}

/// The communities that a node moved between.
fn path(node: &ChangedNode) -> Option<(u32, u32)> {
    node.from.zip(node.to).filter(|_| node.moved)
}

/// What a node did that stayed in its community.
fn deed(kind: Kind) -> &'static str {
    match kind {
        Kind::Membership | Kind::Ties => "Changed partners",
        _ => "Changed in activity",
    }
}
