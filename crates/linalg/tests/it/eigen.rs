use blockshift_linalg::dense::{least_squares, product, symmetric_eigen, widen};
use blockshift_linalg::{
    EigenSolver, Hollow, LowRank, Operator, Which, frobenius_distance, spectral_distance,
};
use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

fn block_graph(n: usize, blocks: usize, within: f64, between: f64, seed: u64) -> Mat<f32> {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    let rate = |i: usize, j: usize| if i % blocks == j % blocks { within } else { between };
    let lower = Mat::from_fn(n, n, |i, j| f32::from(i > j && generator.random_bool(rate(i, j))));
    Mat::from_fn(n, n, |i, j| lower[(i, j)] + lower[(j, i)])
}

fn uniform(rows: usize, columns: usize, seed: u64) -> Mat<f32> {
    let mut generator = Pcg64Mcg::seed_from_u64(seed);
    Mat::from_fn(rows, columns, |_, _| generator.random::<f32>() - 0.5)
}

/// Values against the full decomposition, then residuals and orthogonality.
fn check(operator: &dyn Operator, solver: EigenSolver, start: &Mat<f32>) {
    let n = operator.size();
    let (mut exact, _) =
        symmetric_eigen(widen(operator.times(Mat::identity(n, n).as_ref()).as_ref()).as_ref());
    let allowed = 2e-4 * exact[0].abs().max(exact[n - 1].abs());
    let rank = |value: f64| if solver.which == Which::Magnitude { value.abs() } else { value };
    exact.sort_by(|&a, &b| rank(b).total_cmp(&rank(a)));
    let found = solver.solve_from(operator, start.as_ref());
    assert!(found.converged, "{n} nodes, {solver:?}");
    assert_eq!(found.values.len(), solver.count.min(n));
    let images = operator.times(found.vectors.as_ref());
    let gram = product(found.vectors.transpose(), found.vectors.as_ref());
    for (j, &value) in found.values.iter().enumerate() {
        assert!((rank(value) - rank(exact[j])).abs() <= allowed, "{n} nodes: {value} for {}", exact[j]);
        let residual = |i| (f64::from(images[(i, j)]) - value * f64::from(found.vectors[(i, j)])).powi(2);
        assert!((0..n).map(residual).sum::<f64>().sqrt() <= allowed);
        assert!((0..gram.nrows()).all(|i| (gram[(i, j)] - f32::from(i == j)).abs() < 1e-4));
    }
}

fn check_both_ends(operator: &dyn Operator, count: usize) {
    for which in [Which::Magnitude, Which::Largest] {
        check(operator, EigenSolver::new(count).which(which), &Mat::zeros(operator.size(), 0));
    }
}

#[test]
fn block_graphs_match_the_full_decomposition() {
    for (seed, n) in (0..).zip([1, 2, 3, 10, 25, 26, 33, 64, 65, 120, 200]) {
        for (blocks, within, between) in [(4, 0.25, 0.1), (2, 0.05, 0.5), (3, 0.03, 0.0), (7, 0.9, 0.1)] {
            check_both_ends(&block_graph(n, blocks, within, between, seed), blocks);
        }
    }
}

#[test]
fn no_eigenvalue_at_either_edge_of_the_noise_is_missed() {
    let start = Mat::from_fn(120, 4, |i, j| f32::from(i % 4 == j));
    for seed in 0..60 {
        let solver = EigenSolver { guards: 0, ..EigenSolver::new(4) };
        check(&block_graph(120, 4, 0.25, 0.1, seed), solver, &start);
    }
}

#[test]
fn a_hollow_matrix_multiplies_as_the_full_one() {
    for (n, width) in [(1, 1), (15, 2), (16, 3), (17, 4), (70, 5), (70, 11)] {
        let (full, thin) = (block_graph(n, 2, 0.6, 0.3, 4), uniform(n, width, 4));
        let mut hollow = Hollow::zeros(n);
        hollow.add((0..n).flat_map(|i| (0..i).map(move |j| (i, j))).map(|(i, j)| (j, i, full[(i, j)])));
        assert_eq!(hollow.to_full(), full);
        assert!((hollow.times(thin.as_ref()) - full.times(thin.as_ref())).norm_max() < 1e-4);
    }
}

#[test]
fn repeated_eigenvalues_are_all_found() {
    check_both_ends(&block_graph(120, 6, 1.0, 0.0, 0), 6);
    check_both_ends(&block_graph(120, 6, 1.0, 0.0, 0), 9);
    check_both_ends(&block_graph(90, 3, 0.0, 1.0, 0), 3);
    check_both_ends(&Mat::<f32>::identity(70, 70), 5);
}

#[test]
fn zero_and_low_rank_matrices_get_orthonormal_vectors() {
    check_both_ends(&Mat::<f32>::zeros(100, 100), 4);
    check_both_ends(&LowRank(uniform(150, 2, 1).as_ref()), 5);
    check_both_ends(&LowRank(uniform(150, 30, 1).as_ref()), 5);
}

#[test]
fn the_scale_of_the_weights_does_not_matter() {
    let graph = block_graph(80, 3, 0.5, 0.1, 3);
    for scale in [1e-25, 1e20] {
        check_both_ends(&Mat::from_fn(80, 80, |i, j| scale * graph[(i, j)]), 3);
    }
}

#[test]
fn a_warm_start_saves_products_and_a_wrong_one_does_no_harm() {
    let graph = block_graph(150, 3, 0.4, 0.1, 5);
    let solver = EigenSolver::new(3);
    let cold = solver.solve(&graph);
    assert!(solver.solve_from(&graph, cold.vectors.as_ref()).products < cold.products / 2);
    check(&graph, solver, &EigenSolver::new(6).solve(&graph).vectors.subcols(3, 3).to_owned());
    check(&graph, solver, &Mat::ones(150, 3));
}

#[test]
fn subspace_distances_are_norms_of_the_projectors_difference() {
    let basis = |seed| EigenSolver::new(3).solve(&block_graph(40, 3, 0.7, 0.1, seed)).vectors;
    let (a, b) = (basis(1), basis(2));
    let (on_a, on_b) = (product(a.as_ref(), a.transpose()), product(b.as_ref(), b.transpose()));
    let difference = Mat::from_fn(40, 40, |i, j| f64::from(on_a[(i, j)] - on_b[(i, j)]));
    assert!(
        (spectral_distance(a.as_ref(), b.as_ref()) - symmetric_eigen(difference.as_ref()).0[39]).abs() < 1e-4
    );
    assert!((frobenius_distance(a.as_ref(), b.as_ref()) - difference.norm_l2()).abs() < 1e-4);
}

#[test]
fn least_squares_shares_a_slope_between_equal_columns() {
    let design = Mat::from_fn(5, 3, |i, j| if j == 0 { 1.0 } else { i as f64 });
    let fit = least_squares(design.as_ref(), Mat::from_fn(5, 1, |i, _| 3.0 + 4.0 * i as f64).as_ref());
    assert!([3.0, 2.0, 2.0].iter().enumerate().all(|(j, expected)| (fit[(j, 0)] - expected).abs() < 1e-10));
}
