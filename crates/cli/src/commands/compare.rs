use blockshift::job::Job;
use blockshift::periods::Options;

use crate::shared::Shared;
use crate::source::Source;

/// Test whether groups of networks, or periods of one series, differ, and where
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  blockshift compare scans.csv --manifest --samples --adjust motion\n  blockshift compare flows.csv --periods 2010..2019 2022"
)]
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
        self.shared.perform(&self.source, &Job::Compare(self.options))
    }
}
