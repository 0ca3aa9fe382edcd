//! A network as lists of neighbours, for methods that move one node at a time.

use blockshift_network::{Edge, Side, staged};

/// A neighbour, by its row, and the weight of the tie.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tie {
    pub row: u32,
    pub weight: f32,
}

/// An undirected network with positive weights. It has a row for each node with a tie, and costs nothing for others.
#[derive(Debug, Clone, Default)]
pub(crate) struct Graph {
    /// The node of each row, in ascending order.
    pub nodes: Vec<u32>,
    pub degrees: Vec<f32>,
    /// Whether each row is in the second set of a bipartite network; empty for any other.
    second: Vec<bool>,
    /// The sum of the degrees.
    volume: f32,
    starts: Vec<usize>,
    ties: Vec<Tie>,
}

impl Graph {
    /// The graph of some edges whose nodes are renamed. `room` holds a zero for each node, before and after. `sides` has an entry for each node, or none.
    pub fn new(edges: &[Edge], rename: impl Fn(u32) -> u32, sides: &[Side], room: &mut [u32]) -> Self {
        let (mut nodes, ends) = (Vec::new(), |edge: &Edge| [edge.source, edge.target].map(&rename));
        staged(edges, ends, |ends| {
            for node in ends {
                nodes.extend((room[node as usize] == 0).then_some(node));
                room[node as usize] += 1;
            }
        });
        nodes.sort_unstable();
        // Each row is filled from its end, and so finishes at its start.
        let (mut starts, mut total) = (Vec::with_capacity(nodes.len() + 1), 0);
        for (row, &node) in (0..).zip(&nodes) {
            total += std::mem::replace(&mut room[node as usize], row) as usize;
            starts.push(total);
        }
        starts.push(total);
        let mut ties = vec![Tie::default(); total];
        let take_places = |edge: &Edge| {
            let [a, b] = ends(edge).map(|node| room[node as usize]);
            [(a, b), (b, a)].map(|(own, row)| {
                starts[own as usize] -= 1;
                (starts[own as usize], Tie { row, weight: edge.weight })
            })
        };
        staged(edges, take_places, |both| both.into_iter().for_each(|(place, tie)| ties[place] = tie));
        nodes.iter().for_each(|&node| room[node as usize] = 0);
        let degree = |ends: &[usize]| {
            ties[ends[0]..ends[1]].iter().map(|tie| f64::from(tie.weight)).sum::<f64>() as f32
        };
        let second =
            nodes.iter().filter_map(|&node| Some(*sides.get(node as usize)? == Side::Target)).collect();
        let degrees: Vec<f32> = starts.windows(2).map(degree).collect();
        let volume = degrees.iter().copied().map(f64::from).sum::<f64>() as f32;
        Self { nodes, degrees, second, volume, starts, ties }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn edge_count(&self) -> usize {
        self.ties.len() / 2
    }

    #[inline(always)]
    pub fn ties(&self, row: usize) -> &[Tie] {
        &self.ties[self.starts[row]..self.starts[row + 1]]
    }

    /// The weight that its degree predicts for a row's tie to itself. Block models count on such a tie, and in a
    /// dense network its lack would outweigh faint communities. A bipartite model does not.
    #[inline(always)]
    pub fn missing_loop(&self, row: usize) -> f32 {
        let degree = self.degrees[row];
        if self.second.is_empty() { degree * (degree / (self.volume - degree)) } else { 0.0 }
    }

    /// 1 for the second set of a bipartite network, and otherwise 0.
    #[inline(always)]
    pub fn side(&self, row: usize) -> usize {
        self.second.get(row).map_or(0, |&second| usize::from(second))
    }

    /// The number of sets of nodes.
    pub fn sides(&self) -> usize {
        1 + usize::from(!self.second.is_empty())
    }
}
