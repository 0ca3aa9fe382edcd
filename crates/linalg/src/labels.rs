//! Comparing partitions. Labels are small numbers, one per item.

use std::collections::HashMap;

use faer::MatRef;

/// One more than the largest label.
pub fn label_count(labels: &[u32]) -> usize {
    labels.iter().max().map_or(0, |&largest| largest as usize + 1)
}

/// Renames the labels 0, 1, 2… in order of first appearance, and returns how many are in use.
pub fn renumber(labels: &mut [u32]) -> usize {
    let mut names = vec![None; label_count(labels)];
    let mut used = 0;
    for label in labels {
        *label = *names[*label as usize].get_or_insert_with(|| {
            used += 1;
            used - 1
        });
    }
    used as usize
}

/// A distinct column for each row, of greatest total gain (the Hungarian method). Gains must be finite.
///
/// If rows outnumber columns, those left over get numbers past the last column.
pub fn assignment(gains: MatRef<f64>) -> Vec<usize> {
    let (rows, columns) = (gains.nrows(), gains.ncols().max(gains.nrows()));
    let cost = |row: usize, column: usize| if column < gains.ncols() { -gains[(row, column)] } else { 0.0 };
    // The extra column holds the row being placed.
    let mut owner = vec![None; columns + 1];
    let (mut row_price, mut column_price) = (vec![0.0; rows], vec![0.0; columns + 1]);
    for placed in 0..rows {
        owner[columns] = Some(placed);
        let (mut slack, mut came_from) = (vec![f64::INFINITY; columns], vec![columns; columns]);
        let (mut reached, mut current) = (vec![false; columns + 1], columns);
        while let Some(row) = owner[current] {
            reached[current] = true;
            let mut nearest = (f64::INFINITY, columns);
            for column in (0..columns).filter(|&column| !reached[column]) {
                let reduced = cost(row, column) - row_price[row] - column_price[column];
                if reduced < slack[column] {
                    (slack[column], came_from[column]) = (reduced, current);
                }
                if slack[column] < nearest.0 || nearest.1 == columns {
                    nearest = (slack[column], column);
                }
            }
            for column in 0..=columns {
                if let Some(row) = owner[column].filter(|_| reached[column]) {
                    row_price[row] += nearest.0;
                    column_price[column] -= nearest.0;
                } else {
                    slack[column] -= nearest.0;
                }
            }
            current = nearest.1;
        }
        while current != columns {
            owner[current] = owner[came_from[current]];
            current = came_from[current];
        }
    }
    let mut chosen = vec![0; rows];
    (0..columns).filter_map(|column| Some((owner[column]?, column))).for_each(|(row, at)| chosen[row] = at);
    chosen
}

/// The share of pairs of items on which two partitions agree.
pub fn rand_index(a: &[u32], b: &[u32]) -> f64 {
    let [all, in_a, in_b, in_both] = pairs_together(a, b);
    if all == 0.0 { 1.0 } else { 1.0 - (in_a + in_b - 2.0 * in_both) / all }
}

/// Hubert and Arabie's index: 1 for equal partitions, and 0 on average for unrelated ones.
pub fn adjusted_rand_index(a: &[u32], b: &[u32]) -> f64 {
    let [all, in_a, in_b, in_both] = pairs_together(a, b);
    if in_a == in_both && in_b == in_both {
        return 1.0;
    }
    let expected = in_a * in_b / all;
    (in_both - expected) / (0.5 * (in_a + in_b) - expected)
}

/// The number of pairs: in all, together in `a`, together in `b`, and together in both.
fn pairs_together(a: &[u32], b: &[u32]) -> [f64; 4] {
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(use_a, use_b)| {
        let mut sizes = HashMap::<_, u64>::new();
        a.iter().zip(b).for_each(|(a, b)| *sizes.entry((a * use_a, b * use_b)).or_default() += 1);
        sizes.values().map(|size| size * (size - 1) / 2).sum::<u64>() as f64
    })
}
