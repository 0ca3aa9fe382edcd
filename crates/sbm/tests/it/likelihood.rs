use std::f64::consts::TAU;

use blockshift_linalg::dense::{least_squares, product_f64, symmetric_eigen, widen};
use blockshift_network::{Series, Snapshot};
use blockshift_sbm::likelihood::{Family, Model, Tally, TiesByNode};
use blockshift_sbm::simulate::Simulation;
use faer::Mat;

use crate::{correlated, planted};

const NODES: usize = 13;

/// Every (sender, receiver, weight) of every unit, zeros included, in both directions.
fn observations(series: &Series) -> Vec<(usize, usize, f64)> {
    let mut all = Vec::new();
    for unit in series.units() {
        let mut matrix = [[0.0; NODES]; NODES];
        unit.for_each_edge(series.is_directed(), |edge| {
            let (i, j) = (edge.source as usize, edge.target as usize);
            matrix[i][j] = f64::from(edge.weight);
            if !series.is_directed() {
                matrix[j][i] = matrix[i][j];
            }
        });
        let pairs = (0..NODES).flat_map(|i| (0..NODES).map(move |j| (i, j)));
        all.extend(pairs.filter(|(i, j)| i != j).map(|(i, j)| (i, j, matrix[i][j])));
    }
    all
}

/// Each observation's fitted mean, in proportion to degrees if asked.
fn scaled_means(data: &[(usize, usize, f64)], labels: &[u32], by_degree: bool) -> Vec<f64> {
    let sent = |i| data.iter().filter(|x| x.0 == i).map(|x| x.2).sum::<f64>();
    let received = |j| data.iter().filter(|x| x.1 == j).map(|x| x.2).sum::<f64>();
    let scales: Vec<f64> =
        data.iter().map(|x| if by_degree { sent(x.0) * received(x.1) } else { 1.0 }).collect();
    let cell = |o: usize| (labels[data[o].0], labels[data[o].1]);
    let alike = |o: usize| (0..data.len()).filter(move |&other| cell(other) == cell(o));
    let rate = |o| alike(o).map(|p| data[p].2).sum::<f64>() / alike(o).map(|p| scales[p]).sum::<f64>();
    (0..data.len()).map(|o| scales[o] * rate(o)).collect()
}

/// Each observation's least-squares fit on its block pair, its sender and its receiver.
fn additive_means(data: &[(usize, usize, f64)], labels: &[u32]) -> Vec<f64> {
    let design = Mat::from_fn(data.len(), 2 * NODES + 9, |o, column| {
        let (i, j, _) = data[o];
        f64::from([i, NODES + j, 2 * NODES + (3 * labels[i] + labels[j]) as usize].contains(&column))
    });
    let effects = least_squares(design.as_ref(), Mat::from_fn(data.len(), 1, |o, _| data[o].2).as_ref());
    product_f64(design.as_ref(), effects.as_ref()).col_as_slice(0).to_vec()
}

fn direct_sum(series: &Series, labels: &[u32], model: Model) -> f64 {
    let data = observations(series);
    let additive = model.degree_corrected && model.family == Family::Gaussian;
    let means = if additive {
        additive_means(&data, labels)
    } else {
        scaled_means(&data, labels, model.degree_corrected)
    };
    let variance =
        data.iter().zip(&means).map(|(x, mean)| (x.2 - mean).powi(2)).sum::<f64>() / data.len() as f64;
    let term = |(&(i, j, x), &mean): (&(usize, usize, f64), &f64)| match model.family {
        _ if i > j && !series.is_directed() => 0.0,
        Family::Gaussian => -0.5 * ((TAU * variance).ln() + (x - mean).powi(2) / variance),
        Family::Bernoulli if !model.degree_corrected => if x > 0.0 { mean } else { 1.0 - mean }.ln(),
        _ => (if x > 0.0 { x * mean.ln() } else { 0.0 }) - mean,
    };
    data.iter().zip(&means).map(term).sum()
}

#[test]
fn likelihoods_match_a_direct_sum_over_pairs() {
    for family in [Family::Bernoulli, Family::Poisson, Family::Gaussian] {
        for (directed, degree_corrected) in [(false, false), (false, true), (true, false), (true, true)] {
            let simulation = Simulation::default().nodes(NODES).k(3).snapshots(3).within(0.7).between(0.3);
            let (series, labels) =
                planted(&simulation.counts(family != Family::Bernoulli).directed(directed), 7);
            let model = Model { family, degree_corrected };
            let found = model.log_likelihood(&Tally::of(&series, 0..3, &labels));
            let expected = direct_sum(&series, &labels, model);
            assert!(
                (found - expected).abs() < 1e-6,
                "{model:?}, directed {directed}: {found} for {expected}"
            );
        }
    }
}

#[test]
fn the_correlation_likelihood_is_the_samples_gaussian_density() {
    let labels: Vec<u32> = (0..NODES as u32).map(|node| node % 3).collect();
    let series = correlated(&labels, 2, 10);
    let data = observations(&series);
    let mut fitted = Mat::<f64>::identity(NODES, NODES);
    data.iter().zip(scaled_means(&data, &labels, false)).for_each(|(x, mean)| fitted[(x.0, x.1)] = mean);
    let (variances, axes) = symmetric_eigen(fitted.as_ref());
    let mut expected = 0.0;
    for unit in series.units() {
        let Snapshot::LowRank(factor) = unit else { unreachable!() };
        let scores = product_f64(axes.transpose(), widen(factor.as_ref()).as_ref());
        for (row, variance) in scores.row_iter().zip(&variances) {
            expected -=
                0.5 * row.iter().map(|x| (TAU * variance).ln() + 10.0 * x * x / variance).sum::<f64>();
        }
    }
    let found = Model::of(&series, false).log_likelihood(&Tally::of(&series, 0..2, &labels));
    assert!((found - expected).abs() < 1e-3, "{found} for {expected}");
}

#[test]
fn a_running_tally_equals_one_made_afresh() {
    let (series, mut labels) = planted(&Simulation::default().counts(true), 1);
    let ties = TiesByNode::new(&series).unwrap();
    let (mut running, units) = (ties.running(5), [3, 0, 3, 7, 19]);
    for (step, &unit) in units.iter().enumerate() {
        labels.iter_mut().skip(step).step_by(7).for_each(|label| *label = (*label + 1) % 5);
        running.add(unit);
        assert_eq!(
            running.under(&labels),
            Tally::of_blocks(&series, units[..=step].iter().copied(), &labels)
        );
    }
}
