//! From observations that have been cut into units to their networks.

use blockshift_network::correlation::factor;
use blockshift_network::{Layout, Nodes, Series, Snapshot};
use faer::Mat;
use rayon::prelude::*;

use super::signals::Signals;
use crate::error::{ErrorKind, ReadError, Result, some_of};
use crate::{Account, ReadOptions, limits};

/// Observations that have been cut into units.
pub struct Cut {
    pub nodes: Nodes,
    /// Each node's, before anything was removed from it.
    pub variances: Vec<f64>,
    pub layout: Layout,
    pub factors: Vec<Mat<f32>>,
}

impl Cut {
    /// The networks of units that follow each other in the signals, and have these sizes.
    pub fn new(
        signals: Signals,
        sizes: impl IntoIterator<Item = usize>,
        layout: Layout,
        options: &ReadOptions,
    ) -> Self {
        let mut rows = signals.values.chunks(signals.nodes.len());
        let units: Vec<Vec<&[f64]>> =
            sizes.into_iter().map(|size| rows.by_ref().take(size).collect()).collect();
        let factors = units.par_iter().map(|unit| factor(unit, options.weights.correlation)).collect();
        Self { nodes: signals.nodes, variances: signals.variances, layout, factors }
    }
}

pub fn too_few(observations: usize, times: usize) -> ReadError {
    ErrorKind::Malformed.error(
        format!("{observations} observations at {times} times are too few for a network"),
        "widen `bin`, `from` and `to`, or add `transpose` if nodes are in rows",
    )
}

pub fn drop_unused_times(layout: &mut Layout, account: &mut Account) {
    let mut used = layout.time_of.clone();
    used.dedup();
    let times = (0..).zip(std::mem::take(&mut layout.times));
    let (kept, dropped): (Vec<_>, Vec<_>) = times.partition(|(index, _)| used.binary_search(index).is_ok());
    if !dropped.is_empty() {
        let labels = some_of(dropped.iter().map(|(_, time)| &time.label));
        account.note(format!("Times with too few observations were left out: {labels}."));
    }
    layout.times = kept.into_iter().map(|(_, time)| time).collect();
    layout.time_of.iter_mut().for_each(|time| *time = used.partition_point(|other| other < time) as u32);
}

/// The series of these factors, with its weights transformed as the options ask.
pub fn correlation_series(
    nodes: Nodes,
    factors: Vec<Mat<f32>>,
    layout: Layout,
    options: &ReadOptions,
) -> Result<Series> {
    if options.weights.changes_weights() {
        limits::IMPLIED_CELLS.product(&[factors.len(), nodes.len(), nodes.len()])?;
    }
    let unit = |factor| match options.weights.snapshot(factor) {
        Snapshot::Dense(weights) if options.binary => {
            Snapshot::Dense(Mat::from_fn(nodes.len(), nodes.len(), |i, j| f32::from(weights[(i, j)] != 0.0)))
        }
        other => other,
    };
    let units = factors.into_par_iter().map(unit).collect();
    Ok(Series::new(nodes, units, layout, false)?)
}
