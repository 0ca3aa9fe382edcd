//! Whole fits against planted truth.

use std::ops::ControlFlow;

use blockshift_mfm::{Fit, Likelihood, MfmError, MfmOptions, fit};
use blockshift_network::Series;
use blockshift_resample::{Run, Seed};
use blockshift_sbm::simulate::Simulation;
use rand::RngExt;

fn fitted(series: &Series) -> Fit {
    fit(series, &MfmOptions::default(), &Run::seeded(1)).unwrap()
}

fn one_network() -> Simulation {
    Simulation::default().nodes(120).k(3).snapshots(1).within(0.5)
}

/// The share of nodes in the community that holds most of their planted one.
fn accuracy(fit: &Fit, truth: &[u32]) -> f64 {
    let mut overlaps = vec![vec![0; fit.communities.count]; *truth.iter().max().unwrap() as usize + 1];
    for (&node, &label) in fit.nodes.iter().zip(&fit.communities.labels) {
        overlaps[truth[node as usize] as usize][label as usize] += 1;
    }
    f64::from(overlaps.iter().map(|row| row.iter().max().unwrap()).sum::<u32>()) / fit.nodes.len() as f64
}

/// An undirected network in which each pair has its own chance.
fn by_chance(nodes: u32, chance: impl Fn(u32, u32) -> f64) -> Series {
    let mut rng = Seed(3).generator(0);
    let pairs = (0..nodes).flat_map(|i| (0..i).map(move |j| (i, j, 1.0)));
    crate::series(
        nodes as usize,
        &[pairs.filter(|&(i, j, _)| rng.random_bool(chance(i, j))).collect()],
        false,
    )
}

#[test]
fn planted_communities_are_found_and_the_model_fits() {
    for (name, plan) in [
        ("binary", one_network()),
        ("directed", one_network().directed(true)),
        ("counts", one_network().counts(true).within(2.0).between(1.0)),
        ("ties between", one_network().within(0.05).between(0.4)),
        ("none", one_network().k(1)),
        ("many", one_network().nodes(300).k(12).between(0.03)),
        ("weak, but ten networks", one_network().within(0.17).snapshots(10)),
        ("large and sparse", one_network().nodes(3000).k(4).within(0.017).between(0.0033)),
    ] {
        let (series, truth) = plan.draw(&Run::seeded(2)).unwrap();
        let fit = fitted(&series);
        assert_eq!((fit.blocks.count, fit.communities.count), (plan.k, plan.k), "{name}");
        assert!(accuracy(&fit, &truth.labels[0]) > 0.97, "{name}");
        assert!(fit.convergence.agreed, "{name}: {}", fit.convergence.r_hat);
        assert!(fit.checks.iter().all(|check| check.fits), "{name}: {:?}", fit.checks);
        let covers = |rate: &&blockshift_mfm::Rate| {
            (rate.interval[0]..rate.interval[1]).contains(if rate.from == rate.to {
                &plan.within
            } else {
                &plan.between
            })
        };
        assert!(fit.rates.iter().filter(covers).count() as f64 >= 0.8 * fit.rates.len() as f64, "{name}");
    }
}

#[test]
fn hubs_become_blocks_but_not_communities() {
    let plan = one_network().nodes(300).within(0.25).between(0.03).degree_spread(0.6).counts(true);
    let (series, truth) = plan.draw(&Run::seeded(2)).unwrap();
    let plain = fitted(&series);
    assert!(plain.blocks.count > 3);
    let options = MfmOptions { likelihood: Some(Likelihood::DegreeCorrected), ..MfmOptions::default() };
    let corrected = fit(&series, &options, &Run::seeded(1)).unwrap();
    assert_eq!(corrected.blocks.count, 3);
    for fit in [plain, corrected] {
        assert_eq!(fit.communities.count, 3);
        assert!(accuracy(&fit, &truth.labels[0]) > 0.97);
    }
}

#[test]
fn a_core_and_its_periphery_are_two_blocks_of_one_community() {
    let fit = fitted(&by_chance(100, |i, j| [0.05, 0.15, 0.5][usize::from(i < 30) + usize::from(j < 30)]));
    assert_eq!((fit.blocks.sizes(), fit.communities.count), (vec![30, 70], 1));
}

#[test]
fn a_node_tied_equally_to_twin_communities_is_in_doubt() {
    let mut rng = Seed(3).generator(0);
    let pairs = (0..20).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|_| rng.random_bool(0.7));
    let twins =
        pairs.chain((0..7).map(|j| (40, j))).flat_map(|(i, j)| [(i, j, 1.0), (40.min(i + 20), j + 20, 1.0)]);
    let across = (0..20).flat_map(|i| [(i, i + 20, 1.0), (i, 39 - i, 1.0)]);
    let fit = fitted(&crate::series(41, &[twins.chain(across).collect()], false));
    let (certainty, together) = (&fit.communities.certainty, fit.co_clustering.unwrap());
    assert!(certainty[40] < 0.65 && certainty[..40].iter().all(|&sure| sure > 0.9), "{certainty:?}");
    // A fifth of the posterior splits the twins further, so even neighbours are not always together.
    assert!(together[0][1] > 0.6 && together[0][20] < 0.1 && together[40][40] == 1.0, "{:?}", together[0]);
}

#[test]
fn the_check_sees_triangles_that_blocks_do_not_explain() {
    let mut rng = Seed(4).generator(0);
    let triangles = (0..400).flat_map(|_| {
        let [a, b, c] = [(); 3].map(|()| rng.random_range(0..400));
        [(a, b, 1.0), (b, c, 1.0), (a, c, 1.0)]
    });
    let fit = fitted(&crate::series(400, &[triangles.collect()], false));
    assert!(fit.checks.iter().any(|check| check.statistic == "triangles" && !check.fits));
}

#[test]
fn real_weights_keep_their_strongest_pairs() {
    let weight = |i: u32, j: u32| if i / 10 == j / 10 { 0.6 } else { 0.1 - (i + j) as f32 / 400.0 };
    let pairs = (0..40).flat_map(|i| (0..i).map(move |j| (i, j, weight(i, j))));
    let fit = fitted(&crate::series(40, &[pairs.collect()], false));
    assert_eq!((fit.communities.sizes(), fit.density), (vec![10; 4], Some(0.1)));
}

#[test]
fn large_counts_are_poisson_and_bursts_are_ranked() {
    let (series, _) = one_network().counts(true).within(60.0).between(10.0).draw(&Run::seeded(2)).unwrap();
    let fit = fitted(&series);
    assert_eq!((fit.likelihood, fit.density, fit.blocks.count), (Likelihood::Poisson, None, 3));

    let (series, truth) = one_network().within(0.25).between(0.01).draw(&Run::seeded(2)).unwrap();
    let (mut rng, mut bursts) = (Seed(5).generator(0), Vec::new());
    series.unit(0).for_each_edge(false, |edge| {
        bursts.push((edge.source, edge.target, 2f32.powi(rng.random_range(0..9))))
    });
    let fit = fitted(&crate::series(120, &[bursts], false));
    assert_eq!((fit.likelihood, fit.density, fit.blocks.count), (Likelihood::Bernoulli, Some(0.1), 3));
    assert!(accuracy(&fit, &truth.labels[0]) > 0.97);
}

#[test]
fn threads_change_nothing() {
    let (series, _) = one_network().within(0.25).draw(&Run::seeded(2)).unwrap();
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| fitted(&series))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn the_smallest_networks_are_fitted_and_untied_nodes_left_out() {
    let fit = fitted(&crate::series(4, &[vec![(1, 3, 1.0)]], false));
    assert_eq!((fit.nodes, fit.communities.count), (vec![1, 3], 1));
    let complete = fitted(&by_chance(30, |_, _| 1.0));
    assert!(complete.communities.count == 1 && complete.convergence.r_hat.is_finite());
}

#[test]
fn what_cannot_be_fitted_is_refused() {
    let error =
        |ties, options| fit(&crate::series(3, &[ties], false), &options, &Run::default()).unwrap_err();
    let default = MfmOptions::default();
    assert_eq!(error(vec![(0, 1, -1.0)], default), MfmError::NoTies);
    assert!(matches!(error(vec![(0, 1, 1e12)], default), MfmError::TooLarge { .. }));
    assert!(matches!(error(vec![(0, 1, 1.0)], MfmOptions { chains: 0, ..default }), MfmError::Range { .. }));
    assert!(matches!(
        error(vec![(0, 1, 1.0)], MfmOptions { density: f64::NAN, ..default }),
        MfmError::Density(_)
    ));
    let stop = Run::default().on_progress(|_| ControlFlow::Break(()));
    assert!(matches!(fit(&by_chance(9, |_, _| 0.5), &default, &stop), Err(MfmError::Cancelled(_))));
}

#[test]
fn a_large_network_with_hubs_has_more_blocks_than_communities() {
    let plan =
        Simulation::default().nodes(2500).k(5).snapshots(1).within(0.03).between(0.002).degree_spread(0.7);
    for plan in [plan.clone(), plan.clone().directed(true), plan.counts(true)] {
        let (series, truth) = plan.draw(&Run::seeded(1)).unwrap();
        let fit = fitted(&series);
        assert!(fit.communities.count == 5 && fit.blocks.count > 5, "{:?}", fit.communities.posterior);
        assert!(accuracy(&fit, &truth.labels[0]) > 0.95);
    }
}
