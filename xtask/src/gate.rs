//! The gate: every false-alarm, power and coverage figure of the manual, and the bound that each must keep.

mod designs;
mod development;
mod measures;
mod models;
mod page;
mod published;
mod rows;
pub mod series;
mod who;

use anyhow::{Context, Result, ensure};
use blockshift::Run;
use rayon::prelude::*;

use measures::LEVEL;
use page::Measured;
use rows::{Bound, Row};

/// A sound row misses its bound by this many standard errors once in 700 runs.
const TOLERANCE: f64 = 3.0;

/// Measure false alarms, uniformity, power and coverage, rewrite docs/gate.md, and fail if a row is out of bounds
#[derive(clap::Args)]
pub struct Args {
    /// Run only the rows whose section or name has one of these words, and leave the page as it is
    only: Vec<String>,
    /// Series in each row of false alarms; the rows of power take a quarter as many [default: 400]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(4..))]
    replicates: Option<u64>,
    /// Other seeds give other series
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (mut measured, mut failures) = (Vec::new(), 0);
        for (section, mut rows) in rows::sections() {
            let is_asked =
                |row: &Row| self.only.iter().any(|word| section.contains(word) || row.name.contains(word));
            rows.retain(|row| self.only.is_empty() || is_asked(row));
            for row in rows {
                let count = self.replicates.unwrap_or(400)
                    / if matches!(row.bound, Bound::AtLeast(_)) { 4 } else { 1 };
                let (share, count) =
                    measure(&row, count, &Run::seeded(self.seed).child(section).child(row.name))?;
                let holds = row.bound.holds(share, count);
                let mark = if holds { "" } else { " OUT OF BOUNDS" };
                println!("{section}: {}: {share:.3} of {count} ({}){mark}", row.name, row.bound.describe());
                measured.push(Measured { section, name: row.name, count, share, bound: row.bound });
                failures += usize::from(!holds);
            }
        }
        if self.only.is_empty() && self.replicates.is_none() && self.seed == 0 {
            page::write(&measured)?;
        }
        ensure!(failures == 0, "{failures} rows are out of bounds");
        Ok(())
    }
}

/// The share of series for which a row's outcome is true, among the count for which it has one.
fn measure(row: &Row, count: u64, run: &Run) -> Result<(f64, usize)> {
    let outcome = |replicate: u64| {
        let series = (row.series)(&mut run.seed.generator(replicate));
        (row.outcome)(&series, &run.nth(replicate))
            .with_context(|| format!("{}, replicate {replicate}", row.name))
    };
    let outcomes: Vec<Option<bool>> = (0..count).into_par_iter().map(outcome).collect::<Result<_>>()?;
    let count = outcomes.iter().flatten().count();
    Ok((outcomes.iter().flatten().filter(|&&is_true| is_true).count() as f64 / count.max(1) as f64, count))
}

impl Bound {
    fn holds(self, share: f64, count: usize) -> bool {
        let slack = |expected: f64| TOLERANCE * (expected * (1.0 - expected) / count as f64).sqrt();
        match self {
            Self::Level => share <= LEVEL + slack(LEVEL),
            Self::Exactly(expected) => (share - expected).abs() <= slack(expected),
            Self::AtLeast(least) | Self::Coverage(least) => share >= least - slack(least),
            Self::Limit => true,
        }
    }

    fn describe(self) -> String {
        match self {
            Self::Level => format!("at most {LEVEL}"),
            Self::Exactly(expected) => expected.to_string(),
            Self::AtLeast(least) | Self::Coverage(least) => format!("at least {least}"),
            Self::Limit => "none".to_owned(),
        }
    }
}
