//! Differences between groups in words and tables.

use blockshift::Outcome;
use blockshift::compare::Options;
use blockshift::diagnostics::compare::{Block, DifferingNode, Group, GroupComparison};
use blockshift::diagnostics::fingerprint::Fingerprint;
use blockshift::twosample::KindTest;

use crate::words::{counted, listed, printable, rounded};
use crate::{Cell, Report, Table, describe_input};

/// The terminal shows this many nodes and blocks; the files have all.
const MOST_SHOWN: usize = 12;

impl Report for Outcome<Options, GroupComparison> {
    fn text(&self) -> String {
        let (found, level) = (&self.findings, self.settings.options.test.level);
        let mut sentences = vec![describe_input(&self.input), design(found), verdict(found, level)];
        sentences.extend(found.fingerprint.as_ref().map(describe_fingerprint));
        let differing = found.blocks.iter().filter(|block| block.p_value.max(found.p_value) <= level);
        let order =
            format!("in {}", listed(&found.groups.iter().map(|g| printable(&g.name)).collect::<Vec<_>>()));
        let nodes = found.nodes.iter().map(|node| {
            let communities: Vec<String> = node.communities.iter().map(u32::to_string).collect();
            [
                node.name.clone().into(),
                node.kind.name().into(),
                node.p_value.into(),
                communities.join(", ").into(),
            ]
        });
        let blocks = differing.map(|block| {
            let rates: Vec<String> = block.rates.iter().copied().map(rounded).collect();
            [
                format!("{} with {}", block.communities[0], block.communities[1]).into(),
                block.p_value.into(),
                rates.join(", ").into(),
            ]
        });
        let nodes = Table::new("nodes", ["node", "kind", "p-value", "community"], nodes);
        let blocks = Table::new("blocks", ["communities", "p-value", "mean weight"], blocks);
        sentences.extend(section(&format!("Nodes that differ, and their community {order}"), nodes));
        sentences.extend(section(&format!("Blocks that differ, and their mean weight {order}"), blocks));
        sentences.join("\n")
    }

    fn tables(&self) -> Vec<Table> {
        let GroupComparison { tests, nodes, blocks, groups, communities, .. } = &self.findings;
        let kind = |test: &KindTest| [test.kind.name().into(), test.p_value.into(), test.effect.into()];
        let members = communities.iter().enumerate().flat_map(|(community, names)| {
            names.iter().map(move |name| [name.clone().into(), community.into()])
        });
        vec![
            Table::new("kinds", ["kind", "p-value", "effect"], tests.iter().map(kind)),
            Table::new(
                "nodes",
                ["node", "kind", "p-value", "group", "community"],
                nodes.iter().flat_map(|node| node_rows(node, groups)),
            ),
            Table::new(
                "blocks",
                ["from", "to", "p-value", "group", "mean weight"],
                blocks.iter().flat_map(|block| block_rows(block, groups)),
            ),
            Table::new("communities", ["node", "community"], members),
        ]
    }
}

fn node_rows(node: &DifferingNode, groups: &[Group]) -> impl Iterator<Item = [Cell; 5]> {
    groups.iter().zip(&node.communities).map(|(group, &community)| {
        let (name, kind) = (node.name.clone().into(), node.kind.name().into());
        [name, kind, node.p_value.into(), group.name.clone().into(), (community as usize).into()]
    })
}

fn block_rows(block: &Block, groups: &[Group]) -> impl Iterator<Item = [Cell; 5]> {
    groups.iter().zip(&block.rates).map(|(group, &rate)| {
        let [from, to] = block.communities.map(Cell::from);
        [from, to, block.p_value.into(), group.name.clone().into(), rate.into()]
    })
}

fn section(title: &str, mut table: Table) -> Option<String> {
    let total = table.rows.len();
    table.rows.truncate(MOST_SHOWN);
    let rest = if total > MOST_SHOWN {
        format!("\n and {} more; `out` saves all", total - MOST_SHOWN)
    } else {
        String::new()
    };
    (total > 0).then(|| format!("\n{title}:\n{}{rest}", table.text()))
}

fn design(found: &GroupComparison) -> String {
    let group = |Group { name, units, members }: &Group| {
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
