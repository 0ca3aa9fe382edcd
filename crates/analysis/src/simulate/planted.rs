//! The truth, in the indices and times that an analysis of the data reports.

use serde::Serialize;

use crate::sbm::simulate::{Simulation, Truth};

/// One of the data's distinct times.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Moment {
    /// Its place among them.
    pub index: usize,
    /// As it is written.
    pub time: String,
}

/// A planted change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The first time of the new regime.
    #[serde(flatten)]
    pub at: Moment,
    /// Any of activity (both rates scaled alike), connectivity and membership.
    pub kinds: Vec<&'static str>,
    /// The nodes that moved.
    pub nodes: Vec<usize>,
}

/// What an analysis should find.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Planted {
    /// In order. Drift is not among them.
    pub change_points: Vec<Change>,
    /// The outlying snapshots; in a recording, their first rows.
    pub outliers: Vec<Moment>,
    /// In a cohort, the nodes whose community differs between the groups.
    pub group_nodes: Vec<usize>,
    #[serde(skip)]
    moments: Vec<(usize, Moment)>,
    #[serde(skip)]
    labels: Vec<Vec<u32>>,
}

impl Planted {
    /// `moments` pairs times of the data with their snapshots, in order. A cohort may skip snapshots, and
    /// what changed there shows at the next age that was scanned.
    pub(super) fn new(plan: &Simulation, truth: Truth, moments: Vec<(usize, Moment)>) -> Self {
        let change = |pair: &[(usize, Moment)]| {
            let (before, (now, at)) = (pair[0].0, pair[1].clone());
            let passed: Vec<usize> =
                truth.change_points.iter().copied().filter(|t| (before + 1..=now).contains(t)).collect();
            let mut nodes: Vec<usize> = passed.iter().flat_map(|&t| truth.moved(t)).copied().collect();
            nodes.sort_unstable();
            nodes.dedup();
            let kinds: Vec<_> = rate_change(plan.rates(before), plan.rates(now))
                .into_iter()
                .chain((!nodes.is_empty()).then_some("membership"))
                .collect();
            (!kinds.is_empty()).then_some(Change { at, kinds, nodes })
        };
        let outlying = moments.iter().filter(|(t, _)| truth.outliers.contains(t));
        Self {
            change_points: moments.windows(2).filter_map(change).collect(),
            outliers: outlying.map(|(_, moment)| moment.clone()).collect(),
            group_nodes: Vec::new(),
            moments,
            labels: truth.labels,
        }
    }

    /// Each node's community: at every time, or in a recording at the start of every stretch. For a cohort
    /// these are the communities of the first group as a whole.
    pub fn communities(&self) -> impl Iterator<Item = (&str, &[u32])> {
        self.moments.iter().map(|(t, moment)| (moment.time.as_str(), &self.labels[*t][..]))
    }
}

fn rate_change(before: (f64, f64), after: (f64, f64)) -> Option<&'static str> {
    /// Scaling both rates leaves their ratio the same up to rounding.
    const TOLERANCE: f64 = 1e-12;
    let (left, right) = (before.0 * after.1, before.1 * after.0);
    (before != after).then_some(if (left - right).abs() <= TOLERANCE * left {
        "activity"
    } else {
        "connectivity"
    })
}
