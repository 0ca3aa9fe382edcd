use blockshift::Detector;
use blockshift::changepoint::Method;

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
        self.shared
            .quicker_by(shortcut(&self.options))
            .perform(&self.source, |input, run| Ok(blockshift::detect::detect(input, &self.options, run)?))
    }
}

pub fn shortcut(options: &Detector) -> Option<&'static str> {
    (options.method != Method::Scan).then_some("use `method=scan`")
}
