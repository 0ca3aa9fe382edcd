//! The whole pipeline against planted truth.

use std::collections::BTreeSet;

use blockshift::analyze::{Analysis, analyze};
use blockshift::changepoint::{Method, Period, Window};
use blockshift::embedding::Kind;
use blockshift::network::{Edge, Layout, Nodes, Snapshot};
use blockshift::resample::Seed;
use blockshift::sbm::simulate::Simulation;
use blockshift::{Detector, Run, Series};
use rand::RngExt;

fn draw(simulation: &Simulation) -> Series {
    simulation.draw(&Run::seeded(1)).unwrap().0
}

fn run(series: Series, detector: Detector) -> Analysis {
    analyze(&series.into(), &detector.permutations(499).level(0.02), &Run::default()).unwrap().findings
}

fn kinds(series: Series) -> Vec<(usize, Vec<Kind>)> {
    let changes = run(series, Detector::default()).detection.change_points;
    changes.into_iter().map(|change| (change.point.index, change.kinds)).collect()
}

fn joined(parts: impl IntoIterator<Item = Snapshot>, nodes: usize) -> Series {
    let units: Vec<Snapshot> = parts.into_iter().collect();
    let layout = Layout::numbered(units.len());
    Series::new(Nodes::numbered(nodes), units, layout, false).unwrap()
}

/// Twenty snapshots of 120 nodes in which each pair has the given chance of an edge.
fn from_chances(chance: impl Fn(usize, u32, u32) -> f64) -> Series {
    let snapshot = |t: usize| {
        let mut generator = Run::seeded(2).seed.generator(t as u64);
        let pairs =
            (0..120).flat_map(|target| (0..target).map(move |source| Edge { source, target, weight: 1.0 }));
        Snapshot::from_edges(
            pairs.filter(|edge| generator.random_bool(chance(t, edge.source, edge.target))).collect(),
            false,
        )
    };
    joined((0..20).map(snapshot), 120)
}

fn planted(same: bool) -> f64 {
    if same { 0.35 } else { 0.08 }
}

#[test]
fn each_kind_is_told_apart() {
    let plain = Simulation::default;
    let cases = [
        (plain().activity_at(10, 2.0), Kind::Activity),
        (plain().counts(true).within(2.0).between(0.3).activity_at(10, 2.0), Kind::Activity),
        (plain().within_at(10, 0.34).between_at(10, 0.07), Kind::Connectivity),
        (plain().moves(10, 20), Kind::Membership),
        (plain().redraws(10, 0.5).directed(true), Kind::Membership),
    ];
    let mut false_alarms = 0;
    for (simulation, kind) in cases {
        let found = kinds(draw(&simulation));
        assert!(found.contains(&(10, vec![kind])), "{simulation:?}: {found:?}");
        false_alarms += found.len() - 1;
    }
    // Five searches at the level 0.02 give one with a chance of 10%, and two with 0.4%.
    assert!(false_alarms <= 1);
}

#[test]
fn a_stark_change_is_not_drawn_aside_by_chance_in_another_component() {
    let series = draw(&Simulation::default().within_at(10, 0.34).between_at(10, 0.07));
    let found =
        Detector { max_changes: Some(1), ..Detector::default() }.detect(&series, &Run::default()).unwrap();
    assert_eq!(found.change_points[0].interval, [10, 10]);
}

#[test]
fn new_partners_within_the_same_communities_are_ties() {
    let favourite =
        |t: usize, a: u32, b: u32| Seed(u64::from(t >= 10)).nth(u64::from(120 * a + b)).0.is_multiple_of(2);
    let series = from_chances(|t, a, b| planted(a % 2 == b % 2) * if favourite(t, a, b) { 1.6 } else { 0.4 });
    assert!(kinds(series)[0].1.contains(&Kind::Ties));
}

#[test]
fn a_community_that_splits_is_membership() {
    let community = |t: usize, node: u32| if t < 10 { (node % 4).min(2) } else { node % 4 };
    let analysis =
        run(from_chances(|t, a, b| planted(community(t, a) == community(t, b))), Detector::default());
    let change = &analysis.detection.change_points[0];
    assert_eq!((change.point.index, &change.kinds[..]), (10, &[Kind::Connectivity, Kind::Membership][..]));
    assert_eq!((change.before.sizes.len(), change.after.sizes.len()), (3, 4));
    // The half that left moved as one block, so no node stands out from it and none has a p-value of its own.
    assert_eq!(change.nodes, []);
}

#[test]
fn coming_and_going_is_activity_and_names_who_did() {
    let here = |t: usize, node: u32| if t < 10 { node >= 10 } else { node < 112 };
    let series = from_chances(|t, a, b| planted(a % 3 == b % 3) * f64::from(here(t, a) && here(t, b)));
    let change = &run(series, Detector::default()).detection.change_points[0];
    assert_eq!(change.kinds, [Kind::Activity]);
    assert_eq!(change.entered, (0..10).map(|node| node.to_string()).collect::<Vec<_>>());
    assert_eq!(change.left, (112..120).map(|node| node.to_string()).collect::<Vec<_>>());
}

#[test]
fn movers_are_named_with_their_communities_and_outliers_keep_their_indices() {
    let (series, truth) =
        Simulation::default().snapshots(30).moves(15, 6).outlier(4).draw(&Run::seeded(1)).unwrap();
    let analysis = run(series, Detector::default());
    assert_eq!(analysis.outliers.iter().map(|outlier| outlier.index).collect::<Vec<_>>(), [4]);
    assert_eq!(
        analysis.segments.iter().map(|segment| (segment.start, segment.end)).collect::<Vec<_>>(),
        [(0, 15), (15, 30)]
    );
    let change = &analysis.detection.change_points[0];
    let moved = (0..200)
        .filter(|&node| truth.labels[14][node] != truth.labels[15][node])
        .map(|node| node.to_string());
    let named = change.nodes.iter().filter(|node| node.from != node.to).map(|node| node.name.clone());
    assert_eq!(named.collect::<BTreeSet<_>>(), moved.collect());
    assert!((change.after.rates[0][0] - 0.25).abs() < 0.02 && (change.after.rates[0][1] - 0.1).abs() < 0.01);
}

#[test]
fn only_an_undone_change_is_a_return() {
    let returns = |simulation: Simulation| -> Vec<Option<usize>> {
        run(draw(&simulation), Detector::default())
            .segments
            .iter()
            .map(|segment| segment.returns_to)
            .collect()
    };
    let plain = Simulation::default().nodes(100).snapshots(30);
    assert_eq!(returns(plain.clone().within_at(10, 0.4).within_at(20, 0.25)), [None, None, Some(0)]);
    assert_eq!(returns(plain.moves(10, 15).between_at(20, 0.16)), [None, None, None]);
}

#[test]
fn asking_for_membership_ignores_the_rates() {
    let series =
        draw(&Simulation::default().snapshots(30).activity_at(8, 2.0).within_at(15, 0.35).moves(22, 8));
    let changes = run(series, Detector { kinds: vec![Kind::Membership], ..Detector::default() })
        .detection
        .change_points;
    assert_eq!(changes.iter().map(|change| change.point.index).collect::<Vec<_>>(), [22]);
}

#[test]
fn a_weekly_cycle_is_noticed_and_seen_through() {
    let week = |simulation: Simulation, week: usize| {
        simulation.activity_at(7 * week + 1, 0.3).activity_at(7 * week + 3, 1.0)
    };
    for (weeks, at) in [(8, 30), (30, 101)] {
        let series =
            draw(&(0..weeks).fold(Simulation::default().nodes(100).snapshots(7 * weeks).moves(at, 20), week));
        let analysis = run(series, Detector::default());
        assert_eq!(analysis.overview.cycle, Some(7));
        let [change] = &analysis.detection.change_points[..] else { panic!("not one change") };
        // Day 100 is a quiet one, and says little about its side.
        assert!(change.point.index.abs_diff(at) <= 1);
    }
}

#[test]
fn the_change_said_to_be_detectable_is_usually_detected() {
    let faint = Simulation::default().nodes(120).k(3).within(0.16);
    let analysis = analyze(&draw(&faint).into(), &Detector::default(), &Run::default()).unwrap().findings;
    let (sensitivity, detector) = (analysis.sensitivity.unwrap(), Detector::default().permutations(99));
    assert_eq!(analysis.overview.cycle, None);
    let power = |simulation: Simulation| {
        let series = |seed| simulation.draw(&Run::seeded(seed)).unwrap().0;
        (0..20)
            .filter(|&seed| detector.detect(&series(seed), &Run::default()).unwrap().p_value <= 0.05)
            .count()
    };
    let (share, nodes) = (sensitivity.activity.unwrap(), sensitivity.nodes.unwrap());
    assert!(
        power(faint.clone().activity_at(10, 1.0 + share)) >= 12
            && power(faint.clone().moves(10, nodes)) >= 12
    );
    assert!(
        power(faint.clone().activity_at(10, 1.0 + share / 4.0)) <= 8
            && power(faint.moves(10, nodes / 8)) <= 10
    );
}

#[test]
fn tiny_and_degenerate_series_give_a_result_or_an_error_and_only_finite_numbers() {
    for seed in 0..300 {
        let mut generator = Run::seeded(seed).seed.generator(0);
        let (nodes, length) = (generator.random_range(2..9_u32), generator.random_range(1..14_usize));
        let weights: &[f32] = [&[1.0][..], &[1.0, 7.0], &[-1.0, 0.5], &[1e-20, 1e14]][seed as usize % 4];
        let most_edges = generator.random_range(1..12);
        let snapshot = |_| {
            let count = generator.random_range(0..=most_edges);
            let edge = |_| {
                let [source, target] = [(); 2].map(|()| generator.random_range(0..nodes));
                Edge { source, target, weight: weights[generator.random_range(0..weights.len())] }
            };
            Snapshot::from_edges((0..count).map(edge).collect(), false)
        };
        let series = joined((0..length).map(snapshot), nodes as usize);
        let detector = Detector {
            method: [Method::Scan, Method::Scan, Method::Et, Method::Lrt, Method::Ncpd][seed as usize % 5],
            k: [None, Some(1), Some(2)][seed as usize % 3],
            min_segment: Some(generator.random_range(1..3)),
            window: generator.random_bool(0.2).then_some(Window::Auto),
            period: if generator.random_bool(0.2) { Period::Steps(2) } else { Period::Auto },
            ..Detector::default().level(0.5).permutations(19)
        };
        match analyze(&series.into(), &detector, &Run::default()) {
            Ok(outcome) => {
                let text = format!("{:?}", outcome.findings);
                assert!(!text.contains("NaN") && !text.contains("inf"), "seed {seed}: {text}");
            }
            Err(error) => assert!(error.to_string().contains("hint:"), "seed {seed}: {error}"),
        }
    }
}

#[test]
fn the_largest_changes_are_kept_and_measured_between_their_neighbours() {
    let series = draw(&Simulation::default().snapshots(36).moves(8, 15).moves(17, 90).moves(27, 45));
    let total = |times: std::ops::Range<usize>| {
        times.clone().map(|unit| series.sums(unit).total).sum::<f64>() / times.len() as f64
    };
    let all = run(series.clone(), Detector::default());
    let proven = all.turning_points.iter().filter(|point| point.proven);
    assert_eq!(proven.map(|point| point.turn.index).collect::<Vec<_>>(), [17, 27, 8]);
    assert_eq!(all.turning_points[0].measured.activity, [total(8..17), total(17..27)]);

    let two = run(series.clone(), Detector { max_changes: Some(2), ..Detector::default() });
    assert_eq!(
        two.detection.change_points.iter().map(|change| change.point.index).collect::<Vec<_>>(),
        [17, 27]
    );

    let given = run(series, Detector { at: vec!["4".into(), "17".into()], ..Detector::default() });
    assert_eq!(given.turning_points.iter().map(|point| point.turn.index).collect::<Vec<_>>(), [17, 4]);
}

#[test]
fn a_partial_first_bin_is_neither_a_change_nor_an_outlier() {
    let series = from_chances(|t, i, j| {
        planted(i % 3 == j % 3) * [0.3, 1.0, 2.0][usize::from(t > 0) + usize::from(t == 9)]
    });
    let mut input = blockshift::input::Input::from(series);
    input.summary.account.partial_bins.push(blockshift::measure::PartialBin { index: 0, covered: 0.3 });
    let analysis = analyze(&input, &Detector::default().permutations(199), &Run::default()).unwrap().findings;
    let [outlier] = &analysis.outliers[..] else { panic!("not one outlier") };
    assert_eq!((outlier.index, outlier.unit), (9, 9));
    assert!((outlier.measured.activity[1] / outlier.measured.activity[0] - 2.0).abs() < 0.1);
    assert!(
        analysis.detection.change_points.is_empty()
            && analysis.turning_points.iter().all(|point| point.turn.index > 1)
    );
}

#[test]
fn a_turn_that_lasting_ties_delay_does_not_move_its_change() {
    let analysis =
        run(draw(&Simulation::default().snapshots(30).moves(12, 50).persistence(0.6)), Detector::default());
    let ([change], largest) = (&analysis.detection.change_points[..], &analysis.turning_points[0]) else {
        panic!("not one change")
    };
    assert_eq!((change.point.index, largest.lags, change.size), (12, Some(12), largest.turn.size));
    assert!(change.measured.times[1][1] >= largest.turn.index);
}
