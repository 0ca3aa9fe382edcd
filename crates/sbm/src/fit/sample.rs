//! Fitting a large series: a sample of its edges shows the blocks, and all its ties then place the nodes.

use std::num::Wrapping;

use blockshift_network::operator::Transform;
use blockshift_network::{Edge, Layout, Series, Snapshot, Weights};
use blockshift_resample::Seed;
use rayon::prelude::*;

use super::placement::placed;
use super::{Blocks, MOST_GIVEN, Partition, fit_pool};
use crate::pool::Pool;

/// A fit to this many edges takes hundredths of a second, so a smaller sample would gain nothing.
const FEW_EDGES: u64 = 500_000;
/// The mean degrees of the first sample and of the second. Communities that do not show in that are too faint for a
/// node's move between them to show.
const DEGREES: [u64; 2] = [32, 200];
/// A larger sample would save less than it costs to place the nodes.
const LARGEST_SHARE: f64 = 0.67;
/// The first sample is enough if it shows blocks, and all ties together move at most this share of its nodes.
const MOST_MOVED: f64 = 0.1;
/// The multiplier of Fibonacci hashing.
const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// The fit to some `units` with their weights transformed, whose blocks may be `near` these labels.
pub(crate) fn fit_sampled(
    series: &Series,
    units: &[usize],
    blocks: Blocks,
    near: &[u32],
    transform: Transform,
) -> Partition {
    let (nodes, Blocks::Exactly(least) | Blocks::AtLeast(least)) = (series.node_count(), blocks);
    let fit = |series: &Series, units: &[usize]| {
        let pool = Pool::transformed(series, units, near, transform);
        (fit_pool(&pool, blocks, near, nodes), pool.nodes)
    };
    // Nodes are placed by a likelihood.
    let has_likelihood = series.weights() != Weights::Signed && least <= MOST_GIVEN;
    let attempt = |edges: u64| {
        let Some(sample) = has_likelihood.then(|| sample(series, units, edges)).flatten() else {
            return (fit(series, units).0, true);
        };
        let (found, known) = fit(&sample, &Vec::from_iter(0..units.len()));
        let Some(labels) = placed(series, units, transform, &found, &known) else { return (found, false) };
        let moved = known.iter().filter(|&&node| labels[node] != found.labels[node]).count();
        (Partition { labels, ..found }, found.k > 1 && moved as f64 <= MOST_MOVED * known.len() as f64)
    };
    let [first, second] = DEGREES.map(|degree| FEW_EDGES.max(degree * nodes as u64 / 2));
    match attempt(first) {
        (_, false) if second > first => attempt(second).0,
        (found, _) => found,
    }
}

/// About so many `edges` of the `units`, the same share of each. None unless they are all listed, and that saves much.
fn sample(series: &Series, units: &[usize], edges: u64) -> Option<Series> {
    let listed =
        |&unit: &usize| if let Snapshot::Sparse(edges) = series.unit(unit) { Some(&edges[..]) } else { None };
    let lists: Vec<&[Edge]> = units.iter().map(listed).collect::<Option<_>>()?;
    let share = edges as f64 / lists.iter().map(|list| list.len()).sum::<usize>() as f64;
    if share > LARGEST_SHARE {
        return None;
    }
    let thin = |marks: &mut Vec<_>, list: &[Edge]| Snapshot::Sparse(thinned(list, share, marks));
    let thinned =
        lists.into_par_iter().map_init(|| vec![Default::default(); series.node_count()], thin).collect();
    let sample =
        Series::new(series.nodes().clone(), thinned, Layout::numbered(units.len()), series.is_directed());
    // All the edges of a regular graph draw one lot.
    sample.ok().filter(|sample| 2 * sample.edge_count() >= edges)
}

/// About a `share` of one unit's edges. Each is drawn by the weights around its two nodes and in the whole unit, so that
/// neither names nor the order of the units play a part. `marks` holds zeros for each node, before and after.
fn thinned(edges: &[Edge], share: f64, marks: &mut [[Wrapping<u32>; 2]]) -> Vec<Edge> {
    let ends = |edge: &Edge| [edge.source as usize, edge.target as usize];
    let scramble = |value: u32| Wrapping((u64::from(value).wrapping_mul(GOLDEN) >> 32) as u32 | 1);
    for edge in edges {
        let mark = scramble(edge.weight.to_bits());
        ends(edge).into_iter().for_each(|node| marks[node][0] += mark);
    }
    // Drawn by degrees alone, the nodes of each degree would look like a block. So their neighbours' degrees count.
    let mut unit = Wrapping(0);
    for [a, b] in edges.iter().map(ends) {
        let [of_a, of_b] = [a, b].map(|node| marks[node][0] * scramble(marks[node][0].0));
        (marks[a][1], marks[b][1], unit) = (marks[a][1] + of_b, marks[b][1] + of_a, unit + of_a * of_b);
    }
    let (unit, limit) = (Seed(unit.0.into()), (share * u64::MAX as f64) as u64);
    let is_drawn = |edge: &&Edge| {
        let [a, b] = ends(edge).map(|node| u64::from(marks[node][1].0));
        unit.nth(a.min(b) << 32 | a.max(b)).0 < limit
    };
    let drawn = edges.iter().filter(is_drawn).copied().collect();
    match edges.len() < marks.len() {
        true => edges.iter().flat_map(ends).for_each(|node| marks[node] = Default::default()),
        false => marks.fill(Default::default()),
    }
    drawn
}

#[cfg(test)]
mod tests {
    use blockshift_linalg::adjusted_rand_index;
    use blockshift_network::Nodes;
    use blockshift_resample::Run;

    use super::*;
    use crate::simulate::Simulation;

    #[test]
    fn a_sample_takes_from_every_unit_and_ignores_order_and_names() {
        let (series, _) = Simulation::default().counts(true).draw(&Run::seeded(1)).unwrap();
        let mirror = |series: &Series, unit: usize| {
            let mut edges = Vec::new();
            series.unit(19 - unit).for_each_edge(false, |edge| {
                edges.push(Edge { source: 199 - edge.source, target: 199 - edge.target, ..edge });
            });
            Snapshot::from_edges(edges, false)
        };
        let mirrored = |series: &Series| {
            let units = (0..20).map(|unit| mirror(series, unit)).collect();
            Series::new(Nodes::numbered(200), units, Layout::numbered(20), false).unwrap()
        };
        let quarter =
            |series: &Series| sample(series, &Vec::from_iter(0..20), series.edge_count() / 4).unwrap();
        let drawn = quarter(&series);
        assert!(drawn.units().eq(mirrored(&quarter(&mirrored(&series))).units()));
        let share = |unit: usize| drawn.sums(unit).edges as f64 / series.sums(unit).edges as f64;
        assert!((0..20).all(|unit| (share(unit) - 0.25).abs() < 0.06));
    }

    #[test]
    fn a_large_series_gives_the_planted_blocks() {
        for (snapshots, rate) in [(40, 0.02), (1, 0.6)] {
            let plan =
                Simulation::default().nodes(3000).k(6).snapshots(snapshots).within(rate).between(rate / 5.0);
            let (series, truth) = plan.draw(&Run::seeded(1)).unwrap();
            let units = Vec::from_iter(0..snapshots);
            assert!(sample(&series, &units, FEW_EDGES).is_some());
            let found = fit_sampled(&series, &units, Blocks::AtLeast(1), &[], Transform::Raw);
            assert_eq!(adjusted_rand_index(&found.labels, &truth.labels[0]), 1.0);
        }
    }
}
