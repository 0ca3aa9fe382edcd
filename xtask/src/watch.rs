//! The study of `watch`: false alarms and delay beside a control chart, and the cost of a step.

mod chart;
mod cost;

use anyhow::Result;
use blockshift::Series;
use blockshift::resample::{Generator, Seed};
use blockshift::watch::Watcher;
use blockshift_linalg::median;
use rayon::prelude::*;

use crate::gate::series::{Labels, gathering, wandering};

const QUIET_LENGTH: usize = 420;
/// A change comes after so many snapshots, and is watched for so many.
const BEFORE: usize = 100;
const AFTER: usize = 40;
const RATES: [f64; 2] = [0.25, 0.1];
const WEEK: [f64; 7] = [1.0, 1.0, 1.0, 1.0, 1.0, 0.4, 0.3];

type Design = (&'static str, fn(&mut Generator) -> Series);

const QUIET: [Design; 7] = [
    ("independent snapshots", |rng| steady(rng).edges(rng, RATES).series()),
    ("70% of pairs keep their state", |rng| steady(rng).edges(rng, RATES).lasting(rng, |_, _| 0.7).series()),
    ("a thin network, of mean degree 0.6", |rng| steady(rng).edges(rng, [0.012, 0.003]).series()),
    ("activity wanders", |rng| {
        let factors = wandering(rng, QUIET_LENGTH, 0.7, 0.2);
        steady(rng).scaled(rng, RATES, |t, _, _, _| factors[t]).series()
    }),
    ("a weekly cycle", |rng| steady(rng).scaled(rng, RATES, |t, _, _, _| WEEK[t % 7]).series()),
    ("gatherings all the time", |rng| {
        steady(rng).edges(rng, [0.1, 0.02]).bursts(rng, (1.5, 3), 1.0, gathering).series()
    }),
    ("a gathering in 30 snapshots", |rng| {
        steady(rng).edges(rng, [0.1, 0.02]).bursts(rng, (1.0 / 30.0, 3), 1.0, gathering).series()
    }),
];

/// Bursts that are rare, in a log that is long enough to get used to them.
const LONG_LENGTH: usize = 4000;
const EARLY: usize = 1000;
const LONG: [Design; 2] = [
    ("a gathering in 30 snapshots", |rng| gatherings(rng, 30.0)),
    ("a gathering in 300", |rng| gatherings(rng, 300.0)),
];

const CHANGES: [Design; 9] = [
    ("10 of 100 nodes move", |rng| moved(rng, 100, 10).edges(rng, RATES).series()),
    ("5 of 100 move", |rng| moved(rng, 100, 5).edges(rng, RATES).series()),
    ("2 of 100 move", |rng| moved(rng, 100, 2).edges(rng, RATES).series()),
    ("1 of 200 moves", |rng| moved(rng, 200, 1).edges(rng, RATES).series()),
    ("10 of 100 move, and 70% of pairs keep their state", |rng| {
        moved(rng, 100, 10).edges(rng, RATES).lasting(rng, |_, _| 0.7).series()
    }),
    ("activity halves", |rng| scaled(rng, 0.5)),
    ("activity falls by 15%", |rng| scaled(rng, 0.85)),
    ("activity triples 8 snapshots after it halved", |rng| {
        let factor = |t: usize| {
            if t >= BEFORE {
                1.5
            } else if t + 8 >= BEFORE {
                0.5
            } else {
                1.0
            }
        };
        moved(rng, 100, 0).scaled(rng, RATES, |t, _, _, _| factor(t)).series()
    }),
    ("60 of 100 move, 8 snapshots after as many did", |rng| {
        let once = Labels::new(rng, 100, 3, BEFORE + AFTER).moved(rng, 60, BEFORE - 8..BEFORE + AFTER);
        once.moved(rng, 60, BEFORE..BEFORE + AFTER).edges(rng, [0.4, 0.04]).series()
    }),
];

fn steady(rng: &mut Generator) -> Labels {
    Labels::new(rng, 100, 3, QUIET_LENGTH)
}

fn gatherings(rng: &mut Generator, every: f64) -> Series {
    Labels::new(rng, 100, 3, LONG_LENGTH)
        .edges(rng, [0.1, 0.02])
        .bursts(rng, (1.0 / every, 3), 1.0, gathering)
        .series()
}

fn moved(rng: &mut Generator, nodes: usize, count: usize) -> Labels {
    Labels::new(rng, nodes, 3, BEFORE + AFTER).moved(rng, count, BEFORE..BEFORE + AFTER)
}

fn scaled(rng: &mut Generator, factor: f64) -> Series {
    moved(rng, 100, 0).scaled(rng, RATES, |t, _, _, _| if t < BEFORE { 1.0 } else { factor }).series()
}

/// Print the tables on the watcher in docs/gate.md
#[derive(clap::Args)]
pub struct Args {
    /// Series for each row
    #[arg(long, default_value_t = 20)]
    series: u64,
    /// The settings to compare
    #[arg(long, value_delimiter = ',', default_value = "200,1000")]
    false_alarm_every: Vec<u32>,
    /// Time steps on a large network instead
    #[arg(long)]
    cost: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.cost {
            return cost::print();
        }
        self.table("False alarms in N snapshots", &QUIET, |runs, every| {
            let alarms: usize = runs.iter().map(|alarms| alarms.len()).sum();
            format!("{:.2}", alarms as f64 * f64::from(every) / (runs.len() * QUIET_LENGTH) as f64)
        })?;
        self.table("Alarms in the first 1,000 snapshots, and in each later N", &LONG, |runs, every| {
            let count = |is_early: bool| {
                let alarms = runs.iter().flat_map(|alarms| *alarms).filter(|&&at| (at < EARLY) == is_early);
                alarms.count() as f64 / runs.len() as f64
            };
            format!(
                "{:.1}, {:.2}",
                count(true),
                count(false) * f64::from(every) / (LONG_LENGTH - EARLY) as f64
            )
        })?;
        self.table("Median delay", &CHANGES, |runs, _| {
            let delay = |alarms: &&[usize]| alarms.iter().find_map(|at| at.checked_sub(BEFORE));
            let delay =
                median(runs.iter().map(|alarms| delay(alarms).map_or(f64::INFINITY, |delay| delay as f64)));
            if delay.is_finite() { delay.to_string() } else { format!("{AFTER}+") }
        })
    }

    /// A row for each design, and for each setting a cell of the watcher and one of the chart.
    fn table(
        &self,
        title: &str,
        designs: &[Design],
        cell: impl Fn(&[&[usize]], u32) -> String,
    ) -> Result<()> {
        let settings = &self.false_alarm_every;
        let heads = settings.iter().map(|every| format!(" `watch`, N = {every} | chart, N = {every} |"));
        println!("\n| {title} |{}\n|---|{}", heads.collect::<String>(), "--:|".repeat(2 * settings.len()));
        for &(name, draw) in designs {
            let run = |index: u64| {
                let series = draw(&mut Seed(0).child(name).generator(index));
                let both = |&every: &u32| {
                    let alarms = Watcher::new(every)?.feed(&series)?;
                    Ok([
                        alarms.iter().map(|alarm| alarm.raised.index).collect(),
                        chart::alarms(&series, every),
                    ])
                };
                Ok(settings.iter().map(both).collect::<Result<Vec<_>>>()?.concat())
            };
            let runs: Vec<Vec<Vec<usize>>> =
                (0..self.series).into_par_iter().map(run).collect::<Result<_>>()?;
            let column = |column: usize| {
                cell(&runs.iter().map(|run| &run[column][..]).collect::<Vec<_>>(), settings[column / 2])
            };
            println!("| {name} | {} |", (0..2 * settings.len()).map(column).collect::<Vec<_>>().join(" | "));
        }
        Ok(())
    }
}
