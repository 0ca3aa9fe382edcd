//! What every long computation is handed: a seed, and a way to report progress and be cancelled.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::Seed;

/// How far one stage of work has come.
#[derive(Debug, Clone, Copy)]
pub struct Progress<'a> {
    /// What is being done, such as "permuting".
    pub stage: &'a str,
    /// Steps finished.
    pub done: u64,
    /// Steps at most.
    pub total: u64,
}

/// The progress callback asked to stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the run was cancelled")]
pub struct Cancelled;

type Callback = dyn Fn(Progress<'_>) -> ControlFlow<()> + Send + Sync;

/// The seed and the progress callback of a computation. The default has seed 0 and reports to nobody.
#[derive(Clone, Default)]
pub struct Run {
    /// The root of the run's random streams.
    pub seed: Seed,
    callback: Option<Arc<Callback>>,
}

impl Run {
    /// A silent run with this seed.
    pub fn seeded(seed: u64) -> Self {
        Self { seed: Seed(seed), callback: None }
    }

    /// Reports progress to `callback`, from any thread. Returning `Break` cancels the run.
    #[must_use]
    pub fn on_progress(
        self,
        callback: impl Fn(Progress<'_>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self { callback: Some(Arc::new(callback)), ..self }
    }

    /// The same callback with an independent seed for a named purpose.
    #[must_use]
    pub fn child(&self, purpose: &str) -> Self {
        Self { seed: self.seed.child(purpose), callback: self.callback.clone() }
    }

    /// The same callback with an independent seed for each index.
    #[must_use]
    pub fn nth(&self, index: u64) -> Self {
        Self { seed: self.seed.nth(index), callback: self.callback.clone() }
    }

    /// The same callback with one fixed seed, for draws that must not move with the user's.
    #[must_use]
    pub fn unseeded(&self) -> Self {
        Self { seed: Seed(0), callback: self.callback.clone() }
    }

    /// Reports progress, and fails if the caller wants to stop.
    pub fn report(&self, stage: &str, done: u64, total: u64) -> Result<(), Cancelled> {
        match &self.callback {
            Some(callback) if callback(Progress { stage, done, total }).is_break() => Err(Cancelled),
            _ => Ok(()),
        }
    }
}
