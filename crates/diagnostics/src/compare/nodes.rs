//! In which kinds groups differ, and at which nodes.

use blockshift_embedding::{Embedder, Family, Kind, KindTest, Memory, NamedNode, Question};
use blockshift_resample::{Cancelled, Run};
use blockshift_sbm::fit::refit;
use serde::Serialize;

use super::CompareOptions;
use super::groups::Groups;

/// A node that differs between the groups.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct DifferingNode {
    /// Its name.
    pub name: String,
    /// How it differs.
    pub kind: Kind,
    /// Adjusted for the false discovery rate over nodes, within the kind.
    pub p_value: f64,
    /// Its community in each group.
    pub communities: Vec<u32>,
}

/// Tests each kind, and names the nodes behind those that differ.
pub(super) fn explain(
    embedder: &Embedder,
    groups: &Groups,
    options: &CompareOptions,
    run: &Run,
) -> Result<(Vec<KindTest>, Vec<DifferingNode>), Cancelled> {
    let (series, Groups { frame, parts, .. }) = (embedder.series(), groups);
    let fit = |part| refit(series, &groups.units(part).collect::<Vec<_>>(), embedder.communities()).labels;
    let labels: Vec<Vec<u32>> = parts.iter().map(fit).collect();
    let communities = |node: u32| labels.iter().map(move |labels| labels[node as usize]);
    let has_moved = |node: u32| communities(node).min() != communities(node).max();
    let moved: Vec<u32> = (0..series.node_count() as u32).filter(|&node| has_moved(node)).collect();
    let question =
        Question { frame, parts, kinds: &options.kinds, moved: &moved, regrouped: &[], test: options.test };
    let mut tests = embedder.difference(&question, run)?.tests;
    if let Some(membership) = tests.iter_mut().find(|test| test.kind == Kind::Membership && test.significant)
    {
        // A node that moves also changes how the others are tied to two communities. They are named only if
        // they still differ without it.
        membership.nodes.retain(|named| has_moved(named.node));
        let clear: Vec<u32> = membership.nodes.iter().map(|named| named.node).collect();
        let (rest, independent) = ((Family::Membership, &clear[..]), Memory::default());
        membership.nodes.extend(embedder.differing_nodes(
            frame,
            parts,
            rest,
            &independent,
            options.test.level,
            run,
        )?);
    }
    let describe = |(kind, named): (Kind, &NamedNode)| DifferingNode {
        name: series.nodes().names()[named.node as usize].clone(),
        kind,
        p_value: named.p_value,
        communities: communities(named.node).collect(),
    };
    let named = tests.iter().flat_map(|test| test.nodes.iter().map(|named| (test.kind, named)));
    let nodes = named.map(describe).collect();
    Ok((tests, nodes))
}
