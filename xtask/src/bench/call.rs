//! One job through the Rust interface, in a process of its own. `call.py` is the same for Python.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use blockshift::input::Input;
use blockshift::simulate::{SimulateOptions, simulate};
use blockshift::watch::{FALSE_ALARM_EVERY, Watcher};
use blockshift::{
    Detector, ReadOptions, Run, analyze, communities, compare, detect, inspect, io, outliers, periods, trend,
};
use blockshift_report::Report;

/// Do one job through the Rust interface, and print the seconds it took
#[derive(clap::Subcommand)]
pub enum Call {
    Inspect(Job<NoOptions>),
    Analyze(Job<Detector>),
    Detect(Job<Detector>),
    Outliers(Job<outliers::Options>),
    Trend(Job<trend::Options>),
    Communities(Job<communities::Options>),
    Compare(Job<periods::Options>),
    Watch(Job<NoOptions>),
    Convert(Job<NoOptions>),
    Simulate {
        #[command(flatten)]
        options: SimulateOptions,
        #[arg(long)]
        out: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct NoOptions {}

#[derive(clap::Args)]
pub struct Job<O: clap::Args> {
    path: PathBuf,
    #[command(flatten)]
    reading: ReadOptions,
    #[command(flatten)]
    options: O,
    #[arg(long)]
    out: Option<PathBuf>,
}

impl<O: clap::Args> Job<O> {
    fn read(&self) -> Result<Input> {
        Ok(Input::read(std::slice::from_ref(&self.path), &self.reading, &Run::default())?)
    }

    fn perform<R: Report, E>(&self, job: impl FnOnce(&Input, &O, &Run) -> Result<R, E>) -> Result<()>
    where
        anyhow::Error: From<E>,
    {
        let report = job(&self.read()?, &self.options, &Run::default())?;
        Ok(self.out.iter().try_for_each(|folder| blockshift_report::save(&report, folder, &[]))?)
    }
}

impl Call {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        match self {
            Self::Inspect(job) => job.perform(|input, _, run| anyhow::Ok(inspect::inspect(input, run)))?,
            Self::Analyze(job) => job.perform(analyze::analyze)?,
            Self::Detect(job) => job.perform(detect::detect)?,
            Self::Outliers(job) => job.perform(outliers::outliers)?,
            Self::Trend(job) => job.perform(trend::trend)?,
            Self::Communities(job) => job.perform(communities::communities)?,
            Self::Compare(job) if job.options.periods.is_empty() => {
                job.perform(|input, options, run| compare::compare(input, &options.testing, run))?;
            }
            Self::Compare(job) => job.perform(periods::compare)?,
            Self::Watch(job) => drop(Watcher::new(FALSE_ALARM_EVERY)?.feed(&job.read()?.series)?),
            Self::Convert(job) => {
                let series = job.read()?.series;
                job.out.iter().try_for_each(|path| io::write::series(&series, path, &[]))?;
            }
            Self::Simulate { options, out } => simulate(&options, &Run::default())?.save(&out, None)?,
        }
        println!("{}", start.elapsed().as_secs_f64());
        Ok(())
    }
}
