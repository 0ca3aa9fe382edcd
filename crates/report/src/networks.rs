//! Mean networks as an edge list, for other tools to draw or model.

use blockshift::Series;
use blockshift::network::{Edge, Snapshot};

use crate::{Cell, Table};

/// A spreadsheet holds about this many rows.
const MOST_ROWS: u64 = 1 << 20;

/// The mean network of each part of a series, given by its name and its units, in a table whose first column has
/// this `heading`. There is none if it could be too long.
pub(crate) fn mean_networks(
    series: &Series,
    heading: &'static str,
    parts: &[(Cell, Vec<usize>)],
) -> Option<Table> {
    let nodes = series.node_count() as u64;
    let pairs = nodes * nodes.saturating_sub(1) / if series.is_directed() { 1 } else { 2 };
    let most_rows =
        |units: &[usize]| match units.iter().all(|&unit| matches!(series.unit(unit), Snapshot::Sparse(_))) {
            true => pairs.min(units.iter().map(|&unit| series.sums(unit).edges).sum()),
            false => pairs,
        };
    if parts.iter().map(|(_, units)| most_rows(units)).sum::<u64>() > MOST_ROWS {
        return None;
    }
    let (label, mut rows) = (|node: u32| series.nodes().labels()[node as usize].as_str().into(), Vec::new());
    for (name, units) in parts.iter().filter(|(_, units)| !units.is_empty()) {
        series.mean(units).for_each_edge(series.is_directed(), |Edge { source, target, weight }| {
            rows.push([name.clone(), label(source), label(target), f64::from(weight).into()]);
        });
    }
    Some(Table::new("networks", [heading, "source", "target", "mean weight"], rows))
}
