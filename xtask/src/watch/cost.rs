//! What a step costs beside reading its edges, on one thread.

use std::time::Instant;

use anyhow::Result;
use blockshift::sbm::simulate::Simulation;
use blockshift::watch::{FALSE_ALARM_EVERY, Watcher};
use blockshift::{ReadOptions, Run, io};
use blockshift_linalg::median;

const NODES: usize = 100_000;
const COMMUNITIES: usize = 10;
/// With these, a snapshot has about 500,000 edges.
const RATES: [f64; 2] = [8e-4, 2.22e-5];
/// Enough to fill the window twice.
const SNAPSHOTS: usize = 128;

pub fn print() -> Result<()> {
    let [within, between] = RATES;
    let simulation = Simulation {
        k: COMMUNITIES,
        within,
        between,
        ..Simulation::default().nodes(NODES).snapshots(SNAPSHOTS)
    };
    let (series, _) = simulation.draw(&Run::seeded(0))?;
    let folder = tempfile::tempdir()?;
    let file = [folder.path().join("snapshot.csv")];
    io::write::series(&series.select([1]), &file[0], &[])?;
    let (mut watcher, mut readings, mut steps) = (Watcher::new(FALSE_ALARM_EVERY)?, Vec::new(), Vec::new());
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| {
        (0..SNAPSHOTS).try_for_each(|unit| -> Result<()> {
            let start = Instant::now();
            io::read(&file, &ReadOptions::default(), &Run::default())?;
            readings.push(start.elapsed().as_secs_f64());
            let start = Instant::now();
            watcher.feed(&series.select([unit]))?;
            steps.push(start.elapsed().as_secs_f64());
            Ok(())
        })
    })?;
    let mean = |seconds: &[f64]| seconds.iter().sum::<f64>() / seconds.len() as f64;
    let reading = mean(&readings);
    println!("Reading {} edges on {NODES} nodes takes {reading:.3} s.", series.sums(1).edges);
    for (what, seconds) in [
        ("The median step", median(steps.iter().copied())),
        ("The mean step, fits included,", mean(&steps)),
        ("The slowest step", steps.iter().copied().fold(0.0, f64::max)),
    ] {
        println!("{what} takes {seconds:.3} s, or {:.1} readings.", seconds / reading);
    }
    Ok(())
}
