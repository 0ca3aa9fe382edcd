//! The mean weight between two communities, group by group.

use blockshift_embedding::NullModel;
use blockshift_resample::Run;
use blockshift_twosample::Evidence;
use serde::{Deserialize, Serialize};

use super::groups::Groups;
use crate::quantities::{self, Quantities};

/// A pair of the pooled network's communities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// The two communities; in a directed network, the sender's first.
    pub communities: [usize; 2],
    /// The mean weight of a pair of nodes in each group, as observed.
    pub rates: Vec<f64>,
    /// Do the rates differ, given strata and covariates? Adjusted for the false discovery rate over blocks.
    pub p_value: f64,
}

/// Every block, the strongest evidence first.
pub(super) fn compare(model: &NullModel, groups: &Groups, run: &Run) -> Vec<Block> {
    let Quantities { keys, values: rates } = quantities::blocks(model, &groups.segment);
    let block = |(block, evidence): (usize, Evidence)| Block {
        communities: keys[block],
        rates: groups.means(rates.row(block)),
        p_value: evidence.p_value,
    };
    let evidence = groups.samples(model).test_means(rates.as_ref(), 1.0, run);
    let mut blocks: Vec<Block> = evidence.into_iter().enumerate().map(block).collect();
    blocks.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    blocks
}
