//! The rows of the gate.

use blockshift::analyze::Verdict;
use blockshift::changepoint::{Kind, Method, Resampling, Window};
use blockshift::diagnostics::outliers::Distance;
use blockshift::resample::Generator;
use blockshift::{Detector, Series};
use rand::RngExt;

use super::designs;
use super::measures::{
    self, Outcome, abrupt, alarm, analysed, covered, detector, found, just, outliers, trend,
};
use super::models::*;
use super::series::{Labels, Stack, cohort, one_pair, one_person, recording, wandering};

/// What a row's share must be.
#[derive(Debug, Clone, Copy)]
pub enum Bound {
    Level,
    Exactly(f64),
    AtLeast(f64),
    Coverage(f64),
    /// It shows a limit of the method.
    Limit,
}

pub struct Row {
    pub name: &'static str,
    pub series: Box<dyn Fn(&mut Generator) -> Series + Sync>,
    pub outcome: Outcome,
    pub bound: Bound,
}

pub fn row(
    name: &'static str,
    bound: Bound,
    outcome: Outcome,
    draw: impl Fn(&mut Generator) -> Stack + Sync + 'static,
) -> Row {
    Row { name, series: Box::new(move |rng| draw(rng).series()), outcome, bound }
}

fn null(name: &'static str, draw: impl Fn(&mut Generator) -> Stack + Sync + 'static) -> Row {
    row(name, Bound::Level, alarm(detector()), draw)
}

fn at(time: &str) -> Detector {
    Detector { at: vec![time.into()], ..detector() }
}

pub fn sections() -> Vec<(&'static str, Vec<Row>)> {
    vec![
        ("False alarms amid bursts", bursts()),
        ("False alarms amid lasting ties and wandering", wandering_nulls()),
        ("False alarms with other lengths and options", other_nulls()),
        ("False alarms in designs", design_rows()),
        ("Uniformity of the exact test", uniformity()),
        ("Power", power()),
        ("Jumps and drift", jumps()),
        ("Coverage of the 95% interval", coverage()),
        ("Who changed", super::who::rows()),
        ("Outliers", outlier_rows()),
        ("Trend", trend_rows()),
        ("Brains and development", super::development::rows()),
        ("The published statistics", super::published::rows()),
        ("Limits", limits()),
    ]
}

fn bursts() -> Vec<Row> {
    let absences = |rate, snapshots| {
        move |rng: &mut Generator| plain(snapshots)(rng).bursts(rng, (rate, 4), 0.0, one_person)
    };
    let messages = |rate| {
        move |rng: &mut Generator| {
            usual(rng, 60).edges(rng, SPARSE).counted(rng, 0.5).bursts(rng, (rate, 4), 30.0, one_pair)
        }
    };
    let gathered = |snapshots| {
        move |rng: &mut Generator| {
            let labels = usual(rng, snapshots);
            gatherings(rng, &labels)
        }
    };
    vec![
        null("groups gather for up to 3 of 60 snapshots", gathered(60)),
        null("the same in 20 snapshots", gathered(20)),
        null("a group gathers for up to 4 of 40 snapshots, once in 2", rare_gatherings(0.5)),
        null("the same once in 5 of 40", rare_gatherings(0.2)),
        null("3 pairs a snapshot start sending 30 messages, for up to 4 of 60", messages(3.0)),
        null("the same once in 3 snapshots", messages(0.33)),
        null("2 people a snapshot start an absence of up to 4 of 60", absences(2.0, 60)),
        null("the same once in 3 of 30 snapshots", absences(0.33, 30)),
        row("`--at 20` amid gatherings once in 2 of 40", Bound::Level, alarm(at("20")), rare_gatherings(0.5)),
        row("`--at` the last of those", Bound::Level, alarm(at("39")), rare_gatherings(0.5)),
    ]
}

fn wandering_nulls() -> Vec<Row> {
    vec![
        null("independent snapshots, 20", plain(20)),
        null("independent snapshots, 8", plain(8)),
        null("hubs and busy days, 30", hubs(30, |rng| wandering(rng, 30, 0.0, 0.5))),
        null("a pair keeps its state with chance 0.1, 30", lasting(0.1, 30)),
        null("with chance 0.5, 30", lasting(0.5, 30)),
        null("with chance 0.8, 30", lasting(0.8, 30)),
        null("with chance 0.9, 12", lasting(0.9, 12)),
        null("with chance 0.9, 60", lasting(0.9, 60)),
        null("with chance 0.97, 30", lasting(0.97, 30)),
        null("with a chance from 0 to 0.9 that differs by pair, 30", |rng| {
            plain(30)(rng).lasting(rng, |_, pair| (pair % 10) as f64 / 10.0)
        }),
        null("one pair in three keeps its state with chance 0.97, and the others do not, 30", |rng| {
            plain(30)(rng).lasting(rng, |_, pair| if pair % 3 == 0 { 0.97 } else { 0.0 })
        }),
        null("members of a staff of 50 stay for 5 snapshots on average, 30", turnover(5.0)),
        null("for 20 snapshots, 30", turnover(20.0)),
        null("5% of friendships are renewed a step, 40", friendships(0.05, 0.0, 40)),
        row(
            "false alarms where 5% of friendships are renewed a step, and one snapshot in four has other contacts altogether, 40",
            Bound::Limit,
            alarm(detector()),
            |rng| {
                let other = Stack::draw(rng, 100, 1, |_, _, _| 0.06);
                friendships(0.05, 0.0, 40)(rng).interrupted(rng, 0.25, &other)
            },
        ),
        null("15% of friendships, 12", friendships(0.15, 0.0, 12)),
        null("each node's activity wanders as AR(0.7), 30", nodes_wander(0.7, 0.3, 30)),
        null("each node's activity wanders as AR(0.9), 60", nodes_wander(0.9, 0.3, 60)),
        null("each node's activity wanders faintly as AR(0.8), 30", nodes_wander(0.8, 0.07, 30)),
        null("the total wanders as AR(0.8), 16", total_wanders(0.8, 0.3, 16)),
        null("the total wanders as AR(0.8), 30", total_wanders(0.8, 0.3, 30)),
        null("the total wanders as AR(0.9), 60", total_wanders(0.9, 0.3, 60)),
        null("the rates within and between communities wander as AR(0.8), 30", |rng| {
            let levels = [(); 2].map(|()| wandering(rng, 30, 0.8, 0.3));
            usual(rng, 30).scaled(rng, USUAL, |t, _, _, inside| levels[usize::from(inside)][t])
        }),
    ]
}

fn other_nulls() -> Vec<Row> {
    let with = |name, detector, draw: Box<dyn Fn(&mut Generator) -> Stack + Sync>| {
        row(name, Bound::Level, alarm(detector), draw)
    };
    let small =
        |rng: &mut Generator| Labels::new(rng, 40, 2, 24).edges(rng, [0.5, 0.1]).lasting(rng, |_, _| 0.7);
    let published = |method| detector().method(method).k(2).permutations(39);
    vec![
        null("a weekly cycle that is not declared, 70", weekly(70)),
        null("hours within days within 5 weeks", hourly(5, 0)),
        null("500 snapshots of 30 nodes, and a pair keeps its state with chance 0.7", |rng| {
            Labels::new(rng, 30, 2, 500).edges(rng, [0.4, 0.1]).lasting(rng, |_, _| 0.7)
        }),
        with(
            "`--window 5`, and a pair keeps its state with chance 0.8, 60",
            Detector { window: Some(Window::Width(5)), ..detector() },
            Box::new(lasting(0.8, 60)),
        ),
        with(
            "`--null blocks`, and a pair keeps its state with chance 0.5, 30",
            Detector { null: Some(Resampling::Blocks), ..detector() },
            Box::new(lasting(0.5, 30)),
        ),
        with(
            "`--kinds membership`, and all rates double among hubs, 30",
            Detector { kinds: vec![Kind::Membership], ..detector() },
            Box::new(hubs(30, |_| [[1.0; 15], [2.0; 15]].concat())),
        ),
        with(
            "`--method lrt`, and a pair keeps its state with chance 0.7, 24",
            published(Method::Lrt),
            Box::new(small),
        ),
        with("`--method et` on the same", published(Method::Et), Box::new(small)),
        row(
            "`--at 9`, and a pair keeps its state with chance 0.3, 24",
            Bound::Level,
            alarm(at("9")),
            lasting(0.3, 24),
        ),
    ]
}

fn design_rows() -> Vec<Row> {
    fn of(
        name: &'static str,
        outcome: Outcome,
        series: impl Fn(&mut Generator) -> Series + Sync + 'static,
    ) -> Row {
        Row { name, series: Box::new(series), outcome, bound: Bound::Level }
    }
    let (changes, differ) = (|| alarm(detector()), measures::groups_differ);
    vec![
        of("a recording of 300 rows with autocorrelation 0.8", changes(), |rng| {
            recording(Labels::new(rng, 60, 4, 300).signals(rng, 0.8))
        }),
        of("a recording with more motion in its second half, `--adjust`", changes(), designs::restless),
        of("12 recordings, `--aligned`", changes(), designs::aligned),
        of("ten samples from each of 32 donors", changes(), designs::donors),
        of("a cohort whose young have scans a fifth as long", changes(), |rng| {
            cohort(rng, |age| if age < 20 { 30 } else { 150 })
        }),
        of("a cohort whose young move more, `--adjust`", changes(), |rng| designs::confounded(rng, 0)),
        of("`compare` on its young and old", differ(), |rng| designs::confounded(rng, 0)),
        Row {
            bound: Bound::AtLeast(0.85),
            ..of("the same where 2 of 60 regions move: found", differ(), |rng| designs::confounded(rng, 2))
        },
        of("the same without a difference, and with 6 more covariates", differ(), |rng| {
            designs::overadjusted(rng, 6)
        }),
        of("the same for a change with age", changes(), |rng| designs::overadjusted(rng, 6)),
        of("`compare` on two groups of 20 scans", differ(), |rng| cohort(rng, |_| 100)),
        of("`--conditions` in blocks of 20 rows with autocorrelation 0.5", differ(), |rng| {
            designs::conditions(rng, [20, 20], 0.5)
        }),
        of("in blocks of 10 and 30 rows with autocorrelation 0.8", differ(), |rng| {
            designs::conditions(rng, [10, 30], 0.8)
        }),
        of("`--bipartite`, and a pair keeps its state with chance 0.5, 24", changes(), designs::two_sets),
        of("`--groups` that are no communities, on such pairs", changes(), |rng| {
            designs::grouped(&lasting(0.5, 24)(rng))
        }),
    ]
}

fn uniformity() -> Vec<Row> {
    let mut exact = detector();
    (exact.test.independent, exact.test.no_early_stop, exact.max_changes) = (true, true, Some(1));
    let bounds = [
        ("`--independent`, 24 snapshots: p ≤ 0.05", 0.05),
        ("p ≤ 0.2", 0.2),
        ("p ≤ 0.5", 0.5),
        ("p ≤ 0.8", 0.8),
    ];
    let draw = |rng: &mut Generator| Labels::new(rng, 60, 3, 24).edges(rng, STANDARD);
    bounds
        .map(|(name, bound)| {
            row(name, Bound::Exactly(bound), measures::p_value_at_most(bound, exact.clone()), draw)
        })
        .into()
}

fn one_moves(rng: &mut Generator) -> Stack {
    standard(rng, 20).moved(rng, 1, 10..20).edges(rng, STANDARD)
}

fn power() -> Vec<Row> {
    let moving = |rng: &mut Generator| {
        recording(Labels::new(rng, 60, 4, 300).moved(rng, 6, 113..300).signals(rng, 0.8))
    };
    vec![
        row(
            "1 node of 200 moves, 20 snapshots: found at its place",
            Bound::AtLeast(0.85),
            found(10, 0),
            one_moves,
        ),
        row("5% denser, 20 snapshots: found within 2", Bound::AtLeast(0.8), found(10, 2), denser(1.05, 20)),
        row("3% denser, 40 snapshots: found at all", Bound::AtLeast(0.8), found(20, 20), denser(1.03, 40)),
        row(
            "four changes in 60 snapshots, two of them 4 apart: just those",
            Bound::AtLeast(0.85),
            just(&[12, 28, 32, 45], 0),
            |rng| {
                standard(rng, 60)
                    .moved(rng, 10, 12..60)
                    .moved(rng, 10, 45..60)
                    .moved(rng, 20, 28..32)
                    .edges(rng, STANDARD)
            },
        ),
        row(
            "5 nodes of 100 move amid gatherings: just that, within 2",
            Bound::AtLeast(0.8),
            just(&[30], 2),
            |rng| {
                let labels = usual(rng, 60).moved(rng, 5, 30..60);
                gatherings(rng, &labels)
            },
        ),
        row(
            "6 of 200 move, and a pair keeps its state with chance 0.5: found within 1",
            Bound::AtLeast(0.85),
            found(15, 1),
            |rng| standard(rng, 30).moved(rng, 6, 15..30).edges(rng, STANDARD).lasting(rng, |_, _| 0.5),
        ),
        row(
            "2 of 100 move, and a pair keeps its state with chance 0.3, 24: found with `--at`",
            Bound::AtLeast(0.8),
            alarm(at("9")),
            |rng| usual(rng, 24).moved(rng, 2, 9..24).edges(rng, STANDARD).lasting(rng, |_, _| 0.3),
        ),
        row(
            "a tenth of 200 nodes draw a new community twice, 18: just that",
            Bound::AtLeast(0.85),
            just(&[6, 12], 0),
            |rng| {
                let share = |t: usize| if t.is_multiple_of(6) { 0.1 } else { 0.0 };
                standard(rng, 18).redrawn(rng, share).edges(rng, STANDARD)
            },
        ),
        row(
            "3 of 100 move amid a weekly cycle: just that, within 2",
            Bound::AtLeast(0.8),
            just(&[38], 2),
            |rng| usual(rng, 70).moved(rng, 3, 38..70).scaled(rng, STANDARD, |t, _, _, _| WEEK[t % 7]),
        ),
        row(
            "6 of 20 move in week 7 of 13, by the hour: found within a day",
            Bound::AtLeast(0.85),
            found(1100, 24),
            hourly(13, 6),
        ),
        row("20 of 100 move, 8 snapshots: found at its place", Bound::AtLeast(0.85), found(4, 0), |rng| {
            usual(rng, 8).moved(rng, 20, 4..8).edges(rng, USUAL)
        }),
        row(
            "20 of 100 move 3 snapshots before the end of 30: found at its place",
            Bound::AtLeast(0.85),
            found(27, 0),
            |rng| usual(rng, 30).moved(rng, 20, 27..30).edges(rng, USUAL),
        ),
        row(
            "a total that wanders as AR(0.5) falls to a third, 30: found within 1",
            Bound::AtLeast(0.8),
            found(15, 1),
            |rng| {
                let level = wandering(rng, 30, 0.5, 0.15);
                usual(rng, 30).scaled(rng, USUAL, |t, _, _, _| level[t] / if t < 15 { 1.0 } else { 3.0 })
            },
        ),
        Row {
            name: "6 of 60 regions move in a recording: found within 10 rows",
            series: Box::new(moving),
            outcome: found(113, 10),
            bound: Bound::AtLeast(0.75),
        },
    ]
}

fn jumps() -> Vec<Row> {
    let renewed = |rng: &mut Generator| plain(20)(rng).lasting(rng, |t, _| if t == 10 { 0.75 } else { 0.9 });
    let least = Bound::AtLeast(0.85);
    let is_steady = |expected| analysed(move |all| Some((all.verdict == Verdict::Steady) == expected));
    vec![
        row(
            "10% of pairs are renewed a step and 25% once, 20: just that is abrupt",
            least,
            abrupt(&[10]),
            renewed,
        ),
        row(
            "15% of friendships a step and 45% once, 12",
            Bound::AtLeast(0.75),
            abrupt(&[6]),
            friendships(0.15, 0.3, 12),
        ),
        row("5% of friendships a step and 25% once, 40", least, abrupt(&[20]), friendships(0.05, 0.2, 40)),
        row(
            "2% of nodes draw a new community a step and 32% once, 30",
            Bound::AtLeast(0.75),
            abrupt(&[15]),
            drifting(|t| if t == 15 { 0.32 } else { 0.02 }),
        ),
        row("6 of 200 move once, 30", Bound::AtLeast(0.9), abrupt(&[15]), |rng| {
            standard(rng, 30).moved(rng, 6, 15..30).edges(rng, STANDARD)
        }),
        row("2% a step and no jump, 30: nothing is abrupt", least, abrupt(&[]), drifting(|_| 0.02)),
        row(
            "a straight line from one network to another, 30: nothing is abrupt",
            Bound::AtLeast(0.9),
            abrupt(&[]),
            blend(30, |t| t / 29.0),
        ),
        row(
            "the same: the verdict is not `steady`",
            Bound::AtLeast(0.95),
            is_steady(false),
            blend(30, |t| t / 29.0),
        ),
        row(
            "an S-curve, 40: nothing is abrupt",
            Bound::AtLeast(0.9),
            abrupt(&[]),
            blend(40, |t| 1.0 / (1.0 + (5.0 - t / 4.0).exp())),
        ),
        row("independent snapshots, 30: the verdict is `steady`", least, is_steady(true), plain(30)),
        row(
            "two networks alternate every 10 of 100 snapshots: just those",
            Bound::AtLeast(0.8),
            just(&[10, 20, 30, 40, 50, 60, 70, 80, 90], 0),
            blend(100, |t| (t / 10.0).floor() % 2.0),
        ),
        row(
            "all of 60 nodes draw a new community every 4 of 16, with the chances 0.4 and 0.05: just those",
            Bound::AtLeast(0.8),
            just(&[4, 8, 12], 0),
            reshuffled(60, [0.4, 0.05]),
        ),
        row(
            "the rates change by a factor of 2 to 8 every 4 of 16: just those",
            Bound::AtLeast(0.8),
            just(&[4, 8, 12], 0),
            |rng| usual(rng, 16).scaled(rng, USUAL, |t, _, _, _| [0.5, 1.0, 0.25, 2.0][t / 4]),
        ),
    ]
}

fn coverage() -> Vec<Row> {
    let long = |rng: &mut Generator| {
        Labels::new(rng, 30, 2, 400).scaled(rng, [0.4, 0.1], |t, _, _, _| if t < 133 { 1.0 } else { 1.06 })
    };
    vec![
        row("3% denser, 40 snapshots", Bound::Coverage(0.95), covered(20), denser(1.03, 40)),
        row("1 node of 200 moves, 20 snapshots", Bound::Coverage(0.95), covered(10), one_moves),
        row("6% denser, 400 snapshots of 30 nodes", Bound::Coverage(0.95), covered(133), long),
    ]
}

fn outlier_rows() -> Vec<Row> {
    let none = |name, draw: Box<dyn Fn(&mut Generator) -> Stack + Sync>| {
        row(name, Bound::Level, outliers(Distance::Scan, &[]), draw)
    };
    let random = |nodes, snapshots, chance: f64| {
        Box::new(move |rng: &mut Generator| Stack::draw(rng, nodes, snapshots, |_, _, _| chance))
    };
    let odd = |snapshots, at: &'static [usize]| {
        move |rng: &mut Generator| {
            at.iter()
                .fold(usual(rng, snapshots), |labels, &t| labels.moved(rng, 35, t..t + 1))
                .edges(rng, [0.3, 0.08])
        }
    };
    vec![
        none("false outliers among 20 snapshots", Box::new(plain(20))),
        none("among 8", Box::new(plain(8))),
        none("5 nodes, 30 snapshots", random(5, 30, 0.4)),
        none(
            "3 nodes with counts, 16 snapshots",
            Box::new(|rng| Stack::draw(rng, 3, 16, |_, _, _| 0.95).counted(rng, 2.0)),
        ),
        none("3 edges a snapshot among 50 nodes, 40", random(50, 40, 3.0 / 1225.0)),
        none("nearly complete, 12 nodes, 30", random(12, 30, 0.98)),
        none("a pair keeps its state with chance 0.8, 30", Box::new(lasting(0.8, 30))),
        none(
            "hubs and busy days, 30",
            Box::new(hubs(30, |rng| (0..30).map(|_| 0.5 * 3.0_f64.powf(rng.random())).collect())),
        ),
        none("a weekly cycle that is not declared, 70", Box::new(weekly(70))),
        none("the rates double, 20", Box::new(denser(2.0, 20))),
        row("`--distance eigen`, 20", Bound::Level, outliers(Distance::Eigen, &[]), |rng| {
            Labels::new(rng, 60, 2, 20).edges(rng, [0.4, 0.1])
        }),
        row(
            "35 of 100 nodes move in one snapshot of 20: just that is found",
            Bound::AtLeast(0.9),
            outliers(Distance::Scan, &[7]),
            odd(20, &[7]),
        ),
        row("in two in a row", Bound::AtLeast(0.85), outliers(Distance::Scan, &[7, 8]), odd(20, &[7, 8])),
        row("in one of 10", Bound::AtLeast(0.5), outliers(Distance::Scan, &[4]), odd(10, &[4])),
    ]
}

fn trend_rows() -> Vec<Row> {
    vec![
        row("false trends in 20 snapshots", Bound::Level, trend(false), plain(20)),
        row("a pair keeps its state with chance 0.8, 30", Bound::Level, trend(false), lasting(0.8, 30)),
        row(
            "each node's activity wanders as AR(0.7), 30",
            Bound::Level,
            trend(false),
            nodes_wander(0.7, 0.3, 30),
        ),
        row("2% drift a step: its rate is said to change", Bound::Level, trend(true), drifting(|_| 0.02)),
        row("2% drift a step: found", Bound::AtLeast(0.95), trend(false), drifting(|_| 0.02)),
        row(
            "a drift slows from 30% a step to none: its rate is said to change",
            Bound::AtLeast(0.75),
            trend(true),
            drifting(|t| 0.01 * (30 - t) as f64),
        ),
    ]
}

fn limits() -> Vec<Row> {
    let limit = |name, draw: Box<dyn Fn(&mut Generator) -> Stack + Sync>| {
        row(name, Bound::Limit, alarm(detector()), draw)
    };
    vec![
        limit(
            "false alarms where the total wanders as AR(0.8) by no more than its sampling noise, 30",
            Box::new(total_wanders(0.8, 0.04, 30)),
        ),
        limit("where it wanders as AR(0.97), 30", Box::new(total_wanders(0.97, 0.3, 30))),
        limit(
            "where members stay for 50 snapshots on average, so that one leaves in each of 30",
            Box::new(turnover(50.0)),
        ),
        limit(
            "where a person is absent for up to 10 of 30 snapshots, once in 5",
            Box::new(|rng| plain(30)(rng).bursts(rng, (0.2, 10), 0.0, one_person)),
        ),
        row(
            "no false alarm but a lack of power: all nodes draw a new community every 4 of 16, and just those are found",
            Bound::Limit,
            just(&[4, 8, 12], 0),
            reshuffled(100, USUAL),
        ),
    ]
}
