//! Both forms of PisCES against the plain iteration on n × n matrices.

use blockshift_linalg::dense::{narrow, product_f64, symmetric_eigen, widen};
use blockshift_network::{Series, Snapshot};
use blockshift_pisces::{PiscesOptions, smooth_bases};
use blockshift_sbm::simulate::Simulation;
use faer::{Mat, MatRef};

use crate::planted::{draw, found, series_of};

const NODES: usize = 48;
const K: usize = 3;

fn small_series() -> Series {
    draw(Simulation::default().nodes(NODES).k(K).snapshots(6).within(0.6).drift(0.2)).0
}

fn laplacian(snapshot: &Snapshot) -> Mat<f64> {
    let mut adjacency = Mat::<f64>::zeros(NODES, NODES);
    snapshot.for_each_edge(false, |edge| {
        adjacency[(edge.source as usize, edge.target as usize)] = 1.0;
        adjacency[(edge.target as usize, edge.source as usize)] = 1.0;
    });
    let mean = adjacency.sum() / NODES as f64;
    let degree = |node: usize| adjacency.row(node).sum() + mean / 2.0;
    Mat::from_fn(NODES, NODES, |i, j| adjacency[(i, j)] / (degree(i) * degree(j)).sqrt())
}

fn leading(matrix: &Mat<f64>) -> Mat<f64> {
    symmetric_eigen(matrix.as_ref()).1.subcols(NODES - K, K).to_owned()
}

fn projector(basis: &Mat<f64>) -> Mat<f64> {
    product_f64(basis.as_ref(), basis.transpose())
}

/// The published iteration, with `links[t]` as the α between `t` and `t + 1`.
fn iterate(matrices: &[Mat<f64>], links: &[f64]) -> Vec<Mat<f64>> {
    let mut projectors: Vec<Mat<f64>> = matrices.iter().map(|matrix| projector(&leading(matrix))).collect();
    for _ in 0..30 {
        for t in 0..matrices.len() {
            let mut sum = matrices[t].clone();
            for other in (0..matrices.len()).filter(|other| other.abs_diff(t) == 1) {
                sum += &projectors[other] * links[t.min(other)];
            }
            projectors[t] = projector(&leading(&sum));
        }
    }
    projectors
}

fn windowed(matrices: &[Mat<f64>], alpha: f64, reach: usize) -> Vec<Mat<f64>> {
    let middle = |t: usize| {
        let window = &matrices[t.saturating_sub(reach)..matrices.len().min(t + reach + 1)];
        iterate(window, &[alpha; 5]).swap_remove(t.min(reach))
    };
    (0..matrices.len()).map(middle).collect()
}

fn assert_same(bases: &[Mat<f32>], expected: &[Mat<f64>]) {
    assert_eq!(bases.len(), expected.len());
    for (basis, expected) in bases.iter().zip(expected) {
        let distance = (projector(&widen(basis.as_ref())) - expected).norm_l2();
        assert!(distance < 0.03, "the projectors are {distance} apart");
    }
}

#[test]
fn the_full_form_equals_the_dense_iteration() {
    let series = small_series();
    let laplacians: Vec<Mat<f64>> = series.units().map(laplacian).collect();
    for alpha in [0.0, 0.05, 0.2] {
        let options = PiscesOptions::default().k(K).smoothing(alpha);
        let whole = found(&series, options);
        assert!(whole.smoothed.converged);
        assert_same(&whole.bases, &iterate(&laplacians, &[alpha; 5]));
        assert_same(&found(&series, options.smoothing_window(3)).bases, &windowed(&laplacians, alpha, 1));
    }
}

#[test]
fn a_step_ten_times_as_long_pulls_a_tenth_as_hard() {
    let even = small_series();
    let mut layout = even.layout().clone();
    layout.times[3..].iter_mut().for_each(|time| time.position += 9.0);
    let series = series_of(NODES, even.units().cloned().collect(), layout);
    let laplacians: Vec<Mat<f64>> = series.units().map(laplacian).collect();
    let bases = found(&series, PiscesOptions::default().k(K).smoothing(0.2)).bases;
    assert_same(&bases, &iterate(&laplacians, &[0.2, 0.2, 0.02, 0.2, 0.2]));
}

#[test]
fn the_fixed_form_equals_the_dense_iteration() {
    let bases: Vec<Mat<f64>> = small_series().units().map(|unit| leading(&laplacian(unit))).collect();
    let projectors: Vec<Mat<f64>> = bases.iter().map(projector).collect();
    let bases: Vec<Mat<f32>> = bases.iter().map(|basis| narrow(basis.as_ref())).collect();
    let bases: Vec<MatRef<f32>> = bases.iter().map(Mat::as_ref).collect();
    for alpha in [0.0, 0.1, 1.0] {
        assert_same(&smooth_bases(&bases, alpha, None), &iterate(&projectors, &[alpha; 5]));
        assert_same(&smooth_bases(&bases, alpha, Some(5)), &windowed(&projectors, alpha, 2));
    }
    assert!(smooth_bases(&[], 0.1, Some(5)).is_empty());
}
