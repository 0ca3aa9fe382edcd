//! The options that every job shares: how it runs and where its result goes.

use std::path::PathBuf;

use anyhow::Result;
use blockshift::job::{Job, Running};
use blockshift::{changepoint, communities};
use blockshift_frontend::Reported;
use blockshift_report::Report;

use crate::mentions::with_flags;
use crate::output::{print, remark};
use crate::progress;
use crate::source::Source;

#[derive(clap::Args)]
#[command(next_help_heading = "Running and output")]
pub struct Shared {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Also write the result, its tables and its figures into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
}

impl Shared {
    /// Reads the input, does the job, and shows and saves its result.
    pub fn perform(&self, source: &Source, job: &Job) -> Result<()> {
        let (report, files) = self.running.install(progress::bar(shortcut(job)), |run| {
            let input = source.read(run)?;
            anyhow::Ok((Reported(job.perform(&input, run)?), job.files(&input)))
        })??;
        print(&if self.json { serde_json::to_string(&report)? } else { with_flags(&report.text()) })?;
        if let Some(folder) = &self.out {
            blockshift_report::save(&report, folder, &files)?;
            remark(&format!("Wrote {}", folder.join("report.html").display()));
        }
        Ok(())
    }
}

/// What to suggest first if the run would take hours.
fn shortcut(job: &Job) -> Option<&'static str> {
    match job {
        Job::Analyze(options) | Job::Detect(options) if options.method != changepoint::Method::Scan => {
            Some("use `method=scan`")
        }
        Job::Communities(options, _) if options.method == communities::Method::Mfm => {
            Some("use `method=auto`")
        }
        _ => None,
    }
}
