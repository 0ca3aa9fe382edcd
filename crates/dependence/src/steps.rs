//! The steps that are taken out of a series before its autocorrelation is measured.
//!
//! A change is no sign of dependence. But slow wandering also looks like steps, so a step must explain the points
//! better than a stronger autocorrelation would.

use std::ops::Range;

use blockshift_linalg::{Gram, RunSums, Split, binary_segmentation};

/// What lasts for longer than this many points is no burst. Steps that are closer on average are noise that lasts.
pub const LONGEST_BURST: usize = 4;
/// Added to a step's penalty. With many features the rest of it tends to 1, which any slow wandering would pay.
const AKAIKE: f64 = 2.0;

/// The longest burst that is allowed for among so many points. A short series has few to spare.
pub fn longest_burst(points: usize) -> usize {
    LONGEST_BURST.min(points / 6 + 1)
}

/// Binary segmentation of a series.
pub(crate) struct Steps {
    points: usize,
    /// The first point after each step, in the order in which they were found.
    places: Vec<usize>,
    /// How many of those are taken out, as a rule with the likeliest one.
    pub likely: usize,
    /// How many are worth their penalty.
    pub proven: usize,
}

impl Steps {
    /// Goes on from the `known` steps in points that have so many independent `features`, and stops where the deviance of an
    /// AR(1) plus the penalty is least.
    pub fn find(gram: &Gram, features: usize, known: &[usize]) -> Self {
        let (points, sums) = (gram.points(), gram.run_sums());
        let mut steps = Self { points, places: known.to_vec(), likely: 0, proven: 0 };
        // Birgé and Massart (2001), for each feature: a step is chosen among as many as there are points.
        let penalty = (1.0 + (2.0 * (points as f64).ln() / features as f64).sqrt()).powi(2) + AKAIKE;
        let best = |run: Range<usize>| Split::best(run.clone(), run.skip(1), |run| sums.explained(run));
        let room = (points / LONGEST_BURST).max(1).saturating_sub(known.len());
        let edges = steps.edges(known.len());
        let more: Vec<Split> = binary_segmentation(stretches(&edges), best).take(room).collect();
        steps.places.extend(more.into_iter().flat_map(|split| split.cuts));
        let cost =
            |count| points as f64 * innovations(&sums, &steps.edges(count)).ln() + penalty * count as f64;
        let costs: Vec<(usize, f64)> =
            (known.len()..=steps.places.len()).map(|own| (own, cost(own))).collect();
        let cheapest = |least: usize| {
            let allowed = costs.iter().filter(|(count, _)| *count >= least);
            allowed.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(count, _)| *count)
        };
        // Taking the likeliest step out of one feature hides its wandering, so that step must at least be plausible.
        let schwarz = 2.0 * ((points as f64).ln() + AKAIKE);
        let doubtful = features == 1
            && effective_features(gram) < 2.0
            && known.is_empty()
            && costs.len() > 1
            && costs[0].1 - costs[1].1 + penalty < schwarz;
        Self { likely: cheapest(usize::from(!doubtful)), proven: cheapest(0), ..steps }
    }

    /// The proven steps, unless some could be the edges of a burst.
    pub fn lasting(&self) -> Vec<usize> {
        let outlast_bursts =
            stretches(&self.edges(self.proven)).all(|run| run.len() > longest_burst(self.points));
        self.places[..if outlast_bursts { self.proven } else { 0 }].to_vec()
    }

    /// The edges of the stretches between the first so many steps, the two ends included.
    pub fn edges(&self, count: usize) -> Vec<usize> {
        let mut edges = [&[0, self.points], &self.places[..count]].concat();
        edges.sort_unstable();
        edges
    }
}

/// The independent features that the points are worth: one over the mean squared cosine of increments that share no point.
pub(crate) fn effective_features(gram: &Gram) -> f64 {
    let (mut possible, mut seen, mut earlier) = (0.0, f64::MIN_POSITIVE, 0.0);
    let square = |t: usize| gram.step_product([t - 1, t], [t - 1, t]);
    for t in 3..gram.points() {
        let [before, now] = [t - 1, t].map(|point| gram.0.col_as_slice(point)[..t - 1].windows(2));
        seen += before.zip(now).map(|(a, b)| (b[1] - a[1] - b[0] + a[0]).powi(2)).sum::<f64>();
        earlier += square(t - 2);
        possible += earlier * square(t);
    }
    possible / seen
}

fn stretches(edges: &[usize]) -> impl Iterator<Item = Range<usize>> {
    edges.windows(2).map(|edge| edge[0]..edge[1])
}

/// The sum of squares left by the stretches' means and then by an AR(1).
fn innovations(sums: &RunSums, edges: &[usize]) -> f64 {
    let (mut squares, mut lagged) = (0.0, 0.0);
    for run in stretches(edges) {
        let with_mean = |t: usize| sums.product(&(t..t + 1), &run);
        let centred = |s: usize, t: usize| {
            sums.product(&(s..s + 1), &(t..t + 1)) - with_mean(s) - with_mean(t) + sums.product(&run, &run)
        };
        squares += run.clone().map(|t| centred(t, t)).sum::<f64>();
        lagged += run.clone().skip(1).map(|t| centred(t - 1, t)).sum::<f64>();
    }
    let squares = squares.max(1e-9);
    squares * (1.0 - (lagged / squares).clamp(0.0, 0.99).powi(2))
}
