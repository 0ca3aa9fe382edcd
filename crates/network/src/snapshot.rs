//! One network.

use faer::Mat;

use crate::staged;

/// A weighted tie between two nodes, given by their places in the series' canonical order.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Edge {
    /// The sender; in an undirected network, the smaller of the two.
    pub source: u32,
    /// The receiver.
    pub target: u32,
    /// Finite and not zero.
    pub weight: f32,
}

/// One network on the series' nodes. It never has self-loops.
#[derive(Debug, Clone, PartialEq)]
pub enum Snapshot {
    /// Each pair once, sorted by source and then target. Costs nothing per node.
    Sparse(Vec<Edge>),
    /// An n × n matrix with a zero diagonal and sources in rows; symmetric unless the series is directed.
    Dense(Mat<f32>),
    /// An n × m factor `F` of the correlation network `F Fᵀ` without its diagonal. A row has norm 1, or
    /// is zero where the node is absent.
    LowRank(Mat<f32>),
}

impl Snapshot {
    /// A sparse snapshot from edges in any order. Repeats add up, self-loops and zeros are dropped, and
    /// unless `directed` the two directions of a pair add up too.
    pub fn from_edges(mut edges: Vec<Edge>, directed: bool) -> Self {
        edges.retain(|edge| edge.source != edge.target);
        for edge in edges.iter_mut().filter(|edge| !directed && edge.source > edge.target) {
            std::mem::swap(&mut edge.source, &mut edge.target);
        }
        // Ordering repeats by weight makes their rounded sum independent of the order of rows.
        edges.sort_unstable_by_key(|edge| (edge.source, edge.target, edge.weight.to_bits()));
        edges.dedup_by(|next, kept| {
            let repeated = (next.source, next.target) == (kept.source, kept.target);
            if repeated {
                kept.weight += next.weight;
            }
            repeated
        });
        edges.retain(|edge| edge.weight != 0.0);
        edges.shrink_to_fit();
        Self::Sparse(edges)
    }

    /// Visits every pair with a weight once, many at a time. A low-rank snapshot has about n²/2 of them: prefer products.
    pub fn for_each_batch(&self, directed: bool, visit: &mut dyn FnMut(&[Edge])) {
        match self {
            Self::Sparse(edges) => visit(edges),
            Self::Dense(matrix) => by_columns(matrix.nrows(), visit, |target| {
                matrix.col_as_slice(target)[..if directed { matrix.nrows() } else { target }].iter().copied()
            }),
            Self::LowRank(factor) => by_columns(factor.nrows(), visit, |target| {
                let products = move |source| factor.row(source).iter().zip(factor.row(target).iter());
                (0..target).map(move |source| products(source).map(|(a, b)| a * b).sum())
            }),
        }
    }

    /// The same, one at a time.
    #[inline]
    pub fn for_each_edge(&self, directed: bool, mut visit: impl FnMut(Edge)) {
        self.for_each_batch(directed, &mut |edges| edges.iter().copied().for_each(&mut visit));
    }

    /// The same in two steps, which is [quicker](staged) where each edge is added to a place that must be looked up.
    #[inline]
    pub fn scatter_edges<U: Copy + Default>(
        &self,
        directed: bool,
        look_up: impl Fn(Edge) -> U,
        mut apply: impl FnMut(U),
    ) {
        self.for_each_batch(directed, &mut |edges| staged(edges, |&edge| look_up(edge), &mut apply));
    }

    /// Which of the `nodes` have a tie here. The others count as absent.
    pub fn presence(&self, nodes: usize, directed: bool) -> Vec<bool> {
        let mut present = vec![false; nodes];
        if let Self::LowRank(factor) = self {
            for values in (0..factor.ncols()).map(|sample| factor.col_as_slice(sample)) {
                if !present.contains(&false) {
                    break;
                }
                present.iter_mut().zip(values).for_each(|(present, &value)| *present |= value != 0.0);
            }
        } else if let Self::Dense(matrix) = self {
            let is_tie = |&weight: &f32| weight != 0.0;
            for (node, present) in present.iter_mut().enumerate() {
                *present = matrix.col_as_slice(node).iter().any(is_tie)
                    || directed && matrix.row(node).iter().any(is_tie);
            }
        } else {
            self.scatter_edges(
                directed,
                |edge| [edge.source, edge.target],
                |ends| ends.into_iter().for_each(|node| present[node as usize] = true),
            );
        }
        present
    }
}

/// Visits the edges to each target in turn, given its `column` of weights.
fn by_columns<I: Iterator<Item = f32>>(
    nodes: usize,
    visit: &mut dyn FnMut(&[Edge]),
    column: impl Fn(usize) -> I,
) {
    let mut edges = vec![Edge::default(); nodes];
    for target in 0..nodes {
        let mut count = 0;
        for (source, weight) in (0..).zip(column(target)) {
            edges[count] = Edge { source, target: target as u32, weight };
            count += usize::from(weight != 0.0);
        }
        visit(&edges[..count]);
    }
}

/// Visits every `i < j` below `nodes`, in square tiles, so that a matrix and its transpose both stay in cache.
#[inline]
pub fn for_each_pair(nodes: usize, mut visit: impl FnMut(usize, usize)) {
    const TILE: usize = 32;
    for first_j in (0..nodes).step_by(TILE) {
        for first_i in (0..=first_j).step_by(TILE) {
            for j in first_j..nodes.min(first_j + TILE) {
                (first_i..j.min(first_i + TILE)).for_each(|i| visit(i, j));
            }
        }
    }
}
