use blockshift_linalg::{
    KMeans, adjusted_rand_index, assignment, orthonormal, pivoted_clusters, rand_index, renumber,
};
use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

#[test]
fn kmeans_finds_planted_clusters_and_their_inertia() {
    let mut generator = Pcg64Mcg::seed_from_u64(1);
    let truth: Vec<u32> = (0..203).map(|i| i % 7).collect();
    let points =
        Mat::from_fn(203, 7, |i, j| f32::from(truth[i] as usize == j) + 0.3 * generator.random::<f32>());
    let found = KMeans::new(7, 0).fit(points.as_ref());
    assert_eq!(adjusted_rand_index(&truth, &found.labels), 1.0);
    let error =
        |i: usize, j| f64::from(points[(i, j)] - found.centroids[(found.labels[i] as usize, j)]).powi(2);
    let inertia: f64 = (0..203).flat_map(|i| (0..7).map(move |j| error(i, j))).sum();
    assert!((found.inertia / inertia - 1.0).abs() < 1e-4);
    assert_eq!(KMeans::new(7, 0).starts(0).fit_from(points.as_ref(), &truth).labels, truth);
}

#[test]
fn kmeans_copes_with_too_few_distinct_points() {
    for (rows, columns) in [(0, 2), (2, 0), (1, 1), (40, 3)] {
        let found = KMeans::new(3, 0).fit(Mat::ones(rows, columns).as_ref());
        assert_eq!((found.labels, found.inertia), (vec![0; rows], 0.0));
    }
}

#[test]
fn assignment_matches_enumeration() {
    fn best(gains: &Mat<f64>, row: usize, taken: u32) -> f64 {
        if row == gains.nrows() {
            return 0.0;
        }
        let free = (0..gains.ncols()).filter(|column| taken >> column & 1 == 0);
        free.map(|column| gains[(row, column)] + best(gains, row + 1, taken | 1 << column))
            .fold(0.0, f64::max)
    }
    let mut generator = Pcg64Mcg::seed_from_u64(2);
    for case in 0..60 {
        let gains = Mat::from_fn(1 + case % 6, 6, |_, _| f64::from(generator.random_range(0..9)));
        let chosen = assignment(gains.as_ref());
        assert_eq!(chosen.iter().enumerate().map(|(i, &j)| gains[(i, j)]).sum::<f64>(), best(&gains, 0, 0));
    }
}

#[test]
fn rand_indices_match_a_count_by_hand() {
    let (a, b) = ([0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]);
    assert!((rand_index(&a, &b) - 10.0 / 15.0).abs() < 1e-12);
    assert!((adjusted_rand_index(&a, &b) - 0.8 / 3.3).abs() < 1e-12);
    assert_eq!(adjusted_rand_index(&[0, 0], &[4, 4]), 1.0);
}

#[test]
fn renumbering_follows_first_appearance() {
    let mut labels = [5, 2, 5, 0];
    assert_eq!((renumber(&mut labels), labels), (3, [0, 1, 0, 2]));
}

#[test]
fn pivots_find_clusters_of_any_size_in_any_basis() {
    let truth: Vec<u32> = (0..100).map(|i| [0, 0, 0, 0, 0, 0, 1, 1, 1, 2][i % 10]).collect();
    let mut generator = Pcg64Mcg::seed_from_u64(2);
    let directions = Mat::from_fn(3, 3, |_, _| generator.random::<f32>() - 0.5);
    let vectors = orthonormal(Mat::from_fn(100, 3, |i, j| {
        (1.0 + i as f32 / 50.0) * directions[(truth[i] as usize, j)]
    }));
    assert_eq!(adjusted_rand_index(&truth, &pivoted_clusters(vectors.as_ref())), 1.0);
}
