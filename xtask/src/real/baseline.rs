//! Kernel segmentation (Harchaoui and Cappé, 2007) with the cosine of rooted weights, by dynamic programming.

use std::collections::BTreeMap;

use blockshift::Series;

/// A series with fewer snapshots may have segments of one.
const SHORT: usize = 20;

/// The `count` cuts that leave the least scatter within segments, in order.
pub fn kernel_segmentation(series: &Series, count: usize) -> Vec<usize> {
    let (cosines, length) = (cosines(series), series.unit_count());
    let shortest = if length < SHORT { 1 } else { 2 };
    // For each end and number of segments, the most that their means explain, and where they start.
    let mut best = vec![vec![(f64::NEG_INFINITY, Vec::new()); count + 2]; length + 1];
    best[0][0].0 = 0.0;
    for start in 0..length {
        let mut sum = 0.0;
        for end in start + 1..=length {
            sum += 2.0 * cosines[end - 1][start..end - 1].iter().sum::<f64>() + cosines[end - 1][end - 1];
            for segments in (0..=count).filter(|_| end - start >= shortest) {
                let explained = best[start][segments].0 + sum / (end - start) as f64;
                if explained > best[end][segments + 1].0 {
                    best[end][segments + 1] = (explained, [&best[start][segments].1[..], &[start]].concat());
                }
            }
        }
    }
    best[length][count + 1].1.iter().skip(1).copied().collect()
}

fn cosines(series: &Series) -> Vec<Vec<f64>> {
    let mut histories = BTreeMap::<(u32, u32), Vec<(usize, f64)>>::new();
    for (unit, snapshot) in series.units().enumerate() {
        snapshot.for_each_edge(series.is_directed(), |edge| {
            let share = f64::from(edge.weight) / series.sums(unit).total;
            histories.entry((edge.source, edge.target)).or_default().push((unit, share.sqrt()));
        });
    }
    let mut cosines = vec![vec![0.0; series.unit_count()]; series.unit_count()];
    for history in histories.values() {
        history.iter().for_each(|&(s, a)| history.iter().for_each(|&(t, b)| cosines[s][t] += a * b));
    }
    cosines
}

#[cfg(test)]
mod tests {
    use blockshift::Run;
    use blockshift::sbm::simulate::Simulation;

    #[test]
    fn planted_changes_are_found() {
        let (series, _) =
            Simulation::default().nodes(90).moves(5, 40).moves(13, 40).draw(&Run::default()).unwrap();
        assert_eq!(super::kernel_segmentation(&series, 2), [5, 13]);
    }
}
