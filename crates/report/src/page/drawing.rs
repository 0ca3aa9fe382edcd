//! The network on both sides of an event, as nodes and links in one layout.

use std::collections::HashMap;

use blockshift::Series;
use blockshift::measure::Difference;
use blockshift::network::Weights;
use blockshift::strength::{neighbours, strengths};

use super::parts::Figure;
use super::timeline;
use crate::figure::{Colours, Fate, Graph, Tie, Vertex, positions};
use crate::words::counted;

/// Of a larger network, the neighbourhoods of the first changed nodes are drawn.
const MOST_NODES: usize = 260;
const NEIGHBOURHOODS: usize = 12;
const NEIGHBOURS: usize = 7;
/// More ties than so many for each node, and so many more, would hide each other.
const TIES_PER_NODE: usize = 3;
const MORE_TIES: usize = 100;
/// A tie is lost or gained if it is so many times heavier on one side.
const CONTRAST: f32 = 4.0;

/// What is drawn of one event.
pub struct Drawing {
    graphs: [Graph; 2],
    caption: String,
}

/// A pair of the drawn nodes, and its mean weight before and after.
type Pair = ([usize; 2], [f32; 2]);

impl Drawing {
    /// The `changed` nodes come in order of importance. `communities` has every node's, on each side.
    pub fn new(
        series: &Series,
        measured: &Difference,
        changed: &[usize],
        communities: [&[Option<u32>]; 2],
        colours: &Colours,
    ) -> Self {
        let (sides, is_directed) = (measured.sides.both(), series.is_directed());
        let presence = sides.map(|units| series.presence(units));
        let present =
            Vec::from_iter((0..series.node_count()).filter(|&node| presence[0][node] || presence[1][node]));
        let (mut nodes, which) = choose(series, sides, present, changed);
        nodes.sort_by_key(|&node| (communities[0][node].or(communities[1][node]), node));
        let means = sides.map(|units| series.mean_among(units, &nodes));
        let all = (0..nodes.len())
            .flat_map(|a| (0..if is_directed { nodes.len() } else { a }).map(move |b| [a, b]));
        let all = all.map(|[a, b]| ([a, b], [0, 1].map(|side| means[side][(a, b)].max(0.0))));
        let all = Vec::from_iter(all.filter(|(_, weights)| *weights != [0.0; 2]));
        let rank: HashMap<usize, usize> =
            changed.iter().enumerate().rev().map(|(rank, &node)| (node, rank)).collect();
        let pairs = backbone(&all, &Vec::from_iter(nodes.iter().map(|node| rank.contains_key(node))));
        let places = positions(nodes.len(), pairs.iter().map(|&([a, b], _)| (a, b)));

        let mut totals = vec![[0.0; 2]; nodes.len()];
        for (ends, weights) in &all {
            ends.iter().for_each(|&end| (0..2).for_each(|side| totals[end][side] += weights[side]));
        }
        let heaviest = totals.iter().flatten().fold(f32::MIN_POSITIVE, |most, &total| most.max(total));
        let mut weights = Vec::from_iter(pairs.iter().map(|(_, [before, after])| before.max(*after)));
        weights.sort_unstable_by(f32::total_cmp);
        let heavy = weights.get(weights.len() * 9 / 10).copied().unwrap_or(1.0);
        let graph = |side: usize| {
            let (name, fate, other) =
                [("Before", Fate::Lost, "Lost"), ("After", Fate::Gained, "Gained")][side];
            let vertex = |(place, &node): (usize, &usize)| Vertex {
                name: series.nodes().labels()[node].clone(),
                at: places[place],
                community: communities[side][node],
                size: presence[side][node].then(|| f64::from(totals[place][side] / heaviest)),
                rank: rank.get(&node).copied(),
            };
            let tie = |&(ends, weights): &Pair| {
                let (own, across) = (weights[side], weights[1 - side]);
                let fate = if own >= CONTRAST * across { fate } else { Fate::Kept };
                (CONTRAST * own > across).then_some(Tie { ends, fate, size: f64::from(own / heavy) })
            };
            let [first, last] = measured.times[side];
            let when = ["after", "before"][side];
            Graph {
                title: format!("{name}: {}", timeline::span(series.layout(), first, last)),
                vertices: nodes.iter().enumerate().map(vertex).collect(),
                ties: pairs.iter().filter_map(tie).collect(),
                is_directed,
                colours: colours.clone(),
                change: (fate, format!("{other}: at most 1/{CONTRAST} as strong {when}")),
            }
        };
        let sign = if series.weights() == Weights::Signed { "positive " } else { "" };
        let ties = match pairs.len() < all.len() {
            true => format!(
                "{} of their {}: each node's strongest, and those of changed nodes that changed most",
                pairs.len(),
                counted(all.len(), "", &format!("{sign}ties"))
            ),
            false => format!("all their {sign}ties"),
        };
        let caption = format!(
            "Both sides have the same layout, in which tied nodes lie near each other. Drawn are {which}, with {ties}. A heavier \
             tie is thicker, and a node with more weight among these is larger. The colours of ties describe the data, and are no test."
        );
        Self { graphs: [0, 1].map(graph), caption }
    }

    pub fn figure(self, name: String) -> Figure<'static> {
        Figure::small(name, self.graphs)
            .at_width(520.0)
            .captioned("The network before and after", self.caption)
    }
}

/// The nodes to draw, and words for them.
fn choose(
    series: &Series,
    sides: [&[usize]; 2],
    mut present: Vec<usize>,
    changed: &[usize],
) -> (Vec<usize>, String) {
    let count = counted(present.len(), "node", "nodes");
    if present.len() <= MOST_NODES {
        return (present, format!("all {count}"));
    }
    if changed.is_empty() {
        let strengths = &strengths(series, &[sides.concat()])[0];
        present.sort_by(|&a, &b| strengths[b].total_cmp(&strengths[a]));
        present.truncate(MOST_NODES / 2);
        return (present, format!("the {} most active of {count}", MOST_NODES / 2));
    }
    let centres = &changed[..changed.len().min(NEIGHBOURHOODS)];
    let around = sides.into_iter().flat_map(|units| neighbours(series, units, centres, NEIGHBOURS));
    let mut nodes = Vec::from_iter(around.chain(centres.iter().copied()));
    nodes.sort_unstable();
    nodes.dedup();
    let centres = counted(centres.len(), "changed node and its", "changed nodes and their");
    let words = format!("{centres} strongest partners, {} of {count}", nodes.len());
    (nodes, words)
}

/// Every node's strongest tie on each side, then its second, and so on while there is room. Changed nodes take two
/// at a turn, and also those that changed most.
fn backbone(all: &[Pair], is_changed: &[bool]) -> Vec<Pair> {
    // Equal ties are taken in a scrambled order, or the first nodes would look like hubs.
    let scrambled = |pair: usize| (pair as u32).wrapping_mul(0x9E37_79B9);
    let of = |claim: &dyn Fn(&Pair) -> f32| Vec::from_iter(all.iter().map(claim));
    let difference = of(&|(_, [before, after])| (after - before).abs());
    let mut turns = vec![usize::MAX; all.len()];
    for (claims, is_for_all) in
        [(of(&|pair| pair.1[0]), true), (of(&|pair| pair.1[1]), true), (difference, false)]
    {
        let mut order = Vec::from_iter((0..all.len()).filter(|&pair| claims[pair] > 0.0));
        order.sort_unstable_by_key(|&pair| (std::cmp::Reverse(claims[pair].to_bits()), scrambled(pair)));
        let mut taken = vec![0; is_changed.len()];
        for pair in order {
            for end in all[pair].0.into_iter().filter(|&end| is_for_all || is_changed[end]) {
                taken[end] += if is_changed[end] { 1 } else { 2 };
                turns[pair] = turns[pair].min(taken[end]);
            }
        }
    }
    let mut order = Vec::from_iter(0..all.len());
    order.sort_unstable_by_key(|&pair| (turns[pair], scrambled(pair)));
    order.iter().take(TIES_PER_NODE * is_changed.len() + MORE_TIES).map(|&pair| all[pair]).collect()
}
