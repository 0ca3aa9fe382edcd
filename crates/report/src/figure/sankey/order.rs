//! The order of the communities in each column, chosen so that few flows cross.

use std::collections::BTreeMap;

const SWEEPS: usize = 4;

/// The nodes that go from one community to another; none stands for absence.
pub type Flows = BTreeMap<[Option<u32>; 2], Vec<u32>>;

/// Sugiyama's barycentre heuristic: a community goes to the mean place of its members in the column beside
/// it. `flows[i]` lies between `columns[i]` and `columns[i + 1]`.
pub fn untangle(columns: &mut [Vec<u32>], flows: &[Flows]) {
    for _ in 0..SWEEPS {
        for (step, flows) in flows.iter().enumerate().rev() {
            columns[step] = follow(&columns[step], &columns[step + 1], flows, 0);
        }
        for (step, flows) in flows.iter().enumerate() {
            columns[step + 1] = follow(&columns[step + 1], &columns[step], flows, 1);
        }
    }
}

/// Orders `column`, which is at end `own` of the flows, by the `fixed` one at the other end.
fn follow(column: &[u32], fixed: &[u32], flows: &Flows, own: usize) -> Vec<u32> {
    let mut pulls = BTreeMap::<u32, (f64, f64)>::new();
    for (ends, nodes) in flows {
        let place = fixed.iter().position(|&id| Some(id) == ends[1 - own]);
        if let Some((id, place)) = ends[own].zip(place) {
            // Squared, so that a few strays do not pull a community away from its own past.
            let (pull, weight) = (pulls.entry(id).or_default(), (nodes.len() as f64).powi(2));
            *pull = (pull.0 + weight * place as f64, pull.1 + weight);
        }
    }
    let centre = |id: &u32| pulls.get(id).map_or(f64::INFINITY, |(sum, weight)| sum / weight);
    let mut ordered = column.to_vec();
    ordered.sort_by(|a, b| centre(a).total_cmp(&centre(b)));
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_community_that_splits_off_stays_beside_its_parent() {
        let flows = [(0, 0), (0, 3), (1, 1), (2, 2)].map(|(from, to)| ([Some(from), Some(to)], vec![0; 5]));
        let mut columns = [vec![0, 1, 2], vec![0, 1, 2, 3]];
        untangle(&mut columns, &[flows.into()]);
        let places = |flow: [u32; 2]| [0, 1].map(|end| columns[end].iter().position(|&id| id == flow[end]));
        let mut ends = [[0, 0], [0, 3], [1, 1], [2, 2]].map(places);
        ends.sort();
        assert!(ends.is_sorted_by_key(|end| end[1]), "{columns:?}");
    }
}
