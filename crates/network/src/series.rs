//! The one input type.

use std::sync::Arc;

use rayon::prelude::*;

use crate::{Edge, LARGEST_WEIGHT, Layout, Nodes, Snapshot, Sums, Weights, for_each_pair};

/// The parts do not make a series.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SeriesError {
    /// There is nothing in it.
    #[error(
        "there are no snapshots\nhint: check that the input has rows, and that the time range keeps some"
    )]
    Empty,
    /// The layout and the units disagree.
    #[error(
        "the layout does not describe {0} units in time order\nhint: give every unit one time, and sort them"
    )]
    Layout(usize),
    /// The labels, groups or sides are not one for each node.
    #[error("the labels, groups or sides do not describe {0} nodes\nhint: give one for each node")]
    Nodes(usize),
    /// Some units are low-rank and others are not.
    #[error(
        "correlation networks kept as samples are mixed with other networks\n\
         hint: make every snapshot low-rank, or none"
    )]
    Mixed,
    /// A snapshot breaks the rules of its variant.
    #[error("snapshot {time:?} is not a network on {nodes} nodes\nhint: see the rules on `Snapshot`")]
    Shape {
        /// The snapshot's label.
        time: String,
        /// The size of the series.
        nodes: usize,
    },
    /// A matrix has another shape than the first one's rows call for.
    #[error(
        "matrix {time} is not {nodes} × {nodes}\nhint: give every matrix a row and a column for each node"
    )]
    NotSquare {
        /// The matrix, counted from 0.
        time: usize,
        /// The rows of the first matrix.
        nodes: usize,
    },
    /// The matrix of an undirected network is not symmetric.
    #[error(
        "in matrix {time}, the cells ({row}, {column}) and ({column}, {row}) differ\n\
         hint: fill in both halves, or make the series directed"
    )]
    Asymmetric {
        /// The matrix, counted from 0.
        time: usize,
        /// The row of the first such cell.
        row: usize,
        /// Its column.
        column: usize,
    },
    /// A weight cannot be computed with.
    #[error(
        "snapshot {time:?} has the weight {weight}, but weights must be finite and within ±{LARGEST_WEIGHT:e}\n\
         hint: rescale the weights, or ignore them with `binary`"
    )]
    Weight {
        /// The snapshot's label.
        time: String,
        /// The offending value.
        weight: f32,
    },
}

/// A sequence of networks on named nodes. Cloning and selecting share the snapshots.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    nodes: Arc<Nodes>,
    units: Vec<Arc<Unit>>,
    layout: Layout,
    directed: bool,
    weights: Weights,
}

#[derive(Debug, PartialEq)]
struct Unit {
    snapshot: Snapshot,
    sums: Sums,
}

impl Series {
    /// Checks the parts once, so that every method can trust them.
    pub fn new(
        nodes: Nodes,
        units: Vec<Snapshot>,
        layout: Layout,
        directed: bool,
    ) -> Result<Self, SeriesError> {
        if units.is_empty() {
            return Err(SeriesError::Empty);
        }
        if !layout.fits(units.len()) {
            return Err(SeriesError::Layout(units.len()));
        }
        if !nodes.are_consistent() {
            return Err(SeriesError::Nodes(nodes.len()));
        }
        if units.iter().any(|unit| is_low_rank(unit) != is_low_rank(&units[0])) {
            return Err(SeriesError::Mixed);
        }
        let checks: Vec<_> = (units.into_par_iter().enumerate())
            .map(|(unit, snapshot)| check(snapshot, nodes.len(), directed, &layout.time(unit).label))
            .collect();
        let units = checks.into_iter().collect::<Result<Vec<_>, _>>()?;
        let weights = units.iter().fold(Weights::Binary, |widest, unit| widest.max(unit.sums.weights));
        Ok(Self { nodes: Arc::new(nodes), units, layout, directed, weights })
    }

    /// The nodes, in canonical order.
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// The same series with other labels, groups or names for as many nodes.
    pub fn with_nodes(self, nodes: Nodes) -> Result<Self, SeriesError> {
        if nodes.len() != self.node_count() || !nodes.are_consistent() {
            return Err(SeriesError::Nodes(self.node_count()));
        }
        Ok(Self { nodes: Arc::new(nodes), ..self })
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The number of units: graphs, batches of samples, or scans.
    pub fn unit_count(&self) -> usize {
        self.units.len()
    }

    /// One unit's network.
    pub fn unit(&self, unit: usize) -> &Snapshot {
        &self.units[unit].snapshot
    }

    /// One unit's count and sums of weights.
    pub fn sums(&self, unit: usize) -> Sums {
        self.units[unit].sums
    }

    /// Every unit's network, in time order.
    pub fn units(&self) -> impl ExactSizeIterator<Item = &Snapshot> + Clone {
        self.units.iter().map(|unit| &unit.snapshot)
    }

    /// The times, and what is known about each unit.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether the two directions of a pair are kept apart.
    pub fn is_directed(&self) -> bool {
        self.directed
    }

    /// Whether the units are correlation networks kept as their samples. Either all are, or none.
    pub fn is_low_rank(&self) -> bool {
        self.units().next().is_some_and(is_low_rank)
    }

    /// What the weights are like.
    pub fn weights(&self) -> Weights {
        self.weights
    }

    /// Distinct pairs, summed over units.
    pub fn edge_count(&self) -> u64 {
        self.units.iter().map(|unit| unit.sums.edges).sum()
    }

    /// Which nodes have a tie in any of the `units`.
    pub fn presence(&self, units: &[usize]) -> Vec<bool> {
        let mut present = vec![false; self.node_count()];
        for &unit in units {
            if !present.contains(&false) {
                break;
            }
            let here = self.unit(unit).presence(present.len(), self.directed);
            present.iter_mut().zip(here).for_each(|(present, here)| *present |= here);
        }
        present
    }

    /// Some of the units, given in increasing order. They keep their time indices.
    #[must_use]
    pub fn select(&self, units: impl IntoIterator<Item = usize>) -> Self {
        let units: Vec<usize> = units.into_iter().collect();
        Self {
            nodes: Arc::clone(&self.nodes),
            units: units.iter().map(|&unit| Arc::clone(&self.units[unit])).collect(),
            layout: self.layout.select(&units),
            ..*self
        }
    }
}

fn is_low_rank(snapshot: &Snapshot) -> bool {
    matches!(snapshot, Snapshot::LowRank(_))
}

fn check(snapshot: Snapshot, nodes: usize, directed: bool, time: &str) -> Result<Arc<Unit>, SeriesError> {
    if !is_well_formed(&snapshot, nodes, directed) {
        return Err(SeriesError::Shape { time: time.to_owned(), nodes });
    }
    let sums = Sums::of(&snapshot, directed)
        .map_err(|weight| SeriesError::Weight { time: time.to_owned(), weight })?;
    Ok(Arc::new(Unit { snapshot, sums }))
}

fn is_well_formed(snapshot: &Snapshot, nodes: usize, directed: bool) -> bool {
    match snapshot {
        Snapshot::Sparse(edges) => {
            let fits = |&Edge { source, target, .. }: &Edge| {
                (source.max(target) as usize) < nodes && (source < target || directed && source > target)
            };
            edges.iter().all(fits) && edges.is_sorted_by(|a, b| (a.source, a.target) < (b.source, b.target))
        }
        Snapshot::Dense(matrix) => {
            let is_symmetric = || {
                let mut alike = true;
                for_each_pair(nodes, |i, j| alike &= matrix[(i, j)].total_cmp(&matrix[(j, i)]).is_eq());
                alike
            };
            matrix.shape() == (nodes, nodes)
                && (0..nodes).all(|j| matrix[(j, j)] == 0.0)
                && (directed || is_symmetric())
        }
        Snapshot::LowRank(factor) => factor.nrows() == nodes && !directed,
    }
}
