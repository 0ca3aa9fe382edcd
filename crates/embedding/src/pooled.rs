//! What is read from all units together, whatever their order.

use blockshift_network::{Edge, Series, Snapshot, Weights};
use blockshift_resample::Seed;

use crate::tally::Weighing;

/// Communities that do not show at this mean degree are too faint for a node's move between them to show.
const ENOUGH_DEGREE: usize = 200;
/// Up to this many edges, a fit to all of them is quick.
const FEW_EDGES: usize = 10_000_000;

/// A snapshot's list of edges; empty unless it is sparse.
pub(crate) fn listed(snapshot: &Snapshot) -> &[Edge] {
    if let Snapshot::Sparse(edges) = snapshot { edges } else { &[] }
}

/// The units that the block model is fitted to: all, unless they list far more edges than that needs. A sample is
/// drawn by the units' contents, so that their order plays no part.
pub(crate) fn enough_units(series: &Series) -> Vec<usize> {
    let lot = |&unit: &usize| {
        let edges = listed(series.unit(unit));
        let some = edges.iter().step_by(edges.len() / 16 + 1);
        some.fold(Seed(edges.len() as u64), |seed, edge| seed.nth(edge.source.into()).nth(edge.target.into()))
            .0
    };
    let mut units: Vec<usize> = (0..series.unit_count()).collect();
    units.sort_by_cached_key(lot);
    let (mut edges, enough) = (0, FEW_EDGES.max(ENOUGH_DEGREE * series.node_count() / 2));
    units.retain(|&unit| {
        let is_needed = edges < enough;
        edges += listed(series.unit(unit)).len();
        is_needed
    });
    units
}

/// The weighing under which an average edge counts 1, and the nodes' pooled degrees.
pub(crate) fn weigh(series: &Series) -> (Weighing, Vec<f64>) {
    let root = matches!(series.weights(), Weights::Counts | Weights::Positive);
    let (plain, mut degrees) = (Weighing { root, factor: 1.0 }, vec![0.0; series.node_count()]);
    if matches!(series.unit(0), Snapshot::LowRank(_)) {
        return (plain, degrees);
    }
    let weighed = |edge: Edge| Edge { weight: plain.of(edge.weight).abs(), ..edge };
    for snapshot in series.units() {
        snapshot.scatter_edges(series.is_directed(), weighed, |edge| {
            degrees[edge.source as usize] += f64::from(edge.weight);
            degrees[edge.target as usize] += f64::from(edge.weight);
        });
    }
    let factor = 2.0 * series.edge_count() as f64 / degrees.iter().sum::<f64>();
    (Weighing { root, factor: (factor as f32).min(f32::MAX) }, degrees)
}

#[cfg(test)]
mod tests {
    use blockshift_network::{Layout, Nodes};

    use super::*;

    #[test]
    fn the_sample_of_a_huge_series_is_the_same_in_any_order() {
        let unit = |shift: u32| {
            let row =
                |source| (0..1000).map(move |step| Edge { source, target: 1000 + shift + step, weight: 1.0 });
            Snapshot::Sparse((0..1000).flat_map(row).collect())
        };
        let sample = |shifts: Vec<u32>| {
            let units = shifts.iter().map(|&shift| unit(shift)).collect();
            let series = Series::new(Nodes::numbered(2020), units, Layout::numbered(12), false).unwrap();
            enough_units(&series).into_iter().map(|unit| shifts[unit]).collect::<Vec<_>>()
        };
        let forwards = sample((0..12).collect());
        assert_eq!((forwards.len(), &forwards), (10, &sample((0..12).rev().collect())));
    }
}
