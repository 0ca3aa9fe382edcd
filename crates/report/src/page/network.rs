//! Networks and block rates as heat maps.

use std::collections::HashMap;

use blockshift::Series;
use blockshift::analyze::BlockModel;
use blockshift::network::Weights;

use crate::figure::{Colours, HeatMap};
use crate::words::shortened;

pub const MOST_ROWS: usize = 128;

pub type Matrix = Vec<Vec<f64>>;

/// Each node's place in a series, by its name and by its label.
pub struct Places<'a> {
    places: HashMap<&'a str, usize>,
    is_directed: bool,
}

impl<'a> Places<'a> {
    pub fn new(series: &'a Series) -> Self {
        let lists = [series.nodes().names(), series.nodes().labels()];
        let places = lists.into_iter().flat_map(|names| names.iter().map(String::as_str).zip(0..)).collect();
        Self { places, is_directed: series.is_directed() }
    }

    pub fn of(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The cells that hold some pairs of nodes, in a map whose rows are these `bins`.
    pub fn cells<'b>(
        &self,
        pairs: impl Iterator<Item = [&'b String; 2]>,
        bins: &[&[usize]],
    ) -> Vec<[usize; 2]> {
        let rows: HashMap<usize, usize> =
            (0..).zip(bins).flat_map(|(row, bin)| bin.iter().map(move |&node| (node, row))).collect();
        let row = |name: &str| rows.get(&self.of(name)?).copied();
        let mut cells =
            Vec::from_iter(pairs.filter_map(|[source, target]| Some([row(source)?, row(target)?])));
        if !self.is_directed {
            cells.extend(cells.clone().into_iter().map(|[row, column]| [column, row]));
        }
        cells.sort_unstable();
        cells.dedup();
        cells
    }
}

/// Whether most pairs have a weight, or weights have signs, so that nodes and links cannot show it all.
pub fn is_dense(series: &Series) -> bool {
    let pairs = series.node_count() * series.node_count().saturating_sub(1)
        / if series.is_directed() { 1 } else { 2 };
    series.weights() == Weights::Signed || 2 * series.edge_count() > (pairs * series.unit_count()) as u64
}

pub fn difference(from: &Matrix, to: &Matrix) -> Matrix {
    from.iter().zip(to).map(|(from, to)| from.iter().zip(to).map(|(from, to)| to - from).collect()).collect()
}

/// The nodes in runs, so few that each can be a row.
pub fn bins(order: &[usize]) -> Vec<&[usize]> {
    order.chunks(order.len().div_ceil(MOST_ROWS).max(1)).collect()
}

/// "ann", or "ann (+3)" for a row that pools four nodes.
pub fn row_names(series: &Series, bins: &[&[usize]]) -> Vec<String> {
    let name = |bin: &&[usize]| {
        let first = shortened(&series.nodes().labels()[bin[0]], 24);
        if bin.len() == 1 { first } else { format!("{first} (+{})", bin.len() - 1) }
    };
    bins.iter().map(name).collect()
}

pub fn pooling_note(bins: &[&[usize]]) -> String {
    bins.first()
        .filter(|bin| bin.len() > 1)
        .map(|bin| format!(" A row pools {} nodes.", bin.len()))
        .unwrap_or_default()
}

/// Maps of mean weights on one colour scale.
pub fn weight_maps(matrices: Vec<Matrix>) -> Vec<HeatMap> {
    let weights = || matrices.iter().flatten().flatten().copied();
    let mut sizes: Vec<f64> = weights().filter(|&weight| weight != 0.0).map(f64::abs).collect();
    sizes.sort_by(f64::total_cmp);
    // A few heavy pairs would leave all the others white.
    let high = sizes.get(sizes.len() * 97 / 100).copied().unwrap_or(1.0);
    let low = if weights().any(|weight| weight < 0.0) { -high } else { 0.0 };
    let is_skewed = sizes.get(sizes.len() / 2).is_some_and(|&median| 3.0 * median < high);
    let map = |matrix: Matrix| {
        let map = HeatMap::new("Mean weight", matrix).between(low, high);
        if is_skewed { map.square_root() } else { map }
    };
    matrices.into_iter().map(map).collect()
}

/// A map of differences, on a scale that is white at 0.
pub fn difference_map(matrix: Matrix) -> HeatMap {
    let mut sizes: Vec<f64> =
        matrix.iter().flatten().filter(|&&value| value != 0.0).map(|value| value.abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let high = sizes.get(sizes.len() * 99 / 100).copied().unwrap_or(1.0);
    HeatMap::new("Difference in mean weight", matrix).between(-high, high)
}

/// The titles of the axes of a square map of nodes or communities.
pub fn with_axes(map: HeatMap, what: &str, directed: bool) -> HeatMap {
    let lower = what.to_lowercase();
    if directed { map.axes(format!("From {lower}"), format!("To {lower}")) } else { map.axes(what, what) }
}

/// The rates of several models, each under its title, on one colour scale.
pub fn rate_maps(models: &[(&str, &BlockModel)], colours: &Colours, directed: bool) -> Vec<HeatMap> {
    let rates = || models.iter().flat_map(|(_, model)| model.rates.iter().flatten().copied());
    let (low, high) = (rates().fold(0.0, f64::min), rates().fold(0.0, f64::max));
    let map = |&(title, BlockModel { communities, rates, .. }): &(&str, &BlockModel)| {
        let map = HeatMap::new("Mean weight of a pair", rates.clone())
            .title(title)
            .names(communities.iter().map(|&id| colours.name(id)).collect())
            .communities(communities.iter().copied().map(Some).collect(), colours)
            .between(low, high);
        with_axes(map, "Community", directed)
    };
    models.iter().map(map).collect()
}

/// The mean weight of a pair in one unit, from each bin of nodes to each.
pub fn mean_weights(series: &Series, units: &[usize], bins: &[&[usize]]) -> Matrix {
    series.mean_between(units, bins).row_iter().map(|row| row.iter().copied().collect()).collect()
}
