use super::*;

fn wave(i: usize, j: usize) -> f32 {
    ((7 * i + 13 * j * j + i * j) as f32).sin()
}

fn snapshots(nodes: usize, directed: bool) -> Vec<Snapshot> {
    let edge = |i: usize| Edge { source: i as u32, target: (i * i % nodes) as u32, weight: 3.0 * wave(i, 1) };
    let entry = |i: usize, j: usize| if directed { wave(i, j) } else { wave(i.min(j), i.max(j)) };
    let mut all = vec![
        Snapshot::from_edges((0..nodes).map(edge).collect(), directed),
        Snapshot::Dense(Mat::from_fn(nodes, nodes, |i, j| if i == j { 0.0 } else { entry(i, j) })),
    ];
    all.extend((!directed).then(|| Snapshot::LowRank(Mat::from_fn(nodes, 3, wave))));
    all
}

#[test]
fn products_and_degrees_match_a_sum_over_edges() {
    for (nodes, directed) in [(6, false), (6, true), (50, false), (50, true)] {
        for snapshot in &snapshots(nodes, directed) {
            let transform =
                if matches!(snapshot, Snapshot::LowRank(_)) { Transform::Raw } else { Transform::Sqrt };
            let mut expected = Mat::<f32>::zeros(nodes, nodes);
            snapshot.for_each_edge(directed, |Edge { source, target, weight }| {
                expected[(source as usize, target as usize)] += 1.5 * transform.of(weight);
                expected[(target as usize, source as usize)] += 1.5 * transform.of(weight);
            });
            let sum = Adjacency::weighted(nodes, directed, [(snapshot, 1.0), (snapshot, 0.5)], transform);
            let identity = Mat::identity(nodes, nodes);
            assert!((sum.times(identity.as_ref()) - &expected).norm_max() < 1e-5);
            assert!((sum.clone().into_dense() - &expected).norm_max() < 1e-5);
            let normalised = sum.normalised(0.0);
            let scales = &normalised.scales;
            let scaled = Mat::from_fn(nodes, nodes, |i, j| scales[i] * expected[(i, j)] * scales[j]);
            assert!((normalised.times(identity.as_ref()) - &scaled).norm_max() < 1e-5);
            assert!((0..nodes).all(|j| (normalised.degrees[j] - expected.col(j).norm_l1()).abs() < 1e-3));
        }
    }
}

#[test]
fn a_growing_sum_of_many_tiles_matches_a_sum_over_edges() {
    let nodes = 3000;
    let edge = |i: usize| Edge { source: i as u32, target: (i * i % nodes) as u32, weight: wave(i, 1) };
    let snapshot = Snapshot::from_edges((0..nodes).map(edge).collect(), true);
    let mut sum = Adjacency::weighted(nodes, true, [], Transform::Raw);
    for (copies, width) in [(1.0, 3), (2.0, 7), (3.0, 20)] {
        sum.extend([(&snapshot, 1.0)]);
        let thin = Mat::from_fn(nodes, width, wave);
        let mut rest = sum.times(thin.as_ref());
        snapshot.for_each_edge(true, |Edge { source, target, weight }| {
            for (from, to) in [(source as usize, target as usize), (target as usize, source as usize)] {
                (0..width).for_each(|j| rest[(to, j)] -= copies * weight * thin[(from, j)]);
            }
        });
        assert!(rest.norm_max() < 1e-3);
    }
}
