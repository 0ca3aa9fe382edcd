use blockshift::job::Job;
use blockshift::trend::Options;

use crate::shared::Shared;
use crate::source::Source;

/// Test for gradual drift, and whether its speed changes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift trend contacts.csv --bin 1w")]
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
        self.shared.perform(&self.source, &Job::Trend(self.options))
    }
}
