//! In which kinds groups differ, and at which nodes.

use std::ops::Range;

use blockshift_embedding::{Kind, NullModel};
use blockshift_measure::{Sides, differences};
use blockshift_resample::{Cancelled, Run, TestOptions};
use blockshift_sbm::fit::refit;
use blockshift_twosample::{KindTest, NamedNode, Suspects};
use serde::{Deserialize, Serialize};

use super::groups::Groups;

/// A node that differs between the groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DifferingNode {
    /// Its name, or the user's label for it.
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
    model: &NullModel,
    groups: &Groups,
    kinds: &[Kind],
    options: &TestOptions,
    run: &Run,
) -> Result<(Vec<KindTest>, Vec<DifferingNode>), Cancelled> {
    let (series, Groups { segment, parts, .. }) = (model.series(), groups);
    let fit = |part| match series.nodes().groups() {
        Some(given) => given.codes.clone(),
        None => refit(series, &segment.units_in(part), model.communities()).labels,
    };
    let labels: Vec<Vec<u32>> = parts.iter().cloned().map(fit).collect();
    let communities = |node: u32| labels.iter().map(move |labels| labels[node as usize]);
    let has_moved = |node: u32| communities(node).min() != communities(node).max();
    let moved: Vec<u32> = (0..series.node_count() as u32).filter(|&node| has_moved(node)).collect();
    let sides = |pair: &[Range<usize>]| {
        let [before, after] = [0, 1].map(|side| {
            let mut units = segment.units_in(pair[side].clone());
            units.sort_unstable();
            units
        });
        Sides { before, after }
    };
    let measured = if parts.len() == 2 && !series.is_low_rank() {
        differences(series, &[sides(parts)])
    } else {
        Vec::new()
    };
    let suspects = Suspects { movers: &moved, rescaled: measured.first().map_or(&[], |own| &own.rescaled) };
    let tests = groups.samples(model).attribute(kinds, suspects, options, run)?;
    let describe = |(kind, named): (Kind, &NamedNode)| DifferingNode {
        name: series.nodes().labels()[named.node as usize].clone(),
        kind,
        p_value: named.p_value,
        communities: communities(named.node).collect(),
    };
    let named = tests.iter().flat_map(|test| test.nodes.iter().map(|named| (test.kind, named)));
    let nodes = named.map(describe).collect();
    Ok((tests, nodes))
}
