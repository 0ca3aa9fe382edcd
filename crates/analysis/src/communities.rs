//! The `communities` job: who belongs together at each time, and how that changes.
//!
//! ```
//! use blockshift::communities::{Options, communities};
//! use blockshift::{Run, sbm::simulate::Simulation};
//!
//! let (series, _) = Simulation::default().snapshots(6).draw(&Run::default())?;
//! let outcome = communities(&series.into(), &Options::default(), &Run::default())?;
//! assert!(outcome.findings.partitions.iter().all(|partition| partition.k == 4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cast;
mod findings;
#[cfg(test)]
mod planted;
#[cfg(test)]
mod tests;
mod truth;

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::mfm::{self, Fit, MfmError, MfmOptions};
use crate::network::Weights;
use crate::pisces::{self, Communities, Numbering, PiscesError, PiscesOptions};
use crate::sbm::dynamic::{self, Dynamic};
use crate::{Outcome, Run, Series};
pub use cast::{Community, Event};
use findings::Found;
pub use findings::{Agreement, Band, Borrowing, Findings, Labels, Partition, Stability};
pub use truth::{Known, TruthError};

/// How communities are found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// dynamic, or pisces for signed weights and correlations, and with the smoothing options
    #[default]
    Auto,
    /// A block model in which each node's community follows a Markov chain
    Dynamic,
    /// Spectral clustering in which each snapshot borrows from its neighbours in time
    Pisces,
    /// Spectral clustering of each snapshot alone
    Spectral,
    /// A Bayesian block model of each snapshot, which also says how sure it is
    Mfm,
}

/// The options of [`communities`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args), group(skip))]
#[serde(default)]
pub struct Options {
    /// How communities are found
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// Find one partition that all the networks share, such as those of a segment or of a population
    #[cfg_attr(feature = "clap", arg(long))]
    pub shared: bool,
    /// K and the smoothing.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub pisces: PiscesOptions,
    /// The Bayesian model and its sampler.
    #[cfg_attr(feature = "clap", command(flatten, next_help_heading = "With --method mfm"))]
    #[serde(flatten)]
    pub mfm: MfmOptions,
}

/// Why no communities were found.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option belongs to another method.
    #[error("`{option}`: this method has no such option\nhint: leave it out, or use `method={method}`")]
    Unused {
        /// Its name.
        option: &'static str,
        /// A method that has it.
        method: &'static str,
    },
    /// Smoothing was asked for with a shared partition.
    #[error(
        "`shared`: one partition for all times leaves nothing to smooth\nhint: leave out `shared`, or the smoothing options"
    )]
    NothingToSmooth,
    /// The dynamic block model was asked for with negative weights.
    #[error(
        "`method=dynamic` needs weights that are not negative\nhint: use `method=pisces`, or leave it out"
    )]
    Signed,
    /// The spectral methods refused.
    #[error(transparent)]
    Pisces(#[from] PiscesError),
    /// The Bayesian method refused.
    #[error(transparent)]
    Mfm(#[from] MfmError),
}

/// Finds the communities of each network of a series, and follows them through time.
pub fn communities(input: &Input, options: &Options, run: &Run) -> Result<Outcome<Options, Findings>, Error> {
    let series = &input.series;
    let options = &options.resolved(series);
    options.check(series)?;
    let all = 0..series.unit_count();
    let frames = if options.shared { vec![all] } else { pisces::frames(series) };
    let findings = match options.method {
        Method::Auto | Method::Dynamic => markov(series, &frames, &options.pisces, run)?,
        Method::Pisces => spectral(series, frames, &options.pisces, run)?,
        Method::Spectral => spectral(series, frames, &options.pisces.smoothing(0.0), run)?,
        Method::Mfm => bayesian(series, &frames, &options.mfm, run)?,
    };
    let findings = if options.shared { findings.for_all_times() } else { findings };
    Ok(Outcome::new(input, options.clone(), run, findings))
}

fn markov(
    series: &Series,
    frames: &[Range<usize>],
    options: &PiscesOptions,
    run: &Run,
) -> Result<Findings, PiscesError> {
    options.check_for(series.node_count())?;
    let networks = pisces::pooled(series, frames)?;
    let Dynamic { members, stability, estimates } = dynamic::communities(&networks, options.k, run)?;
    let found = Found { members, stability, numbering: Numbering::Lasting };
    Ok(Findings { smoothing: Some(estimates.into()), ..Findings::tracked(series, frames, &networks, found) })
}

fn spectral(
    series: &Series,
    frames: Vec<Range<usize>>,
    options: &PiscesOptions,
    run: &Run,
) -> Result<Findings, PiscesError> {
    let Communities { frames, labels, stability, smoothed, .. } =
        pisces::cluster_frames(series, frames, options, run)?;
    let members = labels.iter().map(|labels| pisces::members_of(labels)).collect();
    let found = Found { members, stability, numbering: Numbering::Arbitrary };
    let networks = pisces::pooled(series, &frames)?;
    Ok(Findings { smoothing: Some(smoothed.into()), ..Findings::tracked(series, &frames, &networks, found) })
}

fn bayesian(
    series: &Series,
    frames: &[Range<usize>],
    options: &MfmOptions,
    run: &Run,
) -> Result<Findings, Error> {
    let fit = |units: &Range<usize>| match mfm::fit(
        &series.select(units.clone()),
        options,
        &run.nth(units.start as u64),
    ) {
        Err(MfmError::NoTies) if frames.len() > 1 => Ok(None),
        // An n × n matrix for each time would swamp the result.
        Ok(fit) if frames.len() > 1 => Ok(Some(Fit { co_clustering: None, ..fit })),
        other => other.map(Some),
    };
    let fits: Vec<Option<Fit>> = frames.par_iter().map(fit).collect::<Result<_, _>>()?;
    let members = |fit: &Option<Fit>| {
        fit.iter()
            .flat_map(|fit| fit.nodes.iter().copied().zip(fit.communities.labels.iter().copied()))
            .collect()
    };
    let certainty = |fit: &Option<Fit>| {
        fit.iter().flat_map(|fit| &fit.communities.certainty).map(|&share| share as f32).collect()
    };
    let found = Found {
        members: fits.iter().map(members).collect(),
        stability: fits.iter().map(certainty).collect(),
        numbering: Numbering::Arbitrary,
    };
    let networks = pisces::pooled(series, frames).map_err(PiscesError::from)?;
    let mut findings = Findings::tracked(series, frames, &networks, found);
    for (partition, fit) in findings.partitions.iter_mut().zip(fits) {
        partition.blocks = Some(fit.as_ref().map_or(0, |fit| fit.blocks.count));
        partition.posterior = fit;
    }
    Ok(findings)
}

impl Options {
    /// The same with the method that will run.
    fn resolved(&self, series: &Series) -> Self {
        let method = match self.method {
            Method::Auto
                if series.weights() == Weights::Signed || self.pisces.smoothing != Default::default() =>
            {
                Method::Pisces
            }
            Method::Auto => Method::Dynamic,
            chosen => chosen,
        };
        Self { method, ..self.clone() }
    }

    /// An option that would be ignored is refused, so that nobody reports a setting that had no effect.
    fn check(&self, series: &Series) -> Result<(), Error> {
        if self.method == Method::Dynamic && series.weights() == Weights::Signed {
            return Err(Error::Signed);
        }
        let (smooths, samples) = (self.method == Method::Pisces, self.method == Method::Mfm);
        let (PiscesOptions { k, smoothing }, mfm, usual) = (self.pisces, self.mfm, MfmOptions::default());
        if self.shared && (smoothing.smoothing.is_some() || smoothing.smoothing_window.is_some()) {
            return Err(Error::NothingToSmooth);
        }
        let misplaced = [
            (k.is_some() && samples, "k", "auto"),
            (smoothing.smoothing.is_some() && !smooths, "smoothing", "pisces"),
            (smoothing.smoothing_window.is_some() && !smooths, "smoothing_window", "pisces"),
            (mfm.sweeps != usual.sweeps && !samples, "sweeps", "mfm"),
            (mfm.chains != usual.chains && !samples, "chains", "mfm"),
            (mfm.likelihood != usual.likelihood && !samples, "likelihood", "mfm"),
            (mfm.prior != usual.prior && !samples, "prior", "mfm"),
            (mfm.beta != usual.beta && !samples, "beta", "mfm"),
            (mfm.density != usual.density && !samples, "density", "mfm"),
        ];
        match misplaced.into_iter().find(|&(is_misplaced, ..)| is_misplaced) {
            Some((_, option, method)) => Err(Error::Unused { option, method }),
            None => Ok(()),
        }
    }
}
