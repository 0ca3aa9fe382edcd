//! Time and memory of every job, through every interface, on inputs of every shape.

mod call;
mod cases;
mod log;
mod meter;
mod peers;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use blockshift_report::{Cell, Table};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use crate::in_repository;
pub use call::Call;
use cases::{Case, INPUTS, Input, JOBS, Size};
use meter::Meter;
use peers::PEERS;

/// Anything quicker is run `--runs` times. A longer run is steady enough by itself.
const REPEATED_UNDER_SECONDS: f64 = 2.0;
const COLUMNS: [&str; 11] = [
    "input",
    "size",
    "job",
    "interface",
    "report",
    "threads",
    "cpu_s",
    "wall_s",
    "call_s",
    "peak_mb",
    "failure",
];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Interface {
    /// The blockshift command
    Cli,
    /// The blockshift crate
    Rust,
    /// The blockshift package
    Python,
    /// pandas.read_csv, beside `inspect` on an input that is one CSV file
    Pandas,
}

/// Measure time and peak memory, each case in a process of its own, and write them as CSV
///
/// With no names, every input but `million` and every peer is run, which takes hours.
#[derive(clap::Args)]
pub struct Args {
    /// The inputs and the peers' scripts to run
    #[arg(value_parser = PossibleValuesParser::new(
        INPUTS.iter().map(|input| input.name).chain(PEERS.iter().map(|peer| peer.name))
    ))]
    names: Vec<String>,
    /// The jobs to run [default: all]
    #[arg(long, value_delimiter = ',', value_parser = JOBS.map(|job| job.name))]
    jobs: Vec<String>,
    /// How the jobs are called
    #[arg(long, value_enum, value_delimiter = ',', default_value = "cli,rust,python,pandas")]
    interfaces: Vec<Interface>,
    /// The sizes of each input
    #[arg(long, value_enum, value_delimiter = ',', default_value = "tenth,full")]
    sizes: Vec<Size>,
    /// Whether the report is saved too
    #[arg(long, value_delimiter = ',', default_value = "false,true")]
    report: Vec<bool>,
    /// Threads for Blockshift's jobs; peers and the scripts that compare with them use one
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// Runs of a case that takes under two seconds; the one with the least CPU time counts
    #[arg(long, value_name = "N", default_value_t = 3)]
    runs: usize,
    /// A case is stopped after this much CPU time
    #[arg(long, value_name = "SECONDS", default_value_t = 300)]
    limit: u64,
    /// The interpreter that has the blockshift package and the peers
    #[arg(long, value_name = "PATH", default_value = "python3")]
    python: PathBuf,
    /// The blockshift command [default: built from this checkout]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The folder for bench.csv and the peers' tables [default: target/bench]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// The programs that are measured, and where they work.
struct Tools {
    binary: PathBuf,
    python: PathBuf,
    /// Simulated inputs stay here between runs.
    data: PathBuf,
}

impl Tools {
    /// Whether Python has these modules. If not, says what is skipped for that.
    fn can_import(&self, modules: &str, skipped: &str) -> bool {
        let import = Command::new(&self.python).args(["-c", &format!("import {modules}")]).output();
        let found = import.is_ok_and(|output| output.status.success());
        if !found {
            eprintln!("Skipping {skipped}: {} cannot import {modules}.", self.python.display());
        }
        found
    }
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let binary = self.binary.clone().map_or_else(build_command, Ok)?;
        let data = in_repository("target/bench/data");
        let tools = Tools { binary, python: self.python.clone(), data };
        let out = self.out.clone().unwrap_or_else(|| in_repository("target/bench"));
        fs::create_dir_all(&out)?;
        let wanted = |name: &str, usual| {
            self.names.iter().any(|given| given == name) || usual && self.names.is_empty()
        };
        let inputs: Vec<&Input> = INPUTS.iter().filter(|input| wanted(input.name, input.usual)).collect();
        let peers: Vec<_> = PEERS.iter().filter(|peer| wanted(peer.name, true)).collect();
        self.interfaces.retain(|interface| match interface {
            Interface::Cli | Interface::Rust => true,
            Interface::Python => !inputs.is_empty() && tools.can_import("blockshift", "the Python interface"),
            Interface::Pandas => !inputs.is_empty() && tools.can_import("pandas", "pandas"),
        });
        let mut table = Table::new("bench", COLUMNS, []);
        for case in inputs.into_iter().flat_map(|input| self.cases(input)) {
            case.input.prepare(case.size, &tools)?;
            let row = self.measure(&case, &tools)?;
            println!(
                "{}",
                row.iter()
                    .map(|cell| format!("{:<10}", cell.shown()))
                    .collect::<Vec<_>>()
                    .join(" ")
                    .trim_end()
            );
            table.rows.push(row.into());
            table.write_csv(File::create(out.join("bench.csv"))?)?;
        }
        peers.into_iter().try_for_each(|peer| peer.run(&tools, &out))?;
        println!("The tables are in {}.", out.display());
        Ok(())
    }

    fn cases(&self, input: &'static Input) -> Vec<Case> {
        let mut cases = Vec::new();
        for &size in &self.sizes {
            for job in JOBS
                .iter()
                .filter(|job| self.jobs.is_empty() || self.jobs.iter().any(|name| name == job.name))
            {
                for &interface in &self.interfaces {
                    cases.extend(self.report.iter().map(|&report| Case {
                        input,
                        size,
                        job,
                        interface,
                        report,
                    }));
                }
            }
        }
        cases.retain(Case::exists);
        cases
    }

    fn measure(&self, case: &Case, tools: &Tools) -> Result<[Cell; COLUMNS.len()]> {
        let once = || {
            let scratch = tempfile::tempdir_in(&tools.data)?;
            Meter::run(&case.words(tools, scratch.path())?, self.threads, self.limit, scratch.path())
        };
        let mut best = once()?;
        for _ in 1..if best.failure.is_none() && best.cpu < REPEATED_UNDER_SECONDS { self.runs } else { 1 } {
            let next = once()?;
            if next.failure.is_some() || next.cpu < best.cpu {
                best = next;
            }
        }
        let rounded = |value: f64| Cell::Real((value * 1e4).round() / 1e4);
        let call = best.output.trim().parse().ok().filter(|_| case.interface != Interface::Cli);
        Ok([
            case.input.name.into(),
            name_of(&case.size).into(),
            case.job.name.into(),
            name_of(&case.interface).into(),
            case.report.to_string().into(),
            self.threads.into(),
            rounded(best.cpu),
            rounded(best.wall),
            call.map(rounded).into(),
            rounded(best.megabytes),
            best.failure.into(),
        ])
    }
}

fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// Builds the command beside this program.
fn build_command() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "-p", "blockshift-cli"]).current_dir(in_repository("."));
    ensure!(cargo.status()?.success(), "the blockshift command did not build");
    Ok(std::env::current_exe()?.with_file_name("blockshift"))
}
