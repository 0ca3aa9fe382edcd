//! The details of each change: what kind it was, the network before and after, and who moved.

use std::collections::BTreeMap;

use blockshift::analyze::{Analysis, Change, Portrait};
use blockshift::changepoint::Shape;
use blockshift::embedding::Kind;
use blockshift::{Detector, Outcome};

use maud::{Markup, html};

use super::analyze::span;
use super::parts::{self, Figure, Part};
use super::{network, tables};
use crate::analyze::sentences;
use crate::detect::interval;
use crate::figure::{Colours, shortened};
use crate::words::{counted, rounded};

/// Of more changes than this, the largest get details, which keeps the page small.
const MOST_DETAILED: usize = 12;
/// With very many communities, fewer do.
const MOST_RATES: usize = 150_000;
const MOST_NAME_LISTS: usize = 18;

pub fn id(step: usize) -> String {
    format!("change-{}", step + 1)
}

/// The places of the changes that get details, the largest first.
pub fn detailed(analysis: &Analysis) -> Vec<usize> {
    let changes = &analysis.detection.change_points;
    let mut steps: Vec<usize> = (0..changes.len()).collect();
    steps.sort_by(|&a, &b| changes[b].effect.total_cmp(&changes[a].effect));
    let k = analysis.segments.iter().map(|segment| segment.model.communities.len()).fold(1, usize::max);
    steps.truncate((MOST_RATES / (k * k)).clamp(1, MOST_DETAILED));
    steps
}

pub fn parts(
    outcome: &Outcome<Detector, Analysis>,
    detailed: &[usize],
    colours: &Colours,
) -> Vec<Part<'static>> {
    let (analysis, directed) = (&outcome.findings, outcome.input.directed);
    let changes = &analysis.detection.change_points;
    let fold = |(step, change): (usize, &Change)| {
        let spans = [step, step + 1].map(|segment| span(&analysis.segments[segment], analysis));
        let parts = vec![
            verdict(change, analysis, &spans).into(),
            who(change, colours).into(),
            rates(step, change, colours, directed).into(),
            adjacency(step, &change.portrait, outcome.series.nodes().labels(), colours, directed).into(),
        ];
        Part::Fold { id: id(step), summary: summary(step, change), open: step == detailed[0], parts }
    };
    let mut parts: Vec<Part> =
        changes.iter().enumerate().filter(|(step, _)| detailed.contains(step)).map(fold).collect();
    if changes.len() > detailed.len() {
        let title = format!("All changes; the {} largest are above", detailed.len());
        parts.push(tables::table(&title, &crate::analyze::changes(analysis)).into());
    }
    parts
}

fn summary(step: usize, change: &Change) -> Markup {
    html! {
        span.badge { (step + 1) }
        b { (shortened(&change.point.time, 60)) }
        span.kinds { @for kind in &change.kinds { span.kind { (kind.name()) } } }
        span.note { (change.point.shape.name()) " · p = " (rounded(change.point.p_value)) }
    }
}

fn verdict(change: &Change, analysis: &Analysis, [before, after]: &[String; 2]) -> Markup {
    let interval = interval(&change.point, &analysis.detection.times).shown();
    html! {
        p.lead { (shortened(&sentences::change(change, analysis), 2000)) }
        div.pair {
            dl {
                dt { "Before" } dd { (before) }
                dt { "After" } dd { (after) }
                dt { (if change.point.shape == Shape::Gradual { "Spread over" } else { "95% interval" }) }
                dd { (shortened(&interval, 130)) }
            }
            (super::compare::kind_tests(&change.tests))
        }
        @if change.tests.iter().all(|test| !test.significant) {
            p.note { "No single kind is significant, so the one that is named is only the likeliest." }
        }
    }
}

fn rates(step: usize, change: &Change, colours: &Colours, directed: bool) -> Figure<'static> {
    let panels =
        network::rate_maps(&[("Before", &change.before), ("After", &change.after)], colours, directed);
    Figure::small(format!("{}-rates", id(step)), panels).captioned(
        "Block rates",
        "The mean weight of a pair of nodes in one snapshot, from each community (rows) to each (columns).",
    )
}

fn adjacency(
    step: usize,
    portrait: &Portrait,
    names: &[String],
    colours: &Colours,
    directed: bool,
) -> Figure<'static> {
    let rows = Vec::from_iter(
        portrait.bins.iter().map(|bin| network::row_name(&names[bin.first as usize], bin.nodes)),
    );
    let maps =
        network::weight_maps(portrait.sides.iter().map(|side| network::widened(&side.weights)).collect());
    let panels =
        maps.into_iter().zip(["Before", "After"]).zip(&portrait.sides).map(|((map, title), side)| {
            let map = map.title(title).names(rows.clone()).communities(side.communities.clone(), colours);
            network::with_axes(map, "Nodes, by community", directed)
        });
    let pooled = match portrait.bins.iter().map(|bin| bin.nodes).max() {
        Some(most @ 2..) => format!(" A row pools {}.", counted(most, "node", "nodes")),
        _ => String::new(),
    };
    let caption = format!(
        "Both have the nodes in one order: by community before, then after. The strips give the communities, \
         so nodes that moved show as a new colour and as stripes off the diagonal.{pooled}"
    );
    Figure::small(format!("{}-adjacency", id(step)), panels)
        .captioned("The network, sorted by community", caption)
}

/// What each node did at a change, for the search.
pub fn remarks(change: &Change) -> impl Iterator<Item = (&str, String)> {
    let tested = change.nodes.iter().filter(|node| node.from.and(node.to).is_some()).map(|node| {
        let did = match (node.kind, node.from.zip(node.to).filter(|(from, to)| from != to)) {
            (Kind::Membership, Some((from, to))) => format!("Moved from community {from} to {to}"),
            (kind, _) => deed(kind).to_owned(),
        };
        (node.name.as_str(), format!("{did} (p = {})", rounded(node.p_value)))
    });
    let entered = change.entered.iter().map(|name| (name.as_str(), "Entered".to_owned()));
    tested.chain(entered).chain(change.left.iter().map(|name| (name.as_str(), "Left".to_owned())))
}

/// What a node did that stayed in its community.
fn deed(kind: Kind) -> &'static str {
    match kind {
        Kind::Membership => "Shifted towards other communities",
        Kind::Ties => "Changed partners",
        _ => "Changed in activity",
    }
}

fn who(change: &Change, colours: &Colours) -> Markup {
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for node in change.nodes.iter().filter(|node| node.from.and(node.to).is_some()) {
        let path = node.from.zip(node.to).filter(|(from, to)| node.kind == Kind::Membership && from != to);
        groups.entry((node.kind, path)).or_default().push(&node.name);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    let hidden = groups.split_off(groups.len().min(MOST_NAME_LISTS)).len();
    groups.sort_by_key(|((_, path), _)| path.is_none());
    let heading = |kind: Kind, path: Option<(u32, u32)>| match path {
        Some((from, to)) => html! { (parts::community(from, colours)) " → " (parts::community(to, colours)) },
        None => html! { (deed(kind)) },
    };
    let is_nobody = groups.is_empty() && change.entered.is_empty() && change.left.is_empty();
    html! {
        h3 { "Who changed" }
        @if is_nobody { p.note { "No single node stands out." } }
        div.groups {
            @for ((kind, path), names) in groups { (parts::names(&heading(kind, path), names)) }
            (parts::names(&html! { "Entered" }, change.entered.iter().map(String::as_str)))
            (parts::names(&html! { "Left" }, change.left.iter().map(String::as_str)))
        }
        @if !change.nodes.is_empty() {
            p.note {
                @if hidden > 0 { (counted(hidden, "smaller group is", "smaller groups are")) " not shown. " }
                "nodes.csv has every node that changed, with its p-value."
            }
        }
    }
}
