//! Judging each snapshot by how far from their neighbours snapshots usually are.
//!
//! A snapshot has three contexts: the two before it, those on either side, and the two after it. Beside a
//! change, or in a regime of three, one context still fits. An outlier fits none.

use std::collections::HashMap;

use blockshift_embedding::{centre_and_spread, median};
use blockshift_resample::{Cancelled, Run};
use rayon::prelude::*;

use super::LEAST_SNAPSHOTS;
use super::metric::Metric;
use crate::student::upper_tail;

const CONTEXTS: usize = 3;
/// Snapshots that score above this are kept out of the reference, so that they do not mask each other.
const SUSPECT_SCORE: f64 = 3.0;
/// Each round sets aside the worst of every cluster of suspects.
const MOST_ROUNDS: usize = 4;
/// The degrees of freedom that a snapshot adds to the spread. A median absolute deviation is 37% efficient,
/// and three overlapping contexts are worth nearly two.
const FREEDOM_PER_SNAPSHOT: f64 = 0.65;
/// The running median looks this far each way, and so follows a noisier stretch of four or more.
const REACH: usize = 3;
/// Where most snapshots are identical, the usual distance is taken as this share of the mean one.
const LEAST_USUAL: f64 = 0.03;

/// One snapshot's squared distances to each of its contexts, by channel.
type Distances<'a> = [Option<&'a [f64]>; CONTEXTS];
/// Every snapshot's squared distances to its contexts, in one channel.
type Channel = [[Option<f64>; CONTEXTS]];

/// How unusual a snapshot is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Verdict {
    pub score: f64,
    pub p_value: f64,
}

pub(super) struct Judge<'a> {
    metric: &'a dyn Metric,
    /// The atoms of each stratum, in order.
    chains: &'a [Vec<usize>],
    suspect: Vec<bool>,
    /// Each atom's contexts among those that are not suspect.
    contexts: Vec<[Option<[usize; 2]>; CONTEXTS]>,
    measured: HashMap<(usize, [usize; 2]), Option<Vec<f64>>>,
}

impl<'a> Judge<'a> {
    pub fn new(metric: &'a dyn Metric, chains: &'a [Vec<usize>]) -> Self {
        let atoms = chains.iter().map(Vec::len).sum();
        let contexts = vec![[None; CONTEXTS]; atoms];
        Self { metric, chains, suspect: vec![false; atoms], contexts, measured: HashMap::new() }
    }

    /// Sets suspects aside, and then judges every atom against the rest, with Bonferroni's correction.
    pub fn verdicts(mut self, run: &Run) -> Result<Vec<Verdict>, Cancelled> {
        let screened = self.scores(Self::screening_scores, run)?;
        self.set_aside(&screened);
        let mut scores = self.scores(Self::channel_scores, run)?;
        for _ in 0..MOST_ROUNDS {
            if !self.set_aside(&scores) {
                break;
            }
            scores = self.scores(Self::channel_scores, run)?;
        }
        let tests = (scores.len() * self.metric.freedoms().len()) as f64;
        let judged = |atom: &usize| !self.suspect[*atom] && self.distances(*atom).iter().any(Option::is_some);
        // Each context's median is estimated too.
        let freedom =
            FREEDOM_PER_SNAPSHOT * (0..scores.len()).filter(judged).count().saturating_sub(CONTEXTS) as f64;
        let p_value = |score: f64| match scores.len() {
            LEAST_SNAPSHOTS.. if score > 0.0 => (tests * upper_tail(score, freedom)).min(1.0),
            _ => 1.0,
        };
        Ok(scores.iter().map(|&score| Verdict { score, p_value: p_value(score) }).collect())
    }

    /// An outlier raises its neighbours' scores too, so only the highest nearby becomes a suspect.
    fn set_aside(&mut self, scores: &[f64]) -> bool {
        let is_peak = |atom: usize| {
            let mut neighbours = self.contexts[atom].iter().flatten().flatten();
            neighbours.all(|&other| (scores[other], other) < (scores[atom], atom))
        };
        let peaks: Vec<usize> = (0..scores.len())
            .filter(|&atom| !self.suspect[atom] && scores[atom] > SUSPECT_SCORE && is_peak(atom))
            .collect();
        peaks.iter().for_each(|&atom| self.suspect[atom] = true);
        !peaks.is_empty()
    }

    /// The nearest atoms before and after this one that are not suspect.
    fn neighbours(kept: &[usize], atom: usize, reach: usize) -> (&[usize], &[usize]) {
        let (before, after) = (kept.partition_point(|&a| a < atom), kept.partition_point(|&a| a <= atom));
        (&kept[before.saturating_sub(reach)..before], &kept[after..(after + reach).min(kept.len())])
    }

    fn kept(&self, chain: &[usize]) -> Vec<usize> {
        chain.iter().copied().filter(|&atom| !self.suspect[atom]).collect()
    }

    fn measure(&mut self, run: &Run) -> Result<(), Cancelled> {
        for chain in self.chains {
            let kept = self.kept(chain);
            for &atom in chain {
                let (before, after) = Self::neighbours(&kept, atom, 2);
                let around = before.last().zip(after.first()).map(|(&a, &b)| [a, b]);
                self.contexts[atom] = [before.try_into().ok(), around, after.try_into().ok()];
            }
        }
        let wanted = (self.contexts.iter().enumerate())
            .flat_map(|(atom, contexts)| contexts.iter().flatten().map(move |&pair| (atom, pair)));
        let missing: Vec<_> = wanted.filter(|key| !self.measured.contains_key(key)).collect();
        let measure = |&(atom, pair): &(usize, [usize; 2])| {
            run.report("comparing neighbours", atom as u64, self.contexts.len() as u64)?;
            Ok(((atom, pair), self.metric.to_pair(atom, pair)))
        };
        let measured: Vec<_> = missing.par_iter().map(measure).collect::<Result<_, Cancelled>>()?;
        self.measured.extend(measured);
        Ok(())
    }

    fn distances(&self, atom: usize) -> Distances<'_> {
        self.contexts[atom].map(|pair| self.measured[&(atom, pair?)].as_deref())
    }

    /// Each atom's highest score over the channels; 0 if it has no context.
    fn scores(
        &mut self,
        in_one: impl Fn(&Self, &Channel, usize) -> Vec<Option<f64>>,
        run: &Run,
    ) -> Result<Vec<f64>, Cancelled> {
        self.measure(run)?;
        let distances: Vec<Distances> = (0..self.suspect.len()).map(|atom| self.distances(atom)).collect();
        let mut scores = vec![None; distances.len()];
        for (channel, freedom) in self.metric.freedoms().into_iter().enumerate() {
            let in_channel = |contexts: &Distances| contexts.map(|distances| Some(distances?[channel]));
            let distances: Vec<_> = distances.iter().map(in_channel).collect();
            for (best, score) in scores.iter_mut().zip(in_one(self, &distances, freedom)) {
                *best = [*best, score].into_iter().flatten().reduce(f64::max);
            }
        }
        Ok(scores.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// One outlier spoils three distances to each context, which in a short series is enough to mask it. It
    /// spoils only its own smallest distance, so the first suspects are chosen by that.
    fn screening_scores(&self, distances: &Channel, freedom: usize) -> Vec<Option<f64>> {
        let smallest = |atom: &[Option<f64>; CONTEXTS]| atom.iter().flatten().copied().reduce(f64::min);
        let roots: Vec<Option<f64>> = distances.iter().map(|atom| Some(smallest(atom)?.cbrt())).collect();
        let (centre, spread) = centre_and_spread(&roots.iter().flatten().copied().collect::<Vec<_>>());
        let spread = spread.max(centre * least_spread(freedom));
        roots.iter().map(|root| root.filter(|_| spread > 0.0).map(|root| (root - centre) / spread)).collect()
    }

    /// Scores are on the scale of cube roots, where sums of squares are nearly normal (Wilson and Hilferty).
    fn channel_scores(&self, distances: &Channel, freedom: usize) -> Vec<Option<f64>> {
        let usual: [Option<f64>; CONTEXTS] = std::array::from_fn(|context| self.usual(distances, context));
        let ratios = |atom: usize| {
            distances[atom]
                .iter()
                .zip(usual)
                .filter_map(|(&distance, usual)| Some((distance? / usual?).cbrt()))
        };
        let ordinary: Vec<f64> =
            (0..distances.len()).filter(|&atom| !self.suspect[atom]).flat_map(ratios).collect();
        let spread = centre_and_spread(&ordinary).1.max(least_spread(freedom));
        let nearest: Vec<_> = (0..distances.len()).map(|atom| ratios(atom).reduce(f64::min)).collect();
        let score = |(nearest, noise): (&Option<f64>, f64)| Some(((*nearest)? / noise - 1.0) / spread);
        nearest.iter().zip(self.local_noise(&nearest)).map(score).collect()
    }

    /// The median distance of ordinary snapshots to one context, if there is any distance.
    fn usual(&self, distances: &Channel, context: usize) -> Option<f64> {
        let mean = distances.iter().filter_map(|atom| atom[context]).sum::<f64>() / distances.len() as f64;
        let ordinary = distances.iter().zip(&self.suspect).filter(|(_, suspect)| !**suspect);
        (mean > 0.0).then(|| median(ordinary.filter_map(|(atom, _)| atom[context])).max(LEAST_USUAL * mean))
    }

    /// How much noisier than usual the series is around each atom, and at least 1.
    fn local_noise(&self, nearest: &[Option<f64>]) -> Vec<f64> {
        let mut noise = vec![1.0; nearest.len()];
        for chain in self.chains {
            let kept = self.kept(chain);
            for &atom in chain {
                let (before, after) = Self::neighbours(&kept, atom, REACH);
                let window = before.iter().chain([&atom]).chain(after);
                noise[atom] = median(window.filter_map(|&atom| nearest[atom])).max(1.0);
            }
        }
        noise
    }
}

/// No sum of squares has a steadier cube root, relative to its size, than one of equal, independent terms.
fn least_spread(freedom: usize) -> f64 {
    (2.0 / (9 * freedom) as f64).sqrt()
}
