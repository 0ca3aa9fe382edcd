use blockshift_diagnostics::trend::{Distance, Gap, Trend, TrendOptions, test};
use blockshift_embedding::{NullModel, PermutationDesign};
use blockshift_network::{Layout, Series};
use blockshift_pisces::Smoothing;
use blockshift_resample::{Run, TestOptions};

use crate::{design, draw, out_of_forty, rearranged};

fn tested(series: &Series, options: TrendOptions) -> Option<Trend> {
    let model = NullModel::fit(series, PermutationDesign::of_times(series.layout()), Some(2)).unwrap();
    let options = TrendOptions { test: TestOptions { permutations: 99, ..options.test }, ..options };
    test(&model, model.design().whole(), &options, &Run::default()).unwrap()
}

fn scan(series: &Series) -> Trend {
    tested(series, TrendOptions::default()).unwrap()
}

fn forms() -> [TrendOptions; 3] {
    let (plain, smoothing) =
        (TrendOptions::default(), Smoothing { smoothing: Some(0.2), smoothing_window: None });
    [plain, TrendOptions { distance: Distance::Eigen, ..plain }, TrendOptions { smoothing, ..plain }]
}

#[test]
fn every_form_finds_drift() {
    for options in forms() {
        let trend = tested(&draw(&design().drift(0.03), 1), options).unwrap();
        assert_eq!(trend.p_value, 0.01, "{options:?}");
        assert!(trend.slope > 0.0);
    }
}

#[test]
fn lasting_edges_are_no_drift_in_any_form() {
    for options in forms() {
        let design = design().nodes(40).snapshots(16).persistence(0.5);
        let alarms = out_of_forty(|seed| tested(&draw(&design, seed), options).unwrap().p_value <= 0.05);
        assert!(alarms <= 6, "{alarms} with {options:?}");
    }
}

#[test]
fn the_slope_is_per_unit_of_real_time() {
    let series = draw(&design().drift(0.03), 2);
    let mut weekly = Layout::numbered(20);
    weekly.times.iter_mut().for_each(|time| time.position = 19_000.0 + 7.0 * time.position);
    let (per_week, per_day) = (scan(&series), scan(&rearranged(&series, 0..20, weekly)));
    assert!((per_week.slope / per_day.slope - 7.0).abs() < 1e-6);
    assert_eq!(per_day.gaps[1].gap, 14.0);
}

#[test]
fn the_rate_test_tells_slowing_from_steady_drift() {
    let slowing = (1..30).fold(design().snapshots(30), |design, t| design.redraws(t, 0.01 * (30 - t) as f64));
    let rate = scan(&draw(&slowing, 3)).rate;
    assert!(rate.p_value < 0.05 && rate.slope < 0.0, "{rate:?}");
    assert!(out_of_forty(|seed| scan(&draw(&design().drift(0.03), seed)).rate.p_value <= 0.05) <= 6);
}

#[test]
fn identical_snapshots_have_no_trend_and_four_are_too_few() {
    let series = draw(&design(), 4);
    for options in forms() {
        let same = tested(&rearranged(&series, [0; 12], Layout::numbered(12)), options).unwrap();
        assert_eq!((same.p_value, same.rate.p_value, same.slope), (1.0, 1.0, 0.0), "{options:?}");
    }
    assert_eq!(tested(&series.select(0..4), TrendOptions::default()), None);
}

#[test]
fn the_published_p_value_is_that_of_least_squares() {
    // The slope is 0.8 with a standard error of √0.12, on 3 degrees of freedom.
    let points = [(1.0, 1.0), (2.0, 3.0), (3.0, 2.0), (4.0, 5.0), (5.0, 4.0)];
    let mut trend = scan(&draw(&design(), 5));
    trend.gaps = points.map(|(gap, distance)| Gap { gap, distance }).into();
    assert!((trend.least_squares_p_value() - 0.104_088).abs() < 1e-5);
}
