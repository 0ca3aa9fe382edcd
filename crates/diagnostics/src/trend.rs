//! Gradual drift: whether there is any, how fast it is, and whether its speed changes.

mod cusum;
mod development;
mod eigen;
mod evidence;
mod quadratic;
mod rate;
mod slopes;

use blockshift_embedding::{BinnedSegment, Component, NullModel, Span};
use blockshift_network::Sampling;
use blockshift_pisces::Smoothing;
use blockshift_resample::{Run, TestOptions};
use serde::{Deserialize, Serialize};

use crate::DiagnosticError;
pub use development::{Curve, Development, Node, Pair, Slope};
use evidence::Evidence;
pub use rate::{Rate, Step};
use slopes::Line;
pub use slopes::{Gap, Lag};

/// Fewer bins have too few orders to give a p-value below 0.05.
pub const LEAST_SNAPSHOTS: usize = 5;

/// How far apart two snapshots are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Distance {
    /// Between residuals from the pooled block model; sees every kind of drift
    #[default]
    Scan,
    /// Liu's φ, between leading eigenvectors; sees membership
    Eigen,
}

/// The options of [`test()`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct TrendOptions {
    /// How far apart two snapshots are; --smoothing implies eigen
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub distance: Distance,
    /// PisCES smoothing of the eigenvectors, which is repeated inside each permutation.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub smoothing: Smoothing,
    /// The level and the number of permutations.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub test: TestOptions,
}

impl TrendOptions {
    /// Fails unless a test can be run with these options.
    pub fn check(&self) -> Result<(), DiagnosticError> {
        self.test.check()?;
        self.smoothing.check()?;
        match self.smoothing {
            Smoothing { smoothing: None, smoothing_window: Some(_) } => Err(DiagnosticError::WindowAlone),
            _ => Ok(()),
        }
    }

    /// The distance that is used. Only eigenvectors can be smoothed.
    pub fn distance(&self) -> Distance {
        if self.smoothing.smoothing.is_some() { Distance::Eigen } else { self.distance }
    }
}

/// What [`test()`] found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trend {
    /// Do snapshots grow further apart with time than their dependence explains?
    pub p_value: f64,
    /// The features with the most evidence, in which the distances are measured. One kind of drift shows in
    /// several components, so this does not name the kind.
    pub features: Component,
    /// The correlation of neighbouring snapshots that was put down to lasting ties, and not to drift.
    pub dependence: f64,
    /// The growth of distance per unit of time.
    pub slope: f64,
    /// That unit, where it is known.
    pub time_unit: Option<String>,
    /// The distance that the fitted line has at a gap of 0, which is noise.
    pub intercept: f64,
    /// Distance against gap.
    pub gaps: Vec<Gap>,
    /// The index of the first time in each of the networks that were compared.
    pub indices: Vec<usize>,
    /// For each of the `gaps`, the distances that it is the mean of.
    pub lags: Vec<Lag>,
    /// For the eigen distance, the eigenvectors that it compares.
    pub distance_k: Option<usize>,
    /// Whether the speed changes. It is only tested if there is drift.
    pub rate: Rate,
    /// The snapshots pooled into one before distances were taken; 1 unless the series is long.
    pub cell_width: usize,
    /// The permutations that were scored.
    pub resamples: usize,
    /// For subjects or samples, what changes with their age. [`test()`] leaves it to [`Development::find`].
    #[serde(flatten)]
    pub development: Option<Development>,
}

impl Trend {
    /// The least-squares p-value of distance on gap, as published. It takes the points as independent,
    /// which they are not, so it is for comparison and decides nothing.
    pub fn least_squares_p_value(&self) -> f64 {
        Line::through(&self.gaps).p_value
    }
}

/// Tests a segment for drift. `None` if it is too short.
pub fn test(
    model: &NullModel,
    span: Span,
    options: &TrendOptions,
    run: &Run,
) -> Result<Option<Trend>, DiagnosticError> {
    options.check()?;
    if span.length() < LEAST_SNAPSHOTS {
        return Ok(None);
    }
    let segment = BinnedSegment::new(model.design(), span)?;
    if segment.bins().len() < LEAST_SNAPSHOTS || segment.cuts().is_empty() {
        return Ok(None);
    }
    let is_by_time =
        options.distance() == Distance::Eigen && model.series().layout().sampling == Sampling::Replicates;
    let networks = if is_by_time { segment.between_cuts(model.design())? } else { segment.clone() };
    if networks.bins().len() < LEAST_SNAPSHOTS {
        return Ok(None);
    }
    let run = run.nth(span.start.0 as u64).nth(span.end.0 as u64);
    let k = (options.distance() == Distance::Eigen)
        .then(|| model.typical_k(&span.split(networks.cuts().iter().map(|cut| cut.position))));
    let Evidence { distribution, features, distances, dependence } = match k {
        None => cusum::test(model, &segment, &options.test, &run)?,
        Some(k) => eigen::test(model, (&segment, &networks), k, options.smoothing, &options.test, &run)?,
    };
    let times = bin_times(model, &networks);
    let gaps = slopes::by_gap(&distances, &times);
    let Line { slope, intercept, .. } = Line::through(&gaps);
    let drifts = distribution.p_value() <= options.test.level;
    let rate = if drifts { Rate::measure(model, &networks, &times, &run)? } else { Rate::NONE };
    Ok(Some(Trend {
        p_value: distribution.p_value(),
        features,
        dependence: dependence.of(Component::Ties).at(1),
        slope,
        time_unit: model.series().layout().time_unit.clone(),
        intercept,
        gaps,
        indices: networks.bins().iter().map(|bin| model.design().at(bin.positions[0]).time.0).collect(),
        lags: slopes::by_lag(&distances),
        distance_k: k,
        rate,
        cell_width: segment.width(),
        resamples: distribution.draws(),
        development: None,
    }))
}

/// Each bin's mean time, counted from the start of the segment.
fn bin_times(model: &NullModel, segment: &BinnedSegment) -> Vec<f64> {
    let position = |unit: usize| model.series().layout().time(unit).position;
    let start = position(segment.bins()[0].units[0]);
    segment.bins().iter().map(|bin| bin.mean(|unit| position(unit) - start)).collect()
}
