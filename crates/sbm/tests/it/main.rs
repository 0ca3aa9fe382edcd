//! Block models against planted truths and direct sums.

mod dynamic;
mod fit;
mod likelihood;

use blockshift_network::{Edge, Layout, Nodes, Series, Snapshot};
use blockshift_resample::{Run, Seed};
use blockshift_sbm::simulate::Simulation;
use faer::Mat;
use rand::RngExt;
use rand_distr::StandardNormal;

fn planted(simulation: &Simulation, seed: u64) -> (Series, Vec<u32>) {
    let (series, truth) = simulation.draw(&Run::seeded(seed)).unwrap();
    (series, truth.labels[0].clone())
}

fn every_unit(series: &Series) -> Vec<usize> {
    (0..series.unit_count()).collect()
}

fn series_of(nodes: usize, units: Vec<Snapshot>) -> Series {
    let layout = Layout::numbered(units.len());
    Series::new(Nodes::numbered(nodes), units, layout, false).unwrap()
}

/// Batches of samples in which the nodes of a block correlate at about 0.4.
fn correlated(labels: &[u32], units: u64, samples: usize) -> Series {
    let unit = |index| {
        let mut generator = Seed(3).generator(index);
        let noise = Mat::<f32>::from_fn(2 * labels.len(), samples, |_, _| generator.sample(StandardNormal));
        let value = |i: usize, j| noise[(i, j)] + 0.8 * noise[(labels.len() + labels[i] as usize, j)];
        let means: Vec<f32> = (0..labels.len())
            .map(|i| (0..samples).map(|j| value(i, j)).sum::<f32>() / samples as f32)
            .collect();
        let mut factor = Mat::from_fn(labels.len(), samples, |i, j| value(i, j) - means[i]);
        blockshift_linalg::normalise_rows(&mut factor);
        Snapshot::LowRank(factor)
    };
    series_of(labels.len(), (0..units).map(unit).collect())
}

/// The series backwards in time, with node `i` called `names[i]`.
fn renamed(series: &Series, names: &[usize]) -> Series {
    let rename = |snapshot: &Snapshot| {
        if let Snapshot::LowRank(factor) = snapshot {
            let mut moved = factor.clone();
            names.iter().zip(factor.row_iter()).for_each(|(&name, row)| moved.row_mut(name).copy_from(row));
            return Snapshot::LowRank(moved);
        }
        let (mut edges, name) = (Vec::new(), |node: u32| names[node as usize] as u32);
        snapshot.for_each_edge(false, |edge| {
            edges.push(Edge { source: name(edge.source), target: name(edge.target), ..edge });
        });
        Snapshot::from_edges(edges, false)
    };
    series_of(names.len(), (0..series.unit_count()).rev().map(|unit| rename(series.unit(unit))).collect())
}
