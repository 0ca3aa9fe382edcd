//! The rows on who changed: single nodes' jumps, named nodes, and periods.

use blockshift::changepoint::Kind;
use blockshift::resample::Generator;

use super::measures::{analysed, false_discovery, periods_differ};
use super::models::*;
use super::rows::{Bound, Row, row};
use super::series::{Stack, one_pair, one_person};

pub fn rows() -> Vec<Row> {
    let none = |name, draw: Box<dyn Fn(&mut Generator) -> Stack + Sync>| {
        row(name, Bound::Level, analysed(|found| Some(!found.node_events.is_empty())), draw)
    };
    let messages =
        |rng: &mut Generator| plain(60)(rng).counted(rng, 0.5).bursts(rng, (0.33, 4), 30.0, one_pair);
    let is_first = analysed(|found| {
        Some(found.node_events.first().is_some_and(|own| own.name == "0" && own.index.abs_diff(15) <= 1))
    });
    let is_hub = analysed(|found| {
        let change = found.detection.change_points.first()?;
        Some(change.kinds == [Kind::Activity] && change.nodes.iter().map(|node| &node.name).eq(["0"]))
    });
    let has_movers = analysed(|found| {
        Some(found.detection.change_points.iter().flat_map(|own| &own.nodes).any(|node| node.moved))
    });
    let apart = || periods_differ(["0..9", "20..29"]);
    vec![
        none("false node events in independent snapshots, 30", Box::new(plain(30))),
        none("in 10", Box::new(plain(10))),
        none("each node's activity wanders as AR(0.9), 60", Box::new(nodes_wander(0.9, 0.3, 60))),
        none("a pair keeps its state with chance 0.9, 60", Box::new(lasting(0.9, 60))),
        none("a group gathers for up to 4 of 40 snapshots, once in 5", Box::new(rare_gatherings(0.2))),
        none("a pair starts sending 30 messages for up to 4 of 60, once in 3", Box::new(messages)),
        none(
            "a person starts an absence of up to 4 of 30, once in 3",
            Box::new(|rng| plain(30)(rng).bursts(rng, (0.33, 4), 0.0, one_person)),
        ),
        none("all rates double, 30", Box::new(denser(2.0, 30))),
        none("a weekly cycle that is not declared, 140", Box::new(weekly(140))),
        row(
            "one node becomes three times as active, 30: it is the first node event",
            Bound::AtLeast(0.9),
            is_first,
            busier(1, 3.0, 0.0),
        ),
        row(
            "the same: the change is `activity` of that node alone",
            Bound::AtLeast(0.85),
            is_hub,
            busier(1, 3.0, 0.0),
        ),
        row(
            "false discoveries among the named nodes where 10 become twice as active",
            Bound::Level,
            false_discovery(10),
            busier(10, 2.0, 0.0),
        ),
        row(
            "the same where a pair keeps its state with chance 0.5",
            Bound::Level,
            false_discovery(10),
            busier(10, 2.0, 0.5),
        ),
        row("where 10 change community", Bound::Level, false_discovery(10), movers(0.0)),
        row(
            "the same where a pair keeps its state with chance 0.5",
            Bound::Level,
            false_discovery(10),
            movers(0.5),
        ),
        row(
            "all rates double, 30: a node is said to change community",
            Bound::Level,
            has_movers,
            denser(2.0, 30),
        ),
        row(
            "`--periods` of the first and last 10 of 30, and a pair keeps its state with chance 0.9",
            Bound::Level,
            apart(),
            lasting(0.9, 30),
        ),
        row(
            "the same where the total wanders as AR(0.8)",
            Bound::Level,
            apart(),
            total_wanders(0.8, 0.3, 30),
        ),
        row(
            "false alarms of `--periods` where each node's activity wanders as AR(0.7)",
            Bound::Limit,
            apart(),
            nodes_wander(0.7, 0.3, 30),
        ),
        row("the same where 10 nodes change community: found", Bound::AtLeast(0.9), apart(), movers(0.0)),
    ]
}

/// The first so many nodes are more active by a `factor` from snapshot 15 of 30 on.
fn busier(count: usize, factor: f64, kept: f64) -> impl Fn(&mut Generator) -> Stack {
    move |rng| {
        let own = |t: usize, node: usize| if t >= 15 && node < count { factor } else { 1.0 };
        usual(rng, 30).scaled(rng, USUAL, |t, i, j, _| own(t, i) * own(t, j)).lasting(rng, |_, _| kept)
    }
}

/// The first ten nodes are in another community from snapshot 15 of 30 on.
fn movers(kept: f64) -> impl Fn(&mut Generator) -> Stack {
    move |rng| {
        let community = |t: usize, node: usize| (node + usize::from(t >= 15 && node < 10)) % 3;
        Stack::draw(rng, 100, 30, |t, i, j| USUAL[usize::from(community(t, i) != community(t, j))])
            .lasting(rng, |_, _| kept)
    }
}
