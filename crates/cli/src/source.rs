//! The input files and how to read them.

use std::path::PathBuf;

use anyhow::Result;
use blockshift::Run;
use blockshift::input::Input;

#[derive(clap::Args)]
pub struct Source {
    /// Files or a folder
    #[arg(required = true, value_name = "INPUT")]
    paths: Vec<PathBuf>,
}

impl Source {
    /// The input, and every file it came from.
    pub fn read(&self, _run: &Run) -> Result<(Input, Vec<PathBuf>)> {
        anyhow::bail!("no reader knows {:?}", self.paths)
    }
}
