//! Planting a change of membership in a series itself.

use faer::Mat;
use rand::seq::SliceRandom;

use crate::Series;
use crate::embedding::{NullModel, Span};
use crate::network::{Edge, Snapshot};
use crate::resample::Generator;
use crate::sbm::order::node_order;

/// The model of a series in whose later half so many `pairs` of nodes have traded places. The two of a pair are of
/// like degree and in different communities. None if there are too few such pairs.
pub(super) fn with_swaps(model: &NullModel, pairs: usize, generator: &mut Generator) -> Option<NullModel> {
    let (series, labels, whole) = (model.series(), model.communities(), model.design().whole());
    let by_degree = node_order(series, &Vec::from_iter(0..series.unit_count()), &[]);
    let (mut waiting, mut possible) = (Vec::<usize>::new(), Vec::new());
    for node in by_degree {
        match waiting.pop_if(|other| labels[*other] != labels[node]) {
            Some(other) => possible.push([node, other]),
            None => waiting.push(node),
        }
    }
    possible.shuffle(generator);
    let mut places = Vec::from_iter(0..series.node_count());
    possible.get(..pairs)?.iter().for_each(|&[a, b]| places.swap(a, b));
    let mut units: Vec<Snapshot> = series.units().cloned().collect();
    for unit in model.design().units(Span::new(whole.start + whole.length() / 2, whole.end)) {
        units[unit] = relabelled(series.unit(unit), &places, series.is_directed());
    }
    let planted = Series::new(series.nodes().clone(), units, series.layout().clone(), series.is_directed());
    Some(model.for_series(planted.ok()?))
}

/// A snapshot in which nodes have traded `places` in pairs.
fn relabelled(snapshot: &Snapshot, places: &[usize], directed: bool) -> Snapshot {
    match snapshot {
        Snapshot::Dense(matrix) => {
            Snapshot::Dense(Mat::from_fn(places.len(), places.len(), |i, j| matrix[(places[i], places[j])]))
        }
        Snapshot::LowRank(factor) => {
            Snapshot::LowRank(Mat::from_fn(places.len(), factor.ncols(), |i, j| factor[(places[i], j)]))
        }
        Snapshot::Sparse(edges) => {
            let moved = |edge: &Edge| {
                let [a, b] = [edge.source, edge.target].map(|node| places[node as usize] as u32);
                let (source, target) = if directed { (a, b) } else { (a.min(b), a.max(b)) };
                Edge { source, target, ..*edge }
            };
            let mut edges: Vec<Edge> = edges.iter().map(moved).collect();
            // Most edges are still in order, which a stable sort makes use of.
            edges.sort_by_key(|edge| (edge.source, edge.target));
            Snapshot::Sparse(edges)
        }
    }
}
