//! Whether groups of networks differ: in which kind, at which nodes and pairs, and in which blocks.

mod blocks;
mod groups;
mod nodes;
mod pairs;

use blockshift_embedding::{Kind, NullModel, PermutationDesign};
use blockshift_network::Series;
use blockshift_resample::{Run, TestOptions, members};
use blockshift_twosample::KindTest;
use serde::{Deserialize, Serialize};

use crate::DiagnosticError;
use crate::fingerprint::{self, Fingerprint};
pub use crate::quantities::MOST_PAIRED_NODES;
pub use blocks::Block;
pub use groups::Group;
use groups::Groups;
pub use nodes::DifferingNode;
pub use pairs::DifferingPair;

/// The options of [`compare`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct CompareOptions {
    /// The number of communities [default: chosen from the data]
    #[cfg_attr(feature = "clap", arg(short))]
    pub k: Option<usize>,
    /// Look only for these kinds of difference [default: all]
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_delimiter = ','))]
    pub kinds: Vec<Kind>,
    /// The level and the number of permutations.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub test: TestOptions,
}

/// What [`compare`] found.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupComparison {
    /// Do the groups differ at all?
    pub p_value: f64,
    /// The groups, in the order of every list that has one entry for each.
    pub groups: Vec<Group>,
    /// Whether subjects are in several groups, and so compared with themselves.
    pub paired: bool,
    /// The kinds in which the groups differ.
    pub kinds: Vec<Kind>,
    /// The test of each kind; none unless the groups differ.
    pub tests: Vec<KindTest>,
    /// The nodes that differ, by kind and then strongest first.
    pub nodes: Vec<DifferingNode>,
    /// The pairs that differ, strongest first; none unless the groups differ.
    pub pairs: Vec<DifferingPair>,
    /// Every pair of communities, the strongest evidence first.
    pub blocks: Vec<Block>,
    /// The names in each community of all groups together.
    pub communities: Vec<Vec<String>>,
    /// What each of those is called: the name of the user's group, or else its number.
    pub community_names: Vec<String>,
    /// How well people can be told apart, if any was scanned twice.
    pub fingerprint: Option<Fingerprint>,
    /// The permutations that were scored.
    pub resamples: usize,
}

/// Compares the groups in a series' layout. Subjects are permuted whole, or within themselves if they are in
/// several groups; strata restrict the permutations, and covariates are removed first.
pub fn compare(
    series: &Series,
    options: &CompareOptions,
    run: &Run,
) -> Result<GroupComparison, DiagnosticError> {
    let CompareOptions { k, test, .. } = *options;
    test.check()?;
    let group = series.layout().group.as_ref().ok_or(DiagnosticError::NoGroups)?;
    NullModel::check(series, k)?;
    let design = PermutationDesign::of_groups(series.layout(), group);
    let groups = Groups::new(&design, group, test.level)?;
    let model = NullModel::fit(series, design, k)?;
    let distribution = groups.samples(&model).test(&options.kinds, &test, run)?;
    let p_value = distribution.p_value();
    let ((tests, nodes), pairs) = if p_value <= test.level {
        let pairs = pairs::differing(&model, &groups, p_value, test.level, &run.child("pairs"));
        (nodes::explain(&model, &groups, &options.kinds, &test, run)?, pairs)
    } else {
        Default::default()
    };
    let names =
        |nodes: &Vec<usize>| nodes.iter().map(|&node| series.nodes().labels()[node].clone()).collect();
    Ok(GroupComparison {
        p_value,
        groups: groups.describe(series.layout()),
        paired: series
            .layout()
            .subject
            .as_ref()
            .is_some_and(|who| members(&who.codes).len() < model.design().whole().length()),
        kinds: tests.iter().filter(|test| test.significant).map(|test| test.kind).collect(),
        nodes,
        tests,
        pairs,
        blocks: blocks::compare(&model, &groups, &run.child("blocks")),
        community_names: (0..model.k() as u32).map(|id| series.nodes().community_name(id)).collect(),
        communities: members(model.communities()).iter().map(names).collect(),
        fingerprint: fingerprint::measure(series, &test, &run.child("fingerprint"))?,
        resamples: distribution.draws(),
    })
}
