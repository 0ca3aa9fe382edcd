//! People of different ages, each with a network of their own, scanned once or more.

use blockshift_resample::{Cancelled, Run};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::check::in_range;
use super::signals::Factors;
use super::{Signals, Simulation, SimulationError, Truth};

/// Ages are whole hundredths of a snapshot, so that they can be written exactly.
pub const TICKS: usize = 100;
/// The time between two visits, in ticks.
const REVISIT: usize = 30;
/// The standard deviation of the log of head motion at one age.
const MOTION_SPREAD: f64 = 0.4;

/// Who is scanned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Cohort {
    /// The number of people
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().subjects))]
    pub subjects: usize,
    /// Each is scanned from once to this many times
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().visits))]
    pub visits: usize,
    /// The share of nodes for which each person draws a community of their own
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().individuality))]
    pub individuality: f64,
    /// This many nodes are in another community in the second of the two groups
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT", default_value_t = Self::default().group_moves))]
    pub group_moves: usize,
    /// The variance that a unit of head motion adds to all nodes at once; the young move more
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().motion_effect))]
    pub motion_effect: f64,
}

impl Default for Cohort {
    fn default() -> Self {
        Self { subjects: 60, visits: 3, individuality: 0.15, group_moves: 0, motion_effect: 0.0 }
    }
}

/// One visit of one person.
#[derive(Debug, Clone, PartialEq)]
pub struct Scan {
    /// Who, counted from 0.
    pub subject: usize,
    /// Which of their visits, counted from 0.
    pub visit: usize,
    /// 0 or 1.
    pub group: usize,
    /// The age, in [`TICKS`] to a snapshot.
    pub age: usize,
    /// Head motion: about 1 in the youngest, and 1/e in the oldest.
    pub motion: f64,
    /// The rows, one after another.
    pub values: Vec<f32>,
}

/// A simulated cohort.
#[derive(Debug, Clone, PartialEq)]
pub struct Scans {
    /// By subject, then visit.
    pub scans: Vec<Scan>,
    /// The communities of the first group as a whole; a snapshot is a band of ages.
    pub truth: Truth,
    /// The nodes whose community differs in the second group.
    pub group_nodes: Vec<usize>,
}

impl Simulation {
    /// Draws scans at ages spread evenly over the snapshots.
    pub fn scan(&self, cohort: Cohort, signals: Signals, run: &Run) -> Result<Scans, SimulationError> {
        in_range("`subjects`", cohort.subjects as f64, 1.0..=1e5)?;
        in_range("`visits`", cohort.visits as f64, 1.0..=100.0)?;
        self.check_signals(signals, cohort.subjects * cohort.visits)?;
        SimulationError::unless_unused("a cohort", [("`outliers`", !self.outliers.is_empty())])?;
        in_range("`individuality`", cohort.individuality, 0.0..=1.0)?;
        in_range(
            "`group_moves`",
            cohort.group_moves as f64,
            0.0..=if self.k > 1 { self.nodes as f64 } else { 0.0 },
        )?;
        in_range("`motion_effect`", cohort.motion_effect, 0.0..=100.0)?;

        let rng = &mut run.seed.child("groups").generator(0);
        let mut group_nodes = rand::seq::index::sample(rng, self.nodes, cohort.group_moves).into_vec();
        group_nodes.sort_unstable();
        let mut all = Scans { scans: Vec::new(), truth: Truth::draw(self, run.seed), group_nodes };
        let visits = (0..cohort.subjects).into_par_iter().map(|subject| {
            run.report("simulating", subject as u64, cohort.subjects as u64)?;
            Ok(self.visits(subject, cohort, signals, &all, run))
        });
        all.scans = visits.collect::<Result<Vec<_>, Cancelled>>()?.into_iter().flatten().collect();
        Ok(all)
    }

    fn visits(
        &self,
        subject: usize,
        cohort: Cohort,
        signals: Signals,
        planted: &Scans,
        run: &Run,
    ) -> Vec<Scan> {
        let seed = run.seed.child("subjects").nth(subject as u64);
        let (rng, k, group, span) =
            (&mut seed.generator(0), self.k as u32, subject % 2, self.snapshots * TICKS);
        let own: Vec<Option<u32>> = (0..self.nodes)
            .map(|_| rng.random_bool(cohort.individuality).then(|| rng.random_range(0..k)))
            .collect();
        let ages =
            (rng.random_range(0..span)..span).step_by(REVISIT).take(rng.random_range(1..=cohort.visits));
        let scan = |(visit, age): (usize, usize)| {
            let mut labels = planted.truth.labels[age / TICKS].clone();
            planted.group_nodes.iter().for_each(|&node| labels[node] = (labels[node] + group as u32) % k);
            labels.iter_mut().zip(&own).for_each(|(label, own)| *label = own.unwrap_or(*label));

            let motion =
                (MOTION_SPREAD * rng.sample::<f64, _>(StandardNormal) - age as f64 / span as f64).exp();
            let with_artefact = |rate: f64| 1.0 - (1.0 - rate) / (1.0 + cohort.motion_effect * motion);
            let rates = <[f64; 2]>::from(self.rates(age / TICKS)).map(with_artefact);
            let values =
                Factors::new(self, signals, seed.generator(1 + visit as u64)).rows(&labels, rates.into());
            Scan { subject, visit, group, age, motion, values }
        };
        ages.enumerate().map(scan).collect()
    }
}
