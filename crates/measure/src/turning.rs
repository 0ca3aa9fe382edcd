//! Where a series turns: binary segmentation of its variation, pruned like a regression tree.

use std::ops::Range;

use blockshift_design::Span;
use blockshift_linalg::{Split, binary_segmentation};
use serde::{Deserialize, Serialize};

use crate::Variation;

/// A small cut may open the way to a large one, so the tree is grown this many times as far as it is needed.
const OVERGROWTH: usize = 3;
/// Bins on each side of a cut that are looked at in detail to place it.
const FLANK: usize = 3;

/// A time at which the series turns.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Turn {
    /// The index of the first time after it.
    pub index: usize,
    /// The share of all the variation between snapshots that a cut here explains, between its neighbours.
    pub size: f64,
    /// Whether it is larger than noise that is new in each snapshot would give anywhere. Drift can give that too.
    pub beyond_noise: bool,
    /// The time indices from its earlier neighbour up to its later one.
    #[serde(skip)]
    pub within: Range<usize>,
}

impl Variation {
    /// The turns at some `fixed` time indices, and up to `count` further ones given those, largest first.
    ///
    /// A turn's neighbours are the nearest turns on each side that are fixed, or else explain at least as much.
    pub fn turns(&self, fixed: &[usize], count: usize) -> Vec<Turn> {
        let mut ranked: Vec<(usize, f64)> =
            fixed.iter().map(|&index| (index, self.turn_at(index, fixed).size)).collect();
        ranked.extend(self.further(fixed, count));
        let turn = |&(index, size): &(usize, f64)| {
            let bounding = ranked.iter().filter(|other| other.1 >= size || fixed.contains(&other.0));
            self.turn_at(index, &Vec::from_iter(bounding.map(|other| other.0)))
        };
        let mut turns: Vec<Turn> = ranked.iter().map(turn).collect();
        turns.sort_by(|a, b| b.size.total_cmp(&a.size));
        turns
    }

    /// The turn at a time index, between the nearest of the `others`.
    pub fn turn_at(&self, index: usize, others: &[usize]) -> Turn {
        let start = others.iter().copied().filter(|&other| other < index).max().unwrap_or(0);
        let end = others.iter().copied().filter(|&other| other > index).min();
        let within = start..end.unwrap_or(self.series.layout().times.len());
        let bins = self.bins_within(&within);
        let beyond_noise = self.is_beyond_noise(self.gain(self.bin_at(index), &bins), &bins);
        Turn { index, size: self.size_at(index, &within), beyond_noise, within }
    }

    /// The share of all the variation that a cut at a time index explains `within` some others.
    pub fn size_at(&self, index: usize, within: &Range<usize>) -> f64 {
        self.share(self.gain(self.bin_at(index), &self.bins_within(within))).max(0.0)
    }

    /// The time indices of the best cuts beside the `fixed` ones, each with its gain.
    fn further(&self, fixed: &[usize], count: usize) -> Vec<(usize, f64)> {
        let (fixed, bins) =
            (Vec::from_iter(fixed.iter().map(|&index| self.bin_at(index))), self.segment.bins().len());
        let edges = [&[0], &fixed[..], &[bins]].concat();
        let pieces = edges.windows(2).map(|edge| edge[0]..edge[1]);
        let grown = binary_segmentation(pieces, |within| self.best_split(within, &fixed));
        let splits = prune(grown.take(OVERGROWTH * count).collect());
        let mut cuts: Vec<(usize, f64)> = Vec::new();
        for split in splits.iter().take_while(|split| split.gain > 0.0) {
            if cuts.len() < count {
                cuts.extend(split.cuts.iter().map(|&cut| (cut, split.gain)));
            }
        }
        let edges = Vec::from_iter(edges.into_iter().chain(cuts.iter().map(|cut| cut.0)));
        cuts.into_iter().map(|(cut, gain)| (self.refine(cut, &edges), gain)).collect()
    }

    /// The best single cut, or the best two if they explain twice as much: neither end of a short episode does much
    /// by itself.
    ///
    /// A transition may take a few snapshots and is still one event, so a cut keeps two snapshots away from another, and
    /// three from one that is `fixed`, which lasting ties may have put at the very start of its transition.
    fn best_split(&self, within: Range<usize>, fixed: &[usize]) -> Option<Split> {
        let are_apart = |a: usize, b: usize| {
            let least = match a {
                _ if !self.design.is_regular() || a == 0 || a == self.segment.bins().len() => 1,
                _ if fixed.contains(&a) => 3,
                _ => 2,
            };
            a.abs_diff(b) >= least
        };
        let cuts = self.segment.cuts().iter().map(|cut| cut.bin).filter(|cut| within.contains(cut));
        let cuts: Vec<usize> =
            cuts.filter(|&cut| are_apart(within.start, cut) && are_apart(within.end, cut)).collect();
        let explained = |run: Range<usize>| self.signal.explained(run);
        let outer = |cut: &usize| (explained(within.start..*cut), explained(*cut..within.end));
        let outer: Vec<(f64, f64)> = cuts.iter().map(outer).collect();
        let pairs = (0..cuts.len()).flat_map(|last| (0..last).map(move |first| (first, last)));
        let episodes =
            pairs.filter(|&(first, last)| are_apart(cuts[first], cuts[last])).map(|(first, last)| {
                (
                    [cuts[first], cuts[last]],
                    self.share(outer[first].0 + explained(cuts[first]..cuts[last]) + outer[last].1),
                )
            });
        let explained = |run: Range<usize>| self.share(explained(run));
        let episode = episodes.min_by(|a, b| b.1.total_cmp(&a.1));
        let episode = episode.map(|(cuts, _)| Split::new(within.clone(), cuts.into(), explained));
        let step = Split::best(within.clone(), cuts.iter().copied(), explained)?;
        Some(episode.filter(|episode| episode.gain > step.gain).unwrap_or(step))
    }

    /// The time index of a cut. Where bins pool several times, it is sought among those of the two bins beside it.
    fn refine(&self, cut: usize, others: &[usize]) -> usize {
        let start =
            others.iter().copied().filter(|&other| other < cut).fold(cut.saturating_sub(FLANK), usize::max);
        let end = others.iter().copied().filter(|&other| other > cut).fold(cut + FLANK, usize::min);
        let position = |bin: usize| self.segment.start_of(bin);
        let closer = || {
            let window = Span::new(position(start), position(end));
            let closer = Variation::within(&self.series, &self.design, window, &[]).ok()?;
            let (near, whole) = (position(cut - 1) + 1..position(cut + 1), 0..closer.segment.bins().len());
            let cuts = closer.segment.cuts().iter().filter(|cut| near.contains(&cut.position));
            let best = Split::best(whole, cuts.map(|cut| cut.bin), |run| {
                closer.share(closer.signal.explained(run))
            })?;
            (best.gain > 0.0 && closer.segment.width() < self.segment.width())
                .then(|| closer.refine(best.cuts[0], &[]))
        };
        (self.segment.width() > 1 && self.design.is_regular())
            .then(closer)
            .flatten()
            .unwrap_or(self.start_of(cut))
    }
}

/// Cost-complexity pruning (Breiman and others, 1984): a split that opens the way to larger ones shares their gain.
/// Takes splits in the order of growth, and gives them largest first.
fn prune(grown: Vec<Split>) -> Vec<Split> {
    let mut ranked: Vec<Split> = Vec::new();
    for mut split in grown.into_iter().rev() {
        let is_inside =
            |other: &Split| split.within.start <= other.within.start && other.within.end <= split.within.end;
        while let Some(place) = ranked.iter().position(|other| is_inside(other) && other.gain > split.gain) {
            let Split { cuts, gain, .. } = ranked.remove(place);
            let sum = split.gain * split.cuts.len() as f64 + gain * cuts.len() as f64;
            split.cuts.extend(cuts);
            split.gain = sum / split.cuts.len() as f64;
        }
        ranked.insert(ranked.partition_point(|other| other.gain > split.gain), split);
    }
    ranked
}
