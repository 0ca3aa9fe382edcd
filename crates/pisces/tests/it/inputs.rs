//! Every kind of series, and options that cannot be met.

use std::ops::ControlFlow;

use blockshift_network::{Edge, Layout, Sampling, Snapshot};
use blockshift_pisces::{PiscesError, PiscesOptions, cluster};
use blockshift_resample::{Run, Seed};
use blockshift_sbm::simulate::Simulation;
use faer::Mat;
use rand::RngExt;

use crate::planted::{agreement, correlations, counts, draw, edited, found, series_of};

fn thirds(nodes: u32) -> Vec<u32> {
    (0..nodes).map(|node| node % 3).collect()
}

#[test]
fn the_unit_of_the_weights_changes_nothing() {
    let (series, _) = draw(Simulation::default().snapshots(4).within(0.6).counts(true));
    let expected = found(&series, PiscesOptions::default()).labels;
    for scale in [1e-12, 1e12] {
        let scaled = edited(&series, |_, edge| Some(Edge { weight: edge.weight * scale, ..edge }));
        assert_eq!(found(&scaled, PiscesOptions::default()).labels, expected);
    }
}

#[test]
fn two_opposed_factions_are_two_communities() {
    let sides: Vec<u32> = (0..80).map(|node| node % 2).collect();
    let unit = |t: u64| {
        let mut generator = Seed(2).generator(t);
        let noise = Mat::from_fn(80, 80, |_, _| generator.random_range(-1.0..1.0));
        let weight =
            |i: usize, j: usize| noise[(i.max(j), i.min(j))] + if sides[i] == sides[j] { 0.2 } else { -0.2 };
        Snapshot::Dense(Mat::from_fn(80, 80, |i, j| if i == j { 0.0 } else { weight(i, j) }))
    };
    let series = series_of(80, (0..5).map(unit).collect(), Layout::numbered(5));
    for options in [PiscesOptions::default(), PiscesOptions::default().k(2)] {
        let communities = found(&series, options);
        assert_eq!(counts(&communities), [2; 5]);
        let score = agreement(&communities, &vec![sides.clone(); 5]);
        assert!(score > 0.95, "{score} with {options:?}");
    }
}

#[test]
fn correlation_networks_of_few_samples_borrow_from_each_other() {
    let labels = thirds(300);
    let units = (0..10).map(|t| correlations(&labels, 16, 0.15, t)).collect();
    let (series, truth) = (series_of(300, units, Layout::numbered(10)), vec![labels; 10]);
    assert!(agreement(&found(&series, PiscesOptions::default().k(3).smoothing(0.0)), &truth) < 0.6);
    assert!(agreement(&found(&series, PiscesOptions::default()), &truth) > 0.85);
}

#[test]
fn a_recording_is_cut_into_windows() {
    let (before, after) = (thirds(60), (0..60).map(|node| node / 30).collect::<Vec<u32>>());
    let units =
        (0..40).map(|unit| correlations(if unit < 20 { &before } else { &after }, 5, 0.6, unit)).collect();
    let series = series_of(60, units, Layout { sampling: Sampling::Recording, ..Layout::numbered(40) });
    let communities = found(&series, PiscesOptions::default());
    assert_eq!(communities.frames, [0..10, 10..20, 20..30, 30..40]);
    assert!(agreement(&communities, &[before.clone(), before, after.clone(), after]) > 0.98);
}

#[test]
fn units_of_one_time_are_pooled() {
    let (weak, truth) = draw(Simulation::default().within(0.2).snapshots(12));
    let layout = Layout { time_of: (0..12).map(|unit| unit / 6).collect(), ..Layout::numbered(2) };
    let series = series_of(200, weak.units().cloned().collect(), layout);
    let communities = found(&series, PiscesOptions::default().smoothing(0.0));
    assert_eq!(communities.frames, [0..6, 6..12]);
    assert!(agreement(&communities, &truth) > 0.95);
}

#[test]
fn empty_and_tiny_snapshots_place_just_the_nodes_with_ties() {
    let pair = Snapshot::Sparse(vec![Edge { source: 0, target: 2, weight: 3.0 }]);
    for nodes in [3, 100] {
        let units =
            vec![Snapshot::Sparse(Vec::new()), pair.clone(), Snapshot::Dense(Mat::zeros(nodes, nodes))];
        let series = series_of(nodes, units, Layout::numbered(3));
        assert_eq!(counts(&found(&series, PiscesOptions::default())), [0, 1, 0]);
        let communities = found(&series, PiscesOptions::default().k(3));
        let placed = communities.labels.iter().map(|labels| labels.iter().flatten().count());
        assert_eq!(placed.collect::<Vec<_>>(), [0, 2, 0]);
        assert!(communities.smoothed.alpha.is_finite());
    }
}

#[test]
fn impossible_options_are_refused() {
    let (series, _) = draw(Simulation::default().nodes(20).snapshots(2));
    let refusal = |options| cluster(&series, &options, &Run::default()).unwrap_err();
    let options = PiscesOptions::default();
    assert!(matches!(refusal(options.k(0)), PiscesError::Communities { .. }));
    assert!(matches!(refusal(options.k(21)), PiscesError::Communities { most: 20, .. }));
    assert!(matches!(refusal(options.smoothing(f64::NAN)), PiscesError::Alpha(_)));
    assert_eq!(refusal(options.smoothing(-1.0)), PiscesError::Alpha(-1.0));
    assert_eq!(refusal(options.smoothing_window(4)), PiscesError::Window(4));
}

#[test]
fn a_run_can_be_cancelled() {
    let (series, _) = draw(Simulation::default().snapshots(2));
    let run = Run::default().on_progress(|_| ControlFlow::Break(()));
    assert!(matches!(cluster(&series, &PiscesOptions::default(), &run), Err(PiscesError::Cancelled(_))));
}

#[test]
fn the_count_of_correlation_networks_is_steady_when_nothing_changes() {
    // The small communities are near the limit of what one network can confirm.
    let sizes = [60, 40, 25, 16, 12, 10, 8, 6];
    let labels: Vec<u32> = (0..).zip(sizes).flat_map(|(label, size)| vec![label; size]).collect();
    let units = (0..16).map(|t| correlations(&labels, 30, 0.3, t)).collect();
    let counts =
        counts(&found(&series_of(labels.len(), units, Layout::numbered(16)), PiscesOptions::default()));
    assert!(counts[0] >= 5 && counts.windows(2).filter(|pair| pair[0] != pair[1]).count() <= 1, "{counts:?}");
}

#[test]
fn a_clear_change_in_the_count_of_correlation_networks_is_kept_however_brief() {
    let planted = [4, 4, 2, 4, 3, 3, 4, 2];
    let unit =
        |(t, k): (u64, u32)| correlations(&Vec::from_iter((0..120).map(|node| node % 4 % k)), 80, 0.5, t);
    let series = series_of(120, (0..).zip(planted).map(unit).collect(), Layout::numbered(8));
    assert_eq!(counts(&found(&series, PiscesOptions::default())), planted.map(|k| k as usize));
}
