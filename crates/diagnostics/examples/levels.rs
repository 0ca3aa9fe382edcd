//! Measures how often each diagnostic rejects on simulated series: `levels [REPLICATES] [FILTER]`.

use blockshift_diagnostics::outliers::{self, OutlierOptions};
use blockshift_diagnostics::trend::{self, TrendOptions};
use blockshift_embedding::{Embedder, Timeline};
use blockshift_resample::Run;
use blockshift_sbm::simulate::Simulation;
use rand::RngExt;

fn designs(run: &Run) -> Vec<(&'static str, Simulation, Option<usize>)> {
    let base = || Simulation::default().nodes(80).k(2).within(0.3).between(0.08);
    let busy = |t: usize| 0.5 * 3.0_f64.powf(run.seed.child("busy").generator(t as u64).random());
    let week = |t: usize| [1.0, 1.0, 1.0, 1.0, 1.0, 0.3, 0.2][t % 7];
    let scaled = |length: usize, scale: &dyn Fn(usize) -> f64| {
        (1..length).fold(base().snapshots(length), |design, t| design.activity_at(t, scale(t)))
    };
    let slow = |design: Simulation, t: usize| design.redraws(t, 0.01 * (30 - t) as f64);
    vec![
        ("nothing", base(), None),
        ("nothing, 8 snapshots", base().snapshots(8), None),
        ("nothing, 300 snapshots", base().nodes(30).snapshots(300), None),
        ("sparse", base().within(0.02).between(0.004).snapshots(40), None),
        ("edges last (0.8)", base().persistence(0.8).snapshots(30), None),
        ("hubs, busy days", scaled(30, &busy).degree_spread(0.8).counts(true), None),
        ("activity wanders", base().wander(0.3).snapshots(30), None),
        ("weekly cycle, period 7", scaled(56, &week), Some(7)),
        ("weekly cycle, no period", scaled(56, &week), None),
        ("rates double", base().activity_at(14, 2.0), None),
        ("a change", base().redraws(10, 0.3), None),
        ("2% drift", base().drift(0.02), None),
        ("slowing drift", (1..30).fold(base().snapshots(30), slow), None),
        ("one outlier", base().outlier(7), None),
        ("one outlier in 10", base().snapshots(10).outlier(4), None),
        ("two outliers in a row", base().outlier(7).outlier(8), None),
        ("one outlier, period 7", scaled(56, &week).outlier(22), Some(7)),
    ]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let replicates: u64 = std::env::args().nth(1).map_or(Ok(200), |count| count.parse())?;
    let filter = std::env::args().nth(2).unwrap_or_default();
    println!("{:28} outliers exactly   trend    rate", "");
    for (row, (name, ..)) in designs(&Run::default()).into_iter().enumerate() {
        if !name.contains(&filter) {
            continue;
        }
        let mut counts = [0_u32; 4];
        for run in (0..replicates).map(Run::seeded) {
            let (_, design, period) = designs(&run).swap_remove(row);
            let (series, truth) = design.draw(&run)?;
            let timeline = Timeline::of_units(series.layout(), period);
            let embedder = Embedder::new(&series, &timeline, None, &run);
            let found = outliers::find(&embedder, &OutlierOptions::default(), &run)?.outliers;
            let trend = trend::test(&embedder, timeline.whole(), &TrendOptions::default(), &run)?;
            let trend = trend.ok_or("too short")?;
            let exact = found.iter().map(|outlier| outlier.index).eq(truth.outliers);
            let hits = [!found.is_empty(), exact, trend.p_value <= 0.05, trend.rate.p_value <= 0.05];
            counts.iter_mut().zip(hits).for_each(|(count, hit)| *count += u32::from(hit));
        }
        let shares = counts.map(|count| format!("{:8.3}", f64::from(count) / replicates as f64));
        println!("{name:28}{}", shares.concat());
    }
    Ok(())
}
