use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use blockshift::communities::{Known, Method, Options, communities};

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
    pub fn run(self) -> Result<()> {
        let known = self.truth.as_deref().map(read_known).transpose()?;
        let shortcut = (self.options.method == Method::Mfm).then_some("use `method=auto`");
        self.shared.quicker_by(shortcut).also_reading(self.truth).perform(&self.source, |input, run| {
            let mut outcome = communities(input, &self.options, run)?;
            known.iter().try_for_each(|known| outcome.findings.score(known))?;
            Ok(outcome)
        })
    }
}

fn read_known(path: &Path) -> Result<Known> {
    Known::from_rows(&blockshift::io::read_table(path)?).with_context(|| path.display().to_string())
}
