use blockshift_design::{BinnedSegment, PermutationDesign, Position, Span};
use blockshift_linalg::dot;
use blockshift_measure::{Turn, Variation, returns, states};
use blockshift_network::{Edge, Factor, Layout, Nodes, Sampling, Series, Snapshot};
use faer::Mat;
use rand::RngExt;

use crate::{blocks, correlations, draw, matrices, rng, series};

fn variation(series: &Series, period: Option<usize>) -> Variation {
    let design = PermutationDesign::of_times(series.layout()).with_period(period).unwrap();
    Variation::new(series, &design, &[]).unwrap()
}

fn turns(series: &Series, period: Option<usize>) -> Vec<Turn> {
    variation(series, period).turns(&[], 10)
}

fn clear(turns: &[Turn]) -> Vec<usize> {
    turns.iter().filter(|turn| turn.beyond_noise).map(|turn| turn.index).collect()
}

#[test]
fn distances_show_a_cycle_that_the_search_sets_aside() {
    let snapshot =
        |time: u32| Snapshot::from_edges(vec![Edge { source: 0, target: 1 + time % 3, weight: 1.0 }], false);
    let series =
        Series::new(Nodes::numbered(4), (0..12).map(snapshot).collect(), Layout::numbered(12), false)
            .unwrap();
    let (_, distances) = variation(&series, Some(3)).distances(12);
    // Two thirds of the 144 pairs differ, and the mean square of all is 1.
    assert!(distances[(0, 3)] < 1e-3 && (distances[(0, 1)] - 1.5_f64.sqrt()).abs() < 1e-3);
}

/// The manual's size of one cut, by plain loops.
fn size_by_loops(units: usize, cut: usize, similarity: impl Fn(usize, usize) -> f64) -> f64 {
    let signal = |s: usize, t: usize| {
        let (a, b) = if s == 0 {
            (1, 2)
        } else if s == units - 1 {
            (s - 1, s - 2)
        } else {
            (s - 1, s + 1)
        };
        if s == t { similarity(s, a) + similarity(s, b) - similarity(a, b) } else { similarity(s, t) }
    };
    let weight = |t: usize| if t < cut { 1.0 / cut as f64 } else { -1.0 / (units - cut) as f64 };
    let cells = || (0..units).flat_map(|s| (0..units).map(move |t| (s, t)));
    let between: f64 = cells().map(|(s, t)| weight(s) * weight(t) * signal(s, t)).sum();
    let total: f64 = cells().map(|(s, t)| (f64::from(s == t) - 1.0 / units as f64) * similarity(s, t)).sum();
    between * (cut * (units - cut)) as f64 / units as f64 / total
}

#[test]
fn the_size_is_that_of_the_formula_for_sparse_and_dense_weights() {
    let binary =
        draw(1, 30, 24, |t, i, j| blocks(if t < 9 { 0 } else { 12 }, i, j) * if t < 9 { 0.3 } else { 0.6 });
    let weigh = |(t, matrix): (usize, &Vec<f64>)| {
        Mat::from_fn(30, 30, |i, j| matrix[i * 30 + j] as f32 * (((i + j + t) % 5) as f32 - 1.5))
    };
    let signed = series(30, matrices(&binary).iter().enumerate().map(weigh).map(Snapshot::Dense).collect());
    for series in [binary, signed] {
        let full = matrices(&series);
        let cosine = |a: Vec<f64>, b: Vec<f64>| dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
        let pairs = |t: usize| full[t].iter().map(|weight| weight.abs().sqrt().copysign(*weight)).collect();
        let strengths =
            |t: usize| full[t].chunks(30).map(|row| row.iter().map(|weight| weight.abs()).sum::<f64>());
        let nodes = |t: usize| strengths(t).map(f64::sqrt).collect();
        let similarity = |s: usize, t: usize| {
            let (a, b) = (strengths(s).sum::<f64>(), strengths(t).sum::<f64>());
            cosine(pairs(s), pairs(t)) + cosine(nodes(s), nodes(t)) + 2.0 * (a * b).sqrt() / (a + b)
        };
        let size = variation(&series, None).turn_at(9, &[]).size;
        assert!((size - size_by_loops(24, 9, similarity)).abs() < 1e-5 && size > 0.01);
    }
}

#[test]
fn the_size_is_that_of_the_formula_for_narrow_and_wide_correlation_networks() {
    for nodes in [12, 150] {
        let series = correlations(2, nodes, 12, |t, node| if t < 5 { node % 3 } else { node % 2 });
        let full = matrices(&series);
        let size = variation(&series, None).turn_at(5, &[]).size;
        assert!((size - size_by_loops(12, 5, |s, t| dot(&full[s], &full[t]))).abs() < 1e-5 && size > 0.01);
    }
}

#[test]
fn steps_come_in_order_of_size_whatever_the_nodes_are_called() {
    let moved = |t: usize| [0, 10, 50, 70][t / 12];
    let series = draw(3, 90, 48, |t, i, j| blocks(moved(t), i, j));
    let found = turns(&series, None);
    assert_eq!(clear(&found), [24, 36, 12]);
    assert!(found.len() >= 10 && found.is_sorted_by(|a, b| a.size >= b.size));

    let rename = |snapshot: &Snapshot| {
        let mut edges = Vec::new();
        snapshot.for_each_edge(false, |edge| {
            edges.push(Edge { source: edge.source * 7 % 90, target: edge.target * 7 % 90, ..edge })
        });
        Snapshot::from_edges(edges, false)
    };
    let renamed = turns(&crate::series(90, series.units().map(rename).collect()), None);
    assert!(found.iter().zip(renamed).all(|(a, b)| a.index == b.index && (a.size - b.size).abs() < 1e-6));
}

#[test]
fn noise_a_cycle_and_an_outlier_seldom_give_a_turn() {
    let week = |t: usize| if t % 7 < 5 { 1.0 } else { 0.3 };
    let alarms = (0..20).flat_map(|seed| {
        [
            turns(&draw(seed, 40, 30, |_, i, j| blocks(0, i, j)), None),
            turns(&draw(seed, 40, 28, |t, i, j| week(t) * blocks(0, i, j)), Some(7)),
            turns(&draw(seed, 40, 30, |t, i, j| blocks(if t == 11 { 20 } else { 0 }, i, j)), None),
            turns(&correlations(seed, 20, 40, |_, node| node % 3), None),
        ]
    });
    assert!(alarms.filter(|turns| !clear(turns).is_empty()).count() <= 4);
}

#[test]
fn both_ends_of_an_episode_are_placed_exactly_in_a_pooled_series() {
    let series = draw(4, 20, 5000, |t, i, j| blocks(if (3002..3103).contains(&t) { 10 } else { 0 }, i, j));
    assert_eq!(clear(&turns(&series, None)), [3002, 3103]);
}

#[test]
fn a_series_that_never_varies_has_no_size() {
    for chance in [0.0, 1.0] {
        assert!(
            turns(&draw(0, 9, 12, |_, _, _| chance), None)
                .iter()
                .all(|turn| turn.size == 0.0 && !turn.beyond_noise)
        );
    }
    assert!((1..4).all(|length| turns(&draw(0, 9, length, |_, _, _| 0.5), None).len() < length));
}

#[test]
fn the_last_stage_of_replicates_can_turn_but_a_site_or_a_subject_cannot() {
    let relaid = |series: &Series, layout: Layout| {
        Series::new(Nodes::numbered(30), series.units().cloned().collect(), layout, false).unwrap()
    };
    let stages = Layout {
        time_of: (0..40).map(|unit| unit / 8).collect(),
        sampling: Sampling::Replicates,
        ..Layout::numbered(5)
    };
    let late = correlations(5, 30, 40, |unit, node| if unit < 32 { node % 3 } else { node % 2 });
    assert_eq!(clear(&turns(&relaid(&late, stages.clone()), None)), [4]);

    let labels = |label: fn(usize) -> usize| {
        Some(Factor::new(&(0..40).map(|unit| label(unit).to_string()).collect::<Vec<_>>()))
    };
    let cohort = Layout { sampling: Sampling::Cohort, ..stages };
    assert_eq!(
        clear(&turns(&relaid(&late, Layout { stratum: labels(|unit| unit / 32), ..cohort.clone() }), None)),
        []
    );
    let people = correlations(6, 30, 40, |unit, node| (node * (unit / 2 + 3)).pow(2) % 31 % 3);
    assert_eq!(
        clear(&turns(&relaid(&people, Layout { subject: labels(|unit| unit / 2), ..cohort }), None)),
        []
    );
}

#[test]
fn a_steady_turnover_has_its_half_life() {
    let mut rng = rng(7);
    let mut tied = vec![(0..6400).map(|_| rng.random_bool(0.2)).collect::<Vec<bool>>()];
    for t in 0..59 {
        tied.push(
            tied[t]
                .iter()
                .map(|&old| if rng.random_bool(0.1) { rng.random_bool(0.2) } else { old })
                .collect(),
        );
    }
    let series = draw(7, 80, 60, |t, i, j| 0.7 * f64::from(tied[t][(i * 80 + j) as usize]));
    let pace = variation(&series, None).pace(0..60).unwrap();
    assert!(pace.turnover == 0.5 && (pace.time - 0.5_f64.ln() / 0.9_f64.ln()).abs() < 0.7, "{pace:?}");
}

#[test]
fn states_recur_only_where_the_series_comes_back() {
    let told = |places: [f64; 5]| states(&returns(5, |a, b| Some((places[a] - places[b]).powi(2))));
    assert_eq!(told([0.0, 15.0, 1.0, 40.0, 14.0]), [0, 1, 0, 2, 1]);
    assert_eq!(told([0.0, 3.0, 6.0, 25.0, 28.0]), [0, 1, 2, 3, 4]);
}

#[test]
fn the_similarity_of_other_bins_follows_from_sums() {
    // Beyond 512 snapshots the products are those of pooled bins, which another bin may cut in two.
    for length in [90, 1100] {
        let edges = |t: usize| {
            let edge = |i: usize| Edge {
                source: (i * t % 7) as u32,
                target: ((i + t * t) % 11) as u32,
                weight: (1 + i % 3) as f32,
            };
            Snapshot::from_edges((0..8 + t % 5).map(edge).collect(), false)
        };
        let series = Series::new(
            Nodes::numbered(11),
            (0..length).map(edges).collect(),
            Layout::numbered(length),
            false,
        )
        .unwrap();
        let design = PermutationDesign::of_times(series.layout());
        let segment = BinnedSegment::pooled(&design, Span::new(Position(7), Position(82)), 25, &[]).unwrap();
        let summed = variation(&series, None).products().unwrap().of(&segment);
        let cosine = |s: usize, t: usize| {
            let mut rooted = [[[0.0; 11]; 11]; 2];
            for (own, unit) in rooted.iter_mut().zip([s, t]) {
                let scale = series.sums(unit).total.recip();
                series.unit(unit).for_each_edge(false, |edge| {
                    own[edge.source as usize][edge.target as usize] = (scale * f64::from(edge.weight)).sqrt();
                });
            }
            dot(rooted[0].as_flattened(), rooted[1].as_flattened())
        };
        for (a, b) in [(0, 0), (3, 17), (24, 9)] {
            let [first, second] = [a, b].map(|bin| &segment.bins()[bin].units);
            let sum: f64 = first
                .iter()
                .flat_map(|&s| second.iter().map(move |&t| (s, t)))
                .map(|(s, t)| cosine(s, t))
                .sum();
            assert!((summed.pairs[(a, b)] - sum / (first.len() * second.len()) as f64).abs() < 1e-6);
        }
    }
}
