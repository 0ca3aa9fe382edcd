use blockshift_measure::{Moment, partial_bins, shifts};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::rng;

/// 300 rows of 20 autoregressive signals.
fn recording(seed: u64, memory: f64, shape: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    let (mut rng, mut state) = (rng(seed), [0.0; 20]);
    let mut next = |cell: usize| {
        state[cell % 20] = memory * state[cell % 20] + rng.sample::<f64, _>(StandardNormal);
        shape(cell / 20, state[cell % 20])
    };
    (0..6000).map(&mut next).collect()
}

#[test]
fn steps_in_mean_and_spread_are_found_and_memory_gives_none() {
    let values = recording(1, 0.3, |row, value| {
        if row < 100 {
            value - 3.0
        } else if row < 220 {
            value
        } else {
            3.0 * value
        }
    });
    let found: Vec<_> =
        shifts(&values, 20).iter().map(|shift| (shift.index, shift.moment, shift.fell)).collect();
    assert_eq!(found, [(100, Moment::Mean, 0), (220, Moment::Spread, 0)]);
    let alarms = (0..60).filter(|&seed| {
        !shifts(&recording(seed, [0.0, 0.5, 0.9][seed as usize % 3], |_, value| value), 20).is_empty()
    });
    let alarms: Vec<u64> = alarms.collect();
    assert!(alarms.len() <= 3, "{alarms:?}");
}

#[test]
fn a_bin_is_partial_only_if_its_silence_is_unusual() {
    let office = [[0.4, 0.25], [0.38, 0.2], [0.37, 0.3], [0.39, 0.25], [0.38, 0.55]];
    let found = partial_bins(&office);
    assert!(found.len() == 1 && found[0].index == 4 && (found[0].covered - 0.7).abs() < 1e-9);
    assert_eq!(partial_bins(&office[3..]), []);
}
