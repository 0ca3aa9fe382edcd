//! Designs, bins and residuals against direct computation and symmetry.

use blockshift_embedding::{
    BinnedSegment, Component, Kind, NullModel, PermutationDesign, Position, Residuals, Span,
};
use blockshift_network::{Edge, Factor, Layout, Nodes, Sampling, Series, Snapshot};
use blockshift_resample::Run;
use blockshift_sbm::simulate::Simulation;
use faer::Mat;

fn draw(simulation: &Simulation) -> Series {
    simulation.draw(&Run::seeded(3)).unwrap().0
}

fn fit(series: &Series) -> (NullModel, BinnedSegment) {
    let model = NullModel::fit(series, PermutationDesign::of_times(series.layout()), Some(2)).unwrap();
    let segment = BinnedSegment::new(model.design(), model.design().whole()).unwrap();
    (model, segment)
}

fn residuals(series: &Series) -> Vec<Residuals> {
    let (model, segment) = fit(series);
    model.residuals(&segment)
}

/// A series whose snapshot `t` is made of the edges of one of another's.
fn mapped(series: &Series, length: usize, edge: impl Fn(usize, Edge) -> Edge) -> Series {
    let snapshot = |t: usize| {
        let mut edges = Vec::new();
        series
            .unit(t % series.unit_count())
            .for_each_edge(series.is_directed(), |own| edges.push(edge(t, own)));
        Snapshot::from_edges(edges, series.is_directed())
    };
    let units = (0..length).map(snapshot).collect();
    Series::new(series.nodes().clone(), units, Layout::numbered(length), series.is_directed()).unwrap()
}

fn assert_alike(first: &[Residuals], second: &[Residuals]) {
    for (a, b) in first.iter().zip(second) {
        let unit = |own: &Residuals| &own.gram.0 / own.gram.0.norm_l2();
        assert!((unit(a) - unit(b)).norm_l2() < 1e-3, "{:?}", a.component);
    }
}

#[test]
fn scaling_every_weight_shows_in_the_total_alone() {
    let one = draw(&Simulation::default().nodes(40).k(2).snapshots(1).degree_spread(0.5));
    let series = mapped(&one, 6, |t, edge| Edge { weight: 1.0 + t as f32, ..edge });
    assert_eq!(
        Vec::from_iter(residuals(&series).iter().map(|own| own.dispersion() > 0.0)),
        [true, false, false, false, false]
    );
}

#[test]
fn more_ratings_are_more_activity_whatever_their_signs() {
    let plain = draw(
        &Simulation::default().nodes(60).k(2).snapshots(10).within(0.1).between(0.03).activity_at(5, 3.0),
    );
    let sign = |t: usize, edge: Edge| {
        if t >= 5 && (edge.source + edge.target).is_multiple_of(2) { -1.0 } else { 1.0 }
    };
    let signed = mapped(&plain, 10, |t, edge| Edge { weight: sign(t, edge), ..edge });
    assert_alike(&residuals(&plain)[..1], &residuals(&signed)[..1]);
}

#[test]
fn sampling_noise_gives_degrees_of_unit_dispersion() {
    let series =
        draw(&Simulation::default().k(2).snapshots(40).within(0.06).between(0.02).degree_spread(0.3));
    // Centring takes one snapshot in 40, the correction for continuity a half in 8.5, and 0/1 weights a twentieth.
    assert!((residuals(&series)[1].dispersion() - 0.87).abs() < 0.05);
}

#[test]
fn the_pairs_hold_every_edge_at_both_ends() {
    for (within, directed) in [(0.01, false), (0.01, true), (0.6, true)] {
        let series = draw(
            &Simulation::default()
                .nodes(50)
                .k(2)
                .snapshots(6)
                .within(within)
                .between(0.01)
                .directed(directed),
        );
        let edges = |t: usize| {
            let mut pairs = Vec::new();
            series.unit(t).for_each_edge(directed, |edge| pairs.push((edge.source, edge.target)));
            pairs
        };
        let (model, segment) = fit(&series);
        let gram = blockshift_linalg::Gram::of(model.counts(&segment).by_partner().values());
        for (s, t) in [(0, 0), (1, 4), (2, 3)] {
            assert_eq!(
                gram[(s, t)],
                2.0 * edges(s).iter().filter(|pair| edges(t).contains(pair)).count() as f64
            );
        }
    }
}

#[test]
fn renaming_the_nodes_changes_no_residuals_even_where_pairs_are_sampled() {
    let series = draw(&Simulation::default().nodes(500).k(2).snapshots(8).counts(true).degree_spread(0.4));
    let renamed = mapped(&series, 8, |_, edge| Edge {
        source: edge.source * 7 % 500,
        target: edge.target * 7 % 500,
        ..edge
    });
    let original = residuals(&series);
    assert!(original[4].nodes.len() < 400);
    assert_alike(&original, &residuals(&renamed));
}

#[test]
fn excluded_nodes_count_for_nothing() {
    let series = draw(&Simulation::default().nodes(40).k(2).snapshots(6).within(0.6));
    let (model, segment) = fit(&series);
    let kept = |t: usize| {
        let mut count = 0.0;
        series.unit(t).for_each_edge(false, |edge| count += f32::from(edge.source >= 3));
        2.0 * count
    };
    let without = model.without(&[0, 1, 2]);
    assert!((0..6).all(|t| without.counts(&segment).by_partner().values().col(t).sum() == kept(t)));
}

#[test]
fn samples_give_the_same_features_as_their_correlation_matrices() {
    let factor = |unit: usize| {
        let noise =
            |node: usize, sample: usize| ((node * 31 + sample * 17 + unit * 101) as f32).powi(2).sin();
        let mut factor =
            Mat::from_fn(12, 9, |node, sample| noise(node, sample) + 1.5 * noise(100 + node % 2, sample));
        blockshift_linalg::normalise_rows(&mut factor);
        factor
    };
    let matrix = |factor: Mat<f32>| {
        let entry = |i: usize, j: usize| (0..9).map(|sample| factor[(i, sample)] * factor[(j, sample)]).sum();
        Snapshot::Dense(Mat::from_fn(12, 12, |i, j| if i == j { 0.0 } else { entry(i, j) }))
    };
    let series = |units| Series::new(Nodes::numbered(12), units, Layout::numbered(5), false).unwrap();
    let low_rank = residuals(&series((0..5).map(factor).map(Snapshot::LowRank).collect()));
    let dense = residuals(&series((0..5).map(factor).map(matrix).collect()));
    assert_eq!([low_rank[5].component, dense[5].component], [Component::Tangent; 2]);
    // The ridge of the tangent space grows with the noise, which only samples tell.
    assert_alike(&low_rank[..5], &dense[..5]);
}

#[test]
fn tied_times_are_never_cut_and_no_unit_is_lost() {
    let time_of: Vec<u32> = (0..40).flat_map(|time| vec![time; 1 + (time as usize * 7) % 23]).collect();
    let layout = Layout { time_of, sampling: Sampling::Cohort, ..Layout::numbered(40) };
    let design = PermutationDesign::of_times(&layout);
    let segment = BinnedSegment::new(&design, design.whole()).unwrap();
    assert_eq!(segment.units(), (0..layout.time_of.len()).collect::<Vec<_>>());
    assert!(segment.width() > 1 && segment.cuts().len() > 20);
    for cut in segment.cuts() {
        assert_eq!(segment.bins()[cut.bin].positions[0], cut.position);
        assert!(layout.time_of[cut.position.0 - 1] < layout.time_of[cut.position.0]);
    }
}

#[test]
fn subjects_move_whole_unless_the_study_follows_them_through_time() {
    let design = |subjects: [&str; 6]| {
        let layout = Layout {
            subject: Some(Factor::new(&subjects)),
            sampling: Sampling::Cohort,
            ..Layout::numbered(6)
        };
        let design = PermutationDesign::of_times(&layout);
        design.within(design.whole()).iter().map(|own| (own.units.clone(), own.stratum)).collect::<Vec<_>>()
    };
    assert_eq!(design(["c", "c", "a", "a", "b", "b"]), [(vec![0, 1], 0), (vec![2, 3], 0), (vec![4, 5], 0)]);
    assert_eq!(
        design(["a", "b", "a", "b", "a", "b"]),
        [0, 1, 2, 3, 4, 5].map(|unit| (vec![unit], unit as u32 % 2))
    );
}

#[test]
fn a_missing_snapshot_does_not_shift_the_phase() {
    let layout = Layout::numbered(21).select(&(0..21).filter(|&day| day != 9).collect::<Vec<_>>());
    let design = PermutationDesign::of_times(&layout).with_period(Some(7)).unwrap();
    assert!(design.within(design.whole()).iter().all(|own| own.stratum as usize == own.time.0 % 7));
}

#[test]
fn remembered_products_are_those_of_the_same_model_and_segment_alone() {
    let (series, _) = Simulation::default().counts(true).draw(&Run::seeded(1)).unwrap();
    let (model, whole) = fit(&series);
    let half = BinnedSegment::new(model.design(), Span::new(Position(0), Position(10))).unwrap();
    let backwards = Series::new(
        series.nodes().clone(),
        (0..20).rev().map(|unit| series.unit(unit).clone()).collect(),
        series.layout().clone(),
        false,
    );
    let derived = [
        model.without(&[3]),
        model.seeing(&[Kind::Membership]),
        model.for_selection(backwards.unwrap(), model.design().clone()),
        model.for_many(16),
    ];
    for (model, segment) in
        [&model, &model].into_iter().chain(&derived).flat_map(|own| [(own, &whole), (own, &half)])
    {
        let afresh = model.counts(segment).into_residuals(&Component::ALL);
        assert!(model.products(segment).iter().zip(afresh).all(|(kept, afresh)| kept.gram == afresh.gram));
    }
}

#[test]
fn leaving_silent_pairs_out_changes_no_residual() {
    // Each node has as many edges as there are nodes, and so a feature for every one, but only a few partners.
    let snapshot = |t: u32| {
        let edge =
            |source: u32| Edge { source, target: (source + 1 + (source * t + t / 2) % 3) % 50, weight: 1.0 };
        Snapshot::from_edges(
            (0..50).filter(|node| !(node * node + t).is_multiple_of(7)).map(edge).collect(),
            false,
        )
    };
    let series =
        Series::new(Nodes::numbered(50), (0..60).map(snapshot).collect(), Layout::numbered(60), false)
            .unwrap();
    let (model, segment) = fit(&series);
    let ties = model.residuals(&segment).remove(Component::Ties as usize);
    assert!(ties.table.values().nrows() <= 300 && ties.features == 50 * 50);

    let mut weights = vec![[[0.0_f64; 50]; 50]; 60];
    for (t, own) in weights.iter_mut().enumerate() {
        series.unit(t).for_each_edge(false, |Edge { source, target, .. }| {
            (own[source as usize][target as usize], own[target as usize][source as usize]) = (1.0, 1.0);
        });
    }
    let (labels, weights) = (model.communities(), &weights);
    for (row, node) in ties.nodes.iter().map(|&node| node as usize).enumerate().take(5) {
        let towards = |t: usize, j: usize| {
            (0..50).filter(|&i| labels[i] == labels[j]).map(|i| weights[t][node][i]).sum::<f64>()
        };
        let residual = |t: usize, j: usize| {
            let share = (0..60).map(|s| weights[s][node][j]).sum::<f64>()
                / (0..60).map(|s| towards(s, j)).sum::<f64>().max(1.0);
            (weights[t][node][j] - share * towards(t, j))
                / (0.5 + weights[t][node].iter().sum::<f64>()).sqrt()
        };
        let expected = Mat::from_fn(50, 60, |j, t| residual(t, j) as f32);
        let expected = segment.centred(&blockshift_linalg::Gram::of(expected.as_ref()));
        let found = blockshift_linalg::Gram::of(ties.table.row(row));
        assert!(
            (&found.0 * found.trace().recip() - &expected.0 * expected.trace().recip()).norm_max() < 1e-5
        );
    }
}
