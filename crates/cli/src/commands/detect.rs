use blockshift::Detector;
use blockshift::job::Job;

use crate::shared::Shared;
use crate::source::Source;

/// Find the change points
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift detect contacts.csv --bin 1w --method lrt")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    #[command(flatten, next_help_heading = "Searching")]
    options: Detector,
    #[command(flatten)]
    shared: Shared,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.shared.perform(&self.source, &Job::Detect(self.options))
    }
}
