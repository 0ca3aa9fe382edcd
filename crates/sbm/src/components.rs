//! The connected components of a pooled network.

use crate::pool::Pool;

/// For each of the pool's nodes, the first node of its component.
pub(crate) fn components(pool: &Pool) -> Vec<usize> {
    let mut count = pool.nodes.len();
    if pool.samples > 0 {
        return vec![0; count];
    }
    let mut parents: Vec<usize> = (0..count).collect();
    pool.network.for_each_edge(false, |edge| {
        if count > 1 {
            let [a, b] = [edge.source, edge.target].map(|node| root(&mut parents, node as usize));
            count -= usize::from(a != b);
            parents[a.max(b)] = a.min(b);
        }
    });
    (0..parents.len()).map(|node| root(&mut parents, node)).collect()
}

fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}
