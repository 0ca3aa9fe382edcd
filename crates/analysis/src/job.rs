//! Any job by its name, with its options as JSON: the entry point for other languages.
//!
//! ```
//! use blockshift::job::{Answer, Request};
//! use blockshift::{Run, Series};
//!
//! let ties = (0..20).flat_map(|day| (1..12).map(move |node| (day, node, if day < 10 { 0 } else { 12 })));
//! let request = Request::from_json("detect", r#"{"level": 0.01, "kinds": ["ties", "activity"], "seed": 3}"#)?;
//! let answer = request.job.perform(&Series::from_edges(ties, false)?.into(), &Run::seeded(request.running.seed))?;
//! assert_eq!(serde_json::to_value(&answer)?["change_points"][0]["time"], "10");
//! assert!(matches!(answer, Answer::Detection(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod keywords;
mod running;
mod scoring;

use serde::{Deserialize, Serialize};

use crate::analyze::{Analysis, AnalyzeError};
use crate::detect::Detected;
use crate::diagnostics::DiagnosticError;
use crate::diagnostics::compare::GroupComparison;
use crate::diagnostics::outliers::Outliers;
use crate::diagnostics::trend::Trend;
use crate::input::Input;
use crate::inspect::{InspectOptions, Inspection};
use crate::io::{ReadError, SideTable};
use crate::periods::{PeriodComparison, PeriodsError};
use crate::{Detector, Outcome, ReadOptions, Run};
use crate::{analyze, communities, compare, detect, inspect, outliers, periods, trend};
pub use keywords::{KeywordError, Keywords};
pub use running::{Running, Threads};

/// A job with its own options.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Job {
    /// [`analyze::analyze`]
    Analyze(Detector),
    /// [`detect::detect`]
    Detect(Detector),
    /// [`outliers::outliers`]
    Outliers(outliers::Options),
    /// [`trend::trend`]
    Trend(trend::Options),
    /// [`communities::communities`], scored against any known labels.
    Communities(communities::Options, Option<SideTable>),
    /// [`periods::compare`] if there are periods, and otherwise [`compare::compare`].
    Compare(periods::Options),
    /// [`inspect::inspect`]
    Inspect,
}

/// The outcome of any job. It serialises to the command's JSON.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// Of `analyze`.
    Analysis(Box<Outcome<Detector, Analysis>>),
    /// Of `detect`.
    Detection(Box<Outcome<Detector, Detected>>),
    /// Of `outliers`.
    Outliers(Box<Outcome<outliers::Options, Outliers>>),
    /// Of `trend`.
    Trend(Box<Outcome<trend::Options, Trend>>),
    /// Of `communities`.
    Communities(Box<Outcome<communities::Options, communities::Findings>>),
    /// Of `compare` on groups.
    Groups(Box<Outcome<compare::Options, GroupComparison>>),
    /// Of `compare` on periods.
    Periods(Box<Outcome<periods::Options, PeriodComparison>>),
    /// Of `inspect`.
    Inspection(Box<Outcome<InspectOptions, Inspection>>),
}

/// Why a job gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// The search for changes refused.
    #[error(transparent)]
    Analyze(#[from] AnalyzeError),
    /// A test for outliers, trend or groups refused.
    #[error(transparent)]
    Diagnostic(#[from] DiagnosticError),
    /// The periods cannot be compared.
    #[error(transparent)]
    Periods(#[from] PeriodsError),
    /// No communities were found.
    #[error(transparent)]
    Communities(#[from] communities::Error),
    /// The file of known labels cannot be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// The known labels cannot be used.
    #[error("`truth`: {0}")]
    Truth(#[from] communities::TruthError),
}

impl Job {
    /// Does the job on the current pool of threads.
    pub fn perform(&self, input: &Input, run: &Run) -> Result<Answer, JobError> {
        Ok(match self {
            Self::Analyze(options) => Answer::Analysis(analyze::analyze(input, options, run)?.into()),
            Self::Detect(options) => Answer::Detection(detect::detect(input, options, run)?.into()),
            Self::Outliers(options) => Answer::Outliers(outliers::outliers(input, options, run)?.into()),
            Self::Trend(options) => Answer::Trend(trend::trend(input, options, run)?.into()),
            Self::Communities(options, truth) => {
                let known = truth.as_ref().map(|truth| scoring::known(truth, input)).transpose()?;
                let mut outcome = communities::communities(input, options, run)?;
                known.iter().try_for_each(|known| outcome.findings.score(known))?;
                Answer::Communities(outcome.into())
            }
            Self::Compare(options) if options.periods.is_empty() => {
                Answer::Groups(compare::compare(input, &options.testing, run)?.into())
            }
            Self::Compare(options) => Answer::Periods(periods::compare(input, options, run)?.into()),
            Self::Inspect => Answer::Inspection(inspect::inspect(input, run).into()),
        })
    }

    /// Every file that the job and its input read, which no output may replace.
    pub fn files(&self, input: &Input) -> Vec<std::path::PathBuf> {
        let mut files = input.files.clone();
        if let Self::Communities(_, Some(SideTable::Path(truth))) = self {
            files.push(truth.clone());
        }
        files
    }
}

/// All that a call says beside its data.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Request {
    /// What to do.
    pub job: Job,
    /// How to read the data.
    pub reading: ReadOptions,
    /// The seed and the threads.
    pub running: Running,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Scoring {
    truth: Option<SideTable>,
}

impl Request {
    /// Reads a call from the name of a command and one object of all its [`Keywords`].
    pub fn from_json(job: &str, options: &str) -> Result<Self, KeywordError> {
        let mut keywords: Keywords = options.parse()?;
        let job = match job {
            "analyze" => Job::Analyze(keywords.take()?),
            "detect" => Job::Detect(keywords.take()?),
            "outliers" => Job::Outliers(keywords.take()?),
            "trend" => Job::Trend(keywords.take()?),
            "communities" => Job::Communities(keywords.take()?, keywords.take::<Scoring>()?.truth),
            "compare" => Job::Compare(keywords.take()?),
            "inspect" => Job::Inspect,
            _ => return Err(KeywordError::Job(job.to_owned())),
        };
        let request = Self { job, reading: keywords.take()?, running: keywords.take()? };
        keywords.finish().map(|()| request)
    }
}
