//! The `inspect` job.

use serde::{Deserialize, Serialize};

use crate::input::Input;
use crate::{Outcome, Run};

/// `inspect` has no options of its own.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct InspectOptions {}

/// The size of one unit.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UnitSize {
    /// The index of its time.
    pub index: usize,
    /// Its time's label.
    pub time: String,
    /// The nodes that are present.
    pub nodes: usize,
    /// The pairs with a weight.
    pub edges: u64,
}

/// What `inspect` shows beside the summary.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The node names, in canonical order.
    pub names: Vec<String>,
    /// The size of each unit.
    pub sizes: Vec<UnitSize>,
}

/// Describes an input without analysing it.
pub fn inspect(input: &Input, run: &Run) -> Outcome<InspectOptions, Inspection> {
    let series = &input.series;
    let (layout, directed) = (series.layout(), series.is_directed());
    let sizes = series.units().enumerate().map(|(unit, snapshot)| UnitSize {
        index: layout.time_of[unit] as usize,
        time: layout.time(unit).label.clone(),
        nodes: snapshot.presence(series.node_count(), directed).into_iter().filter(|&here| here).count(),
        edges: series.sums(unit).edges,
    });
    let inspection = Inspection { names: series.nodes().names().to_vec(), sizes: sizes.collect() };
    Outcome::new(input, InspectOptions {}, run, inspection)
}
