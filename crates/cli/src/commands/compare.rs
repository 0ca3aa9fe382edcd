use blockshift::compare::{Options, compare};

use crate::shared::Shared;
use crate::source::Source;

/// Test whether groups of networks differ, and where
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift compare scans.csv --manifest --samples --adjust motion")]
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
        self.shared.perform(&self.source, |input, run| Ok(compare(input, &self.options, run)?))
    }
}
