//! Snapshots that are unlike their neighbours on both sides.

mod eigen;
mod metric;
mod reference;

use blockshift_embedding::{NullModel, PermutationDesign};
use blockshift_measure::{Difference, Sides, differences};
use blockshift_network::{Layout, Sampling};
use blockshift_resample::{OptionError, Run, TestOptions, members, student_tail};
use serde::{Deserialize, Serialize};

use crate::DiagnosticError;
use eigen::EigenMetric;
use metric::{LikelihoodMetric, Metric, ScanMetric};
pub use reference::LEAST_SNAPSHOTS;
use reference::Reference;

/// If more than one snapshot in this many stands out, that is how the series behaves.
const RARITY: usize = 5;
/// More than this many unusual snapshots in a row are a regime, which the search for changes finds.
const LONGEST_RUN: usize = 2;

/// How far a snapshot is from others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Distance {
    /// Between residuals from the pooled block model; sees every kind of difference
    #[default]
    Scan,
    /// Between leading eigenvectors; sees membership
    Eigen,
    /// The gain in log-likelihood from a block model of its own; sees membership and rates
    Likelihood,
}

/// The options of [`find`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct OutlierOptions {
    /// How far a snapshot is from others
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub distance: Distance,
    /// The chance that any outlier is reported when there is none
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().level))]
    pub level: f64,
}

impl Default for OutlierOptions {
    fn default() -> Self {
        Self { distance: Distance::default(), level: TestOptions::default().level }
    }
}

impl OutlierOptions {
    /// Fails unless the level is a probability.
    pub fn check(&self) -> Result<(), OptionError> {
        if self.level > 0.0 && self.level < 1.0 { Ok(()) } else { Err(OptionError::Level(self.level)) }
    }
}

/// A snapshot unlike its neighbours.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outlier {
    /// The index of its time.
    pub index: usize,
    /// That time's label.
    pub time: String,
    /// Whose scan it is, in a cohort.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// Allows for having looked at every snapshot.
    pub p_value: f64,
    /// How it differs from the usual, which is "before".
    pub measured: Difference,
    /// Its place among the [`networks`], which as a rule are the series' units.
    #[serde(skip)]
    pub unit: usize,
}

/// How unusual one snapshot is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OutlierScore {
    /// The index of its time.
    pub index: usize,
    /// That time's label.
    pub time: String,
    /// Liu's β: the distance to the mean of the others. The scan takes the 40 or so nearest in time.
    pub beta: f64,
    /// β in standard deviations from its mean.
    pub z_score: f64,
    /// Robust standard deviations from the neighbours it is most like. This is what decides.
    pub score: f64,
}

/// What [`find`] found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outliers {
    /// The outliers, in time order.
    pub outliers: Vec<Outlier>,
    /// Whether over a fifth of the snapshots stand out. They are then part of the series, and not listed.
    pub recurring: bool,
    /// Every network, in time order.
    pub standings: Vec<OutlierScore>,
    /// Grubbs' statistic: the largest Z-score.
    pub grubbs: f64,
}

impl Outliers {
    /// The one-sided p-value of Grubbs' test, as published. It takes the distances as independent and
    /// normal, which they are not, so it is for comparison and decides nothing.
    pub fn grubbs_p_value(&self) -> f64 {
        let count = self.standings.len() as f64;
        let share = (count * (self.grubbs / (count - 1.0)).powi(2)).min(1.0);
        (count * student_tail(((count - 2.0) * share / (1.0 - share)).sqrt(), count - 2.0)).min(1.0)
    }
}

/// Finds the outliers of a series. Snapshots are compared within their stratum or phase, and each by itself
/// whoever the subjects are.
pub fn find(model: &NullModel, options: &OutlierOptions, run: &Run) -> Result<Outliers, DiagnosticError> {
    options.check()?;
    let networks = networks(model.series().layout(), options.distance);
    let layout = &model.series().layout().select(&Vec::from_iter(networks.iter().map(|units| units[0])));
    let period = model.design().period();
    let design = &PermutationDesign::of_units(layout).with_period(period)?;
    let by_unit = PermutationDesign::of_units(model.series().layout()).with_period(period)?;
    let (model, units) = (&model.for_selection(model.series().clone(), by_unit), 0..networks.len());
    let chains = members(&design.within(design.whole()).iter().map(|unit| unit.stratum).collect::<Vec<_>>());
    let metric: Box<dyn Metric> = match options.distance {
        Distance::Scan => Box::new(ScanMetric::new(model, &chains, run)?),
        Distance::Eigen => Box::new(EigenMetric::new(model, &networks, run)?),
        Distance::Likelihood => Box::new(LikelihoodMetric::new(model, run)?),
    };
    let tests = Reference::new(&*metric, &chains).test(run)?;
    let mut flagged: Vec<usize> =
        units.clone().filter(|&unit| tests[unit].p_value <= options.level).collect();
    flagged = without_regimes(&flagged, design);
    let recurring = flagged.len() > (units.len() / RARITY).max(LONGEST_RUN);
    let time = |unit: usize| layout.time(unit).label.clone();
    flagged.retain(|_| !recurring);
    let sides = |&unit: &usize| {
        let [before, after] = Sides::against_usual(layout, unit, period, &flagged).both().map(|side| {
            let mut units = Vec::from_iter(side.iter().flat_map(|&own| networks[own].iter().copied()));
            units.sort_unstable();
            units
        });
        Sides { before, after }
    };
    let sides: Vec<Sides> = flagged.iter().map(sides).collect();
    let outlier = |(&unit, measured): (&usize, Difference)| Outlier {
        measured,
        index: layout.time_of[unit] as usize,
        time: time(unit),
        subject: (layout.subject.as_ref().filter(|_| networks[unit].len() == 1))
            .map(|who| who.levels[who.codes[unit] as usize].clone()),
        p_value: tests[unit].p_value,
        unit,
    };
    let betas = metric.betas();
    let z_scores = z_scores(betas);
    let standing = |unit: usize| OutlierScore {
        index: layout.time_of[unit] as usize,
        time: time(unit),
        beta: betas[unit],
        z_score: z_scores[unit],
        score: tests[unit].score,
    };
    Ok(Outliers {
        outliers: flagged.iter().zip(differences(model.series(), &sides)).map(outlier).collect(),
        recurring,
        standings: units.clone().map(standing).collect(),
        grubbs: z_scores.iter().copied().fold(0.0, f64::max),
    })
}

/// The units of each network that is judged, in time order. A batch of replicates is too small to have eigenvectors
/// of its own, so that distance takes all of a time's batches, within each stratum.
pub fn networks(layout: &Layout, distance: Distance) -> Vec<Vec<usize>> {
    let is_by_time = distance == Distance::Eigen && layout.sampling == Sampling::Replicates;
    let key = |unit: usize| match is_by_time {
        true => (layout.time_of[unit] as usize, layout.stratum.as_ref().map(|stratum| stratum.codes[unit])),
        false => (unit, None),
    };
    members(&Vec::from_iter((0..layout.time_of.len()).map(key)))
}

fn without_regimes(flagged: &[usize], design: &PermutationDesign) -> Vec<usize> {
    let runs = flagged.chunk_by(|&a, &b| design.is_regular() && a + 1 == b);
    runs.filter(|run| run.len() <= LONGEST_RUN).flatten().copied().collect()
}

fn z_scores(values: &[f64]) -> Vec<f64> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let spread = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    values.iter().map(|value| if spread > 1e-6 * mean { (value - mean) / spread } else { 0.0 }).collect()
}
