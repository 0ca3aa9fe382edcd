//! How alike every two bins are.

mod correlations;
mod sum;

use blockshift_linalg::Gram;
use blockshift_network::operator::Transform;
use blockshift_network::{Series, Weights};
use faer::Mat;
use rayon::prelude::*;

use self::sum::GramSum;
use crate::bins::TimeBin;
use crate::pairs::{Entry, sum_over_pairs};
use crate::strengths::strengths;
use crate::volumes;

/// Inner products of the bins' means.
pub(crate) struct Similarity {
    /// By pairs, by nodes and by volume, added up. Correlation networks are compared by their pairs alone.
    pub whole: Gram,
    /// By pairs alone, less the overlap that ties placed at random would have.
    pub pattern: Gram,
}

impl Similarity {
    pub fn new(series: &Series, bins: &[TimeBin]) -> Self {
        if series.is_low_rank() {
            let whole = correlations::products(series, bins);
            return Self { pattern: whole.clone(), whole };
        }
        let (units, volumes) = ((0..series.unit_count()).collect::<Vec<_>>(), volumes(series));
        // Rooted weights have the volume as their squared norm, so these scales give cosines.
        let scale = |bin: &TimeBin, unit: usize| match volumes[unit] {
            0.0 => 0.0,
            volume => volume.sqrt().recip() / bin.units.len() as f64,
        };
        let terms: Vec<(u32, f32)> = ((0..).zip(bins))
            .flat_map(|(place, bin)| bin.units.clone().map(move |unit| (place, scale(bin, unit) as f32)))
            .collect();
        let empty = || GramSum::new(bins.len(), &terms);
        let by_pairs = sum_over_pairs(series, &units, bins.len().pow(2), empty).finish();
        let (by_nodes, present) = by_nodes(series, &units, empty());
        let levels = levels(bins, &volumes);
        let by_volume = |s: usize, t: usize| ((levels[s] - levels[t]) / 2.0).cosh().recip();

        let possible = (present * present.saturating_sub(1)).max(1) as f64
            / if series.is_directed() { 1.0 } else { 2.0 };
        let total =
            |bin: &TimeBin| bin.units.clone().map(|unit| scale(bin, unit) * rooted_total(series, unit)).sum();
        let totals: Vec<f64> = bins.par_iter().map(total).collect();
        let square = |entry: &dyn Fn(usize, usize) -> f64| Gram(Mat::from_fn(bins.len(), bins.len(), entry));
        Self {
            // A weight counts at both its nodes, which doubles the squared norm.
            whole: square(&|s, t| by_pairs[(s, t)] + by_nodes[(s, t)] / 2.0 + by_volume(s, t)),
            pattern: square(&|s, t| by_pairs[(s, t)] - totals[s] * totals[t] / possible),
        }
    }
}

/// The products of the nodes' rooted strengths, and the number of nodes that have any.
fn by_nodes(series: &Series, units: &[usize], mut sum: GramSum) -> (Gram, usize) {
    let strengths = strengths(series, units);
    let mut starts = vec![0; series.node_count() + 1];
    strengths.iter().flatten().for_each(|strength| starts[strength.node as usize + 1] += 1);
    (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
    let (mut entries, mut next) = (vec![Entry::default(); starts[series.node_count()]], starts.clone());
    for (place, strengths) in (0..).zip(strengths) {
        for strength in strengths {
            let next = &mut next[strength.node as usize];
            entries[*next] = Entry { place, weight: strength.weight };
            *next += 1;
        }
    }
    let histories =
        starts.windows(2).map(|ends| &entries[ends[0]..ends[1]]).filter(|history| !history.is_empty());
    histories.clone().for_each(|history| sum.add_history(history));
    (sum.finish(), histories.count())
}

/// The logarithm of each bin's volume, less the mean of its phase.
fn levels(bins: &[TimeBin], volumes: &[f64]) -> Vec<f64> {
    let means: Vec<f64> = bins
        .iter()
        .map(|bin| volumes[bin.units.clone()].iter().sum::<f64>() / bin.units.len() as f64)
        .collect();
    // An empty bin counts as half the quietest other one.
    let floor = means.iter().copied().filter(|&mean| mean > 0.0).reduce(f64::min).unwrap_or(1.0) / 2.0;
    let logs: Vec<f64> = means.iter().map(|mean| mean.max(floor).ln()).collect();
    let usual = |phase: usize| {
        let alike = logs.iter().zip(bins).filter(|(_, bin)| bin.phase == phase).map(|(log, _)| log);
        alike.clone().sum::<f64>() / alike.count() as f64
    };
    logs.iter().zip(bins).map(|(log, bin)| log - usual(bin.phase)).collect()
}

fn rooted_total(series: &Series, unit: usize) -> f64 {
    if series.sums(unit).weights == Weights::Binary {
        return series.sums(unit).total;
    }
    let mut total = 0.0;
    series
        .unit(unit)
        .for_each_edge(series.is_directed(), |edge| total += f64::from(Transform::Sqrt.of(edge.weight)));
    total
}
