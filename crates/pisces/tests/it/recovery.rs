//! Planted communities are found with no options.

use blockshift_network::{Edge, Snapshot};
use blockshift_pisces::{PiscesOptions, cluster};
use blockshift_resample::{Run, Seed};
use blockshift_sbm::simulate::Simulation;
use rand::RngExt;

use crate::planted::{agreement, counts, draw, edited, found, series_of};

fn recovered(simulation: Simulation) -> f64 {
    let (series, truth) = draw(simulation);
    agreement(&found(&series, PiscesOptions::default()), &truth)
}

#[test]
fn without_smoothing_each_snapshot_is_clustered_as_if_alone() {
    let (series, _) = draw(Simulation::default().snapshots(4).drift(0.1));
    for options in [PiscesOptions::default(), PiscesOptions::default().k(4)] {
        let alone: Vec<_> = (0..4).flat_map(|t| found(&series.select([t]), options).labels).collect();
        assert_eq!(found(&series, options.smoothing(0.0)).labels, alone);
    }
}

#[test]
fn communities_too_weak_for_one_snapshot_are_found() {
    let weak = Simulation::default().within(0.2).drift(0.01);
    let (series, truth) = draw(weak.clone());
    assert!(agreement(&found(&series, PiscesOptions::default().k(4).smoothing(0.0)), &truth) < 0.3);
    assert!(recovered(weak) > 0.85);
}

#[test]
fn fast_change_is_not_blurred() {
    assert!(recovered(Simulation::default().within(0.4).drift(0.5).snapshots(8)) > 0.95);
}

#[test]
fn lasting_edges_do_not_pass_for_communities() {
    assert!(recovered(Simulation::default().within(0.2).persistence(0.7)) > 0.8);
}

#[test]
fn groups_with_ties_between_them_are_found_and_smoothed() {
    let between = Simulation::default().k(3).within(0.1).between(0.18).snapshots(12);
    let (series, truth) = draw(between.clone());
    assert!(agreement(&found(&series, PiscesOptions::default().k(3)), &truth) > 0.9);
    assert!(recovered(between) > 0.9);
}

#[test]
fn counts_directions_and_uneven_degrees_are_handled() {
    assert!(
        recovered(Simulation::default().snapshots(8).counts(true).directed(true).degree_spread(0.4)) > 0.9
    );
}

#[test]
fn noise_is_one_community() {
    for persistence in [0.0, 0.8] {
        let (series, _) = draw(Simulation::default().within(0.1).persistence(persistence));
        assert_eq!(counts(&found(&series, PiscesOptions::default())), [1; 20]);
    }
}

#[test]
fn the_count_follows_a_community_that_leaves() {
    let (series, truth) = draw(Simulation::default().within(0.4).snapshots(8));
    let gone = |t: usize, node: u32| t >= 4 && truth[t][node as usize] == 3;
    let series = edited(&series, |t, edge| (!gone(t, edge.source) && !gone(t, edge.target)).then_some(edge));
    let communities = found(&series, PiscesOptions::default());
    assert_eq!(counts(&communities), [4, 4, 4, 4, 3, 3, 3, 3]);
    assert!((0..200).all(|node| communities.labels[5][node as usize].is_none() == gone(5, node)));
    assert!(agreement(&communities, &truth) > 0.98);
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (series, _) = draw(Simulation::default().snapshots(7).drift(0.1));
    let with = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let communities = pool.install(|| found(&series, PiscesOptions::default()));
        (communities.bases, communities.labels, communities.smoothed)
    };
    assert_eq!(with(1), with(3));
}

#[test]
fn the_seed_changes_nothing() {
    let (series, _) = draw(Simulation::default().snapshots(7).drift(0.1));
    let with = |seed| cluster(&series, &PiscesOptions::default(), &Run::seeded(seed)).unwrap();
    assert_eq!((with(1).smoothed, with(1).labels), (with(2).smoothed, with(2).labels));
}

#[test]
fn circles_of_friends_within_a_community_do_not_split_it() {
    // Eight circles in four communities; ties between the two circles of one are 0.3, against 0.5 within.
    let (dense, circles) = draw(Simulation::default().k(8).within(0.5).between(0.3).snapshots(8));
    let truth: Vec<u32> = circles[0].iter().map(|circle| circle / 2).collect();
    let mut generator = Seed(3).generator(0);
    let series = edited(&dense, |_, edge| {
        let together = truth[edge.source as usize] == truth[edge.target as usize];
        (together || generator.random_bool(0.03)).then_some(edge)
    });
    assert!(agreement(&found(&series, PiscesOptions::default().k(8)), &circles) > 0.8);
    assert!(agreement(&found(&series, PiscesOptions::default()), &vec![truth; 8]) > 0.98);
}

#[test]
fn a_merge_that_lasts_one_snapshot_is_seen() {
    let (apart, truth) = draw(Simulation::default().within(0.4).snapshots(9));
    let mut generator = Seed(4).generator(0);
    let joined: Vec<u32> = truth[0].iter().map(|&label| label.min(2)).collect();
    let pairs =
        (0..200).flat_map(|target| (0..target).map(move |source| Edge { source, target, weight: 1.0 }));
    let chance =
        |edge: &Edge| if joined[edge.source as usize] == joined[edge.target as usize] { 0.4 } else { 0.1 };
    let mut units: Vec<Snapshot> = apart.units().cloned().collect();
    units[4] =
        Snapshot::from_edges(pairs.filter(|edge| generator.random_bool(chance(edge))).collect(), false);
    let series = series_of(200, units, apart.layout().clone());
    assert_eq!(counts(&found(&series, PiscesOptions::default())), [4, 4, 4, 4, 3, 4, 4, 4, 4]);
}
