//! The pairs of nodes whose weight differs between groups.

use blockshift_embedding::NullModel;
use blockshift_resample::Run;
use blockshift_twosample::Evidence;
use serde::{Deserialize, Serialize};

use super::groups::Groups;
use crate::quantities::{self, Quantities};

/// A pair whose mean weight differs between the groups.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DifferingPair {
    /// One node; in a directed network, the sender.
    pub source: String,
    /// The other.
    pub target: String,
    /// Its mean weight in each group, as observed.
    pub means: Vec<f64>,
    /// The group in which that is highest.
    pub highest: String,
    /// The highest mean less the lowest.
    pub difference: f64,
    /// Adjusted for the false discovery rate over pairs. None is surer than the groups' difference itself.
    pub p_value: f64,
}

/// The pairs that differ at the `level`, strongest first, given the p-value of the `overall` test.
pub(super) fn differing(
    model: &NullModel,
    groups: &Groups,
    overall: f64,
    level: f64,
    run: &Run,
) -> Vec<DifferingPair> {
    let Quantities { keys, values: weights } = quantities::pairs(model, &groups.segment);
    let evidence = groups.samples(model).test_means(weights.as_ref(), level, run);
    let mut found: Vec<(usize, Evidence)> =
        evidence.into_iter().enumerate().filter(|(_, own)| own.p_value <= level).collect();
    found.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let describe = |(pair, evidence): (usize, Evidence)| {
        let [source, target] = keys[pair].map(|node| model.series().nodes().labels()[node].clone());
        let means = groups.means(weights.row(pair));
        let highest = (0..means.len()).max_by(|&a, &b| means[a].total_cmp(&means[b])).unwrap_or(0);
        let difference = means[highest] - means.iter().copied().fold(f64::MAX, f64::min);
        let (highest, p_value) = (groups.names[highest].clone(), evidence.p_value.max(overall));
        DifferingPair { source, target, means, highest, difference, p_value }
    };
    found.into_iter().map(describe).collect()
}
