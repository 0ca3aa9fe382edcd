//! Schemes and p-values against enumeration and closed forms.

use std::collections::HashMap;
use std::ops::ControlFlow;

use blockshift_resample::{
    BlockPermutation, Cancelled, Distribution, Joint, Permutation, Randomisation, Rearranged, Run, Scheme,
    Scorer, Seed, StationaryBootstrap, Statistic, TestOptions, false_discovery_rates,
};
use rand::RngExt;

/// The largest absolute partial sum of centred values.
struct Cusum(Vec<f64>);

impl Cusum {
    fn of(&self, order: &[u32]) -> f64 {
        let mean = self.0.iter().sum::<f64>() / self.0.len() as f64;
        let sums = order.iter().scan(0.0, |sum, &unit| {
            *sum += self.0[unit as usize] - mean;
            Some(f64::abs(*sum))
        });
        sums.fold(0.0, f64::max)
    }

    fn permuted(&self) -> impl Randomisation {
        Rearranged(Self(self.0.clone()), Permutation::within(&vec![0; self.0.len()]))
    }

    fn p_value(&self, options: &TestOptions, run: &Run) -> Result<(f64, usize), Cancelled> {
        self.permuted().test(options, run).map(|distribution| (distribution.p_value(), distribution.draws()))
    }
}

impl Statistic for Cusum {
    fn units(&self) -> usize {
        self.0.len()
    }

    fn scorer(&self) -> Scorer<'_> {
        Box::new(|order, channels| channels[0] = self.of(order))
    }
}

fn all_orders(units: u32) -> Vec<Vec<u32>> {
    let insertions = |order: Vec<u32>| {
        (0..units as usize).map(move |at| [&order[..at], &[units - 1], &order[at..]].concat())
    };
    if units == 0 {
        vec![Vec::new()]
    } else {
        all_orders(units - 1).into_iter().flat_map(insertions).collect()
    }
}

fn draws(scheme: &dyn Scheme, units: usize, count: u64) -> impl Iterator<Item = Vec<u32>> {
    (0..count).map(move |index| {
        let mut order = Vec::from_iter(0..units as u32);
        scheme.rearrange(&mut order, &mut Seed(3).generator(index));
        order
    })
}

fn assert_uniform_over(scheme: &dyn Scheme, expected: &[&[u32]]) {
    let mut counts: HashMap<Vec<u32>, f64> = HashMap::new();
    draws(scheme, expected[0].len(), 6000).for_each(|draw| *counts.entry(draw).or_default() += 1.0);
    assert_eq!(counts.len(), expected.len());
    for order in expected {
        assert!((counts[*order] / 6000.0 - 1.0 / expected.len() as f64).abs() < 0.025, "{counts:?}");
    }
}

#[test]
fn p_value_matches_full_enumeration() {
    let statistic = Cusum(vec![0.1, 0.5, -0.2, 0.9, 0.6, 1.4, 1.1]);
    let orders = all_orders(7);
    let observed = statistic.of(&[0, 1, 2, 3, 4, 5, 6]);
    let exact = orders.iter().filter(|order| statistic.of(order) >= observed - 1e-9).count() as f64 / 5040.0;
    let options = TestOptions { permutations: 39_999, no_early_stop: true, ..TestOptions::default() };
    let (p_value, resamples) = statistic.p_value(&options, &Run::default()).unwrap();
    assert_eq!(resamples, 39_999);
    assert!((p_value - exact).abs() < 0.006, "{p_value} against {exact}");
}

#[test]
fn identical_units_give_one_and_stop_early() {
    assert_eq!(Cusum(vec![0.3; 9]).p_value(&TestOptions::default(), &Run::default()), Ok((1.0, 63)));
}

#[test]
fn combined_channels_reject_exactly_their_share_of_rows() {
    let mut generator = Seed(1).generator(0);
    let rows: Vec<[f64; 3]> =
        (0..200).map(|_| generator.random::<[f64; 3]>()).map(|[a, b, c]| [a, a + 0.1 * b, 1.0 / c]).collect();
    let rejects = |first: usize| {
        let mut distribution = Distribution::new(vec![1.0, 0.25, 2.0]);
        rows.iter().cycle().skip(first).take(200).for_each(|row| distribution.extend(row));
        distribution.p_value() <= 0.05
    };
    assert_eq!((0..200).filter(|&first| rejects(first)).count(), 10);
}

#[test]
fn early_stopping_keeps_the_level() {
    let rejects = |seed: u64| {
        let mut generator = Seed(seed).child("data").generator(0);
        let statistic = Cusum((0..12).map(|_| generator.random()).collect());
        let options = TestOptions { permutations: 199, ..TestOptions::default() };
        statistic.p_value(&options, &Run::seeded(seed)).unwrap().0 <= 0.05
    };
    let share = (0..2000).filter(|&seed| rejects(seed)).count() as f64 / 2000.0;
    assert!((0.035..0.065).contains(&share), "{share}");
}

#[test]
fn strata_and_blocks_give_each_allowed_order_equally_often() {
    let within = Permutation::within(&[7, 2, 7, 2]);
    assert_uniform_over(&within, &[&[0, 1, 2, 3], &[2, 1, 0, 3], &[0, 3, 2, 1], &[2, 3, 0, 1]]);
    assert_uniform_over(&BlockPermutation { length: 2 }, &[&[0, 1, 2], &[2, 0, 1]]);
}

#[test]
fn a_joint_test_holds_the_level_and_sees_either_part() {
    let p_value = |seed: u64, step: f64| {
        let mut generator = Seed(seed).child("data").generator(0);
        let mut values =
            |step: f64| Cusum((0..16).map(|t| generator.random::<f64>() + step * f64::from(t / 8)).collect());
        let (first, second) = (values(0.0), values(step));
        let options = TestOptions { permutations: 99, ..TestOptions::default() };
        Joint(vec![(1.0, &first.permuted()), (0.5, &second.permuted())])
            .test(&options, &Run::seeded(seed))
            .unwrap()
            .p_value()
    };
    let share = (0..2000).filter(|&seed| p_value(seed, 0.0) <= 0.05).count() as f64 / 2000.0;
    assert!((0.035..0.065).contains(&share), "{share}");
    assert!(p_value(0, 3.0) <= 0.05);
}

#[test]
fn a_share_of_the_level_gets_the_permutations_to_reach_it() {
    for (permutations, share) in [(19, 0.25), (199, 0.01), (999, 0.5)] {
        let shared = TestOptions { permutations, ..TestOptions::default() }.sharing(share);
        assert_eq!((shared.level, shared.check()), (0.05 * share, Ok(())));
    }
}

#[test]
fn bootstrap_stretches_have_the_mean_length() {
    let breaks = |draw: Vec<u32>| draw.windows(2).filter(|pair| pair[1] != (pair[0] + 1) % 500).count();
    let share =
        draws(&StationaryBootstrap { length: 5.0 }, 500, 100).map(breaks).sum::<usize>() as f64 / 49_900.0;
    assert!((share - 0.2).abs() < 0.01, "{share}");
}

#[test]
fn false_discovery_rates_match_a_worked_example() {
    let adjusted = false_discovery_rates(&[0.04, 0.01, 0.5, 0.03]);
    for (found, expected) in adjusted.iter().zip([0.16 / 3.0, 0.04, 0.5, 0.16 / 3.0]) {
        assert!((found - expected).abs() < 1e-12);
    }
}

#[test]
fn the_callback_can_cancel() {
    let run = Run::default().on_progress(|_| ControlFlow::Break(()));
    assert_eq!(Cusum(vec![1.0, 2.0, 3.0]).p_value(&TestOptions::default(), &run), Err(Cancelled));
}

#[test]
fn too_few_permutations_are_refused_with_the_count_needed() {
    let options = |permutations| TestOptions { permutations, ..TestOptions::default() };
    assert!(options(18).check().unwrap_err().to_string().contains("`permutations=19`"));
    assert_eq!(options(19).check(), Ok(()));
}

#[test]
fn a_curtailed_test_decides_as_the_full_one_does_on_fewer_draws() {
    let (options, mut draws, mut rejections) = (TestOptions::default().sharing(0.05), [0, 0], 0);
    for seed in 0..200 {
        let (mut generator, run) = (Seed(seed).child("data").generator(0), Run::seeded(seed));
        let test = Cusum((0..24).map(|t| generator.random::<f64>() + 0.4 * f64::from(t >= 12)).collect());
        let full = test.p_value(&TestOptions { no_early_stop: true, ..options }, &run).unwrap().0;
        let curtailed = test.permuted().decide(&options, &run).unwrap();
        if full <= options.level {
            assert_eq!(curtailed.p_value(), full);
            rejections += 1;
        } else {
            assert!(curtailed.p_value() > options.level);
            draws = [draws[0] + curtailed.draws(), draws[1] + test.p_value(&options, &run).unwrap().1];
        }
    }
    assert!(rejections > 20 && 5 * draws[0] < 4 * draws[1], "{rejections} {draws:?}");
}

#[test]
fn batches_give_the_rows_of_single_draws() {
    struct Batched(Cusum);
    impl Statistic for Batched {
        fn units(&self) -> usize {
            self.0.units()
        }

        fn batch(&self) -> usize {
            4
        }

        fn scorer(&self) -> Scorer<'_> {
            Box::new(|orders, rows| {
                rows.iter_mut().zip(orders.chunks(9)).for_each(|(row, own)| *row = self.0.of(own))
            })
        }
    }
    let values = |shift: i32| Cusum((0..9).map(|t| f64::from(t * t + shift).sin()).collect());
    let [a, b] = [0, 1].map(|shift| Rearranged(Batched(values(shift)), Permutation::within(&[0; 9])));
    let [c, d] = [values(0), values(1)];
    let rows = |a: &dyn Randomisation, b: &dyn Randomisation| {
        Joint(vec![(1.0, a), (1.0, b)]).draw(3..14, 14, &Run::seeded(1))
    };
    assert_eq!(rows(&a, &b), rows(&c.permuted(), &d.permuted()));
}
