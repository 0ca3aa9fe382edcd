//! The input files and how to read them.

use std::path::PathBuf;

use anyhow::Result;
use blockshift::input::Input;
use blockshift::{ReadOptions, Run};
use blockshift_report::words::printable;

use crate::mentions::with_flags;
use crate::output::remark;

#[derive(clap::Args)]
pub struct Source {
    /// Files or a folder; - is standard input
    #[arg(required = true, value_name = "INPUT", help_heading = None)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    options: ReadOptions,
}

impl Source {
    /// The input. What was guessed goes to standard error.
    pub fn read(&self, run: &Run) -> Result<Input> {
        let input = Input::read(&self.paths, &self.options, run)?;
        input
            .summary
            .account
            .notes
            .iter()
            .for_each(|note| remark(&format!("note: {}", printable(&with_flags(note)))));
        Ok(input)
    }
}
