//! From the records of one time to a snapshot: repeats add up, loops go, and directions fold.

use blockshift_network::{Edge, Snapshot, for_each_pair, staged};
use faer::Mat;

use crate::ReadOptions;

/// Two directions that differ by less than this share of the largest weight differ by rounding alone.
const ROUNDING: f64 = 1e-5;

/// What folding one time's records came across.
#[derive(Debug, Default)]
pub struct Tally {
    pub records: u64,
    pub self_loops: u64,
    pub duplicates: u64,
    pub folded: u64,
    /// The largest difference between the two directions of a pair.
    imbalance: f64,
    pub largest: f64,
}

impl Tally {
    /// Whether every tie was given twice, once in each direction.
    pub fn is_mirrored(&self) -> bool {
        self.imbalance <= ROUNDING * self.largest
    }

    /// Notes the sum and the difference of a pair's two directions.
    #[inline]
    fn see(&mut self, sum: f64, difference: f64) {
        if difference.abs() > self.imbalance {
            self.imbalance = difference.abs();
        }
        if sum.abs() > self.largest {
            self.largest = sum.abs();
        }
    }
}

/// Leaves each pair once, in order, with the sum of its records.
pub fn fold(edges: &mut Vec<Edge>, nodes: usize, directed: bool) -> Tally {
    let mut tally = Tally { records: edges.len() as u64, ..Tally::default() };
    edges.retain(|edge| edge.source != edge.target);
    tally.self_loops = tally.records - edges.len() as u64;
    // The target's lowest bit remembers which way a record pointed.
    for edge in edges.iter_mut() {
        let Edge { source, target, .. } = *edge;
        let turned = !directed & (source > target);
        edge.source = if turned { target } else { source };
        edge.target = (source ^ target ^ edge.source) << 1 | u32::from(turned);
    }
    sort(edges, nodes);
    let (mut start, mut kept) = (0, 0);
    while let Some(&first) = edges.get(start) {
        let same_pair = |edge: &&Edge| (edge.source, edge.target >> 1) == (first.source, first.target >> 1);
        let end = start + 1 + edges[start + 1..].iter().take_while(same_pair).count();
        let weight = add_up(&mut edges[start..end], &mut tally);
        edges[kept] = Edge { source: first.source, target: first.target >> 1, weight };
        (start, kept) = (end, kept + 1);
    }
    edges.truncate(kept);
    tally
}

/// The same for one full matrix, given row by row with each row's place among the nodes.
pub fn fold_matrix(cells: &[f32], places: &[u32], directed: bool) -> (Snapshot, Tally) {
    let nodes = places.len();
    let mut matrix = Mat::<f32>::zeros(nodes, nodes);
    let mut tally = Tally::default();
    for_each_pair(nodes, |i, j| {
        let (forward, back) = (cells[i * nodes + j], cells[j * nodes + i]);
        let (sum, difference) = (f64::from(forward) + f64::from(back), f64::from(forward) - f64::from(back));
        tally.records += u64::from(forward != 0.0) + u64::from(back != 0.0);
        let (i, j) = (places[i] as usize, places[j] as usize);
        if directed {
            (matrix[(i, j)], matrix[(j, i)]) = (forward, back);
            let size = f64::from(forward.abs().max(back.abs()));
            tally.see(size, size);
        } else {
            (matrix[(i, j)], matrix[(j, i)]) = (sum as f32, sum as f32);
            tally.folded += u64::from((forward != 0.0) & (back != 0.0));
            tally.see(sum, difference);
        }
    });
    tally.self_loops = cells.iter().step_by(nodes + 1).filter(|&&own| own != 0.0).count() as u64;
    tally.records += tally.self_loops;
    (Snapshot::Dense(matrix), tally)
}

#[inline]
fn add_up(records: &mut [Edge], tally: &mut Tally) -> f32 {
    let (sum, difference) = if let [only] = records {
        (f64::from(only.weight), f64::from(only.weight))
    } else {
        // A fixed order makes the rounded sum independent of the order of rows.
        records.sort_unstable_by_key(|edge| (edge.target, edge.weight.to_bits()));
        let (forward, back) = records.split_at(records.partition_point(|edge| edge.target & 1 == 0));
        let both_ways = !forward.is_empty() && !back.is_empty();
        tally.folded += u64::from(both_ways);
        tally.duplicates += records.len() as u64 - 1 - u64::from(both_ways);
        let [forward, back] = [forward, back].map(|way| way.iter().map(|e| f64::from(e.weight)).sum::<f64>());
        (forward + back, forward - back)
    };
    tally.see(sum, difference);
    sum as f32
}

/// Sorts by source and target: by counting, once there are enough edges to pay for a counter per node.
fn sort(edges: &mut Vec<Edge>, nodes: usize) {
    let key = |edge: &Edge| u64::from(edge.source) << 32 | u64::from(edge.target);
    if edges.len() < nodes / 4 || edges.is_sorted_by_key(key) {
        return edges.sort_unstable_by_key(key);
    }
    let mut spare = edges.clone();
    scatter(&spare, edges, nodes, |edge| edge.target >> 1);
    scatter(edges, &mut spare, nodes, |edge| edge.source);
    *edges = spare;
}

/// One stable pass of a counting sort.
fn scatter(from: &[Edge], to: &mut [Edge], nodes: usize, node: impl Fn(&Edge) -> u32) {
    let mut next = vec![0u32; nodes];
    from.iter().for_each(|edge| next[node(edge) as usize] += 1);
    next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    let take_place = |edge: &Edge| {
        let place = &mut next[node(edge) as usize];
        (std::mem::replace(place, *place + 1), *edge)
    };
    staged(from, take_place, |(place, edge)| to[place as usize] = edge);
}

/// Scales and transforms folded weights, and stores them in whichever form is smaller.
pub fn snapshot(mut folded: Snapshot, scale: f32, nodes: usize, options: &ReadOptions) -> Snapshot {
    let (transforms, binary) = (options.weights.changes_weights(), options.binary);
    let mut ties = 0;
    let mut adjust = |weight: &mut f32| {
        *weight *= scale;
        if transforms && *weight != 0.0 {
            *weight = options.weights.transform(*weight);
        }
        if binary {
            *weight = f32::from(*weight != 0.0);
        }
        ties += usize::from(*weight != 0.0);
    };
    match &mut folded {
        Snapshot::Sparse(edges) => edges.iter_mut().for_each(|edge| adjust(&mut edge.weight)),
        Snapshot::Dense(matrix) | Snapshot::LowRank(matrix) => {
            (0..matrix.ncols()).for_each(|j| matrix.col_as_slice_mut(j).iter_mut().for_each(&mut adjust));
            ties /= if options.directed { 1 } else { 2 };
        }
    }
    let is_sparse = ties * size_of::<Edge>() <= nodes * nodes * size_of::<f32>();
    match folded {
        Snapshot::Sparse(mut edges) if is_sparse => {
            edges.retain(|edge| edge.weight != 0.0);
            edges.shrink_to_fit();
            Snapshot::Sparse(edges)
        }
        Snapshot::Sparse(edges) => Snapshot::Dense(spread_out(&edges, nodes, options.directed)),
        Snapshot::Dense(matrix) if is_sparse => Snapshot::Sparse(list(&matrix, ties, options.directed)),
        full => full,
    }
}

fn spread_out(edges: &[Edge], nodes: usize, directed: bool) -> Mat<f32> {
    let mut matrix = Mat::zeros(nodes, nodes);
    for &Edge { source, target, weight } in edges {
        matrix[(source as usize, target as usize)] = weight;
        if !directed {
            matrix[(target as usize, source as usize)] = weight;
        }
    }
    matrix
}

fn list(matrix: &Mat<f32>, ties: usize, directed: bool) -> Vec<Edge> {
    let (mut edges, transposed) = (Vec::with_capacity(ties), directed.then(|| matrix.transpose().to_owned()));
    for source in 0..matrix.nrows() {
        let (first, rows) = transposed.as_ref().map_or((source, matrix), |rows| (0, rows));
        for_each_tie(&rows.col_as_slice(source)[first..], |place, weight| {
            edges.push(Edge { source: source as u32, target: (first + place) as u32, weight });
        });
    }
    edges
}

/// Visits the cells that are not zero. A branch on each would often be mispredicted, so they are marked first.
#[inline]
pub fn for_each_tie(cells: &[f32], mut visit: impl FnMut(usize, f32)) {
    let marks =
        |cells: &[f32]| (0..).zip(cells).fold(0, |marks, (bit, &cell)| marks | u32::from(cell != 0.0) << bit);
    let (whole, rest) = cells.as_chunks::<32>();
    for (chunk, mut marks) in whole.iter().map(|cells| marks(cells)).chain([marks(rest)]).enumerate() {
        while marks != 0 {
            let place = 32 * chunk + marks.trailing_zeros() as usize;
            visit(place, cells[place]);
            marks &= marks - 1;
        }
    }
}
