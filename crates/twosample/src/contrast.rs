//! Which places of an order are compared, and the largest score among comparisons.

use std::ops::Range;

use blockshift_resample::{Scorer, Statistic};

/// The prior weight of a channel that stands beside a whole family of others, relative to theirs.
pub const MINOR_WEIGHT: f64 = 0.5;

/// Two sets of places in an order of the bins, whose means are compared.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Contrast {
    /// A stretch against all the rest: the epidemic alternative.
    Episode(Range<usize>),
    /// A stretch against the one that follows it.
    Split {
        /// The first place on the left.
        start: usize,
        /// The first place on the right.
        at: usize,
        /// One past the last place on the right.
        end: usize,
    },
}

/// Contrasts whose scores are alike enough under permutation to be summed up by their maximum.
#[derive(Debug, Clone, PartialEq)]
pub struct ContrastClass {
    /// Its prior weight among the classes.
    pub weight: f64,
    /// At least one.
    pub contrasts: Vec<Contrast>,
}

impl ContrastClass {
    /// These contrasts as the only class.
    pub fn only(contrasts: Vec<Contrast>) -> Vec<Self> {
        vec![Self { weight: 1.0, contrasts }]
    }

    /// The contrasts of all classes in turn.
    pub fn flatten(classes: &[Self]) -> Vec<Contrast> {
        classes.iter().flat_map(|class| class.contrasts.iter().cloned()).collect()
    }
}

/// Scores a fixed list of contrasts for any order of the bins, in one or more views of the data.
pub trait ContrastStatistic: Send + Sync {
    /// The prior weight of each view.
    fn view_weights(&self) -> Vec<f64> {
        vec![1.0]
    }

    /// How many of the views, from the first on, give standard scores.
    fn standard_views(&self) -> usize {
        0
    }

    /// The most orders that a scorer is given at once, as in [`Statistic::batch`].
    fn batch(&self) -> usize {
        1
    }

    /// Writes every contrast's score in the first view, then in the second, and so on. Larger is more extreme.
    fn scorer(&self) -> Scorer<'_, f32>;
}

/// The largest score in each view and class, as the channels of a test.
///
/// The largest of all standard scores is one more channel. A short but huge change has few orders to be compared
/// with, and could not otherwise afford the number of channels.
pub struct Maxima<S> {
    /// Scores the contrasts of the classes in turn.
    pub statistic: S,
    /// The classes.
    pub classes: Vec<ContrastClass>,
    /// The number of bins.
    pub bins: usize,
}

impl<S: ContrastStatistic> Maxima<S> {
    /// The view and the class that a channel stands for.
    pub fn meaning(&self, channel: usize) -> (usize, usize) {
        (channel / self.classes.len(), channel % self.classes.len())
    }

    /// The channels that stand for one view and class.
    pub fn plain_channels(&self) -> Range<usize> {
        0..self.statistic.view_weights().len() * self.classes.len()
    }

    /// The channel of a view and a class.
    pub fn channel(&self, view: usize, class: usize) -> usize {
        view * self.classes.len() + class
    }

    /// Every contrast with the number of its class.
    pub fn contrasts(&self) -> impl Iterator<Item = (usize, &Contrast)> {
        self.classes
            .iter()
            .enumerate()
            .flat_map(|(number, class)| class.contrasts.iter().map(move |own| (number, own)))
    }

    /// For each view, the scores of those contrasts as observed.
    pub fn observed(&self) -> Vec<Vec<f64>> {
        let mut scores = self.room();
        self.statistic.scorer()(&Vec::from_iter(0..self.bins as u32), &mut scores);
        scores
            .chunks(self.contrasts().count())
            .map(|view| view.iter().copied().map(f64::from).collect())
            .collect()
    }

    fn room(&self) -> Vec<f32> {
        vec![0.0; self.statistic.view_weights().len() * self.contrasts().count()]
    }
}

impl<S: ContrastStatistic> Statistic for Maxima<S> {
    fn units(&self) -> usize {
        self.bins
    }

    fn weights(&self) -> Vec<f64> {
        let views = self.statistic.view_weights().into_iter();
        let mut weights: Vec<f64> =
            views.flat_map(|view| self.classes.iter().map(move |class| view * class.weight)).collect();
        if self.statistic.standard_views() > 0 {
            weights.push(MINOR_WEIGHT * weights.iter().sum::<f64>());
        }
        weights
    }

    fn batch(&self) -> usize {
        self.statistic.batch()
    }

    fn scorer(&self) -> Scorer<'_> {
        let (mut score, room, plain) = (self.statistic.scorer(), self.room(), self.plain_channels().len());
        let (mut scores, standard) = (room.repeat(self.batch()), self.statistic.standard_views());
        Box::new(move |orders, rows| {
            let count = orders.len() / self.bins;
            score(orders, &mut scores[..count * room.len()]);
            let mut rest = &scores[..];
            for channels in rows.chunks_exact_mut(rows.len() / count) {
                for (channel, class) in channels[..plain].iter_mut().zip(self.classes.iter().cycle()) {
                    let own;
                    (own, rest) = rest.split_at(class.contrasts.len());
                    *channel = f64::from(largest(own));
                }
                if standard > 0 {
                    let standard = &channels[..standard * self.classes.len()];
                    channels[plain] = standard.iter().copied().fold(f64::MIN, f64::max);
                }
            }
        })
    }
}

/// Several running maxima do not wait for each other.
fn largest(scores: &[f32]) -> f32 {
    let (larger, (chunks, rest)) = (|a: f32, b: f32| if b > a { b } else { a }, scores.as_chunks::<4>());
    let most =
        chunks.iter().fold([f32::MIN; 4], |most, next| std::array::from_fn(|i| larger(most[i], next[i])));
    most.iter().chain(rest).copied().fold(f32::MIN, larger)
}

impl<S: ContrastStatistic + ?Sized> ContrastStatistic for Box<S> {
    fn view_weights(&self) -> Vec<f64> {
        self.as_ref().view_weights()
    }

    fn standard_views(&self) -> usize {
        self.as_ref().standard_views()
    }

    fn batch(&self) -> usize {
        self.as_ref().batch()
    }

    fn scorer(&self) -> Scorer<'_, f32> {
        self.as_ref().scorer()
    }
}
