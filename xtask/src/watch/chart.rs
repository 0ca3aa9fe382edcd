//! Shewhart's control chart on the total and on the weight of each pair of communities.

use blockshift::Series;
use blockshift_sbm::fit::{Blocks, fit};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The snapshots that the communities are fitted to, and that the chart starts after.
const LEARNED: usize = 20;
/// It is told the true number of communities.
const K: usize = 3;

/// The snapshots that fall outside Student's prediction interval from all earlier ones, with the chance 1 / `every` split
/// between the charted numbers.
pub fn alarms(series: &Series, every: u32) -> Vec<usize> {
    let labels = fit(series, &Vec::from_iter(0..LEARNED), Blocks::Exactly(K)).labels;
    let charted = |unit: usize| {
        let mut sums = vec![0.0; K * (K + 1) / 2];
        series.unit(unit).for_each_edge(false, |edge| {
            let [a, b] = [edge.source, edge.target].map(|node| labels[node as usize] as usize);
            sums[a.max(b) * (a.max(b) + 1) / 2 + a.min(b)] += f64::from(edge.weight);
        });
        sums.push(series.sums(unit).total);
        sums
    };
    let rows: Vec<Vec<f64>> = (0..series.unit_count()).map(charted).collect();
    let is_outside = |t: usize, column: usize| {
        let (past, count) = (|| rows[..t].iter().map(|row| row[column]), t as f64);
        let mean = past().sum::<f64>() / count;
        let variance = past().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
        let score = (rows[t][column] - mean).abs() / (variance * (1.0 + 1.0 / count)).sqrt();
        let student = StudentsT::new(0.0, 1.0, count - 1.0).expect("there is a past");
        2.0 * student.sf(score) * rows[t].len() as f64 * f64::from(every) < 1.0
    };
    (LEARNED..rows.len()).filter(|&t| (0..rows[t].len()).any(|column| is_outside(t, column))).collect()
}
