use blockshift::job::Job;

use crate::shared::Shared;
use crate::source::Source;

/// Show what was read, guessed and dropped
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift inspect contacts.csv --bin 1w")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    shared: Shared,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.shared.perform(&self.source, &Job::Inspect)
    }
}
