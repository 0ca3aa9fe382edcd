//! How far a path moves across each split, and how unusual one such move is among the others.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use blockshift_linalg::{RunSums, median};
use blockshift_resample::student_tail;

use crate::path::Path;
use crate::windows::{LASTING_SHARE, independent, missing_steps};

/// A median and a spread of fewer moves say too little.
const LEAST_USUAL: usize = 5;
/// The degrees of freedom of a spread that is no larger than sampling noise explains.
const KNOWN_FREEDOM: f64 = 60.0;
/// A move passes if not even this share of it is left after every shift.
const PASSING_SHARE: f64 = 0.25;
/// A passing move is a burst if noise would give it with less than this chance.
const BURST_CHANCE: f64 = 0.01;
/// An end of the series may hide so many of a move's shifts, if it is this many times as large as any that passes.
const HIDDEN_SHIFTS: usize = 2;
const BEYOND_BURSTS: f64 = 4.0;
/// A move at a given place is ranked among this many of its neighbours.
const RIVALS: usize = 32;

/// What happens across one split.
#[derive(Debug, Clone)]
pub(crate) struct Move {
    pub at: usize,
    pub windows: Range<usize>,
    /// The squared distance between the windows' means.
    plain: f64,
    /// The same without the points' products with themselves, so that a noisier stretch is no larger move.
    unbiased: f64,
    /// What drift may add to both while points are missing.
    unseen: f64,
    /// The move's product with what is left of it after each shift of either window, if the series has room for that.
    lasting: Vec<Option<f64>>,
}

impl Move {
    pub fn touches(&self, places: &[usize]) -> bool {
        places.iter().any(|&place| self.windows.start < place && place < self.windows.end)
    }
}

/// A move that is large and passes: where it is, and by how much it exceeds the usual one.
pub(crate) type Burst = (usize, f64);

/// What the moves are like where no jump is known.
struct Usual {
    plain: f64,
    unbiased: f64,
    lasting: Vec<f64>,
    /// The variance of a move's excess, and the part of it that is sampling noise.
    variance: f64,
    noise: f64,
    /// The number of independent moves that all this rests on.
    count: f64,
}

impl Usual {
    fn size(&self, own: &Move) -> f64 {
        own.unbiased - self.unbiased - own.unseen
    }

    /// How much larger than usual a move is, on the scale of cube roots, where sums of squares are nearly normal
    /// (Wilson and Hilferty).
    fn excess(&self, own: &Move) -> f64 {
        (1.0 + self.size(own) / (self.plain + own.unseen)).max(0.0).cbrt() - 1.0
    }

    /// The median that a move is divided by has an error too, which counts for more the larger the ratio is (Paulson).
    fn chance(&self, own: &Move) -> f64 {
        let (excess, of_median) = (self.excess(own), FRAC_PI_2 / self.count);
        let variance = self.variance * (1.0 + of_median) + self.noise * of_median * excess * (2.0 + excess);
        student_tail(excess / variance.sqrt(), self.count + KNOWN_FREEDOM * self.noise / self.variance)
    }

    fn lasts(&self, own: &Move, share: f64) -> bool {
        let least = self.size(own) * share;
        own.lasting
            .iter()
            .zip(&self.lasting)
            .all(|(left, usual)| left.is_none_or(|left| left - usual >= least))
    }
}

/// The moves of one path, for one width of window.
#[derive(Debug, Clone)]
pub(crate) struct Moves {
    width: usize,
    moves: Vec<Move>,
    quantum: f64,
    /// The least variance of a move, over its squared mean.
    dispersion: f64,
}

impl Moves {
    /// None if the path is too short. The `sums` and the `dispersion` are its own.
    pub fn new(path: &Path, sums: &RunSums, dispersion: f64, width: usize) -> Option<Self> {
        let (points, size, drift) = (path.gram.points(), width as f64, path.drift());
        let own_noise = |run: &Range<usize>| {
            let scatter = run.clone().map(|t| path.gram[(t, t)]).sum::<f64>() - sums.explained(run.clone());
            scatter / (size * (size - 1.0)).max(1.0)
        };
        let across = |at: usize| {
            let (before, after) = (at - width..at, at..at + width);
            let along = |run: &Range<usize>| sums.product(&after, run) - sums.product(&before, run);
            // Near an end, a shifted window keeps the points that there are.
            let lasting = path.shifts(width).flat_map(|shift| {
                let earlier = (at > shift).then(|| (at - shift).saturating_sub(width)..at - shift);
                let later = (at + shift < points).then(|| at + shift..points.min(at + shift + width));
                [
                    earlier.map(|run| along(&after) - along(&run)),
                    later.map(|run| along(&run) - along(&before)),
                ]
            });
            let plain = sums.squared_distance(&before, &after).max(0.0);
            Move {
                at: path.starts[at],
                windows: path.starts[before.start]..path.starts[after.end],
                plain,
                unbiased: plain - own_noise(&before) - own_noise(&after),
                unseen: drift * missing_steps(&path.gaps, at, width),
                lasting: lasting.collect(),
            }
        };
        let moves = Vec::from_iter((width..(points + 1).saturating_sub(width)).map(across));
        let quantum = (path.quantum / size).max(1e-6 * path.gram.trace() / points as f64);
        (moves.len() > LEAST_USUAL).then_some(Self { width, moves, quantum, dispersion })
    }

    fn clear_of<'a>(&'a self, places: &'a [usize]) -> impl Iterator<Item = &'a Move> + Clone {
        self.moves.iter().filter(|own| !own.touches(places))
    }

    /// The spread is the lower semideviation, which no jump raises, and at least that of sampling noise.
    fn usual(&self, known: &[usize]) -> Option<Usual> {
        let moves = Some(self.clear_of(known)).filter(|moves| moves.clone().count() >= LEAST_USUAL)?;
        let noise = self.dispersion / 9.0;
        let usual = Usual {
            plain: median(moves.clone().map(|own| own.plain)) + self.quantum,
            unbiased: median(moves.clone().map(|own| own.unbiased)),
            lasting: (0..self.moves[0].lasting.len())
                .map(|shift| median(moves.clone().filter_map(|own| own.lasting[shift])))
                .collect(),
            variance: noise,
            noise,
            count: independent(moves.clone().count(), self.width),
        };
        let below = moves.map(|own| usual.excess(own)).filter(|&excess| excess < 0.0);
        let seen = below.clone().map(|excess| excess * excess).sum::<f64>() / below.count().max(1) as f64;
        Some(Usual { variance: seen.max(noise), ..usual })
    }

    pub fn bursts(&self) -> Vec<Burst> {
        let Some(usual) = self.usual(&[]) else { return Vec::new() };
        let is_burst = |own: &&Move| !usual.lasts(own, PASSING_SHARE) && usual.chance(own) < BURST_CHANCE;
        self.moves.iter().filter(is_burst).map(|own| (own.at, usual.size(own))).collect()
    }

    /// The moves that are the largest nearby, last, and are not the work of the path's `bursts`. Their p-values have
    /// Bonferroni's correction for the splits.
    pub fn candidates(&self, known: &[usize], bursts: &[Burst]) -> Vec<(&Move, f64)> {
        let largest = self.clear_of(known).max_by(|a, b| a.unbiased.total_cmp(&b.unbiased));
        let aside = Vec::from_iter(known.iter().copied().chain(largest.map(|own| own.at)));
        let Some(usual) = self.usual(&aside) else { return Vec::new() };
        let is_peak = |&(place, own): &(usize, &Move)| {
            let near =
                &self.moves[place.saturating_sub(self.width)..self.moves.len().min(place + self.width + 1)];
            near.iter().all(|other| other.unbiased <= own.unbiased)
        };
        let peaks = self.moves.iter().enumerate().filter(is_peak).map(|(_, own)| own);
        let passing = peaks.clone().filter(|own| !usual.lasts(own, PASSING_SHARE));
        let largest =
            passing.map(|own| usual.size(own)).chain(bursts.iter().map(|burst| burst.1)).fold(0.0, f64::max);
        let is_no_burst = |own: &Move| match own.lasting.iter().filter(|left| left.is_none()).count() {
            0 => bursts.iter().all(|&(at, size)| {
                size < usual.size(own) || !(own.windows.start..=own.windows.end).contains(&at)
            }),
            hidden => hidden <= HIDDEN_SHIFTS && usual.size(own) > BEYOND_BURSTS * largest,
        };
        peaks
            .filter(|own| usual.lasts(own, LASTING_SHARE) && is_no_burst(own))
            .map(|own| (own, independent(self.moves.len(), self.width) * usual.chance(own)))
            .collect()
    }

    /// The p-value of the last move, or 1 if it only undoes one that came just before.
    pub fn p_value_of_last(&self) -> Option<f64> {
        let own = self.moves.last()?;
        let usual = self.usual(&[own.at])?;
        Some(if usual.lasts(own, PASSING_SHARE) { usual.chance(own) } else { 1.0 })
    }

    /// The p-value of the move at a given place, unless its windows hold one of the `others`.
    ///
    /// It need not be seen to last, or the last point could not be tested. In return it must exceed the passing moves
    /// by rank as well, since a series with bursts has many that are far above the median.
    pub fn p_value_at(&self, place: usize, others: &[usize]) -> Option<f64> {
        let own = self.moves.iter().min_by_key(|own| own.at.abs_diff(place))?;
        let (half_a_point, aside) = (own.windows.len() / (4 * self.width), [others, &[place]].concat());
        let is_here = own.at.abs_diff(place) <= half_a_point && !own.touches(others);
        let usual = is_here.then(|| self.usual(&aside))??;
        let mut rivals = Vec::from_iter(self.clear_of(&aside));
        rivals.sort_by_key(|other| other.at.abs_diff(place));
        rivals.truncate(RIVALS);
        let larger = rivals
            .iter()
            .filter(|other| other.unbiased >= own.unbiased && !usual.lasts(other, LASTING_SHARE));
        Some(usual.chance(own).max(larger.count() as f64 / rivals.len() as f64))
    }
}
