use blockshift_linalg::adjusted_rand_index;
use blockshift_network::{Edge, Series, Snapshot};
use blockshift_resample::Seed;
use blockshift_sbm::count::{bethe_hessian_unweighted, non_backtracking};
use blockshift_sbm::fit::{Blocks, block_rates, fit, refit};
use blockshift_sbm::order::node_order;
use blockshift_sbm::simulate::Simulation;
use rand::seq::SliceRandom;

use crate::{correlated, every_unit, planted, renamed, series_of};

fn check(series: &Series, truth: &[u32], k: usize, case: &str) {
    for blocks in [Blocks::Exactly(k), Blocks::AtLeast(1)] {
        let found = fit(series, &every_unit(series), blocks);
        let agreement = adjusted_rand_index(truth, &found.labels);
        assert!(found.k == k && agreement > 0.9, "{case}, {blocks:?}: {} blocks, ARI {agreement}", found.k);
    }
}

#[test]
fn planted_blocks_are_counted_and_found() {
    let standard = Simulation::default;
    let cases = [
        ("standard", standard()),
        ("three snapshots", standard().snapshots(3)),
        ("one block", standard().k(1)),
        ("one sparse block", standard().k(1).nodes(1000).within(0.002).between(0.002).snapshots(2)),
        ("twelve blocks", standard().k(12)),
        ("twenty blocks", standard().k(20).nodes(400).within(0.5)),
        ("forty blocks", standard().k(40).nodes(1200).within(0.3).between(0.01).snapshots(3)),
        ("twelve teams of four", standard().k(12).nodes(48).within(0.9).between(0.01).snapshots(6)),
        ("ties between", standard().k(3).within(0.05).between(0.2)),
        ("directed", standard().directed(true)),
        ("hubs", standard().counts(true).degree_spread(1.0)),
        ("lasting edges", standard().within(0.4).persistence(0.9)),
        ("faint in a complete network", standard().nodes(100).k(3).counts(true).within(11.5).between(10.0)),
        ("tiny", standard().nodes(12).k(2).within(0.9)),
        ("large", standard().nodes(5000).k(10).within(0.016).between(0.0004).degree_spread(0.7).counts(true)),
    ];
    for (seed, (case, simulation)) in (0..).zip(cases) {
        let (series, truth) = planted(&simulation, seed);
        check(&series, &truth, simulation.k, case);
    }
}

#[test]
fn blocks_of_correlated_nodes_are_counted_and_found() {
    for nodes in [60, 600] {
        let truth: Vec<u32> = (0..nodes).map(|node| node % 3).collect();
        check(&correlated(&truth, 15, 8), &truth, 3, "correlations");
    }
}

#[test]
fn the_noise_of_few_samples_is_no_block() {
    let truth: Vec<u32> = (0..3000).map(|node| node % 4).collect();
    check(&correlated(&truth, 30, 5), &truth, 4, "far more nodes than samples");
}

#[test]
fn the_order_of_units_changes_nothing() {
    let (series, _) = planted(&Simulation::default().within(0.12).snapshots(4).counts(true), 1);
    let fit = |units| fit(&series, units, Blocks::AtLeast(3));
    assert_eq!(fit(&[0, 1, 2, 3]), fit(&[2, 3, 1, 0]));
}

#[test]
fn names_change_nothing_even_where_blocks_are_arbitrary() {
    let noise = || Simulation::default().k(1).snapshots(2);
    let cases = [
        planted(&noise(), 1).0,
        planted(&noise().nodes(600).counts(true).degree_spread(1.0), 2).0,
        planted(&noise().nodes(500).within(0.003).between(0.003), 3).0,
        correlated(&(0..400).map(|node| node % 2).collect::<Vec<_>>(), 3, 8),
    ];
    for (case, series) in cases.iter().enumerate() {
        let mut names: Vec<usize> = (0..series.node_count()).collect();
        names.shuffle(&mut Seed(5).generator(0));
        let other = renamed(series, &names);
        for blocks in [Blocks::AtLeast(2), Blocks::Exactly(6)] {
            let [ours, theirs] = [series, &other].map(|series| fit(series, &every_unit(series), blocks));
            let back = |labels: &[u32]| names.iter().map(|&name| labels[name]).collect::<Vec<_>>();
            assert_eq!(ours.labels, back(&theirs.labels), "case {case}, {blocks:?}");
            // One unit alone has symmetries, and names choose among the nodes that those exchange.
            let again = |series, unit, labels| {
                let found = refit(series, &[unit], labels).labels;
                node_order(series, &[unit], labels).into_iter().map(|node| found[node]).collect::<Vec<_>>()
            };
            let last = series.unit_count() - 1;
            assert_eq!(again(series, 0, &ours.labels), again(&other, last, &theirs.labels), "case {case}");
        }
    }
}

#[test]
fn nodes_without_ties_get_no_block_of_their_own() {
    let (series, truth) = planted(&Simulation::default(), 2);
    let padded = series_of(500, series.units().cloned().collect());
    let found = fit(&padded, &every_unit(&padded), Blocks::AtLeast(2));
    assert_eq!((found.k, adjusted_rand_index(&truth, &found.labels[..200])), (4, 1.0));
}

#[test]
fn networks_with_next_to_nothing_in_them_are_fitted() {
    for edges in [vec![], vec![Edge { source: 0, target: 1, weight: 1.0 }]] {
        let series = series_of(40, vec![Snapshot::Sparse(edges)]);
        for blocks in [Blocks::Exactly(0), Blocks::Exactly(50), Blocks::AtLeast(2)] {
            let found = fit(&series, &[0], blocks);
            assert!(found.labels.len() == 40 && (1..=2).contains(&found.k));
            assert_eq!(refit(&series, &[0], &found.labels), found);
        }
        assert_eq!(non_backtracking(&series, &[0], 5), 1);
    }
}

#[test]
fn a_refit_corrects_labels_and_keeps_their_names() {
    let (series, truth) = planted(&Simulation::default(), 3);
    let spoil = |(node, &label): (usize, &u32)| if node % 5 == 0 { (label + 1) % 4 } else { label };
    let start: Vec<u32> = truth.iter().enumerate().map(spoil).collect();
    assert_eq!(refit(&series, &every_unit(&series), &start).labels, truth);
}

#[test]
fn block_rates_are_the_planted_ones() {
    let (series, truth) = planted(&Simulation::default(), 4);
    let rates = block_rates(&series, &every_unit(&series), &truth);
    assert!((rates[(1, 1)] - 0.25).abs() < 0.01 && (rates[(0, 2)] - 0.1).abs() < 0.01);
}

#[test]
fn every_count_finds_the_blocks_of_one_sparse_graph() {
    let (series, _) =
        planted(&Simulation::default().nodes(900).k(3).within(0.04).between(0.004).snapshots(1), 5);
    for count in [bethe_hessian_unweighted, non_backtracking] {
        assert_eq!((count(&series, &[0], 8), count(&series, &[0], 2)), (3, 2));
    }
}

#[test]
fn small_sparse_graphs_show_their_blocks_and_no_others() {
    let counts = |simulation: Simulation| {
        let count =
            |seed| fit(&planted(&simulation.clone().snapshots(1), seed).0, &[0], Blocks::AtLeast(1)).k;
        (0..1000).map(count).collect::<Vec<_>>()
    };
    for (nodes, degree) in [(20, 4.0), (34, 2.0), (34, 4.6), (100, 1.0), (100, 3.0)] {
        let rate = degree / nodes as f64;
        let counts = counts(Simulation::default().nodes(nodes).k(1).within(rate).between(rate));
        let wrong = counts.iter().filter(|&&count| count > 1).count();
        assert!(wrong <= 20, "{nodes} nodes: {wrong} of 1,000");
    }
    let counts = counts(Simulation::default().nodes(34).k(2).within(0.28).between(0.025));
    let right = counts.iter().filter(|&&count| count == 2).count();
    assert!(right >= 700, "{right} of 1,000");
}
