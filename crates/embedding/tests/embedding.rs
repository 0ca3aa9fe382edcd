//! Features, frames and contrasts against direct computation and planted truth.

use blockshift_embedding::{
    Class, Comparison, Contrasts, Embedder, Family, Features, Frame, Timeline, Whitening,
};
use blockshift_network::{Edge, Factor, Layout, Nodes, Sampling, Series, Snapshot};
use blockshift_resample::{Arrangement, Run, Statistic};
use blockshift_sbm::simulate::Simulation;
use faer::Mat;

fn draw(simulation: &Simulation) -> Series {
    simulation.draw(&Run::seeded(3)).unwrap().0
}

fn with_frame<T>(series: &Series, work: impl FnOnce(&Embedder, &Frame) -> T) -> T {
    let timeline = Timeline::new(series.layout(), None);
    work(
        &Embedder::new(series, &timeline, Some(2), &Run::default()),
        &Frame::new(&timeline, timeline.whole()).unwrap(),
    )
}

fn residuals(series: &Series) -> Vec<Features> {
    with_frame(series, |embedder, frame| embedder.residuals(frame, &Family::ALL, embedder.watched()))
}

fn orders(count: u32) -> Vec<Vec<u32>> {
    (0..count).fold(vec![Vec::new()], |orders, next| {
        let insert = |order: &Vec<u32>, at: usize| [&order[..at], &[next], &order[at..]].concat();
        orders.iter().flat_map(|order| (0..=order.len()).map(move |at| insert(order, at))).collect()
    })
}

#[test]
fn a_contrast_has_mean_zero_and_variance_one_over_all_orders() {
    let series = draw(&Simulation::default().nodes(30).k(2).snapshots(6));
    let families = with_frame(&series, |embedder, frame| {
        embedder.embed(frame, &[Family::Ties], Whitening::Full).families
    });
    for comparison in [Comparison::Episode(1..3), Comparison::Split { start: 0, at: 3, end: 6 }] {
        let contrasts = Contrasts::new(&families, 6, &Class::only(vec![comparison]));
        let score = |units: Vec<u32>| {
            let mut channels = [0.0; 2];
            contrasts.score(&Arrangement { units, cuts: Vec::new() }, &mut Default::default(), &mut channels);
            channels[0]
        };
        let scores: Vec<f64> = orders(6).into_iter().map(score).collect();
        assert!((scores.iter().sum::<f64>() / 720.0).abs() < 1e-4);
        assert!((scores.iter().map(|score| score * score).sum::<f64>() / 720.0 - 1.0).abs() < 1e-4);
    }
}

#[test]
fn windows_score_in_proportion_to_the_unbiased_distance_of_their_means() {
    let series = draw(&Simulation::default().nodes(30).k(2).snapshots(12).moves(5, 8));
    let families = with_frame(&series, |embedder, frame| {
        embedder.embed(frame, &[Family::Membership], Whitening::Full).families
    });
    let gram = families[0].gram();
    let mean = |a: usize, b: usize| {
        let pairs = (a..a + 3).flat_map(|s| (b..b + 3).map(move |t| (s, t))).filter(|(s, t)| s != t);
        pairs.clone().map(|pair| gram[pair]).sum::<f64>() / pairs.count() as f64
    };
    let windows = (3..=9).map(|at| Comparison::Split { start: at - 3, at, end: at + 3 }).collect();
    let scores = Contrasts::new(&families, 12, &Class::only(windows)).observed().swap_remove(0);
    let direct: Vec<f64> =
        (3..=9).map(|at| mean(at - 3, at - 3) + mean(at, at) - 2.0 * mean(at - 3, at)).collect();
    for (score, distance) in scores.iter().zip(&direct) {
        assert!((score / scores[2] - distance / direct[2]).abs() < 1e-3);
    }
}

#[test]
fn scaling_every_weight_shows_in_the_total_alone() {
    let one = draw(&Simulation::default().nodes(40).k(2).snapshots(1).degree_spread(0.5));
    let scaled = |t: u8| {
        let mut edges = Vec::new();
        one.unit(0).for_each_edge(false, |edge| edges.push(Edge { weight: f32::from(1 + t), ..edge }));
        Snapshot::from_edges(edges, false)
    };
    let series =
        Series::new(one.nodes().clone(), (0..6).map(scaled).collect(), Layout::numbered(6), false).unwrap();
    let varies: Vec<bool> = residuals(&series).iter().map(|features| features.dispersion > 0.0).collect();
    assert_eq!(varies, [true, false, false, false, false]);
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
    // The two differ in scale, and in how nodes are dealt into buckets, which only the ties see.
    for (a, b) in low_rank.iter().zip(&dense).take(4) {
        let unit = |features: &Features| features.gram() / features.gram().norm_l2();
        assert!((unit(a) - unit(b)).norm_l2() < 1e-3, "{:?}", a.family);
    }
}

#[test]
fn the_persistence_of_edges_is_recovered() {
    for persistence in [0.0, 0.3, 0.8] {
        let series = draw(&Simulation::default().snapshots(30).persistence(persistence).moves(15, 30));
        let memory = with_frame(&series, |embedder, frame| embedder.memory(frame));
        assert!((memory.of(Family::Ties).at(1) - persistence).abs() < 0.04, "{persistence}");
        assert!(memory.of(Family::Total).at(1) > persistence - 0.1);
    }
}

#[test]
fn tied_times_are_never_cut_and_no_atom_is_lost() {
    let time_of: Vec<u32> = (0..40).flat_map(|time| vec![time; 1 + (time as usize * 7) % 23]).collect();
    let layout = Layout { time_of, sampling: Sampling::Cohort, ..Layout::numbered(40) };
    let timeline = Timeline::new(&layout, None);
    let frame = Frame::new(&timeline, timeline.whole()).unwrap();
    assert_eq!(frame.units(), (0..layout.time_of.len()).collect::<Vec<_>>());
    assert!(frame.width > 1 && frame.cuts.len() > 20);
    for cut in &frame.cuts {
        assert_eq!(frame.cells[cut.cell].atoms[0], cut.atom);
        assert!(layout.time_of[cut.atom - 1] < layout.time_of[cut.atom]);
    }
}

#[test]
fn subjects_move_whole_unless_the_study_follows_them_through_time() {
    let timeline = |subjects: [&str; 6]| {
        let layout = Layout {
            subject: Some(Factor::new(&subjects)),
            sampling: Sampling::Cohort,
            ..Layout::numbered(6)
        };
        let timeline = Timeline::new(&layout, None);
        timeline.atoms().iter().map(|atom| (atom.units.clone(), atom.stratum)).collect::<Vec<_>>()
    };
    assert_eq!(timeline(["c", "c", "a", "a", "b", "b"]), [(vec![0, 1], 0), (vec![2, 3], 0), (vec![4, 5], 0)]);
    assert_eq!(
        timeline(["a", "b", "a", "b", "a", "b"]),
        [0, 1, 2, 3, 4, 5].map(|unit| (vec![unit], unit as u32 % 2))
    );
}

#[test]
fn a_missing_snapshot_does_not_shift_the_phase() {
    let layout = Layout::numbered(21).select(&(0..21).filter(|&day| day != 9).collect::<Vec<_>>());
    for atom in Timeline::new(&layout, Some(7)).atoms() {
        assert_eq!(atom.stratum as usize, atom.index % 7);
    }
}

#[test]
fn counts_that_are_kept_give_the_residuals_of_fresh_ones() {
    // So dense that counts are kept. The list of nodes in another order has to be counted afresh.
    let series =
        draw(&Simulation::default().nodes(240).k(2).snapshots(6).counts(true).within(3.0).between(2.0));
    with_frame(&series, |embedder, frame| {
        let reversed: Vec<u32> = embedder.watched().iter().rev().copied().collect();
        let [kept, fresh] =
            [embedder.watched(), &reversed].map(|nodes| embedder.residuals(frame, &Family::ALL, nodes));
        for (kept, fresh) in kept.iter().zip(&fresh) {
            for (kept, fresh) in kept.row_energies().iter().zip(fresh.row_energies().iter().rev()) {
                assert!((kept - fresh).abs() < 0.01 * (1.0 + fresh), "{kept} against {fresh}");
            }
        }
    });
}
