//! How alike every two bins are.

mod correlations;
mod sum;

use blockshift_design::{BinnedSegment, TimeBin};
use blockshift_linalg::Gram;
use blockshift_network::operator::Transform;
use blockshift_network::{Series, Weights, volumes};
use faer::Mat;
use rayon::prelude::*;

use self::sum::GramSum;
use crate::pairs::{Entry, sum_over_pairs};
use crate::strengths::strengths;

/// The inner products of the bins' means, in up to three views. Correlation networks have only the first.
#[derive(Debug, Clone)]
pub struct Similarity {
    /// The cosines of the rooted weights, or the products of the correlations.
    pub pairs: Gram,
    /// The cosines of the nodes' rooted strengths.
    pub nodes: Option<Gram>,
    /// The logarithm of each bin's volume, less what its stratum and covariates explain.
    pub levels: Option<Vec<f64>>,
    /// The product of two of these is the cosine that ties placed at random would have.
    by_chance: Vec<f64>,
}

/// The same products for runs of units, from which those of any bins that are made of whole runs follow by sums.
#[derive(Debug)]
pub struct Products {
    series: Series,
    volumes: Vec<f64>,
    /// Each unit's run, if it is in any, and each run's length.
    run_of: Vec<Option<usize>>,
    lengths: Vec<usize>,
    pairs: Gram,
    nodes: Gram,
    by_chance: Vec<f64>,
}

impl Products {
    /// Compares the runs, in time linear in their edges. There are none for correlation networks, which have no edges to pass over.
    pub(crate) fn new(series: &Series, runs: &[&[usize]]) -> Option<Self> {
        let volumes = (!series.is_low_rank()).then(|| volumes(series))?;
        // Rooted weights have the volume as their squared norm, so these scales give cosines.
        let scale = |run: &[usize], unit: usize| match volumes[unit] {
            0.0 => 0.0,
            volume => volume.sqrt().recip() / run.len() as f64,
        };
        let (units, mut run_of, mut terms) = (runs.concat(), vec![None; series.unit_count()], Vec::new());
        for (place, run) in runs.iter().enumerate() {
            run.iter().for_each(|&unit| run_of[unit] = Some(place));
            terms.extend(run.iter().map(|&unit| (place as u32, scale(run, unit) as f32)));
        }
        let empty = || GramSum::new(runs.len(), &terms);
        let pairs = sum_over_pairs(series, &units, runs.len().pow(2), empty).finish();
        let (nodes, present) = by_nodes(series, &units, empty());
        let possible = (present * present.saturating_sub(1)).max(1) as f64
            / if series.is_directed() { 1.0 } else { 2.0 };
        let by_chance = |run: &&[usize]| {
            run.iter().map(|&unit| scale(run, unit) * rooted_total(series, unit)).sum::<f64>()
                / possible.sqrt()
        };
        Some(Self {
            series: series.clone(),
            by_chance: runs.par_iter().map(by_chance).collect(),
            lengths: runs.iter().map(|run| run.len()).collect(),
            // A weight counts at both its nodes, which doubles the squared norm.
            nodes: Gram(nodes.0 / 2.0),
            volumes,
            run_of,
            pairs,
        })
    }

    /// The similarity of a segment's bins. Their edges are only visited if some bin holds part of a run.
    pub fn of(&self, segment: &BinnedSegment) -> Similarity {
        let shares = |bin: &TimeBin| {
            let mut runs = bin.units.iter().map(|&unit| self.run_of[unit]).collect::<Option<Vec<usize>>>()?;
            runs.sort_unstable();
            let share = |same: &[usize]| {
                (same.len() == self.lengths[same[0]])
                    .then(|| (same[0], same.len() as f64 / bin.units.len() as f64))
            };
            runs.chunk_by(usize::eq).map(share).collect()
        };
        let Some(bins) = segment.bins().iter().map(shares).collect::<Option<Vec<Vec<(usize, f64)>>>>() else {
            return Similarity::new(&self.series, segment);
        };
        let mean = |values: &[f64], bin: usize| {
            bins[bin].iter().map(|&(run, share)| share * values[run]).sum::<f64>()
        };
        let pooled = |gram: &Gram| {
            let (mut pooled, mut column) = (Mat::zeros(bins.len(), bins.len()), vec![0.0; gram.points()]);
            for (t, runs) in bins.iter().enumerate() {
                column.fill(0.0);
                for &(run, share) in runs {
                    column
                        .iter_mut()
                        .zip(gram.0.col_as_slice(run))
                        .for_each(|(sum, own)| *sum += share * own);
                }
                pooled
                    .col_as_slice_mut(t)
                    .iter_mut()
                    .enumerate()
                    .for_each(|(s, own)| *own = mean(&column, s));
            }
            Gram(pooled)
        };
        Similarity {
            pairs: pooled(&self.pairs),
            nodes: Some(pooled(&self.nodes)),
            levels: Some(segment.projector().times(&log_volumes(segment.bins(), &self.volumes))),
            by_chance: (0..bins.len()).map(|bin| mean(&self.by_chance, bin)).collect(),
        }
    }
}

impl Similarity {
    /// Compares the bins of a segment, in time linear in their edges.
    pub fn new(series: &Series, segment: &BinnedSegment) -> Self {
        Self::in_runs(series, segment, usize::MAX).0
    }

    /// The same by way of the products of runs, each of at most `longest` units of a bin.
    pub(crate) fn in_runs(
        series: &Series,
        segment: &BinnedSegment,
        longest: usize,
    ) -> (Self, Option<Products>) {
        let bins = segment.bins();
        let Some(products) =
            Products::new(series, &Vec::from_iter(bins.iter().flat_map(|bin| bin.units.chunks(longest))))
        else {
            let pairs = correlations::products(series, bins);
            return (Self { pairs, nodes: None, levels: None, by_chance: vec![0.0; bins.len()] }, None);
        };
        (products.of(segment), Some(products))
    }

    /// The sum of the views. Volumes count by their geometric mean over their arithmetic one, which is at most 1 too.
    pub(crate) fn whole(&self) -> Gram {
        let (Some(nodes), Some(levels)) = (&self.nodes, &self.levels) else { return self.pairs.clone() };
        let roots = Vec::from_iter(levels.iter().map(|level| (level / 2.0).exp()));
        let entry = |s: usize, t: usize| {
            self.pairs[(s, t)]
                + nodes[(s, t)]
                + 2.0 * roots[s] * roots[t] / (roots[s].powi(2) + roots[t].powi(2))
        };
        Gram(Mat::from_fn(levels.len(), levels.len(), entry))
    }

    /// How alike the pairs of two bins are, beyond chance.
    pub(crate) fn pattern(&self, s: usize, t: usize) -> f64 {
        self.pairs[(s, t)] - self.by_chance[s] * self.by_chance[t]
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
            entries[*next] = Entry { place, weight: strength.weight() };
            *next += 1;
        }
    }
    let histories =
        starts.windows(2).map(|ends| &entries[ends[0]..ends[1]]).filter(|history| !history.is_empty());
    histories.clone().for_each(|history| sum.add_history(history));
    (sum.finish(), histories.count())
}

fn log_volumes(bins: &[TimeBin], volumes: &[f64]) -> Vec<f64> {
    let mean = |bin: &TimeBin| bin.mean(|unit| volumes[unit]);
    // An empty bin counts as half the quietest other one.
    let floor = bins.iter().map(mean).filter(|&mean| mean > 0.0).reduce(f64::min).unwrap_or(1.0) / 2.0;
    bins.iter().map(|bin| mean(bin).max(floor).ln()).collect()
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
