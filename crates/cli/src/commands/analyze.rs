use blockshift::Detector;
use blockshift::job::Job;

use crate::shared::Shared;
use crate::source::Source;

/// Find outliers and changes, and say what changed and who (start here)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift analyze contacts.csv --out report")]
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
        self.shared.perform(&self.source, &Job::Analyze(self.options))
    }
}
