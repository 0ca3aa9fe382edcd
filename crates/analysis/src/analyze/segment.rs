//! What the series is like between two changes.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::diagnostics::trend::{self, Trend, TrendOptions};
use crate::embedding::{NullModel, Span};
use crate::measure::{Pace, states};
use crate::pisces::{Tracks, track};
use crate::resample::Cancelled;
use crate::sbm::fit::{Blocks, block_rates, fit_near};
use crate::search::{AnalyzeError, Search};
use crate::strength::strengths;
use crate::{Run, Series};

const BEST_KNOWN: usize = 5;

/// Communities and the rates between them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BlockModel {
    /// The communities' ids, which mean the same in every segment.
    pub communities: Vec<u32>,
    /// The number of nodes in each.
    pub sizes: Vec<usize>,
    /// The best-known members of each, the strongest first.
    pub members: Vec<Vec<String>>,
    /// The mean weight of a pair in one snapshot, from each community (rows) to each.
    pub rates: Vec<Vec<f64>>,
}

/// A stretch without a change.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Segment {
    /// The index of its first snapshot.
    pub start: usize,
    /// One past the index of its last.
    pub end: usize,
    /// The test for drift within it; none if it is too short.
    pub trend: Option<Trend>,
    /// How fast its pattern of ties turns over.
    pub pace: Option<Pace>,
    /// Its block model.
    pub model: BlockModel,
    /// Each node's community; none where the node is absent throughout.
    pub labels: Vec<Option<u32>>,
    /// An earlier segment that it is much more like than the one just before it.
    pub returns_to: Option<usize>,
    /// Segments that are alike share a state. States are numbered as they appear.
    pub state: usize,
    /// Its positions in the design without outliers.
    #[serde(skip)]
    pub(super) span: Span,
}

impl Segment {
    pub(super) fn describe_all(
        Search { model, options, variation, detection, .. }: &Search,
        stretches: &[Span],
        labels: Vec<Vec<Option<u32>>>,
        run: &Run,
    ) -> Result<Vec<Self>, AnalyzeError> {
        let (design, changes) = (model.design(), &detection.change_points);
        let trend_options = TrendOptions { test: options.test, ..TrendOptions::default() };
        let bounds: Vec<usize> = [0]
            .into_iter()
            .chain(changes.iter().map(|change| change.index))
            .chain([design.start_time(design.whole().end).0])
            .collect();
        let returns = variation.returns(&Vec::from_iter(bounds.windows(2).map(|ends| ends[0]..ends[1])));
        let states = states(&returns);
        let describe = |(number, labels): (usize, Vec<Option<u32>>)| {
            let (span, start, end) = (stretches[number], bounds[number], bounds[number + 1]);
            Ok(Self {
                start,
                end,
                pace: variation.pace(start..end),
                state: states[number],
                trend: trend::test(model, span, &trend_options, &run.child("trend").nth(number as u64))?,
                model: BlockModel::new(model.series(), &design.units(span), &labels),
                labels,
                returns_to: returns[number],
                span,
            })
        };
        Vec::from_par_iter(labels.into_par_iter().enumerate().map(describe)).into_iter().collect()
    }
}

impl BlockModel {
    fn new(series: &Series, units: &[usize], labels: &[Option<u32>]) -> Self {
        let mut sizes = BTreeMap::<u32, usize>::new();
        labels.iter().flatten().for_each(|&community| *sizes.entry(community).or_default() += 1);
        let (communities, sizes): (Vec<u32>, Vec<usize>) = sizes.into_iter().unzip();
        // Absent nodes get a block of their own, so that they do not dilute the rates.
        let place = |label: &Option<u32>| {
            label.and_then(|id| communities.binary_search(&id).ok()).unwrap_or(communities.len()) as u32
        };
        let rates = block_rates(series, units, &labels.iter().map(place).collect::<Vec<_>>());
        let row = |from: usize| (0..communities.len()).map(|to| rates[(from, to)]).collect();
        let strength = &strengths(series, &[units.to_vec()])[0];
        let mut ranking = Vec::from_iter(0..labels.len());
        ranking.sort_by(|&a, &b| strength[b].total_cmp(&strength[a]));
        let best_known = |&id: &u32| {
            let members = ranking.iter().filter(|&&node| labels[node] == Some(id)).take(BEST_KNOWN);
            members.map(|&node| series.nodes().labels()[node].clone()).collect()
        };
        Self {
            members: communities.iter().map(best_known).collect(),
            rates: (0..communities.len()).map(row).collect(),
            communities,
            sizes,
        }
    }
}

/// The user's groups, or else each stretch's own communities, with `k` of them or as many as it shows.
pub(super) fn communities(
    model: &NullModel,
    stretches: &[Span],
    k: Option<usize>,
    run: &Run,
) -> Result<Tracks, Cancelled> {
    let (series, groups) = (model.series(), model.series().nodes().groups());
    let partition = |(done, &span): (usize, &Span)| {
        run.report("fitting segments", done as u64, stretches.len() as u64)?;
        let units = model.design().units(span);
        let fit = || fit_near(series, &units, Blocks::given_or_at_least(k, 1), model.communities()).labels;
        let labels = groups.map_or_else(fit, |groups| groups.codes.clone());
        Ok(labels
            .into_iter()
            .zip(series.presence(&units))
            .map(|(label, present)| present.then_some(label))
            .collect())
    };
    let labels: Vec<Vec<Option<u32>>> =
        stretches.par_iter().enumerate().map(partition).collect::<Result<_, _>>()?;
    Ok(if groups.is_some() { Tracks { labels, ..Tracks::default() } } else { track(&labels) })
}
