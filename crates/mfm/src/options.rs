//! What can be asked for, and what cannot.

use std::ops::RangeInclusive;
use std::str::FromStr;

use blockshift_resample::Cancelled;
use serde::{Deserialize, Serialize};

const MOST_SWEEPS: usize = 1_000_000;
const MOST_CHAINS: usize = 64;
/// The check of convergence compares the halves of a chain, and each needs a variance.
const FEWEST_SWEEPS: usize = 4;
/// Draws from a Beta distribution with smaller shapes underflow, and larger ones cost the log posterior its precision.
const SHAPES: RangeInclusive<f64> = 0.05..=1e6;

/// How ties arise, given the blocks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Likelihood {
    /// A pair is tied or not
    Bernoulli,
    /// A pair has a count
    Poisson,
    /// Poisson, and each node has its own activity
    DegreeCorrected,
}

/// The prior on partitions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Prior {
    /// A mixture of finite mixtures: a Poisson(1) number of blocks, with uniform shares
    #[default]
    Mfm,
    /// The Chinese restaurant process with concentration 1, which tends to add small blocks
    Crp,
}

/// The two shapes of a Beta distribution, written `A,B`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Beta(pub f64, pub f64);

impl Beta {
    /// Every chance is as likely.
    pub const UNIFORM: Self = Self(1.0, 1.0);
}

impl FromStr for Beta {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shapes = text.split_once(',').and_then(|(a, b)| a.trim().parse().ok().zip(b.trim().parse().ok()));
        shapes.map(|(a, b)| Self(a, b)).ok_or("expected two numbers, as in 2,2")
    }
}

/// The model, and how long to sample from it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct MfmOptions {
    /// Sweeps of each chain after its warm-up [default: chosen from the network's size and the chains' agreement]
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub sweeps: Option<usize>,
    /// Chains, each from a different start
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().chains))]
    pub chains: usize,
    /// How ties arise [default: poisson for counts that vary as Poisson counts do, otherwise bernoulli]
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub likelihood: Option<Likelihood>,
    /// The prior on partitions
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub prior: Prior,
    /// The Beta(A, B) prior on the chance of a tie between two blocks; it implies --likelihood bernoulli [default: 1,1]
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B"))]
    pub beta: Option<Beta>,
    /// Where weights are not taken as counts, the ties are the strongest positive pairs: this share of all
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", default_value_t = Self::default().density))]
    pub density: f64,
}

impl Default for MfmOptions {
    fn default() -> Self {
        Self { sweeps: None, chains: 4, likelihood: None, prior: Prior::Mfm, beta: None, density: 0.1 }
    }
}

impl MfmOptions {
    pub(crate) fn check(&self) -> Result<(), MfmError> {
        let in_range = |option, value, low, high| {
            if (low..=high).contains(&value) {
                Ok(())
            } else {
                Err(MfmError::Range { option, value, low, high })
            }
        };
        in_range("sweeps", self.sweeps.unwrap_or(FEWEST_SWEEPS), FEWEST_SWEEPS, MOST_SWEEPS)?;
        in_range("chains", self.chains, 1, MOST_CHAINS)?;
        if let Some(Beta(a, b)) = self.beta {
            if !(SHAPES.contains(&a) && SHAPES.contains(&b)) {
                return Err(MfmError::Beta(a, b));
            }
            if self.likelihood.is_some_and(|likelihood| likelihood != Likelihood::Bernoulli) {
                return Err(MfmError::BetaUnused);
            }
        }
        if self.density > 0.0 && self.density <= 1.0 { Ok(()) } else { Err(MfmError::Density(self.density)) }
    }
}

/// The model cannot be fitted.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MfmError {
    /// An option is outside its range.
    #[error("`{option}`: {value} is out of range\nhint: give a value from {low} to {high}")]
    Range {
        /// Its name.
        option: &'static str,
        /// What was given.
        value: usize,
        /// The least allowed.
        low: usize,
        /// The most allowed.
        high: usize,
    },
    /// The density is not a share.
    #[error("`density`: {0} is not a share of the pairs\nhint: give a value above 0 and at most 1")]
    Density(f64),
    /// The shapes of the Beta prior are out of range.
    #[error("`beta`: {0},{1} is out of range\nhint: give two values from {low} to {high}", low = SHAPES.start(), high = SHAPES.end())]
    Beta(f64, f64),
    /// A Beta prior was given for rates that are no chances.
    #[error(
        "`beta` is a prior on chances, and has no effect on counts\nhint: use `likelihood=bernoulli`, or leave it out"
    )]
    BetaUnused,
    /// There is nothing to fit.
    #[error("the network has no tie of positive weight\nhint: check the weights and the time range")]
    NoTies,
    /// The input is past a limit.
    #[error(
        "the input has {count:.1e} {what}, and the Bayesian model takes at most {limit:.1e}\nhint: {hint}"
    )]
    TooLarge {
        /// What there are too many of.
        what: &'static str,
        /// How many.
        count: f64,
        /// The most allowed.
        limit: f64,
        /// What to do.
        hint: &'static str,
    },
    /// The caller asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
