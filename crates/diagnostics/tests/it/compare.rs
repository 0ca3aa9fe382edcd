use blockshift_diagnostics::DiagnosticError;
use blockshift_diagnostics::compare::{CompareOptions, DifferingPair, GroupComparison, compare};
use blockshift_embedding::Kind;
use blockshift_network::{Covariate, Factor, Layout, Series};
use blockshift_resample::{Run, Seed, TestOptions};
use blockshift_sbm::simulate::Cohort;
use rand::RngExt;

use crate::cohort::{scans, series};
use crate::{design, draw, out_of_forty, rearranged};

fn try_compare(series: &Series) -> Result<GroupComparison, DiagnosticError> {
    let test = TestOptions { permutations: 199, ..TestOptions::default() };
    compare(series, &CompareOptions { test, ..CompareOptions::default() }, &Run::default())
}

fn compared(series: &Series) -> GroupComparison {
    try_compare(series).unwrap()
}

fn labels(count: usize, of: impl Fn(usize) -> usize) -> Option<Factor> {
    Some(Factor::new(&(0..count).map(|unit| of(unit).to_string()).collect::<Vec<_>>()))
}

fn relaid(series: &Series, layout: Layout) -> Series {
    rearranged(series, 0..series.unit_count(), layout)
}

#[test]
fn the_nodes_that_differ_are_named() {
    let (mut right, mut wrong, mut membership_alone) = (0, 0, 0);
    for seed in 0..10 {
        let (scans, moved) = scans(40, Cohort { group_moves: 3, ..Cohort::default() }, seed);
        let found = compared(&series(&scans));
        assert_eq!((found.groups[0].members, found.paired), (30, false));
        for node in &found.nodes {
            let did_move = moved.contains(&node.name.parse().unwrap());
            right += usize::from(did_move && node.communities[0] != node.communities[1]);
            wrong += usize::from(!did_move);
        }
        membership_alone += usize::from(found.kinds == [Kind::Membership]);
    }
    assert!(right >= 24 && wrong <= 5 && membership_alone >= 8, "{right}, {wrong}, {membership_alone}");
}

#[test]
fn repeat_visits_are_not_taken_as_independent() {
    let cohort = Cohort { subjects: 24, visits: 5, individuality: 0.3, ..Cohort::default() };
    assert!(out_of_forty(|seed| compared(&series(&scans(24, cohort, seed).0)).p_value <= 0.05) <= 6);
}

#[test]
fn a_noisier_group_is_not_called_membership() {
    let called = out_of_forty(|seed| {
        let (mut scans, mut generator) = (scans(32, Cohort::default(), seed).0, Seed(seed).generator(0));
        for scan in &mut scans {
            scan.group = usize::from(scan.subject % 3 == 0);
            let noise = 2.0 * scan.group as f32;
            scan.values.iter_mut().for_each(|value| *value += noise * generator.random_range(-1.0..1.0));
        }
        compared(&series(&scans)).kinds.contains(&Kind::Membership)
    });
    assert!(called <= 4, "{called}");
}

#[test]
fn a_difference_in_motion_goes_once_it_is_adjusted_for() {
    let alarms = |adjust: bool| {
        out_of_forty(|seed| {
            let scans = scans(24, Cohort { visits: 1, motion_effect: 0.3, ..Cohort::default() }, seed).0;
            let (series, values) = (series(&scans), scans.iter().map(|scan| scan.motion).collect());
            let covariates =
                adjust.then_some(Covariate { name: "motion".to_owned(), values }).into_iter().collect();
            let group = labels(60, |scan| scan / 30);
            compared(&relaid(&series, Layout { group, covariates, ..series.layout().clone() })).p_value
                <= 0.05
        })
    };
    assert!(alarms(false) >= 20);
    assert!(alarms(true) <= 6);
}

#[test]
fn block_rates_are_the_planted_ones_and_only_the_changed_block_differs() {
    let series = draw(&design().snapshots(30).between_at(20, 0.16), 2);
    let found = compared(&relaid(&series, Layout { group: labels(30, |t| t / 10), ..Layout::numbered(30) }));
    let [between, within @ ..] = &found.blocks[..] else { panic!("two communities have three blocks") };
    assert!(between.communities == [0, 1] && between.p_value < 0.05);
    assert!(
        between.rates.iter().zip([0.08, 0.08, 0.16]).all(|(rate, planted)| (rate - planted).abs() < 0.01)
    );
    assert!(within.iter().all(|block| block.p_value > 0.05 && (block.rates[2] - 0.4).abs() < 0.02));
}

#[test]
fn sites_are_no_difference_between_groups() {
    let site = |t: usize| t / 12;
    let layout = Layout { group: labels(24, |t| usize::from(t % 12 == 0) ^ site(t)), ..Layout::numbered(24) };
    let alarms = |stratum: Option<Factor>| {
        let layout = Layout { stratum, ..layout.clone() };
        out_of_forty(|seed| {
            compared(&relaid(&draw(&design().nodes(30).snapshots(24).moves(12, 6), seed), layout.clone()))
                .p_value
                <= 0.05
        })
    };
    assert!(alarms(None) >= 20);
    assert!(alarms(labels(24, site)) <= 6);
}

#[test]
fn subjects_in_both_groups_are_compared_with_themselves() {
    let layout =
        Layout { group: labels(20, |t| t / 10), subject: labels(20, |t| t % 10), ..Layout::numbered(20) };
    let found = compared(&relaid(&draw(&design().moves(10, 4), 3), layout));
    assert!(found.paired && found.p_value < 0.05 && found.kinds.contains(&Kind::Membership), "{found:?}");
}

#[test]
fn designs_that_cannot_be_tested_are_refused() {
    let series = draw(&design().nodes(20).snapshots(6), 4);
    let refusal = |group, stratum| {
        try_compare(&relaid(&series, Layout { group, stratum, ..Layout::numbered(6) })).unwrap_err()
    };
    assert_eq!(refusal(None, None), DiagnosticError::NoGroups);
    assert_eq!(refusal(labels(6, |_| 7), None), DiagnosticError::OneGroup("7".to_owned()));
    assert_eq!(refusal(labels(6, |t| t / 5), None), DiagnosticError::LoneMember("1".to_owned()));
    assert_eq!(refusal(labels(6, |t| t / 3), labels(6, |t| t / 3)), DiagnosticError::Confounded);
    // Twenty ways to pick three of six, in mirrored pairs.
    let small = refusal(labels(6, |t| t / 3), None);
    assert!(matches!(small, DiagnosticError::SmallGroups { least, .. } if (least - 0.1).abs() < 1e-9));
}

#[test]
fn the_pairs_that_differ_are_named_with_their_direction() {
    let (mut scans, mut generator) =
        (scans(24, Cohort { visits: 1, ..Cohort::default() }, 3).0, Seed(3).generator(0));
    for scan in scans.iter_mut().filter(|scan| scan.group == 1) {
        for row in scan.values.chunks_exact_mut(24) {
            let shared = generator.random_range(-2.0..2.0);
            (row[2], row[19]) = (row[2] + shared, row[19] + shared);
        }
    }
    let found = compared(&series(&scans));
    let first = &found.pairs[0];
    assert_eq!((&*first.source, &*first.target, &first.highest), ("2", "19", &found.groups[1].name));
    assert!((first.means[1] - first.means[0] - first.difference).abs() < 1e-9 && first.difference > 0.2);
    let touches = |pair: &&DifferingPair| {
        [&pair.source, &pair.target].iter().any(|end| ["2", "19"].contains(&end.as_str()))
    };
    assert!(found.pairs.len() - found.pairs.iter().filter(touches).count() <= 1 + found.pairs.len() / 10);
}
