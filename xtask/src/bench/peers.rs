//! The scripts in `benches/peers`, which time other tools on jobs that Blockshift does too.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use super::Tools;
use super::meter::ONE_THREAD;
use crate::in_repository;

enum Arguments {
    /// The script runs the command beside its peer.
    Binary,
    Words(&'static [&'static str]),
}

pub struct Peer {
    pub name: &'static str,
    script: &'static str,
    /// What it imports.
    modules: &'static str,
    arguments: Arguments,
    /// The file that takes what it prints.
    table: &'static str,
}

pub static PEERS: [Peer; 5] = [
    Peer {
        name: "detection",
        script: "detection.py",
        modules: "ruptures, changeforest",
        arguments: Arguments::Binary,
        table: "detection.csv",
    },
    Peer {
        name: "scipy-published",
        script: "scipy_published.py",
        modules: "scipy",
        arguments: Arguments::Binary,
        table: "scipy-published.csv",
    },
    Peer {
        name: "scipy-eigsh",
        script: "scipy_eigsh.py",
        modules: "scipy",
        arguments: Arguments::Words(&[]),
        table: "scipy-eigsh.txt",
    },
    Peer {
        name: "scipy-pisces",
        script: "pisces.py",
        modules: "scipy, sklearn",
        arguments: Arguments::Binary,
        table: "scipy-pisces.txt",
    },
    Peer {
        name: "graph-tool",
        script: "graph_tool_sbm.py",
        modules: "graph_tool",
        arguments: Arguments::Words(&["1000", "10000"]),
        table: "graph-tool.csv",
    },
];

impl Peer {
    /// Runs it if it is installed.
    pub(super) fn run(&self, tools: &Tools, out: &Path) -> Result<()> {
        if !tools.can_import(self.modules, self.name) {
            return Ok(());
        }
        eprintln!("Running {}.", self.name);
        let mut python = Command::new(&tools.python);
        python
            .arg(in_repository("benches/peers").join(self.script))
            .envs(ONE_THREAD)
            .stderr(Stdio::inherit());
        let output = match self.arguments {
            Arguments::Binary => python.arg(&tools.binary).output()?,
            Arguments::Words(words) => python.args(words).output()?,
        };
        ensure!(output.status.success(), "{} failed", self.script);
        print!("{}", String::from_utf8_lossy(&output.stdout));
        Ok(fs::write(out.join(self.table), output.stdout)?)
    }
}
