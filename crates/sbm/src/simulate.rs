//! Series whose truth is known.
//!
//! ```
//! use blockshift_resample::Run;
//! use blockshift_sbm::simulate::Simulation;
//!
//! let planted = Simulation::default().nodes(100).snapshots(12).moves(6, 10).outlier(2);
//! let (series, truth) = planted.draw(&Run::seeded(1))?;
//! assert_eq!(series.unit_count(), 12);
//! assert_eq!((truth.change_points, truth.outliers), (vec![6], vec![2]));
//! # Ok::<(), blockshift_sbm::simulate::SimulationError>(())
//! ```

mod check;
mod cohort;
mod edges;
mod options;
mod signals;
#[cfg(test)]
mod tests;
mod truth;

use std::sync::atomic::{AtomicU64, Ordering};

use blockshift_network::{Layout, Nodes, Series, Snapshot, Time};
use blockshift_resample::{Cancelled, Run, Seed};
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;

pub use check::SimulationError;
pub use cohort::{Cohort, Scan, Scans, TICKS};
use edges::Model;
pub use edges::{Member, for_each_tie};
pub use options::{At, Simulation};
pub use signals::Signals;
pub use truth::Truth;

impl Simulation {
    /// Draws the series, in time linear in its nodes and edges.
    pub fn draw(&self, run: &Run) -> Result<(Series, Truth), SimulationError> {
        self.draw_timed(|t| Time { label: t.to_string(), position: t as f64 }, run)
    }

    /// The same, with each snapshot at the `time` of its index.
    pub fn draw_timed(
        &self,
        time: impl Fn(usize) -> Time,
        run: &Run,
    ) -> Result<(Series, Truth), SimulationError> {
        self.check()?;
        self.check_rates()?;
        let truth = Truth::draw(self, run.seed);
        let activity = self.node_activity(run.seed.child("activity"));
        let done = AtomicU64::new(0);
        let draw_one = |t: usize| {
            let (within, between) = self.rates(t);
            let (labels, activity) = (&truth.labels[t], &activity[t.min(activity.len() - 1)]);
            let model =
                Model { labels, activity, within, between, counts: self.counts, directed: self.directed };
            let edges = model.draw(self.k, &mut run.seed.child("edges").generator(t as u64));
            run.report("simulating", done.fetch_add(1, Ordering::Relaxed) + 1, self.snapshots as u64)?;
            Ok(Snapshot::from_edges(edges, self.directed))
        };
        let mut units =
            (0..self.snapshots).into_par_iter().map(draw_one).collect::<Result<Vec<_>, Cancelled>>()?;
        if self.persistence > 0.0 {
            self.let_edges_last(&mut units, run.seed.child("persistence"));
        }
        let layout = Layout::of_times((0..self.snapshots).map(time).collect());
        Ok((Series::new(Nodes::numbered(self.nodes), units, layout, self.directed)?, truth))
    }

    /// The rates within and between communities in snapshot `t`.
    pub fn rates(&self, t: usize) -> (f64, f64) {
        let scale = At::latest(&self.activity_at, t).unwrap_or(1.0);
        let within = At::latest(&self.within_at, t).unwrap_or(self.within);
        let between = At::latest(&self.between_at, t).unwrap_or(self.between);
        (scale * within, scale * between)
    }

    /// Each node's log-normal factor, of mean 1, in each snapshot; one row if it never changes.
    fn node_activity(&self, seed: Seed) -> Vec<Vec<f64>> {
        let normals = |index: u64| -> Vec<f64> {
            seed.generator(index).sample_iter(StandardNormal).take(self.nodes).collect()
        };
        let (own, mut wandering) = (normals(0), normals(1));
        let offset = (self.degree_spread.powi(2) + self.wander.powi(2)) / 2.0;
        let factor = |(own, now): (&f64, &f64)| (self.degree_spread * own + self.wander * now - offset).exp();
        let fresh = (1.0 - self.wander_memory.powi(2)).sqrt();
        let rows = if self.wander > 0.0 { self.snapshots as u64 } else { 1 };
        let row = |t: u64| {
            for (now, shock) in wandering.iter_mut().zip(normals(t + 2)) {
                *now = self.wander_memory * *now + fresh * shock;
            }
            own.iter().zip(&wandering).map(factor).collect()
        };
        (0..rows).map(row).collect()
    }

    /// Lets pairs keep their state from the snapshot before. Outliers stand outside that chain.
    fn let_edges_last(&self, units: &mut [Snapshot], seed: Seed) {
        let ordinary: Vec<usize> = (0..units.len()).filter(|t| !self.outliers.contains(t)).collect();
        for (&before, &now) in ordinary.iter().zip(ordinary.iter().skip(1)) {
            let seed = seed.nth(now as u64);
            units[now] =
                edges::carry_over(&units[before], &units[now], self.persistence, self.directed, seed);
        }
    }
}
