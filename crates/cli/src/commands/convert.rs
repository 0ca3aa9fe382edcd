use std::path::PathBuf;

use blockshift::Run;
use blockshift::inspect::InspectOptions;
use blockshift::job::Threads;
use blockshift_report::describe_input;
use blockshift_report::words::printable;

use crate::output::{print, remark};
use crate::progress;
use crate::source::Source;

/// Save an input as a .bshift store, a .npy stack or an edge list
#[derive(clap::Args)]
#[command(after_help = "Example:\n  blockshift convert contacts.csv --bin 1w --out weekly.bshift")]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The file to write: .bshift, .npy, .csv or .tsv, with .gz to compress it
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: PathBuf,
    /// Print what was read as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten, next_help_heading = "Running")]
    threads: Threads,
}

impl Args {
    pub fn run(self) -> anyhow::Result<()> {
        self.threads.install(|| self.convert())?
    }

    fn convert(&self) -> anyhow::Result<()> {
        let run = Run::default().on_progress(progress::bar(None));
        let input = self.source.read(&run)?;
        blockshift::io::write::series(&input.series, &self.out, &input.files)?;
        let is_array = self.out.to_string_lossy().to_lowercase().trim_end_matches(".gz").ends_with(".npy");
        if is_array && input.series.is_directed() {
            remark("note: An array does not say that it is directed, so read it with --directed.");
        }
        let text = if self.json {
            serde_json::to_string(&blockshift::Outcome::new(&input, InspectOptions {}, &run, ()))?
        } else {
            format!(
                "{}\nSaved as {}.",
                describe_input(&input.summary),
                printable(&self.out.to_string_lossy())
            )
        };
        Ok(print(&text)?)
    }
}
