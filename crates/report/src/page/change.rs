//! The details of each change: what kind it was, the network before and after, and who moved.

use std::collections::BTreeMap;

use blockshift::analyze::{Analysis, BlockModel, Change, NodeBin, Portrait};
use blockshift::changepoint::Shape;
use blockshift::embedding::Kind;

use maud::{Markup, html};

use super::analyze::span;
use super::parts::{self, Figure, Part};
use crate::analyze::sentences;
use crate::detect::interval;
use crate::figure::{HeatMap, shortened};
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

pub fn parts<'a>(analysis: &'a Analysis, detailed: &[usize]) -> Vec<Part<'a>> {
    let changes = &analysis.detection.change_points;
    let fold = |(step, change): (usize, &Change)| {
        let spans = [step, step + 1].map(|segment| span(&analysis.segments[segment], analysis));
        let parts = vec![
            verdict(change, analysis, &spans).into(),
            who(change).into(),
            rates(step, change).into(),
            adjacency(step, &change.portrait, &analysis.names).into(),
        ];
        Part::Fold { id: id(step), summary: summary(step, change), open: step == detailed[0], parts }
    };
    let mut parts: Vec<Part> =
        changes.iter().enumerate().filter(|(step, _)| detailed.contains(step)).map(fold).collect();
    if changes.len() > detailed.len() {
        let title = format!("All changes; the {} largest are above", detailed.len());
        parts.push(parts::table(&title, &crate::analyze::changes(analysis)).into());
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

fn rates(step: usize, change: &Change) -> Figure<'static> {
    let panels = rate_maps(&[("Before", &change.before), ("After", &change.after)]);
    Figure::small(format!("{}-rates", id(step)), panels).captioned(
        "Block rates",
        "The mean weight of a pair of nodes in one snapshot, from each community (rows) to each (columns).",
    )
}

/// The rates of several models, each under its title, on one colour scale.
pub fn rate_maps(models: &[(&str, &BlockModel)]) -> Vec<HeatMap> {
    let rates = || models.iter().flat_map(|(_, model)| model.rates.iter().flatten().copied());
    let (low, high) = (rates().fold(0.0, f64::min), rates().fold(0.0, f64::max));
    let map = |&(title, BlockModel { communities, rates, .. }): &(&str, &BlockModel)| {
        let names: Vec<String> = communities.iter().map(u32::to_string).collect();
        HeatMap::new("Mean weight", rates.clone())
            .title(title)
            .labels(names.clone(), names)
            .communities(communities.iter().copied().map(Some).collect())
            .between(low, high)
    };
    models.iter().map(map).collect()
}

fn adjacency(step: usize, portrait: &Portrait, names: &[String]) -> Figure<'static> {
    let weights =
        || portrait.sides.iter().flat_map(|side| side.weights.iter().flatten().copied().map(f64::from));
    let mut sizes: Vec<f64> = weights().filter(|&weight| weight != 0.0).map(f64::abs).collect();
    sizes.sort_by(f64::total_cmp);
    // A few heavy pairs would leave all the others white.
    let high = sizes.get(sizes.len() * 97 / 100).copied().unwrap_or(1.0);
    let low = if weights().any(|weight| weight < 0.0) { -high } else { 0.0 };
    let is_skewed = sizes.get(sizes.len() / 2).is_some_and(|&median| 3.0 * median < high);
    let name = |bin: &NodeBin| {
        let first = shortened(&names[bin.first as usize], 20);
        if bin.nodes == 1 { first } else { format!("{first} (+{})", bin.nodes - 1) }
    };
    let panels = ["Before", "After"].into_iter().zip(&portrait.sides).map(|(title, side)| {
        let weights = side.weights.iter().map(|row| row.iter().copied().map(f64::from).collect());
        let map = HeatMap::new("Mean weight", weights.collect())
            .title(title)
            .unseen_labels(portrait.bins.iter().map(name).collect())
            .communities(side.communities.clone())
            .between(low, high);
        if is_skewed { map.square_root() } else { map }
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

fn who(change: &Change) -> Markup {
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for node in change.nodes.iter().filter(|node| node.from.and(node.to).is_some()) {
        let path = node.from.zip(node.to).filter(|(from, to)| node.kind == Kind::Membership && from != to);
        groups.entry((node.kind, path)).or_default().push(&node.name);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
    let hidden = groups.split_off(groups.len().min(MOST_NAME_LISTS)).len();
    groups.sort_by_key(|((_, path), _)| path.is_none());
    let heading = |kind: Kind, path: Option<(u32, u32)>| match (kind, path) {
        (_, Some((from, to))) => html! { (parts::community(from)) " → " (parts::community(to)) },
        (Kind::Membership, None) => html! { "Shifted towards other communities" },
        (Kind::Ties, None) => html! { "Changed partners" },
        _ => html! { "Changed in activity" },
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
