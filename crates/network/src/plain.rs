//! Series from plain Rust data.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::hash::Hash;

use faer::Mat;
use rayon::prelude::*;

use crate::{Edge, Layout, Nodes, Series, SeriesError, Snapshot, Time};

/// The two halves of a computed matrix may differ by rounding, in this share of a weight.
const ROUNDING: f64 = 1e-6;

/// One row of an edge list. It is made from `(time, source, target)` or `(time, source, target, weight)`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tie<T, N> {
    /// The snapshot that it belongs to.
    pub time: T,
    /// The sender.
    pub source: N,
    /// The receiver.
    pub target: N,
    /// Its strength.
    pub weight: f64,
}

impl<T, N> From<(T, N, N)> for Tie<T, N> {
    fn from((time, source, target): (T, N, N)) -> Self {
        Self { time, source, target, weight: 1.0 }
    }
}

impl<T, N, W: Into<f64>> From<(T, N, N, W)> for Tie<T, N> {
    fn from((time, source, target, weight): (T, N, N, W)) -> Self {
        Self { time, source, target, weight: weight.into() }
    }
}

impl Series {
    /// A snapshot for each distinct time of an edge list, whose rows may come in any order.
    ///
    /// Times and nodes are labelled as they print. Times that print as numbers lie at those numbers, and any others
    /// are evenly spaced in their own order. Repeated rows add up, and unless `directed` so do the two directions of
    /// a pair. Self-loops are dropped.
    pub fn from_edges<T: Ord + Display, N: Eq + Hash + Display>(
        ties: impl IntoIterator<Item = impl Into<Tie<T, N>>>,
        directed: bool,
    ) -> Result<Self, SeriesError> {
        let (mut by_time, mut numbers, mut names) =
            (BTreeMap::<T, Vec<Edge>>::new(), HashMap::new(), Vec::new());
        for Tie { time, source, target, weight } in ties.into_iter().map(Into::into) {
            let [source, target] = [source, target].map(|node| {
                *numbers.entry(node).or_insert_with_key(|node| {
                    names.push(node.to_string());
                    names.len() as u32 - 1
                })
            });
            by_time.entry(time).or_default().push(Edge { source, target, weight: weight as f32 });
        }
        let mut timed: Vec<_> = times(by_time.keys()).into_iter().zip(by_time.into_values()).collect();
        timed.sort_by(|a, b| a.0.position.total_cmp(&b.0.position));
        let (nodes, places) = Nodes::from_names(names);
        let snapshot = |(time, mut edges): (Time, Vec<Edge>)| {
            for edge in &mut edges {
                (edge.source, edge.target) = (places[edge.source as usize], places[edge.target as usize]);
            }
            (time, Snapshot::from_edges(edges, directed))
        };
        let (times, units) = timed.into_par_iter().map(snapshot).unzip();
        Self::new(nodes, units, Layout::of_times(times), directed)
    }

    /// A snapshot for each square matrix, which is given by its rows. Nodes and times are numbered from 0.
    ///
    /// Rows are sources, and the diagonal is ignored. Unless `directed`, every matrix must be symmetric.
    pub fn from_matrices<Row: AsRef<[W]>, W: Copy + Into<f64>>(
        matrices: impl IntoIterator<Item = impl AsRef<[Row]>>,
        directed: bool,
    ) -> Result<Self, SeriesError> {
        let (mut units, mut size) = (Vec::new(), None);
        for (time, matrix) in matrices.into_iter().enumerate() {
            let rows = matrix.as_ref();
            let nodes = *size.get_or_insert(rows.len());
            if rows.len() != nodes || rows.iter().any(|row| row.as_ref().len() != nodes) {
                return Err(SeriesError::NotSquare { time, nodes });
            }
            let weight = |i: usize, j: usize| rows[i].as_ref()[j].into();
            let differs = |&(i, j): &(usize, usize)| {
                let (one, other): (f64, f64) = (weight(i, j), weight(j, i));
                (one - other).abs() > ROUNDING * one.abs().min(other.abs()) || one.is_nan() != other.is_nan()
            };
            let mut pairs = (0..nodes).flat_map(|i| (i + 1..nodes).map(move |j| (i, j)));
            if !directed && let Some((row, column)) = pairs.find(differs) {
                return Err(SeriesError::Asymmetric { time, row, column });
            }
            let cell = |i, j| if directed || i < j { weight(i, j) } else { weight(j, i) };
            let matrix = Mat::from_fn(nodes, nodes, |i, j| if i == j { 0.0 } else { cell(i, j) as f32 });
            units.push(compact(matrix, directed));
        }
        let layout = Layout::numbered(units.len());
        Self::new(Nodes::numbered(size.unwrap_or(0)), units, layout, directed)
    }
}

fn times(times: impl Iterator<Item = impl Display>) -> Vec<Time> {
    let labels: Vec<String> = times.map(|time| time.to_string()).collect();
    let number = |label: &String| label.parse().ok().filter(|number: &f64| number.is_finite());
    let numbers: Option<Vec<f64>> = labels.iter().map(number).collect();
    let positions = numbers.unwrap_or_else(|| (0..labels.len()).map(|rank| rank as f64).collect());
    labels.into_iter().zip(positions).map(|(label, position)| Time { label, position }).collect()
}

/// The matrix or its edges, whichever takes less room.
fn compact(matrix: Mat<f32>, directed: bool) -> Snapshot {
    let room = matrix.nrows() * matrix.ncols() * size_of::<f32>();
    let (dense, mut edges) = (Snapshot::Dense(matrix), Vec::new());
    dense.for_each_edge(directed, |edge| edges.push(edge));
    if size_of_val(&edges[..]) < room { Snapshot::from_edges(edges, directed) } else { dense }
}
