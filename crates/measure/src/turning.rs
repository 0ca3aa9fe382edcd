//! Where a series turns: binary segmentation of its variation, pruned like a regression tree.

use std::ops::Range;

use blockshift_linalg::centre_and_spread;
use serde::Serialize;

use crate::Variation;

/// A small cut may open the way to a large one, so the tree is grown this many times as far as it is needed.
const OVERGROWTH: usize = 3;
/// Sizes are rounded to this, so that rounding error, which follows the nodes' order, cannot break their ties.
const RESOLUTION: f64 = 1e-7;
/// The robust z-score from which a step is no part of the usual drift.
const SHARP: f64 = 3.0;
/// Windows longer than this part of the series have too few places to say what is usual.
const LEAST_WINDOWS: usize = 6;

/// Bins on each side of a cut that are looked at in detail to place it.
const FLANK: usize = 3;

/// A time at which the series turns.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Turn {
    /// The index of the first time after it.
    pub index: usize,
    /// The share of all the variation between snapshots that a cut here explains.
    pub size: f64,
    /// Whether it is larger than noise that is new in each snapshot would give anywhere. Drift can give that too.
    pub beyond_noise: bool,
    /// Whether the series moves much faster here than it usually does.
    pub sharp: bool,
}

/// Cuts between bins that are made together, and the sum of squares that each explains on average.
#[derive(Debug, Clone)]
struct Split {
    within: Range<usize>,
    cuts: Vec<usize>,
    gain: f64,
}

impl Variation<'_> {
    /// The `count` largest turning points, or as many as there is room for, largest first.
    pub fn turning_points(&self, count: usize) -> Vec<Turn> {
        let (mut turns, mut cuts) = (Vec::<Turn>::new(), Vec::<usize>::new());
        let splits = prune(self.grow(OVERGROWTH * count));
        let ranked: Vec<usize> = splits.iter().flat_map(|split| split.cuts.clone()).take(count).collect();
        for split in splits {
            if turns.len() >= count {
                break;
            }
            cuts.extend(&split.cuts);
            for &cut in &split.cuts {
                // A bin with a turn inside it is unlike both its neighbours, which is no second turn.
                let [first, last] = [self.bins[cut - 1].times[0], self.bins[cut].times[1]];
                let is_inside = |turn: &Turn| first < turn.index && turn.index <= last;
                if !turns.iter().any(is_inside) {
                    let turn = self.judge(cut, &cuts);
                    let index = self.refine(cut, &ranked).unwrap_or(turn.index);
                    turns.push(Turn { index, size: split.gain.max(0.0), ..turn });
                }
            }
        }
        turns
    }

    /// The turn at a given time index, with the size that it adds to cuts at the `others`.
    pub fn turn_at(&self, index: usize, others: &[usize]) -> Turn {
        let cut = |index: usize| self.nearest_cut(index);
        let others: Vec<usize> =
            others.iter().filter(|&&other| other != index).map(|&other| cut(other)).collect();
        if [0, self.bins.len()].iter().chain(&others).any(|&other| other == cut(index)) {
            return Turn { index, size: 0.0, beyond_noise: false, sharp: false };
        }
        Turn { index, ..self.judge(cut(index), &others) }
    }

    /// Whether the series moves much further in the one step up to a time index than in that up to `another`.
    pub fn is_steeper(&self, index: usize, another: usize) -> bool {
        let steps: Vec<f64> =
            (1..self.bins.len()).map(|cut| self.between(&(cut - 1..cut), &(cut..cut + 1))).collect();
        let step = |index: usize| steps.get(self.nearest_cut(index).checked_sub(1)?);
        step(index)
            .zip(step(another))
            .is_some_and(|(own, other)| self.share(own - other - SHARP * centre_and_spread(&steps).1) > 0.0)
    }

    fn nearest_cut(&self, index: usize) -> usize {
        self.bins.partition_point(|bin| bin.times[0] + bin.times[1] < 2 * index)
    }

    /// Splits the most rewarding segment, again and again.
    fn grow(&self, cuts: usize) -> Vec<Split> {
        let (mut grown, mut open) =
            (Vec::<Split>::new(), Vec::from_iter(self.best_split(0..self.bins.len())));
        while grown.len() < cuts {
            open.sort_by(|a, b| a.gain.total_cmp(&b.gain));
            let Some(split) = open.pop() else { break };
            let ends = [&[split.within.start], &split.cuts[..], &[split.within.end]].concat();
            open.extend(ends.windows(2).filter_map(|ends| self.best_split(ends[0]..ends[1])));
            grown.push(split);
        }
        grown
    }

    /// The best single cut, or the best two if they explain twice as much: neither end of a short episode does much
    /// by itself.
    fn best_split(&self, within: Range<usize>) -> Option<Split> {
        let cuts: Vec<usize> = self.cuts_within(&within).collect();
        let heads: Vec<f64> = cuts.iter().map(|&cut| self.explained(within.start..cut)).collect();
        let tails: Vec<f64> = cuts.iter().map(|&cut| self.explained(cut..within.end)).collect();
        let (whole, mut best) = (self.explained(within.clone()), None::<Split>);
        let mut consider = |cuts: &[usize], explained: f64| {
            let gain = self.share((explained - whole) / cuts.len() as f64);
            if best.as_ref().is_none_or(|best| gain > best.gain) {
                best = Some(Split { within: within.clone(), cuts: cuts.to_vec(), gain });
            }
        };
        (0..cuts.len()).for_each(|at| consider(&[cuts[at]], heads[at] + tails[at]));
        for (first, last) in (0..cuts.len()).flat_map(|last| (0..last).map(move |first| (first, last))) {
            consider(
                &[cuts[first], cuts[last]],
                heads[first] + self.explained(cuts[first]..cuts[last]) + tails[last],
            );
        }
        best
    }

    /// Bins of one time are never parted.
    fn cuts_within(&self, bins: &Range<usize>) -> impl Iterator<Item = usize> {
        (bins.start + 1..bins.end).filter(|&cut| self.bins[cut - 1].times[1] < self.bins[cut].times[0])
    }

    fn share(&self, squares: f64) -> f64 {
        (squares / self.total / RESOLUTION).round() / RESOLUTION.recip() + 0.0
    }

    fn gain(&self, cut: usize, within: &Range<usize>) -> f64 {
        self.explained(within.start..cut) + self.explained(cut..within.end) - self.explained(within.clone())
    }

    /// The bins from the nearest of the `others` before a cut to the nearest after it.
    fn around(&self, cut: usize, others: &[usize]) -> Range<usize> {
        let start = others.iter().copied().filter(|&other| other < cut).max().unwrap_or(0);
        start..others.iter().copied().filter(|&other| other > cut).min().unwrap_or(self.bins.len())
    }

    fn judge(&self, cut: usize, others: &[usize]) -> Turn {
        let within = self.around(cut, others);
        let gain = self.gain(cut, &within);
        let size = self.share(gain).max(0.0);
        let beyond_noise = size > 0.0 && gain > self.noise(&within).limit(self.bins.len());
        Turn { index: self.bins[cut].times[0], size, beyond_noise, sharp: beyond_noise && self.is_sharp(cut) }
    }

    /// Whether windows of some width differ far more across the cut than across most other times.
    fn is_sharp(&self, cut: usize) -> bool {
        let bins = self.bins.len();
        let widths =
            (0..).map(|power| 1 << power).take_while(|&width| width == 1 || width * LEAST_WINDOWS <= bins);
        widths.take_while(|&width| width <= cut.min(bins - cut)).any(|width| {
            let step = |cut: usize| self.between(&(cut - width..cut), &(cut..cut + width));
            let (usual, spread) = centre_and_spread(&(width..=bins - width).map(step).collect::<Vec<_>>());
            self.share(step(cut) - usual - SHARP * spread) > 0.0
        })
    }

    /// Where bins pool several times, finds the time of a cut among those of the bins beside it.
    fn refine(&self, cut: usize, others: &[usize]) -> Option<usize> {
        let others: Vec<usize> = others.iter().copied().filter(|other| other.abs_diff(cut) > 1).collect();
        let within = self.around(cut, &others);
        let near = [self.bins[cut - 1].times[0], self.bins[cut].times[1]];
        let window = within.start.max(cut.saturating_sub(FLANK))..within.end.min(cut + FLANK);
        let units = self.bins[window.start].units.start..self.bins[window.end - 1].units.end;
        if self.bins[cut - 1..=cut].iter().all(|bin| bin.times[0] == bin.times[1])
            || units.len() == self.series.unit_count()
        {
            return None;
        }
        let part = self.series.select(units);
        let closer = Variation::new(&part, self.period, &[]);
        let whole = 0..closer.bins.len();
        let cuts = closer
            .cuts_within(&whole)
            .filter(|&cut| (near[0] + 1..=near[1]).contains(&closer.bins[cut].times[0]));
        let gains = cuts.map(|cut| (cut, closer.share(closer.gain(cut, &whole))));
        let (best, _) = gains.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|best| best.1 > 0.0)?;
        closer.refine(best, &[]).or(Some(closer.bins[best].times[0]))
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
