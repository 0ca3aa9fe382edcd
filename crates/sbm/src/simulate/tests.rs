use std::collections::HashSet;

use super::*;

/// The total weight and the number of pairs, between communities and within them.
fn block_totals(series: &Series, truth: &Truth, t: usize) -> [(f64, f64); 2] {
    let (labels, directed) = (&truth.labels[t], series.is_directed());
    let mut totals = [(0.0, 0.0); 2];
    series.unit(t).for_each_edge(directed, |edge| {
        let same = labels[edge.source as usize] == labels[edge.target as usize];
        totals[usize::from(same)].0 += f64::from(edge.weight);
    });
    for (i, j) in (0..labels.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
        totals[usize::from(labels[i] == labels[j])].1 += if directed { 2.0 } else { 1.0 };
    }
    totals
}

#[test]
fn first_communities_follow_their_shares() {
    let plan = Simulation::default().nodes(400).k(2).snapshots(1).shares(vec![1.0, 3.0]);
    let (_, truth) = plan.draw(&Run::default()).unwrap();
    // 300 are expected, with a standard deviation of 8.7.
    assert!(truth.labels[0].iter().sum::<u32>().abs_diff(300) < 30);
    assert!(plan.k(3).draw(&Run::default()).is_err());
}

#[test]
fn block_means_match_the_planted_rates() {
    for (counts, directed, within) in
        [(false, false, 0.6), (false, true, 1.0), (true, false, 3.0), (true, true, 0.4)]
    {
        let plan = Simulation::default().snapshots(2).counts(counts).directed(directed).within(within);
        let (series, truth) = plan.activity_at(1, 0.5).draw(&Run::default()).unwrap();
        for (t, scale) in [(0, 1.0), (1, 0.5)] {
            for ((weight, pairs), rate) in block_totals(&series, &truth, t).into_iter().zip([0.1, within]) {
                let expected = scale * rate * pairs;
                assert!((weight - expected).abs() < 4.0 * expected.sqrt(), "{weight} against {expected}");
            }
        }
    }
}

#[test]
fn each_pair_follows_the_activities_of_its_nodes() {
    let (labels, activity) = ([0, 1, 0, 1, 0], [0.2, 2.5, 1.0, 0.6, 1.9]);
    let model = Model {
        labels: &labels,
        activity: &activity,
        within: 0.6,
        between: 0.2,
        counts: false,
        directed: true,
    };
    let (mut seen, rng) = ([[0.0; 5]; 5], &mut Seed(3).generator(0));
    for edge in (0..20_000).flat_map(|_| model.draw(2, rng)) {
        seen[edge.source as usize][edge.target as usize] += 1.0 / 20_000.0;
    }
    for (i, j) in (0..5).flat_map(|i| (0..5).map(move |j| (i, j))).filter(|(i, j)| i != j) {
        let rate = if labels[i] == labels[j] { 0.6 } else { 0.2 };
        assert!((seen[i][j] - f64::min(1.0, rate * activity[i] * activity[j])).abs() < 0.015);
    }
}

#[test]
fn the_truth_lists_what_was_planted() {
    let plan = Simulation::default().moves(5, 7).within_at(9, 0.3).between_at(12, 0.1).outlier(15);
    let (_, truth) = plan.draw(&Run::default()).unwrap();
    assert_eq!(truth.change_points, [5, 9], "setting a rate to its old value is no change");
    assert_eq!(truth.moved(5).len(), 7);
    assert_eq!(truth.labels[14], truth.labels[16]);
    assert_ne!(truth.labels[14], truth.labels[15]);
}

#[test]
fn lasting_edges_have_the_planted_correlation_and_the_same_density() {
    let plan = Simulation::default().nodes(400).k(1).within(0.2).snapshots(5).persistence(0.6);
    let (series, _) = plan.draw(&Run::default()).unwrap();
    let [before, after] = [3, 4].map(|t| {
        let mut pairs = HashSet::new();
        series.unit(t).for_each_edge(false, |edge| _ = pairs.insert((edge.source, edge.target)));
        pairs
    });
    let kept = before.intersection(&after).count() as f64 / before.len() as f64;
    assert!((kept - (0.6 + 0.4 * 0.2)).abs() < 0.02);
    assert!((after.len() as f64 / 79_800.0 - 0.2).abs() < 0.01);
}

#[test]
fn activity_wanders_with_the_planted_spread_and_memory() {
    let rows = Simulation::default().nodes(20_000).snapshots(3).wander(0.5).node_activity(Seed(0));
    let centred = |t: usize| rows[t].iter().map(|factor| factor.ln() + 0.125);
    let moment = |s, t| centred(s).zip(centred(t)).map(|(a, b)| a * b).sum::<f64>() / 20_000.0;
    assert!((moment(2, 2) - 0.25).abs() < 0.01);
    assert!((moment(1, 2) - 0.7 * 0.25).abs() < 0.01);
}

#[test]
fn a_longer_series_starts_with_the_shorter_one() {
    let plan = Simulation::default().nodes(50).drift(0.1).wander(0.3).persistence(0.2);
    let [short, long] = [3, 6].map(|length| plan.clone().snapshots(length).draw(&Run::seeded(4)).unwrap().0);
    assert!(short.units().eq(long.units().take(3)));
}

#[test]
fn impossible_plans_are_refused_by_name() {
    let base = Simulation::default;
    for (plan, named) in [
        (base().within(f64::NAN), "`within`"),
        (base().k(201), "`k`"),
        (base().k(1).moves(3, 1), "`k`"),
        (base().moves(20, 1), "`moves`"),
        (base().activity_at(3, 5.0), "`activity_at`"),
        (base().outlier(20), "`outliers`"),
        (base().nodes(1_000_000), "edges"),
    ] {
        assert!(plan.draw(&Run::default()).unwrap_err().to_string().contains(named), "{named}");
    }
}

/// The mean product of two nodes' values, over pairs between communities and pairs within them.
fn mean_products(values: &[f32], labels: &[u32]) -> [f64; 2] {
    let mut sums = [(0.0, 0.0); 2];
    for row in values.chunks(labels.len()) {
        for (i, j) in (0..labels.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let (sum, count) = &mut sums[usize::from(labels[i] == labels[j])];
            (*sum, *count) = (*sum + f64::from(row[i] * row[j]), *count + 1.0);
        }
    }
    sums.map(|(sum, count)| sum / count)
}

#[test]
fn measurements_have_the_planted_correlations_and_memory() {
    let plan = Simulation::default().nodes(12).snapshots(2).within(0.4).within_at(1, 0.7).moves(1, 5);
    let signals = Signals { rows: 20_000, memory: 0.5, mean_shift: 0.0 };
    let (values, truth) = plan.measure(signals, &Run::seeded(1)).unwrap();
    for ((stretch, labels), within) in values.chunks(12 * signals.rows).zip(&truth.labels).zip([0.4, 0.7]) {
        let found = mean_products(stretch, labels);
        assert!((found[0] - 0.1).abs() < 0.02 && (found[1] - within).abs() < 0.02, "{found:?}");
    }
    for (lag, expected) in [(0, 1.0), (1, 0.5), (2, 0.25)] {
        let sum: f64 = values.iter().zip(&values[12 * lag..]).map(|(a, b)| f64::from(a * b)).sum();
        assert!((sum / values.len() as f64 - expected).abs() < 0.02, "lag {lag}");
    }
}

#[test]
fn scans_follow_their_age_group_and_motion() {
    let plan = Simulation::default().nodes(12).snapshots(2).within(0.6).moves(1, 5);
    let cohort =
        Cohort { subjects: 6, individuality: 0.0, group_moves: 3, motion_effect: 0.5, ..Cohort::default() };
    let drawn = plan.scan(cohort, Signals { rows: 10_000, ..Signals::default() }, &Run::seeded(1)).unwrap();
    assert!(drawn.scans.iter().any(|scan| scan.visit > 0));
    for scan in &drawn.scans {
        let mut labels = drawn.truth.labels[scan.age / TICKS].clone();
        drawn.group_nodes.iter().for_each(|&node| labels[node] = (labels[node] + scan.group as u32) % 4);
        let artefact = 0.5 * scan.motion;
        for (found, planted) in mean_products(&scan.values, &labels).into_iter().zip([0.1, 0.6]) {
            assert!((found - (planted + artefact) / (1.0 + artefact)).abs() < 0.04, "{found}");
        }
    }
}

#[test]
fn what_cannot_be_a_correlation_is_refused() {
    let refusal = |plan: Simulation| plan.measure(Signals::default(), &Run::default()).unwrap_err();
    assert!(matches!(refusal(Simulation::default().between(0.5)), SimulationError::Range { .. }));
    assert!(matches!(refusal(Simulation::default().counts(true)), SimulationError::Unused { .. }));
}
