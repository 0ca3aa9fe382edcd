//! What a process cost.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use wait4::Wait4;

/// The exit status of `watch` if it raised an alarm, which is no failure.
const ALARM: i32 = 3;
/// Keeps NumPy, SciPy and scikit-learn to one thread.
pub const ONE_THREAD: [(&str, &str); 2] = [("OPENBLAS_NUM_THREADS", "1"), ("OMP_NUM_THREADS", "1")];

pub struct Meter {
    /// User and system seconds, over all threads.
    pub cpu: f64,
    pub wall: f64,
    /// The most that was resident, in millions of bytes.
    pub megabytes: f64,
    pub output: String,
    /// Why it did not finish.
    pub failure: Option<String>,
}

impl Meter {
    /// Runs a program, the first of the `words`, for at most `limit` seconds of CPU time.
    pub fn run(words: &[OsString], threads: usize, limit: u64, scratch: &Path) -> Result<Self> {
        let [output, errors] = ["output", "errors"].map(|name| scratch.join(name));
        let mut command = Command::new("sh");
        command.args(["-c", r#"ulimit -t "$0" && exec "$@""#, &limit.to_string()]).args(words);
        command.envs(ONE_THREAD).env("RAYON_NUM_THREADS", threads.to_string());
        command.stdout(File::create(&output)?).stderr(File::create(&errors)?);
        let start = Instant::now();
        let ended = command.spawn()?.wait4()?;
        let wall = start.elapsed().as_secs_f64();
        let cpu = (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        let errors = fs::read_to_string(errors)?;
        let failure = (!matches!(ended.status.code(), Some(0 | ALARM))).then(|| {
            match errors.lines().rfind(|line| line.contains("rror: ")) {
                Some(message) => message.to_owned(),
                None if cpu.ceil() >= limit as f64 => format!("stopped after {limit} s"),
                None => ended.status.to_string(),
            }
        });
        let megabytes = ended.rusage.maxrss as f64 / 1e6;
        Ok(Self { cpu, wall, megabytes, output: fs::read_to_string(output)?, failure })
    }
}
