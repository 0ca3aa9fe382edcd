use blockshift_diagnostics::outliers::{Distance, OutlierOptions, Outliers, find};
use blockshift_embedding::{NullModel, PermutationDesign};
use blockshift_linalg::dense::{narrow, symmetric_eigen, widen};
use blockshift_linalg::spectral_distance;
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_network::{Layout, Series};
use blockshift_resample::Run;
use blockshift_sbm::simulate::Simulation;

use crate::{design, draw, out_of_forty, rearranged};

fn found(series: &Series, distance: Distance, period: Option<usize>) -> Outliers {
    let design = PermutationDesign::of_times(series.layout()).with_period(period).unwrap();
    let options = OutlierOptions { distance, ..OutlierOptions::default() };
    find(&NullModel::fit(series, design, Some(2)).unwrap(), &options, &Run::default()).unwrap()
}

fn indices(series: &Series, distance: Distance, period: Option<usize>) -> Vec<usize> {
    found(series, distance, period).outliers.iter().map(|outlier| outlier.index).collect()
}

#[test]
fn every_distance_finds_planted_outliers_beside_a_change() {
    let series = draw(&design().snapshots(30).redraws(15, 0.3).outlier(6).outlier(22), 1);
    for distance in [Distance::Scan, Distance::Eigen, Distance::Likelihood] {
        assert_eq!(indices(&series, distance, None), [6, 22], "{distance:?}");
    }
}

#[test]
fn outliers_are_found_wherever_they_lie() {
    let cases: [(usize, &[usize]); 4] =
        [(20, &[0, 19]), (20, &[7, 8]), (20, &[7, 9]), (150, &[36, 37, 75, 112])];
    for (length, planted) in cases {
        let design = planted.iter().fold(design().snapshots(length), |design, &t| design.outlier(t));
        assert_eq!(indices(&draw(&design, 2), Distance::Scan, None), planted);
    }
}

#[test]
fn two_outliers_in_a_short_series_do_not_mask_each_other() {
    let quiet = |design: Simulation, t: usize| design.activity_at(t, 0.01).activity_at(t + 1, 1.0);
    assert_eq!(
        indices(&draw(&[3, 9].into_iter().fold(design().snapshots(14), quiet), 8), Distance::Scan, None),
        [3, 9]
    );
}

#[test]
fn a_regime_of_three_is_no_outlier_but_one_of_two_is() {
    let episode = |end: usize| draw(&design().within_at(8, 0.15).within_at(end, 0.4), 3);
    assert_eq!(indices(&episode(11), Distance::Scan, None), [0; 0]);
    assert_eq!(indices(&episode(10), Distance::Scan, None), [8, 9]);
}

#[test]
fn false_alarms_stay_within_the_level() {
    let designs = [
        design(),
        design().snapshots(8),
        design().persistence(0.8),
        design().drift(0.03),
        design().activity_at(14, 2.0),
        design().counts(true).degree_spread(0.8).wander(0.3),
    ];
    for design in designs {
        let alarms = out_of_forty(|seed| !indices(&draw(&design, seed), Distance::Scan, None).is_empty());
        assert!(alarms <= 6, "{alarms} in {design:?}");
    }
}

#[test]
fn tiny_sparse_and_nearly_complete_networks_keep_the_level() {
    let random = |nodes, chance| design().nodes(nodes).snapshots(30).within(chance).between(chance);
    for design in [random(5, 0.4), random(3, 3.0).counts(true), random(50, 0.003), random(12, 0.98)] {
        let alarms = out_of_forty(|seed| !indices(&draw(&design, seed), Distance::Scan, None).is_empty());
        assert!(alarms <= 6, "{alarms} in {design:?}");
    }
}

#[test]
fn with_a_period_a_quiet_weekday_stands_out_and_weekends_do_not() {
    let scale = |t: usize| if t % 7 >= 5 || t == 25 { 0.3 } else { 1.0 };
    let design = (1..56).fold(design().snapshots(56), |design, t| design.activity_at(t, scale(t)));
    assert_eq!(indices(&draw(&design, 4), Distance::Scan, Some(7)), [25]);
}

#[test]
fn identical_snapshots_have_no_outlier_but_the_odd_one_out() {
    let series = draw(&design(), 5);
    let same = found(&rearranged(&series, [0; 12], Layout::numbered(12)), Distance::Scan, None);
    assert_eq!((same.outliers.len(), same.grubbs), (0, 0.0));
    let odd = rearranged(&series, (0..12).map(|t| usize::from(t == 5)), Layout::numbered(12));
    assert_eq!(indices(&odd, Distance::Scan, None), [5]);
}

#[test]
fn the_eigen_beta_equals_a_dense_solution() {
    let series = draw(&design().snapshots(8), 6);
    let leading = |units: Vec<usize>| {
        let sum = Adjacency::sum(&series, units, Transform::Raw).into_dense();
        narrow(symmetric_eigen(widen(sum.as_ref()).as_ref()).1.subcols(78, 2))
    };
    for (t, standing) in found(&series, Distance::Eigen, None).standings.iter().enumerate() {
        let (own, others) = (leading(vec![t]), leading((0..8).filter(|&other| other != t).collect()));
        assert!((standing.beta - spectral_distance(own.as_ref(), others.as_ref())).abs() < 3e-3);
    }
}

#[test]
fn grubbs_p_value_matches_the_tabled_critical_value() {
    let mut twenty = found(&draw(&design(), 7), Distance::Scan, None);
    twenty.grubbs = 2.557;
    assert!((twenty.grubbs_p_value() - 0.05).abs() < 5e-4);
}
