//! The seed and the threads.

use std::io;
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use crate::Run;
use crate::resample::Progress;

const MOST_THREADS: u16 = 1024;

/// How a job is run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Running {
    /// The same input and seed give the same result
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0))]
    pub seed: u64,
    /// The size of the pool.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub threads: Threads,
}

/// The threads of a job that has no seed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Threads {
    /// Threads to use; the result does not depend on it [default: all cores]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    #[cfg_attr(feature = "clap", arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(MOST_THREADS))))]
    pub threads: Option<u16>,
}

impl Threads {
    /// Does the work on a pool of threads of its own.
    pub fn install<T: Send>(self, work: impl FnOnce() -> T + Send) -> io::Result<T> {
        if let Some(count) = self.threads.filter(|count| !(1..=MOST_THREADS).contains(count)) {
            let message = format!(
                "`threads` is {count}, but must be from 1 to {MOST_THREADS}\nhint: leave it out to use all cores"
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build();
        Ok(pool.map_err(io::Error::other)?.install(work))
    }
}

impl Running {
    /// Does the work on a pool of threads of its own, with this seed.
    pub fn install<T: Send>(
        self,
        progress: impl Fn(Progress<'_>) -> ControlFlow<()> + Send + Sync + 'static,
        work: impl FnOnce(&Run) -> T + Send,
    ) -> io::Result<T> {
        let run = Run::seeded(self.seed).on_progress(progress);
        self.threads.install(|| work(&run))
    }
}
