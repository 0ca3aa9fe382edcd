//! A measured difference in words and tables.

use blockshift::measure::{Difference, NodeDifference, PairDifference, Quantity};

use crate::words::{counted, from_to, listed, percent, printable, some_of};
use crate::{Cell, Table};

/// The nodes, and the pairs of nodes or groups, that a sentence gives with their amounts.
const NODES_TOLD: usize = 3;
const PAIRS_TOLD: usize = 2;
/// A ratio of activities that is worth telling even where snapshots vary as much.
const LARGE_RATIO: f64 = 1.5;
/// The divergence of a node whose activity changes by that ratio.
const LEAST_DIVERGENCE: f64 = 0.04;
/// A smaller turnover is not worth telling.
const LEAST_TURNOVER: f64 = 0.1;

/// Everything that stands out in a difference, as sentences that start in lower case and have no full stop.
/// If nothing does, there is one on its largest parts.
pub fn findings(difference: &Difference) -> Vec<String> {
    let overall = Some(listed(&overall(difference))).filter(|text| !text.is_empty());
    let mut findings: Vec<String> = overall.into_iter().chain(details(difference, true)).collect();
    if findings.is_empty() {
        findings.push(faint(difference));
    }
    findings
}

/// Clauses on the network as a whole: its activity and its pattern.
pub fn overall(difference: &Difference) -> Vec<String> {
    let [before, after] = difference.activity;
    // The size of a correlation is measured too roughly for a ratio to mean much by itself.
    let is_large =
        difference.quantity != Quantity::Correlation && before.max(after) > LARGE_RATIO * before.min(after);
    let activity = (difference.activity_beyond_noise || is_large).then(|| activity(difference));
    let has_pattern = difference.nodes.iter().any(|node| node.beyond_noise)
        || difference.pairs.iter().any(|pair| pair.beyond_noise);
    let what = if difference.quantity == Quantity::Correlation { "correlations" } else { "ties" };
    let turnover = difference.turnover.filter(|&share| has_pattern && share >= LEAST_TURNOVER);
    activity
        .into_iter()
        .chain(turnover.map(|share| format!("{} of the pattern of {what} changed", percent(share))))
        .collect()
}

/// "the ties per snapshot fell from 412 to 198".
pub fn activity(difference: &Difference) -> String {
    let what = match difference.quantity {
        Quantity::Ties => "the number of ties per snapshot",
        Quantity::Weight => "the weight per snapshot",
        Quantity::AbsoluteWeight => "the absolute weight per snapshot",
        Quantity::Correlation => "the typical size of a correlation",
    };
    format!("{what} {}", from_to(difference.activity))
}

/// Sentences on the groups, nodes and pairs that stand out. The nodes that stayed are left out unless `with_nodes`.
pub fn details(difference: &Difference, with_nodes: bool) -> Vec<String> {
    // Only the two sides are compared, so a node may have been there earlier, or come back later.
    let moves =
        [(&difference.entered, "became active"), (&difference.left, "fell silent")].map(|(names, did)| {
            (!names.is_empty()).then(|| {
                format!("{} {did} ({})", counted(names.len(), "node", "nodes"), some_of(names, NODES_TOLD))
            })
        });
    let has_stayed = |name: &String| !difference.entered.contains(name) && !difference.left.contains(name);
    let nodes = difference.nodes.iter().filter(|node| {
        with_nodes && node.beyond_noise && node.divergence >= LEAST_DIVERGENCE && has_stayed(&node.name)
    });
    let nodes: Vec<String> = nodes.take(NODES_TOLD).map(node).collect();
    let clear = |pairs: &[PairDifference], are_groups: bool| {
        let pairs = pairs.iter().take(PAIRS_TOLD).filter(|pair| {
            pair.beyond_noise && (are_groups || has_stayed(&pair.source) && has_stayed(&pair.target))
        });
        let clauses: Vec<String> = pairs.map(|one| pair(one, difference, are_groups)).collect();
        if clauses.is_empty() {
            String::new()
        } else {
            format!("{} {}", mean_weight(difference.quantity), clauses.join(", and "))
        }
    };
    // Among plain ties, many pairs share the largest difference, and naming two would be arbitrary.
    let pairs = if difference.quantity == Quantity::Ties { &[][..] } else { &difference.pairs };
    let sentences = [
        clear(&difference.groups, true),
        listed(&moves.into_iter().flatten().collect::<Vec<_>>()),
        if nodes.is_empty() { String::new() } else { format!("ties changed clearly for {}", listed(&nodes)) },
        clear(pairs, false),
    ];
    sentences.into_iter().filter(|sentence| !sentence.is_empty()).collect()
}

/// For a difference of which no part stands out.
pub fn faint(difference: &Difference) -> String {
    most_changed(difference)
        .map_or_else(|| activity(difference), |nodes| format!("no node stands out by much, but {nodes}"))
}

/// One clause, on the whole network if that stands out, and otherwise on the nodes.
pub fn briefly(difference: &Difference) -> String {
    let overall = Some(listed(&overall(difference))).filter(|text| !text.is_empty());
    overall.or_else(|| most_changed(difference)).unwrap_or_else(|| activity(difference))
}

fn most_changed(difference: &Difference) -> Option<String> {
    let names: Vec<String> =
        difference.nodes.iter().take(NODES_TOLD).map(|node| printable(&node.name)).collect();
    (!names.is_empty()).then(|| format!("the ties of {} differ most", listed(&names)))
}

/// What the amount of a pair is called.
pub fn mean_weight(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::Ties => "the density",
        Quantity::Weight | Quantity::AbsoluteWeight => "the mean weight",
        Quantity::Correlation => "the mean correlation",
    }
}

/// "between north and west rose from 0.05 to 0.15".
pub fn pair(pair: &PairDifference, difference: &Difference, are_groups: bool) -> String {
    let (source, target) = (printable(&pair.source), printable(&pair.target));
    let which = match difference.directed {
        _ if are_groups && source == target => format!("within {source}"),
        true => format!("from {source} to {target}"),
        false => format!("between {source} and {target}"),
    };
    format!("{which} {}", from_to([pair.before, pair.after]))
}

fn node(node: &NodeDifference) -> String {
    let how =
        if node.new_partners { "other partners".to_owned() } else { from_to([node.before, node.after]) };
    format!("{} ({how})", printable(&node.name))
}

/// The nodes, the pairs and the groups of several differences, each under its time and what happened then.
pub(crate) fn tables(differences: &[(&str, &str, &Difference)]) -> [Table; 3] {
    let nodes = differences.iter().flat_map(|&(time, event, difference)| {
        let presence = |name: &String| {
            [(&difference.entered, "entered"), (&difference.left, "left")]
                .into_iter()
                .find(|(names, _)| names.contains(name))
                .map(|(_, did)| did)
        };
        let row = move |name: &String, amounts: Option<[f64; 2]>, how: &str| -> [Cell; 6] {
            let [before, after] = [0, 1].map(|side| amounts.map(|amounts| amounts[side]).into());
            [time.into(), event.into(), name.clone().into(), before, after, how.into()]
        };
        let measured = difference.nodes.iter().map(move |node| {
            let how = presence(&node.name).unwrap_or(if node.new_partners { "partners" } else { "activity" });
            row(&node.name, Some([node.before, node.after]), how)
        });
        let others = [(&difference.entered, "entered"), (&difference.left, "left")].into_iter().flat_map(
            move |(names, did)| {
                let unlisted =
                    names.iter().filter(|name| difference.nodes.iter().all(|node| node.name != **name));
                unlisted.map(move |name| row(name, None, did))
            },
        );
        measured.chain(others)
    });
    let pairs = |name: &'static str, list: fn(&Difference) -> &[PairDifference]| {
        let rows = differences.iter().flat_map(|&(time, event, difference)| {
            list(difference).iter().map(move |PairDifference { source, target, before, after, .. }| {
                [
                    time.into(),
                    event.into(),
                    source.clone().into(),
                    target.clone().into(),
                    (*before).into(),
                    (*after).into(),
                ]
            })
        });
        Table::new(name, ["time", "event", "source", "target", "before", "after"], rows)
    };
    [
        Table::new("measured-nodes", ["time", "event", "node", "before", "after", "how"], nodes),
        pairs("measured-pairs", |difference| &difference.pairs),
        pairs("measured-groups", |difference| &difference.groups),
    ]
}
