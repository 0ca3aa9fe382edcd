//! Single nodes' own jumps, each at its own time.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dependence::{PartJump, Whole};
use crate::design::{BinnedSegment, TimeBin, TooManyBins};
use crate::embedding::Kind;
use crate::linalg::Split;
use crate::measure::{Direction, Histories};
use crate::search::Search;

/// A longer series is pooled into about so many bins, and each jump is then placed among the snapshots.
const MOST_BINS: usize = 128;
/// Only so many nodes, those that vary most, are tested. The level still allows for all.
const MOST_TESTED: usize = 1024;

/// A jump in one node's strength.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeEvent {
    /// The node's label, or else its name.
    pub name: String,
    /// The index of the first time after the jump.
    pub index: usize,
    /// The label of that time.
    pub time: String,
    /// Whether it is in what the node sends or receives; none if the network is undirected.
    pub direction: Option<Direction>,
    /// The node's mean strength in a snapshot before.
    pub before: f64,
    /// The same after.
    pub after: f64,
    /// The indices of the first and last time of those two sides.
    pub times: [[usize; 2]; 2],
    /// The node's strength at every time, where that was analysed.
    #[serde(skip)]
    pub strengths: Vec<(usize, f64)>,
}

impl NodeEvent {
    /// How far it moves the network's rooted strengths.
    fn importance(&self) -> f64 {
        (self.after.sqrt() - self.before.sqrt()).abs()
    }
}

/// The most important come first. They are sought among snapshots of ties, unless the search was told what to look for.
pub(super) fn find(search: &Search) -> Result<Vec<NodeEvent>, TooManyBins> {
    let (series, design, options) = (search.model.series(), search.model.design(), &search.options);
    let is_sought = search.detection.given.is_empty()
        && (options.kinds.is_empty() || options.kinds.contains(&Kind::Activity));
    if !is_sought || !design.is_regular() || series.is_low_rank() {
        return Ok(Vec::new());
    }
    let (whole, histories) = (design.whole(), Histories::new(series));
    let all = BinnedSegment::in_windows(design, whole, whole.length().div_ceil(MOST_BINS))?;
    let volume = |bin: &TimeBin| bin.mean(|unit| histories.volumes[unit]);
    let filled = all.bins().iter().filter(|bin| volume(bin) > 0.0).cloned().collect();
    let segment = BinnedSegment::from_bins(design, filled, all.width())?;
    let (bins, roles) = (segment.bins(), histories.by_variation(segment.bins()));
    let strengths = histories.of(&roles[..roles.len().min(MOST_TESTED)]);
    let binned = |own: &Vec<f64>| bins.iter().map(|bin| bin.mean(|unit| own[unit])).collect();
    let totals = Vec::from_iter(bins.iter().map(volume));
    let shares =
        Whole { totals: &totals, gaps: segment.gaps(), quantum: histories.quantum() / all.width() as f64 };
    let jumps =
        shares.jumps(&Vec::from_iter(strengths.iter().map(binned)), options.test.level / roles.len() as f64);
    let time = |unit: usize| series.layout().time_of[unit] as usize;
    let event = |PartJump { part, at, width }: PartJump| {
        let (own, (node, direction)) = (&strengths[part], roles[part]);
        let start = |bin: usize| segment.start_of(bin).0;
        let windows = start(at - width)..start(at + width);
        let cut = place(own, &histories.volumes, &windows, start(at - 1)..=start(at + 1));
        let reach = windows.len() / 2;
        let sides = [cut.saturating_sub(reach)..cut, cut..own.len().min(cut + reach)];
        let [before, after] =
            sides.clone().map(|side| own[side.clone()].iter().sum::<f64>() / side.len() as f64);
        NodeEvent {
            name: series.nodes().labels()[node].clone(),
            index: time(cut),
            time: series.layout().time(cut).label.clone(),
            direction,
            before,
            after,
            times: sides.map(|side| [time(side.start), time(side.end - 1)]),
            strengths: (0..own.len()).map(|unit| (time(unit), own[unit])).collect(),
        }
    };
    let mut events = Vec::from_iter(jumps.into_iter().map(event));
    events.sort_by(|a, b| b.importance().total_cmp(&a.importance()));
    Ok(events)
}

/// The likeliest of some `cuts` for a step in a node's share of the volume, if its strengths are Poisson.
fn place(own: &[f64], volumes: &[f64], within: &Range<usize>, cuts: impl Iterator<Item = usize>) -> usize {
    let log_likelihood = |run: Range<usize>| {
        let [strength, volume] = [own, volumes].map(|values| values[run.clone()].iter().sum::<f64>());
        if strength > 0.0 { strength * (strength / volume).ln() } else { 0.0 }
    };
    let inside = cuts.filter(|&cut| within.start < cut && cut < within.end);
    Split::best(within.clone(), inside, log_likelihood).expect("a jump has a bin on each side").cuts[0]
}
