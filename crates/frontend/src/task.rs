//! Long work on threads of its own, while the caller's thread minds Ctrl-C and shows progress.

use std::ops::ControlFlow;
use std::path::{self, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use blockshift::Run;
use blockshift::input::Input;
use blockshift::job::{Request, Running};
use blockshift::resample::Progress;

use crate::{Reported, Source};

/// How often signals and progress are looked at.
const TICK: Duration = Duration::from_millis(100);

/// A stage, its steps done, and its steps in all.
type Latest = Option<(String, u64, u64)>;

/// Work that is under way. Dropping this ends the work at its next report of progress.
#[derive(Debug)]
pub struct Task<T> {
    outcome: Receiver<Result<T>>,
    latest: Arc<Mutex<Latest>>,
}

/// A job's result.
#[derive(Debug)]
pub struct Finished {
    /// What was found.
    pub report: Reported,
    /// What was read.
    pub input: Arc<Input>,
    /// The files that were read, by absolute paths, so that none is saved over from another working directory.
    pub files: Vec<PathBuf>,
}

impl<T: Send + 'static> Task<T> {
    /// Starts the job that a command is named for, with its options as JSON. Its threads also `convert` the result.
    pub fn job(
        name: &str,
        options: &str,
        source: Source,
        convert: impl FnOnce(Finished) -> Result<T> + Send + 'static,
    ) -> Result<Self> {
        let Request { job, reading, running, .. } = Request::from_json(name, options)?;
        Self::start(running, move |run| {
            let input = source.read(&reading, run)?;
            let files = job.files(&input).iter().map(path::absolute).collect::<Result<_, _>>()?;
            convert(Finished { report: Reported(job.perform(&input, run)?), input, files })
        })
    }

    /// Starts any work.
    pub fn start(running: Running, work: impl FnOnce(&Run) -> Result<T> + Send + 'static) -> Result<Self> {
        let latest = Arc::new(Mutex::new(None));
        let board = Arc::downgrade(&latest);
        let post = move |Progress { stage, done, total }: Progress<'_>| {
            let Some(board) = board.upgrade() else { return ControlFlow::Break(()) };
            if let Ok(mut latest) = board.try_lock() {
                *latest = Some((stage.to_owned(), done, total));
            }
            ControlFlow::Continue(())
        };
        let (sender, outcome) = mpsc::channel();
        let perform = move || running.install(post, work)?;
        thread::Builder::new().spawn(move || sender.send(perform()).is_ok())?;
        Ok(Self { outcome, latest })
    }

    /// Waits a moment, and gives the result if it has come.
    pub fn wait(&mut self) -> Result<Option<T>> {
        match self.outcome.recv_timeout(TICK) {
            Ok(outcome) => outcome.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(anyhow!(Fault)),
        }
    }

    /// The newest report since this was last asked: a stage, its steps done, and its steps in all.
    pub fn progress(&self) -> Latest {
        self.latest.lock().ok()?.take()
    }
}

/// The work panicked, which is never the user's doing.
#[derive(Debug, thiserror::Error)]
#[error("Blockshift stopped on a fault of its own; see standard error")]
pub struct Fault;
