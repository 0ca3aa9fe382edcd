//! What is measured: inputs, jobs, and the command line of each pairing.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use blockshift::resample::Seed;
use clap::ValueEnum;

use super::log::Log;
use super::{Interface, Tools};
use crate::in_repository;

/// A tenth has a tenth of the edges or measurements.
#[derive(Clone, Copy, ValueEnum)]
pub enum Size {
    Tenth,
    Full,
}

impl Size {
    fn of(self, log: Log) -> Log {
        match self {
            Self::Tenth => Log { events: log.events / 10, ..log },
            Self::Full => log,
        }
    }
}

/// A simulated input.
pub struct Input {
    pub name: &'static str,
    /// Whether it is run when no names are given.
    pub usual: bool,
    file: &'static str,
    source: Source,
    /// The options that it is read with.
    reading: &'static str,
}

enum Source {
    /// The options of `simulate` that both sizes share, and then those of each size.
    Planted(&'static str, [&'static str; 2]),
    /// The log at its full size.
    Log(Log),
}

impl Input {
    const fn log(name: &'static str, log: Log, reading: &'static str) -> Self {
        Self { name, usual: true, file: "input.csv", source: Source::Log(log), reading }
    }

    const fn new(name: &'static str, shared: &'static str, sizes: [&'static str; 2]) -> Self {
        Self { name, usual: true, file: "input.csv", source: Source::Planted(shared, sizes), reading: "" }
    }

    const fn read_with(self, reading: &'static str) -> Self {
        Self { reading, ..self }
    }

    fn plan(&self, size: Size) -> String {
        match self.source {
            Source::Planted(shared, sizes) => format!("{shared} {}", sizes[size as usize]),
            Source::Log(log) => format!("{:?}", size.of(log)),
        }
    }

    /// The folder is named by a hash of the plan, so an edited plan is simulated afresh.
    fn path(&self, size: Size, tools: &Tools) -> PathBuf {
        tools.data.join(format!("{}-{:016x}", self.name, Seed(0).child(&self.plan(size)).0)).join(self.file)
    }

    /// Simulates it unless it is there. That is left to the command, since a child's peak memory is never
    /// below its parent's.
    pub fn prepare(&self, size: Size, tools: &Tools) -> Result<()> {
        let path = self.path(size, tools);
        if !path.exists() {
            fs::create_dir_all(path.with_file_name(""))?;
            if let Source::Log(log) = self.source {
                let draft = path.with_extension("part");
                size.of(log).write(&draft)?;
                return Ok(fs::rename(draft, path)?);
            }
            let mut simulate = Command::new(&tools.binary);
            simulate
                .arg("simulate")
                .args(words(&self.plan(size)))
                .arg("--out")
                .arg(path)
                .stdout(Stdio::null());
            ensure!(simulate.status()?.success(), "the input {} could not be simulated", self.name);
        }
        Ok(())
    }
}

/// The logs come first, and the others have one change in the middle. Sparse ones have a mean degree of about 10 at both sizes, and `k40` about 30.
pub static INPUTS: [Input; 15] = [
    Input::log("team", Log { people: 180, days: 1092, events: 100, changes: 6 }, "--bin 1w"),
    Input::log("daily", Log { people: 300, days: 364, events: 400, changes: 12 }, "--bin 1d"),
    Input::log("hourly", Log { people: 2000, days: 196, events: 400, changes: 3 }, "--bin 1h --directed"),
    Input::log("platform", Log { people: 9000, days: 400, events: 20_000, changes: 19 }, "--bin 1d"),
    Input::new(
        "small",
        "--nodes 30 -k 2 --within 0.5",
        ["--snapshots 10 --moves 5:3", "--snapshots 100 --moves 50:3"],
    ),
    Input {
        file: "input.npy",
        ..Input::new(
            "dense",
            "--counts --within 4 --between 3 --snapshots 12",
            ["--nodes 632 --moves 6:6", "--nodes 2000 --moves 6:20"],
        )
    },
    Input::new(
        "sparse",
        "-k 10 --snapshots 50",
        [
            "--nodes 10000 --within 0.0055 --between 0.0005 --moves 25:100",
            "--nodes 100000 --within 0.00055 --between 0.00005 --moves 25:1000",
        ],
    ),
    Input::new(
        "long",
        "--nodes 300 -k 3 --within 0.08 --between 0.01",
        ["--snapshots 500 --moves 250:3", "--snapshots 5000 --moves 2500:3"],
    ),
    Input::new(
        "genes",
        "--kind replicates -k 8 --snapshots 10 --rows 42 --within 0.4",
        ["--nodes 917 --moves 5:90", "--nodes 9173 --moves 5:900"],
    )
    .read_with("--samples"),
    Input::new(
        "scans",
        "--kind cohort --nodes 264 -k 8 --rows 120 --within 0.4 --visits 1 --moves 10:20 --group-moves 10",
        ["--subjects 91", "--subjects 907"],
    )
    .read_with("--manifest --samples"),
    Input::new(
        "recording",
        "--kind recording --nodes 264 -k 8 --within 0.4 --memory 0.5 --moves 10:20",
        ["--rows 24", "--rows 240"],
    )
    .read_with("--samples"),
    Input::new(
        "directed",
        "--directed -k 5 --snapshots 30",
        [
            "--nodes 500 --within 0.06 --between 0.01 --moves 15:10",
            "--nodes 5000 --within 0.006 --between 0.001 --moves 15:100",
        ],
    )
    .read_with("--directed"),
    Input::new(
        "k2",
        "-k 2",
        [
            "--nodes 800 --within 0.02 --between 0.005 --moves 10:16",
            "--nodes 8000 --within 0.002 --between 0.0005 --moves 10:160",
        ],
    ),
    Input::new(
        "k40",
        "-k 40",
        [
            "--nodes 800 --within 0.8 --between 0.02 --moves 10:16",
            "--nodes 8000 --within 0.08 --between 0.002 --moves 10:160",
        ],
    ),
    Input {
        usual: false,
        ..Input::new(
            "million",
            "-k 10",
            [
                "--nodes 100000 --within 0.00055 --between 0.00005 --moves 10:1000",
                "--nodes 1000000 --within 0.000055 --between 0.000005 --moves 10:10000",
            ],
        )
    },
];

/// A command with the options that choose its method.
#[derive(Clone, Copy)]
pub struct Job {
    pub name: &'static str,
    words: &'static str,
}

/// The published tests cost the same for each permutation, so they run a fixed few.
pub static JOBS: [Job; 19] = [
    Job { name: "inspect", words: "inspect" },
    Job { name: "analyze", words: "analyze" },
    Job { name: "detect", words: "detect" },
    Job { name: "detect-et", words: "detect --method et --permutations 19 --max-changes 1" },
    Job { name: "detect-lrt", words: "detect --method lrt --permutations 19 --max-changes 1" },
    Job { name: "detect-ncpd", words: "detect --method ncpd --permutations 19 --max-changes 1" },
    Job { name: "outliers", words: "outliers" },
    Job { name: "outliers-eigen", words: "outliers --distance eigen" },
    Job { name: "outliers-likelihood", words: "outliers --distance likelihood" },
    Job { name: "trend", words: "trend" },
    Job { name: "trend-eigen", words: "trend --distance eigen" },
    Job { name: "communities", words: "communities" },
    Job { name: "communities-spectral", words: "communities --method spectral" },
    Job { name: "communities-mfm", words: "communities --method mfm" },
    Job { name: "compare", words: "compare" },
    Job { name: "compare-periods", words: "compare --periods 2024-01-08..2024-02-25,2024-04-01..2024-05-26" },
    Job { name: "watch", words: "watch" },
    Job { name: "convert", words: "convert" },
    Job { name: "simulate", words: "simulate" },
];

/// One row of the results.
pub struct Case {
    pub input: &'static Input,
    pub size: Size,
    pub job: &'static Job,
    pub interface: Interface,
    pub report: bool,
}

impl Case {
    /// Whether this job can be asked of this input in this way.
    pub fn exists(&self) -> bool {
        let is_cohort = self.input.reading.contains("--manifest");
        let is_log = matches!(self.input.source, Source::Log(_));
        match (self.job.name, self.interface) {
            ("inspect", Interface::Pandas) => !self.report && !is_cohort && self.input.file.ends_with(".csv"),
            (_, Interface::Pandas) => false,
            ("simulate", _) if is_log => false,
            ("watch", _) => !self.report && !self.input.reading.contains("--samples"),
            ("compare-periods", _) => is_log,
            ("inspect", Interface::Python) | ("convert" | "simulate", _) => !self.report,
            ("compare", _) => is_cohort,
            _ => true,
        }
    }

    /// The program and its arguments. Every interface is handed the command line's words.
    pub fn words(&self, tools: &Tools, scratch: &Path) -> Result<Vec<OsString>> {
        let python = |script| vec![tools.python.clone().into(), in_repository(script).into()];
        let path = self.input.path(self.size, tools);
        let mut all: Vec<OsString> = match self.interface {
            Interface::Cli => vec![tools.binary.clone().into()],
            Interface::Rust => vec![std::env::current_exe()?.into(), "call".into()],
            Interface::Python => python("xtask/call.py"),
            Interface::Pandas => {
                return Ok([python("benches/peers/pandas_read.py"), vec![path.into()]].concat());
            }
        };
        let mut job = words(self.job.words);
        all.extend(job.next());
        let out = match self.job.name {
            "simulate" => Some(self.input.file),
            "convert" => Some("copy.bshift"),
            _ => self.report.then_some("report"),
        };
        if self.job.name == "simulate" {
            all.extend(words(&self.input.plan(self.size)));
        } else {
            all.extend([path.into()].into_iter().chain(words(self.input.reading)));
        }
        all.extend(job);
        all.extend(out.into_iter().flat_map(|name| ["--out".into(), scratch.join(name).into()]));
        Ok(all)
    }
}

fn words(text: &str) -> impl Iterator<Item = OsString> {
    text.split_whitespace().map(OsString::from)
}
