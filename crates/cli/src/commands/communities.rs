use std::path::PathBuf;

use blockshift::communities::Options;
use blockshift::io::SideTable;
use blockshift::job::Job;

use crate::shared::Shared;
use crate::source::Source;

/// Find the communities at each time, and how they split, merge and trade members
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift communities contacts.csv --bin 1w --out report")]
#[command(mut_arg("smoothing", |arg| arg.help(
    "How strongly a snapshot leans on its neighbours: 0.1 is mild, 1 strong [default: chosen on held-out data]"
)))]
pub struct Args {
    /// Score against known labels: rows of node,community, or of time,node,community under that header
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    shared: Shared,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.shared.perform(&self.source, &Job::Communities(self.options, self.truth.map(SideTable::Path)))
    }
}
