//! The project's own chores: `cargo xtask --help`.

mod bench;
mod gate;
mod real;
mod simulate;
mod watch;

use std::path::{Path, PathBuf};

use clap::Parser;

/// Regenerates Blockshift's studies and benchmarks
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Gate(gate::Args),
    Simulate(simulate::Args),
    Bench(bench::Args),
    Watch(watch::Args),
    RealData(real::Args),
    #[command(subcommand, hide = true)]
    Call(Box<bench::Call>),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Gate(args) => args.run(),
        Task::Simulate(args) => args.run(),
        Task::Bench(args) => args.run(),
        Task::RealData(args) => args.run(),
        Task::Watch(args) => args.run(),
        Task::Call(call) => call.run(),
    }
}

/// A path in the repository, wherever the command was started.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
