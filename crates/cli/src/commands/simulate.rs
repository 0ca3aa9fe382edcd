use std::path::PathBuf;

use blockshift::job::Running;
use blockshift::simulate::{Kind, SimulateOptions, simulate};
use blockshift_report::describe_simulation;
use blockshift_report::words::printable;

use crate::output::print;
use crate::progress;

/// Make networks or measurements in which the changes are known
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift simulate --nodes 200 --moves 10:15 --out contacts.csv")]
pub struct Args {
    /// The file to write: .csv or .csv.gz, or for networks anything that `convert` writes
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write the planted communities here, as `communities --truth` reads them
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    /// Print the settings and what was planted as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    options: SimulateOptions,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        let simulated = self.running.install(progress::bar(None), |run| {
            let simulated = simulate(&self.options, run)?;
            simulated.save(&self.out, self.truth.as_deref())?;
            anyhow::Ok(simulated)
        })??;
        if self.json {
            return Ok(print(&serde_json::to_string(&simulated)?)?);
        }
        let flags = match self.options.kind {
            Kind::Networks if self.options.plan.directed => ", to be read with --directed",
            Kind::Networks => "",
            Kind::Recording | Kind::Replicates => ", to be read with --samples",
            Kind::Cohort => ", to be read with --manifest --samples",
        };
        let file = printable(&self.out.to_string_lossy());
        Ok(print(&format!("{}\nSaved as {file}{flags}.", describe_simulation(&simulated)))?)
    }
}
