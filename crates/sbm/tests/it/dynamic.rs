use std::collections::BTreeSet;

use blockshift_linalg::adjusted_rand_index;
use blockshift_network::{Edge, Nodes, Series, Side, Snapshot};
use blockshift_resample::{Run, Seed};
use blockshift_sbm::dynamic::{Dynamic, communities};
use blockshift_sbm::simulate::Simulation;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{renamed, series_of};

fn draw(simulation: &Simulation) -> (Series, Vec<Vec<u32>>) {
    let (series, truth) = simulation.draw(&Run::seeded(1)).unwrap();
    (series, truth.labels)
}

fn found(series: &Series) -> Dynamic {
    communities(series, None, &Run::default()).unwrap()
}

/// The mean adjusted Rand index over the networks, on the nodes present.
fn agreement(found: &Dynamic, truth: &[Vec<u32>]) -> f64 {
    let score = |(members, truth): (&Vec<(u32, u32)>, &Vec<u32>)| {
        let (a, b): (Vec<u32>, Vec<u32>) =
            members.iter().map(|&(node, label)| (label, truth[node as usize])).unzip();
        adjusted_rand_index(&a, &b)
    };
    found.members.iter().zip(truth).map(score).sum::<f64>() / truth.len() as f64
}

fn counts(found: &Dynamic) -> Vec<usize> {
    found
        .members
        .iter()
        .map(|members| BTreeSet::from_iter(members.iter().map(|member| member.1)).len())
        .collect()
}

/// A snapshot for each list of labels, with this chance of a tie between two nodes.
fn by_chance(labels: &[Vec<u32>], chance: impl Fn([u32; 2], bool) -> f64) -> Series {
    let mut generator = Seed(4).generator(0);
    let nodes = labels[0].len() as u32;
    let unit = |labels: &Vec<u32>| {
        let pairs = (0..nodes).flat_map(|target| (0..target).map(move |source| [source, target]));
        let ties = pairs.filter(|&[a, b]| {
            generator.random_bool(chance([a, b], labels[a as usize] == labels[b as usize]))
        });
        Snapshot::from_edges(
            ties.map(|[source, target]| Edge { source, target, weight: 1.0 }).collect(),
            false,
        )
    };
    series_of(nodes as usize, labels.iter().map(unit).collect())
}

#[test]
fn planted_communities_are_followed() {
    let standard = Simulation::default;
    let cases = [
        ("too weak for one snapshot", standard().within(0.2).drift(0.01)),
        ("fast change", standard().within(0.4).drift(0.5).snapshots(8)),
        ("a long drift", standard().within(0.2).drift(0.02).snapshots(120)),
        ("thin snapshots", standard().within(0.02).between(0.002).snapshots(100)),
        ("lasting edges", standard().within(0.2).persistence(0.8)),
        ("ties between", standard().k(3).within(0.1).between(0.17).drift(0.01)),
        ("hubs", standard().counts(true).degree_spread(0.7)),
        (
            "faint in a complete network",
            standard().nodes(100).k(3).counts(true).within(12.0).between(10.0).drift(0.05),
        ),
        ("twelve teams of four", standard().nodes(48).k(12).within(0.9).between(0.01).snapshots(6)),
        ("sixty communities", standard().nodes(1800).k(60).within(0.3).between(0.004).snapshots(4)),
    ];
    for (case, simulation) in cases {
        let (series, truth) = draw(&simulation);
        let found = found(&series);
        let score = agreement(&found, &truth);
        assert!(score > 0.9, "{case}: ARI {score} with {:?}", counts(&found));
    }
}

#[test]
fn the_planted_drift_and_persistence_are_estimated() {
    let redraw = found(&draw(&Simulation::default().within(0.35).drift(0.05)).0).estimates.redraw;
    let persistence = found(&draw(&Simulation::default().persistence(0.6)).0).estimates.persistence;
    assert!((redraw - 0.05).abs() < 0.015 && (persistence - 0.6).abs() < 0.03, "{redraw}, {persistence}");
}

#[test]
fn noise_is_one_community() {
    for (rate, persistence) in [(0.1, 0.0), (0.1, 0.8), (0.01, 0.0), (0.01, 0.9)] {
        let (series, _) = draw(&Simulation::default().within(rate).between(rate).persistence(persistence));
        assert_eq!(counts(&found(&series)), [1; 20], "rate {rate}, persistence {persistence}");
    }
}

#[test]
fn a_merge_that_lasts_one_snapshot_is_seen() {
    let planted = [4, 4, 4, 4, 3, 4, 4, 4, 4];
    let truth = planted.map(|k| (0..200).map(|node| (node % 4).min(k - 1)).collect::<Vec<u32>>());
    let series = by_chance(&truth, |_, together| if together { 0.4 } else { 0.1 });
    assert_eq!(counts(&found(&series)), planted.map(|k| k as usize));
}

#[test]
fn a_community_of_a_bipartite_network_holds_both_sets() {
    let truth = vec![(0..260).map(|node| node % 3).collect::<Vec<u32>>(); 6];
    let chance =
        |[a, b]: [u32; 2], together| f64::from(a < 200 && b >= 200) * if together { 0.3 } else { 0.04 };
    let sides = (0..260).map(|node| if node < 200 { Side::Source } else { Side::Target }).collect();
    let series = by_chance(&truth, chance).with_nodes(Nodes::numbered(260).with_sides(sides)).unwrap();
    assert_eq!(agreement(&found(&series), &truth), 1.0);
}

#[test]
fn names_and_threads_change_nothing() {
    let (series, _) =
        draw(&Simulation::default().nodes(1200).within(0.03).between(0.01).drift(0.1).snapshots(6));
    let mut names: Vec<usize> = (0..1200).collect();
    names.shuffle(&mut Seed(5).generator(0));
    let other = renamed(&series, &names);
    let other = series_of(1200, (0..6).rev().map(|unit| other.unit(unit).clone()).collect());
    let with = |threads, series| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| found(series))
    };
    let mut ours = with(1, &series).members;
    for members in &mut ours {
        members.iter_mut().for_each(|(node, _)| *node = names[*node as usize] as u32);
        members.sort_unstable();
    }
    assert_eq!(ours, with(3, &other).members);
}

#[test]
fn empty_and_tiny_snapshots_place_just_the_nodes_with_ties() {
    let (empty, pair) =
        (Snapshot::Sparse(Vec::new()), Snapshot::Sparse(vec![Edge { source: 0, target: 2, weight: 3.0 }]));
    for k in [None, Some(3)] {
        let placed = |units| {
            let found = communities(&series_of(5, units), k, &Run::default()).unwrap();
            assert!(found.estimates.redraw.is_finite() && found.estimates.persistence.is_finite());
            found.members.iter().map(Vec::len).collect::<Vec<_>>()
        };
        assert_eq!(placed(vec![empty.clone(), pair.clone(), pair.clone(), empty.clone()]), [0, 2, 2, 0]);
        assert_eq!(placed(vec![empty.clone()]), [0]);
    }
}
