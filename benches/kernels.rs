//! The hot kernels, on one thread: `cargo bench -p blockshift-benches --bench kernels`.

use blockshift_changepoint::published::{Form, Published, Settings, Split};
use blockshift_linalg::{EigenSolver, KMeans, Operator};
use blockshift_network::Series;
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_resample::{Run, Seed};
use blockshift_sbm::fit::{Blocks, fit};
use blockshift_sbm::simulate::Simulation;
use criterion::Criterion;
use faer::Mat;
use rand::seq::SliceRandom;

const K: usize = 4;
const UNITS: usize = 20;
/// Nodes, and the rates within and between communities. `peers/scipy_eigsh.py` has the same designs.
const DESIGNS: [(usize, f64, f64); 3] = [(200, 0.25, 0.1), (1000, 0.25, 0.1), (20_000, 0.001, 0.0001)];

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (nodes, within, between) in DESIGNS {
        let design = Simulation::default().nodes(nodes).k(K).snapshots(UNITS).within(within).between(between);
        let (series, _) = design.draw(&Run::seeded(1)).expect("the design is valid");
        spectral(&mut criterion, &series);
        if nodes <= 1000 {
            published(&mut criterion, &series);
        }
    }
    criterion.final_summary();
}

/// Each step of a spectral fit to the sum of half the units, and a whole fit to all of them.
fn spectral(criterion: &mut Criterion, series: &Series) {
    let mut group = criterion.benchmark_group(format!("{} nodes", series.node_count()));
    let half = || Adjacency::sum(series, 0..UNITS / 2, Transform::Raw);
    let (sum, thin, solver) = (half(), Mat::ones(series.node_count(), K), EigenSolver::new(K));
    let vectors = solver.solve(&sum).vectors;
    let units: Vec<usize> = (0..UNITS).collect();
    group.bench_function("sum and first product", |timer| timer.iter(|| half().times(thin.as_ref())));
    group.bench_function("product", |timer| timer.iter(|| sum.times(thin.as_ref())));
    group.bench_function("eigenpairs", |timer| timer.iter(|| solver.solve(&sum)));
    group.bench_function("k-means", |timer| timer.iter(|| KMeans::new(K, 0).fit(vectors.as_ref())));
    group.bench_function("fit", |timer| timer.iter(|| fit(series, &units, Blocks::AtLeast(2))));
}

/// Every split of four orders. Each round starts afresh, or it would only time the memo of sides.
fn published(criterion: &mut Criterion, series: &Series) {
    let mut group = criterion.benchmark_group(format!("{} nodes, four orders", series.node_count()));
    let splits: Vec<Split> = (1..UNITS).map(|at| Split { start: 0, at, end: UNITS }).collect();
    let order = |index| {
        let mut order: Vec<u32> = (0..UNITS as u32).collect();
        order.shuffle(&mut Seed(1).generator(index));
        order
    };
    for form in [Form::Eigen, Form::Likelihood, Form::Ncpd] {
        let score = || {
            let published = Published::new(series, Settings::new(form, K));
            [0, 1, 2, 3].map(|index| published.score(&order(index), &splits))
        };
        group.bench_function(format!("{form:?}"), |timer| timer.iter(score));
    }
}
