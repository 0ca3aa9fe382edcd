//! The test for jumps against planted ones, and against noise.

use blockshift_dependence::{JumpTest, Path};
use blockshift_linalg::Gram;
use blockshift_resample::Seed;
use faer::Mat;
use rand::RngExt;
use rand_distr::StandardNormal;

const POINTS: usize = 60;

/// Autoregressive features with standard normal innovations, each raised by what is `planted` at a time.
fn path(seed: u64, features: usize, memory: f64, planted: impl Fn(usize) -> f64) -> Path {
    let (mut generator, mut state) = (Seed(seed).generator(0), vec![0.0; features]);
    let mut points = Mat::zeros(features, POINTS);
    for t in 0..POINTS {
        for (feature, value) in state.iter_mut().enumerate() {
            *value = memory * *value + generator.sample::<f64, _>(StandardNormal);
            points[(feature, t)] = (*value + planted(t)) as f32;
        }
    }
    let gram = Gram::of(points.as_ref());
    Path { gram, starts: (0..=POINTS).collect(), gaps: vec![1.0; POINTS - 1], cycle: 1, quantum: 1e-6 }
}

fn noise(seed: u64, features: usize, memory: f64, planted: impl Fn(usize) -> f64) -> JumpTest {
    JumpTest::new(&[path(seed, features, memory, planted)])
}

fn places(test: &JumpTest, level: f64) -> Vec<usize> {
    test.search(level).1.iter().map(|jump| jump.at).collect()
}

#[test]
fn a_step_in_a_random_walk_is_found_at_its_place() {
    for seed in 0..10 {
        let test = noise(seed, 20, 1.0, |t| 6.0 * f64::from(t >= 23));
        assert_eq!(places(&test, 0.001), [23], "{seed}");
        assert!(test.p_value_at(23, &[]) < 0.001 && test.p_value_at(45, &[23]) > 0.001, "{seed}");
    }
}

#[test]
fn a_random_walk_jumps_in_an_outage_only_if_it_goes_further_than_the_time_allows() {
    let recorded = |seed: u64, step: f64| {
        let whole = path(seed, 20, 1.0, |t| step * f64::from(t >= 30));
        let time = |point: usize| if point < 20 { point } else { point + 20 };
        let gram = Gram(Mat::from_fn(40, 40, |s, t| whole.gram[(time(s), time(t))]));
        let gaps = (1..40).map(|point| (time(point) - time(point - 1)) as f64).collect();
        places(&JumpTest::new(&[Path { gram, gaps, starts: (0..=40).collect(), ..whole }]), 0.001)
    };
    for seed in 0..10 {
        assert_eq!((recorded(seed, 0.0), recorded(seed, 25.0)), (vec![], vec![20]), "{seed}");
    }
}

#[test]
fn a_burst_is_no_jump() {
    for (seed, end) in (0..10).zip([24, 25].into_iter().cycle()) {
        let test = noise(seed, 20, 0.0, |t| 6.0 * f64::from((23..end).contains(&t)));
        assert_eq!(places(&test, 0.001), [0; 0], "{seed}");
    }
}

#[test]
fn white_noise_and_random_walks_jump_no_more_often_than_the_level() {
    for (features, memory) in [(1, 0.0), (20, 0.0), (1, 1.0), (20, 1.0)] {
        let alarms = (0..400).filter(|&seed| noise(seed, features, memory, |_| 0.0).search(0.05).0 <= 0.05);
        // More than 32 of 400 has a chance of 0.4% at a true level of 0.05.
        let alarms = alarms.count();
        assert!(alarms <= 32, "{alarms} with {features} features and a memory of {memory}");
    }
}

#[test]
fn a_series_that_mostly_stands_still_is_judged_alike_whatever_its_rounding_error() {
    let level = |t: usize| 0.1 * (t / 3 % 2) as f64 + f64::from(t >= 30);
    let p_value = |error: f64| {
        let product = |s: usize, t: usize| level(s) * level(t) + error * ((s * t + s + t) as f64).sin();
        let (gram, starts) = (Gram(Mat::from_fn(POINTS, POINTS, product)), (0..=POINTS).collect());
        JumpTest::new(&[Path { gram, starts, gaps: vec![1.0; POINTS - 1], cycle: 1, quantum: 1e-3 }])
            .search(0.05)
            .0
    };
    assert!(p_value(0.0) < 0.05 && (p_value(1e-15) / p_value(0.0)).ln().abs() < 1e-3);
}
