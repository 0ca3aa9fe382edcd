//! From the records of one time to a snapshot: repeats add up, loops go, and directions fold.

use blockshift_network::{Edge, Snapshot};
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
    tally.imbalance = tally.imbalance.max(difference.abs());
    tally.largest = tally.largest.max(sum.abs());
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
    for edge in from {
        let place = &mut next[node(edge) as usize];
        to[*place as usize] = *edge;
        *place += 1;
    }
}

/// Scales and transforms folded edges, and stores them in whichever form is smaller.
pub fn snapshot(mut edges: Vec<Edge>, scale: f32, nodes: usize, options: &ReadOptions) -> Snapshot {
    edges.retain_mut(|edge| {
        edge.weight *= scale;
        if options.weights.changes_weights() {
            edge.weight = options.weights.transform(edge.weight);
        }
        let is_tie = edge.weight != 0.0;
        if options.binary {
            edge.weight = 1.0;
        }
        is_tie
    });
    if size_of_val(&edges[..]) <= nodes * nodes * size_of::<f32>() {
        edges.shrink_to_fit();
        return Snapshot::Sparse(edges);
    }
    let mut matrix = Mat::zeros(nodes, nodes);
    for Edge { source, target, weight } in edges {
        matrix[(source as usize, target as usize)] = weight;
        if !options.directed {
            matrix[(target as usize, source as usize)] = weight;
        }
    }
    Snapshot::Dense(matrix)
}
