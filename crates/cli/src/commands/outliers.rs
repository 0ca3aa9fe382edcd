use blockshift::job::Job;
use blockshift::outliers::Options;

use crate::shared::Shared;
use crate::source::Source;

/// Find the snapshots that are unlike their neighbours
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift outliers contacts.csv --bin 1d --period 7")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten, next_help_heading = "Testing")]
    options: Options,
    #[command(flatten)]
    shared: Shared,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.shared.perform(&self.source, &Job::Outliers(self.options))
    }
}
