//! Series with known communities, and scores against them.

use std::collections::BTreeSet;

use blockshift_linalg::{adjusted_rand_index, normalise_rows};
use blockshift_network::{Edge, Layout, Nodes, Series, Snapshot};
use blockshift_pisces::{Communities, PiscesOptions, cluster};
use blockshift_resample::{Run, Seed};
use blockshift_sbm::simulate::Simulation;
use faer::Mat;
use rand::RngExt;
use rand_distr::StandardNormal;

pub fn draw(simulation: Simulation) -> (Series, Vec<Vec<u32>>) {
    let (series, truth) = simulation.draw(&Run::seeded(1)).unwrap();
    (series, truth.labels)
}

pub fn found(series: &Series, options: PiscesOptions) -> Communities {
    cluster(series, &options, &Run::default()).unwrap()
}

/// The mean adjusted Rand index over the networks, on the nodes present.
pub fn agreement(found: &Communities, truth: &[Vec<u32>]) -> f64 {
    let score = |(labels, truth): (&Vec<Option<u32>>, &Vec<u32>)| {
        let (a, b): (Vec<u32>, Vec<u32>) =
            labels.iter().zip(truth).filter_map(|(&a, &b)| Some((a?, b))).unzip();
        adjusted_rand_index(&a, &b)
    };
    found.labels.iter().zip(truth).map(score).sum::<f64>() / found.labels.len() as f64
}

pub fn counts(found: &Communities) -> Vec<usize> {
    found.labels.iter().map(|labels| BTreeSet::from_iter(labels.iter().flatten()).len()).collect()
}

/// The series with each edge changed or dropped.
pub fn edited(series: &Series, mut edit: impl FnMut(usize, Edge) -> Option<Edge>) -> Series {
    let unit = |t: usize| {
        let mut edges = Vec::new();
        series.unit(t).for_each_edge(false, |edge| edges.extend(edit(t, edge)));
        Snapshot::from_edges(edges, false)
    };
    series_of(series.node_count(), (0..series.unit_count()).map(unit).collect(), series.layout().clone())
}

pub fn series_of(nodes: usize, units: Vec<Snapshot>, layout: Layout) -> Series {
    Series::new(Nodes::numbered(nodes), units, layout, false).unwrap()
}

/// The correlations of `rows` samples in which each community shares a factor.
pub fn correlations(labels: &[u32], rows: usize, correlation: f32, seed: u64) -> Snapshot {
    let mut generator = Seed(seed).generator(0);
    let mut normals = |count| Mat::<f32>::from_fn(count, rows, |_, _| generator.sample(StandardNormal));
    let (shared, own) = (normals(8), normals(labels.len()));
    let value = |i: usize, j| {
        correlation.sqrt() * shared[(labels[i] as usize, j)] + (1.0 - correlation).sqrt() * own[(i, j)]
    };
    let values = Mat::from_fn(labels.len(), rows, value);
    let mut factor =
        Mat::from_fn(labels.len(), rows, |i, j| values[(i, j)] - values.row(i).sum() / rows as f32);
    normalise_rows(&mut factor);
    Snapshot::LowRank(factor)
}
