//! An order of the nodes that depends on the ties alone, and not on names or times.
//!
//! Sums of `f32` weights are taken in `f64`, where they are exact unless the weights span eight powers of ten.

use blockshift_network::{Edge, Nodes, Series, Snapshot};
use blockshift_resample::Seed;
use faer::Mat;
use rayon::prelude::*;

/// A thread sums at least this many edges, and so many for each node.
const PART_EDGES: (u64, u64) = (1 << 20, 16);
/// Refinement takes a round for each step along a chain of nodes that look alike. It follows one this far.
const ROUNDS: usize = 32;

/// The nodes with a tie in these `units`, in an order that renaming them changes only by a symmetry of the network.
///
/// They are ranked by their `labels`, if any, then by strength, then by their neighbours' ranks, and so on: the
/// colour refinement of Weisfeiler and Leman, at a pass over the edges for each round.
/// It cannot rank the nodes of a regular graph.
pub fn node_order(series: &Series, units: &[usize], labels: &[u32]) -> Vec<usize> {
    let mut colours = vec![1.0; series.node_count()];
    let mut sums = neighbour_sums(series, units, &colours);
    let mut nodes: Vec<usize> = (0..sums.len()).filter(|&node| sums[node] > 0.0).collect();
    let (mut ranks, mut classes) = (vec![0; sums.len()], 0);
    ranks.iter_mut().zip(labels).for_each(|(rank, &label)| *rank = label as usize);
    for round in 1..=ROUNDS {
        let mut keyed: Vec<_> = nodes.iter().map(|&node| (ranks[node], sums[node].to_bits(), node)).collect();
        keyed.sort_unstable();
        nodes = keyed.iter().map(|&(.., node)| node).collect();
        let before = std::mem::take(&mut classes);
        for class in keyed.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            // Scattered colours keep different sets of neighbours from having equal sums.
            let colour = 1.0 + (Seed(classes as u64).nth(0).0 >> 41) as f32 / (1 << 23) as f32;
            class.iter().for_each(|&(.., node)| (ranks[node], colours[node]) = (classes, colour));
            classes += 1;
        }
        if classes == nodes.len() {
            return nodes;
        } else if classes == before || round == ROUNDS {
            break;
        }
        sums = neighbour_sums(series, units, &colours);
    }
    let visits = visits_of_equals(series, units, &nodes, &ranks);
    nodes.sort_unstable_by_key(|&node| (ranks[node], visits[node]));
    nodes
}

/// The series with its nodes numbered in their canonical order, and those without a tie last. Whatever is computed
/// from it is the same under other names, to the last bit. It keeps neither the names nor the groups.
pub fn canonical(series: &Series) -> Series {
    let count = series.node_count();
    let mut order = node_order(series, &Vec::from_iter(0..series.unit_count()), &[]);
    let mut places = vec![None; count];
    (0..).zip(&order).for_each(|(place, &node)| places[node] = Some(place));
    order.extend((0..count).filter(|&node| places[node].is_none()));
    let place = |node: u32| places[node as usize].unwrap_or(node);
    let renumber = |unit: usize| match series.unit(unit) {
        Snapshot::Sparse(edges) => {
            let moved = edges.iter().map(|edge| Edge {
                source: place(edge.source),
                target: place(edge.target),
                ..*edge
            });
            Snapshot::from_edges(moved.collect(), series.is_directed())
        }
        Snapshot::Dense(matrix) => {
            Snapshot::Dense(Mat::from_fn(count, count, |i, j| matrix[(order[i], order[j])]))
        }
        Snapshot::LowRank(factor) => {
            Snapshot::LowRank(Mat::from_fn(count, factor.ncols(), |i, j| factor[(order[i], j)]))
        }
    };
    let units = (0..series.unit_count()).into_par_iter().map(renumber).collect();
    // A valid series stays valid under other numbers.
    Series::new(Nodes::numbered(count), units, series.layout().clone(), series.is_directed())
        .unwrap_or_else(|_| series.clone())
}

/// When a depth-first search reaches each node that shares its rank. It finishes one of two equal branches or
/// components before it starts on the other, so the order is the same whichever comes first.
fn visits_of_equals(series: &Series, units: &[usize], nodes: &[usize], ranks: &[usize]) -> Vec<usize> {
    let classes = nodes.chunk_by(|&a, &b| ranks[a] == ranks[b]);
    let mut stack: Vec<usize> = classes.filter(|class| class.len() > 1).flatten().copied().collect();
    let (mut is_open, mut links) = (vec![false; ranks.len()], Vec::new());
    stack.iter().for_each(|&node| is_open[node] = true);
    for unit in
        units.iter().map(|&unit| series.unit(unit)).filter(|unit| !matches!(unit, Snapshot::LowRank(_)))
    {
        unit.for_each_edge(series.is_directed(), |Edge { source, target, .. }| {
            if is_open[source as usize] && is_open[target as usize] {
                links.extend([(source, target), (target, source)]);
            }
        });
    }
    links.sort_unstable_by_key(|&(from, to)| (from, ranks[to as usize], to));
    links.dedup();
    let (mut visits, mut time) = (vec![0; ranks.len()], 0);
    while let Some(node) = stack.pop() {
        if std::mem::take(&mut is_open[node]) {
            (visits[node], time) = (time, time + 1);
            let own = &links[links.partition_point(|&(from, _)| (from as usize) < node)..];
            stack.extend(
                own.iter().take_while(|&&(from, _)| from as usize == node).map(|&(_, to)| to as usize),
            );
        }
    }
    visits
}

/// For each node, the sum over its ties of the absolute weight times the other end's colour. A correlation
/// network has too many ties to list, so there it is each unit's signed sum, in absolute value.
fn neighbour_sums(series: &Series, units: &[usize], colours: &[f32]) -> Vec<f64> {
    let edges: u64 = units.iter().map(|&unit| series.sums(unit).edges).sum();
    // The work is divided by the data alone, so that rounding does not depend on the number of threads.
    if units.len() > 1
        && edges > PART_EDGES.0.max(PART_EDGES.1 * colours.len() as u64)
        && !series.is_low_rank()
    {
        let (first, second) = units.split_at(units.len() / 2);
        let (mut sums, others) = rayon::join(
            || neighbour_sums(series, first, colours),
            || neighbour_sums(series, second, colours),
        );
        sums.iter_mut().zip(others).for_each(|(sum, other)| *sum += other);
        return sums;
    }
    let mut sums = vec![0.0; colours.len()];
    for &unit in units {
        if let Snapshot::LowRank(factor) = series.unit(unit) {
            let mut signed = vec![0.0; colours.len()];
            for sample in (0..factor.ncols()).map(|sample| factor.col_as_slice(sample)) {
                let total: f64 = sample.iter().zip(colours).map(|(x, colour)| f64::from(x * colour)).sum();
                signed.iter_mut().zip(sample).for_each(|(sum, &x)| *sum += f64::from(x) * total);
            }
            let present = series.presence(&[unit]);
            for ((sum, signed), present) in sums.iter_mut().zip(signed).zip(present) {
                *sum += signed.abs() + f64::from(present);
            }
            continue;
        }
        let look_up = |Edge { source, target, weight }: Edge| {
            let term = |other: u32| (weight.abs() * colours[other as usize]).min(f32::MAX);
            [(source, term(target)), (target, term(source))]
        };
        series.unit(unit).scatter_edges(series.is_directed(), look_up, |ends| {
            ends.into_iter().for_each(|(node, term)| sums[node as usize] += f64::from(term));
        });
    }
    sums
}
