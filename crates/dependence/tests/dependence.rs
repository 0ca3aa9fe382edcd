//! Autocorrelations and filters against closed forms.

use blockshift_dependence::{Autocorrelation, Floor, Spacing, estimate};
use blockshift_linalg::Gram;
use faer::Mat;

fn centring(points: usize) -> Gram {
    Gram(Mat::from_fn(points, points, |s, t| f64::from(s == t) - 1.0 / points as f64))
}

#[test]
fn the_autocorrelation_of_pooled_points_is_that_of_sums_of_the_steps() {
    let (coefficient, width) = (0.6_f64, 3_i32);
    let covariance = |lag: i32| -> f64 {
        let pairs = (0..width).flat_map(|s| (0..width).map(move |t| lag * width + t - s));
        pairs.map(|apart| coefficient.powi(apart.abs())).sum()
    };
    let pooled = Autocorrelation::autoregressive(-1.0 / coefficient.ln() / f64::from(width), width as usize);
    assert!((0..4).all(|lag| (pooled.at(lag as usize) - covariance(lag) / covariance(0)).abs() < 1e-12));
}

#[test]
fn the_prewhitener_whitens_across_missing_points() {
    let (times, projector) = ([0, 1, 2, 5, 6, 7, 8, 12], centring(8));
    let gaps: Vec<f64> = times.windows(2).map(|pair| f64::from(pair[1] - pair[0])).collect();
    let covariance = Gram(Mat::from_fn(8, 8, |s, t| (-f64::from(times[s] - times[t]).abs() / 4.0).exp()));
    let filter = Autocorrelation::autoregressive(4.0, 1).prewhitener(Spacing {
        gaps: &gaps,
        width: 1,
        projector: &projector,
    });
    assert!((covariance.combined(filter.as_ref()).0 - &projector.0).norm_max() < 1e-6);
}

#[test]
fn steps_are_no_autocorrelation() {
    let (projector, stretch) = (centring(30), |t: usize| usize::from(t >= 8) + usize::from(t >= 21));
    let products =
        Gram(Mat::from_fn(30, 30, |s, t| f64::from(s == t) + 2.0 * f64::from(stretch(s) == stretch(t))));
    let spacing = Spacing { gaps: &[1.0; 29], width: 1, projector: &projector };
    assert!(
        estimate(&products.combined(projector.0.as_ref()), spacing, 100, Floor::default())
            .autocorrelation
            .at(1)
            < 1e-3
    );
}

#[test]
fn a_faint_random_walk_in_many_features_is_dependence_and_no_step() {
    let projector = centring(12);
    let spacing = Spacing { gaps: &[1.0; 11], width: 1, projector: &projector };
    let products = Gram(Mat::from_fn(12, 12, |s, t| f64::from(s == t) + 0.11 * s.min(t) as f64));
    let walking = estimate(&products.combined(projector.0.as_ref()), spacing, 800, Floor::default());
    assert!(walking.steps.is_empty() && walking.autocorrelation.at(1) > 0.2);
}

#[test]
fn the_longer_a_correlation_lasts_the_more_it_inflates_a_difference() {
    let inflations = [0.5, 2.0, 12.0, 1e4].map(|time| Autocorrelation::autoregressive(time, 1).inflation(12));
    assert!(inflations.is_sorted() && Autocorrelation::default().inflation(12) == 1.0);
    // That of a random walk of m steps is (m² + 2) / (2 m + 2).
    assert!((inflations[3] - 146.0 / 26.0).abs() < 0.01);
}

#[test]
fn a_short_series_that_is_more_than_sampling_noise_is_not_taken_as_independent() {
    let projector = centring(16);
    let spacing = Spacing { gaps: &[1.0; 15], width: 1, projector: &projector };
    let values = Mat::from_fn(1, 16, |_, t| [1.0, -1.0, -1.0, 1.0][t % 4]);
    let gram = Gram::of(values.as_ref());
    let lag_one = |share| {
        estimate(&gram, spacing, 1, Floor { share: Some(share), ..Floor::default() }).autocorrelation.at(1)
    };
    // No step is plausible, so 15 ordinates are left. A correlation among them has a standard error of about 1 / √15.
    assert!((lag_one(0.01) - 2.5 / 15.0_f64.sqrt()).abs() < 0.01 && lag_one(1.0) < 0.1);
}

#[test]
fn rounding_error_does_not_move_the_estimate() {
    let projector = centring(10);
    let spacing = Spacing { gaps: &[1.0; 9], width: 1, projector: &projector };
    for memory in [0.4_f64, 0.6, 0.8] {
        let product = |s: usize, t: usize| {
            memory.powi(s.abs_diff(t) as i32) + f64::from(s == t) * (1.0 + (7.0 * s as f64).sin() / 2.0)
        };
        let at_scale = |scale: f64| {
            let gram =
                Gram(Mat::from_fn(10, 10, |s, t| scale * product(s, t))).combined(projector.0.as_ref());
            estimate(&gram, spacing, 500, Floor::default()).autocorrelation.at(1)
        };
        assert!(at_scale(1.0) > 0.05);
        assert!((2..40).all(|scale| (at_scale(f64::from(scale) / 7.0) - at_scale(1.0)).abs() < 1e-9));
    }
}
