//! How a series varies once its cycle, its strata and each snapshot's own noise are set aside.

use std::ops::Range;
use std::sync::Arc;

use blockshift_design::{BinnedSegment, PermutationDesign, Position, Span, TimeIndex, TooManyBins};
use blockshift_linalg::dense::symmetric_eigen;
use blockshift_linalg::{Gram, RunSums, Split};
use blockshift_network::Series;
use faer::Mat;

use crate::noise::Noise;
use crate::similarity::{Products, Similarity};

/// The Gram matrix costs at most the edges times the bins. This much takes a fraction of a second.
const BUDGET: u64 = 1 << 30;
/// How much quicker dense products are, for the same number of weights.
const DENSE_SPEED: u64 = 16;
const LEAST_BINS: u64 = 128;
const MOST_BINS: u64 = 1024;
/// Comparing each two of so many units costs no more than two passes over the edges, and saves one for every later segment.
const MOST_SINGLE_UNITS: usize = 512;
/// Products are summed in single precision, so less than this share of them is rounding error.
const ROUNDING: f64 = 1e-5;
/// Sizes are rounded to this, so that rounding error, which follows the nodes' order, cannot break their ties.
const RESOLUTION: f64 = 1e-7;
/// The noise near a time is estimated from this many steps between bins.
const NOISE_STEPS: Range<usize> = 16..128;

/// The similarities of a series' snapshots, from which its turning points, pace and states are read.
pub struct Variation {
    pub(crate) series: Series,
    pub(crate) design: PermutationDesign,
    pub(crate) segment: BinnedSegment,
    pub(crate) similarity: Similarity,
    products: Option<Arc<Products>>,
    /// The bins of each phase and stratum, in order.
    pub(crate) strata: Vec<Vec<usize>>,
    /// The sum of the views, without the means of strata and the covariates.
    observed: Gram,
    /// The same without noise.
    pub(crate) signal: RunSums,
    /// The sum of squares about the mean, noise included; infinite where there is only rounding error.
    total: f64,
}

impl Variation {
    /// Compares all snapshots, in time linear in the edges. A long series is pooled into bins, of which one starts at
    /// each of the `fixed` positions.
    pub fn new(series: &Series, design: &PermutationDesign, fixed: &[Position]) -> Result<Self, TooManyBins> {
        Self::within(series, design, design.whole(), fixed)
    }

    pub(crate) fn within(
        series: &Series,
        design: &PermutationDesign,
        span: Span,
        fixed: &[Position],
    ) -> Result<Self, TooManyBins> {
        let edges: u64 = design.units(span).into_iter().map(|unit| series.sums(unit).edges).sum();
        let work = edges / if series.is_low_rank() { DENSE_SPEED } else { 1 };
        let bins = (BUDGET / work.max(1)).clamp(LEAST_BINS, MOST_BINS) as usize;
        let segment = BinnedSegment::pooled(design, span, bins, fixed)?;
        let longest = if segment.units().len() <= MOST_SINGLE_UNITS { 1 } else { usize::MAX };
        let ((similarity, products), strata) =
            (Similarity::in_runs(series, &segment, longest), segment.strata());
        let whole = similarity.whole();
        let observed = segment.centred(&whole);
        let total = Some(observed.trace()).filter(|&total| total > ROUNDING * whole.trace());
        let signal = segment.centred(&without_noise(whole, &strata, segment.times())).run_sums();
        Ok(Self {
            series: series.clone(),
            design: design.clone(),
            segment,
            similarity,
            products: products.map(Arc::new),
            strata,
            observed,
            signal,
            total: total.unwrap_or(f64::INFINITY),
        })
    }

    /// The bins.
    pub fn segment(&self) -> &BinnedSegment {
        &self.segment
    }

    /// How alike they are in each view.
    pub fn similarity(&self) -> &Similarity {
        &self.similarity
    }

    /// What gives the same for other bins without a pass over their edges. Correlation networks have none.
    pub fn products(&self) -> Option<Arc<Products>> {
        self.products.clone()
    }

    /// The bin that starts nearest to a time index, or the number of bins if that is the end.
    pub(crate) fn bin_at(&self, index: usize) -> usize {
        let position = self.design.position_of(TimeIndex(index));
        self.segment.bins().partition_point(|bin| bin.middle() < position)
    }

    /// The time index at which a bin starts, or the series ends.
    pub(crate) fn start_of(&self, bin: usize) -> usize {
        self.design.start_time(self.segment.start_of(bin)).0
    }

    pub(crate) fn bins_within(&self, times: &Range<usize>) -> Range<usize> {
        self.bin_at(times.start)..self.bin_at(times.end)
    }

    /// The time indices at which up to `count` even runs of bins start, and the distances between the runs' means.
    /// A cycle is left in, so that it can be seen.
    pub fn distances(&self, count: usize) -> (Vec<usize>, Mat<f64>) {
        let (bins, whole) = (self.segment.bins().len(), self.similarity.whole());
        let gram = if self.design.period().is_some() { &whole } else { &self.observed };
        let sums = gram.run_sums();
        let total =
            Some(gram.trace() - sums.explained(0..bins)).filter(|&total| total > ROUNDING * whole.trace());
        let width = bins.div_ceil(count);
        let runs: Vec<Range<usize>> =
            (0..bins).step_by(width).map(|start| start..bins.min(start + width)).collect();
        let distance = |a: usize, b: usize| {
            total.map_or(0.0, |total| {
                (sums.squared_distance(&runs[a], &runs[b]) / total * bins as f64 / 2.0).max(0.0).sqrt()
            })
        };
        let start = |run: &Range<usize>| self.design.at(self.segment.bins()[run.start].positions[0]).time.0;
        (runs.iter().map(start).collect(), Mat::from_fn(runs.len(), runs.len(), distance))
    }

    /// The sum of squares, without noise, that a cut explains `within` some bins.
    pub(crate) fn gain(&self, cut: usize, within: &Range<usize>) -> f64 {
        let is_inside = within.start < cut && cut < within.end;
        if is_inside {
            Split::new(within.clone(), vec![cut], |run| self.signal.explained(run)).gain
        } else {
            0.0
        }
    }

    /// A sum of squares as a share of all the variation.
    pub(crate) fn share(&self, squares: f64) -> f64 {
        (squares / self.total / RESOLUTION).round() / RESOLUTION.recip() + 0.0
    }

    /// Whether a sum of squares is more than noise would explain anywhere, if it is like that `around` some bins.
    pub(crate) fn is_beyond_noise(&self, squares: f64, around: &Range<usize>) -> bool {
        self.is_beyond_noise_among(self.segment.bins().len(), squares, around)
    }

    /// The same if only so many `places` were looked at.
    pub(crate) fn is_beyond_noise_among(&self, places: usize, squares: f64, around: &Range<usize>) -> bool {
        self.share(squares) > 0.0 && squares > self.noise(around).limit(places)
    }

    /// Steps that share no bin have independent noise, and the mean square of their products is that of the noise's
    /// covariance.
    fn noise(&self, around: &Range<usize>) -> Noise {
        let mut steps: Vec<[usize; 2]> =
            self.strata.iter().flat_map(|bins| bins.windows(2)).map(|step| [step[0], step[1]]).collect();
        steps.sort_by_key(|step| (step[0] + step[1]).abs_diff(around.start + around.end - 1));
        steps.truncate(around.len().clamp(NOISE_STEPS.start, NOISE_STEPS.end));
        let mut apart = 0.0;
        let products = Mat::from_fn(steps.len(), steps.len(), |s, t| {
            if steps[s].iter().any(|bin| steps[t].contains(bin)) {
                return 0.0;
            }
            apart += 1.0;
            self.observed.step_product(steps[s], steps[t]) / 2.0
        });
        if apart == 0.0 {
            return Noise { squares: f64::INFINITY, largest: 0.0 };
        }
        let squares = products.squared_norm_l2() / apart;
        let largest = symmetric_eigen(products.as_ref()).0[steps.len() - 1] * steps.len() as f64 / apart;
        Noise { squares, largest: largest.min(squares.sqrt()) }
    }
}

/// A bin's own noise is only in its product with itself. That is replaced by its product with others of its time,
/// or else by what its two neighbours imply, which is unbiased beside a step and amid a random walk.
fn without_noise(gram: Gram, strata: &[Vec<usize>], times: &[f64]) -> Gram {
    let mean = |a: &[usize], b: &[usize]| {
        a.iter().flat_map(|&s| b.iter().map(move |&t| (s, t))).map(|pair| gram[pair]).sum::<f64>()
            / (a.len() * b.len()) as f64
    };
    let mut signal = gram.clone();
    for stratum in strata {
        let ties: Vec<&[usize]> = stratum.chunk_by(|&a, &b| times[a] == times[b]).collect();
        for (place, tie) in ties.iter().enumerate() {
            let nearest = place.saturating_sub(1).min(ties.len().saturating_sub(3))..ties.len();
            let neighbours: Vec<&[usize]> =
                nearest.filter(|&other| other != place).take(2).map(|other| ties[other]).collect();
            for &bin in *tie {
                signal.0[(bin, bin)] = match neighbours[..] {
                    _ if tie.len() > 1 => {
                        (tie.len() as f64 * mean(&[bin], tie) - gram[(bin, bin)]) / (tie.len() - 1) as f64
                    }
                    [a, b] => mean(tie, a) + mean(tie, b) - mean(a, b),
                    _ => gram[(bin, bin)],
                };
            }
        }
    }
    signal
}
