//! Differences between groups in words and tables.

use std::collections::{HashMap, HashSet};

use blockshift::Outcome;
use blockshift::compare::Options;
use blockshift::diagnostics::compare::{
    DifferingNode, DifferingPair, Group, GroupComparison, MOST_PAIRED_NODES,
};
use blockshift::diagnostics::fingerprint::Fingerprint;
use blockshift::twosample::KindTest;

use crate::networks::mean_networks;
use crate::words::{counted, listed, printable, rounded, shortened};
use crate::{Cell, Report, Table, describe_input};

/// The terminal shows this many nodes, pairs and blocks; the files have all.
const MOST_SHOWN: usize = 12;

impl Report for Outcome<Options, GroupComparison> {
    fn text(&self) -> String {
        let (found, level) = (&self.findings, self.settings.options.test.level);
        let mut sentences = vec![describe_input(&self.input), design(found), verdict(found, level)];
        sentences.extend(who(found));
        sentences.extend(found.fingerprint.as_ref().map(describe_fingerprint));
        sentences.extend(differences(found, level).into_iter().map(|(title, table)| section(&title, table)));
        sentences.join("\n")
    }

    fn tables(&self) -> Vec<Table> {
        let found = &self.findings;
        let GroupComparison { tests, nodes, pairs, blocks, groups, communities, .. } = found;
        let kind = |test: &KindTest| [test.kind.name().into(), test.p_value.into(), test.effect.into()];
        let members = communities.iter().enumerate().flat_map(|(id, names)| {
            names.iter().map(move |name| [name.clone().into(), community(found, id)])
        });
        let parts: Vec<_> =
            groups.iter().map(|group| (group.name.clone().into(), group.indices.clone())).collect();
        let tables = [
            Table::new("kinds", ["kind", "p-value", "effect"], tests.iter().map(kind)),
            Table::new(
                "nodes",
                ["node", "kind", "p-value", "group", "community"],
                nodes.iter().flat_map(|node| node_rows(node, found)),
            ),
            Table::new(
                "pairs",
                ["source", "target", "p-value", "group", "mean weight"],
                pairs.iter().flat_map(|pair| {
                    let ends = [&pair.source, &pair.target].map(|end| end.clone().into());
                    weight_rows(ends, pair.p_value, &pair.means, groups)
                }),
            ),
            Table::new(
                "blocks",
                ["from", "to", "p-value", "group", "mean weight"],
                blocks.iter().flat_map(|block| {
                    weight_rows(
                        block.communities.map(|id| community(found, id)),
                        block.p_value,
                        &block.rates,
                        groups,
                    )
                }),
            ),
            Table::new("communities", ["node", "community"], members),
        ];
        tables.into_iter().chain(mean_networks(&self.series, "group", &parts)).collect()
    }
}

/// The nodes, pairs and blocks that differ, as people read them: a titled table of each, if there are any.
pub(crate) fn differences(found: &GroupComparison, level: f64) -> Vec<(String, Table)> {
    let names: Vec<String> = found.groups.iter().map(|group| printable(&group.name)).collect();
    let order = shortened(&listed(&names), 300);
    let weights = |means: &[f64]| means.iter().copied().map(rounded).collect::<Vec<_>>().join(", ").into();
    let name = |id: usize| community(found, id).shown();
    let mut by_node: Vec<Vec<&DifferingNode>> = Vec::new();
    let mut places = HashMap::new();
    for node in &found.nodes {
        let place = *places.entry(&node.name).or_insert(by_node.len());
        by_node.resize_with(by_node.len().max(place + 1), Vec::new);
        by_node[place].push(node);
    }
    let nodes = by_node.iter().map(|own| {
        let mut communities: Vec<String> = own[0].communities.iter().map(|&id| name(id as usize)).collect();
        communities.truncate(if communities.iter().all(|other| *other == communities[0]) {
            1
        } else {
            names.len()
        });
        let kinds = Vec::from_iter(own.iter().map(|node| node.kind.name()));
        [
            own[0].name.clone().into(),
            kinds.join(", ").into(),
            own.iter().map(|node| node.p_value).fold(1.0, f64::min).into(),
            communities.join(", ").into(),
        ]
    });
    let pairs =
        found.pairs.iter().map(|DifferingPair { source, target, means, highest, p_value, .. }| {
            [
                source.clone().into(),
                target.clone().into(),
                (*p_value).into(),
                weights(means),
                highest.clone().into(),
            ]
        });
    let blocks = found.blocks.iter().filter(|block| block.p_value.max(found.p_value) <= level).map(|block| {
        [block.communities.map(name).join(" with ").into(), block.p_value.into(), weights(&block.rates)]
    });
    let among = match found.communities.iter().map(Vec::len).sum::<usize>() > MOST_PAIRED_NODES {
        true => format!(" among the {MOST_PAIRED_NODES} nodes that vary most"),
        false => String::new(),
    };
    let tables = [
        (
            format!("Nodes that differ, and their community in {order}"),
            Table::new("nodes", ["node", "kind", "p-value", "community"], nodes),
        ),
        (
            format!("Pairs that differ{among}, and their mean weight in {order}"),
            Table::new("pairs", ["source", "target", "p-value", "mean weight", "highest in"], pairs),
        ),
        (
            format!("Blocks that differ, and their mean weight in {order}"),
            Table::new("blocks", ["communities", "p-value", "mean weight"], blocks),
        ),
    ];
    tables.into_iter().filter(|(_, table)| !table.rows.is_empty()).collect()
}

fn community(found: &GroupComparison, id: usize) -> Cell {
    Cell::community(id, found.community_names.get(id).cloned().unwrap_or_else(|| id.to_string()))
}

fn node_rows(node: &DifferingNode, found: &GroupComparison) -> impl Iterator<Item = [Cell; 5]> {
    found.groups.iter().zip(&node.communities).map(|(group, &id)| {
        let (name, kind) = (node.name.clone().into(), node.kind.name().into());
        [name, kind, node.p_value.into(), group.name.clone().into(), community(found, id as usize)]
    })
}

fn weight_rows(
    ends: [Cell; 2],
    p_value: f64,
    means: &[f64],
    groups: &[Group],
) -> impl Iterator<Item = [Cell; 5]> {
    groups.iter().zip(means).map(move |(group, &mean)| {
        let [from, to] = ends.clone();
        [from, to, p_value.into(), group.name.clone().into(), mean.into()]
    })
}

fn section(title: &str, mut table: Table) -> String {
    let total = table.rows.len();
    table.rows.truncate(MOST_SHOWN);
    let rest = if total > MOST_SHOWN {
        format!("\n and {} more; `out` saves all", total - MOST_SHOWN)
    } else {
        String::new()
    };
    format!("\n{title}:\n{}{rest}", table.text())
}

fn design(found: &GroupComparison) -> String {
    let group = |Group { name, units, members, .. }: &Group| {
        let of = if members == units {
            String::new()
        } else {
            format!(" of {}", counted(*members, "subject", "subjects"))
        };
        format!("{} ({}{of})", printable(name), counted(*units, "network", "networks"))
    };
    let paired = if found.paired { ", within subjects" } else { "" };
    format!("Compared {}{paired}.", listed(&found.groups.iter().map(group).collect::<Vec<_>>()))
}

fn verdict(found: &GroupComparison, level: f64) -> String {
    let (kinds, p) = (found.kinds.iter().map(|kind| kind.name().to_owned()), rounded(found.p_value));
    match listed(&kinds.collect::<Vec<_>>()) {
        _ if found.p_value > level => format!("No difference was found (p = {p})."),
        kinds if kinds.is_empty() => {
            format!("The groups differ (p = {p}), though no single kind stands out.")
        }
        kinds => format!("The groups differ (p = {p}) in {kinds}."),
    }
}

/// The nodes that differ, the surest first.
fn who(found: &GroupComparison) -> Option<String> {
    let (mut nodes, mut seen) = (Vec::from_iter(&found.nodes), HashSet::new());
    nodes.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    let names =
        Vec::from_iter(nodes.iter().filter(|node| seen.insert(&node.name)).map(|node| node.name.clone()));
    (!names.is_empty()).then(|| format!("They differ at {}.", crate::difference::nodes(&names)))
}

/// How well people can be told apart, in a sentence.
pub(crate) fn describe_fingerprint(found: &Fingerprint) -> String {
    format!(
        "The nearest scan is the same person's for {} of {} with a repeat ({}%; by chance {}%, p = {}).",
        found.identified,
        counted(found.scans, "scan", "scans"),
        rounded(100.0 * found.accuracy),
        rounded(100.0 * found.chance),
        rounded(found.p_value)
    )
}
