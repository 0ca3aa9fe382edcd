//! A segment as it is tested: its bins, where it may be split, and what is removed before bins are compared.

use std::ops::Range;

use blockshift_linalg::dense::multiply_add_f64;
use blockshift_linalg::{Gram, median};
use blockshift_resample::{Permutation, members};
use faer::Mat;

use crate::binning::{TimeBin, USUAL_BINS, gather, width_for};
use crate::{PermutationDesign, Position, Span, TimeIndex, TooManyBins, nuisance};

/// Where nothing can be pooled, this many bins take a minute to test.
const MOST_BINS: usize = 2048;
/// The bins that the shorter side of a fixed split should have.
const LEAST_SIDE: usize = 4;

/// A place where a segment may be split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    /// The first bin on the right.
    pub bin: usize,
    /// The first position on the right.
    pub position: Position,
}

/// A span, pooled into few enough bins that every two can be compared.
#[derive(Debug, Clone)]
pub struct BinnedSegment {
    span: Span,
    bins: Vec<TimeBin>,
    cuts: Vec<Cut>,
    width: usize,
    regular: bool,
    serial: bool,
    /// Orthonormal columns that span the strata's means and the covariates.
    pub(crate) nuisance: Mat<f64>,
    projector: Gram,
    gaps: Vec<f64>,
}

impl BinnedSegment {
    /// A span in the usual number of bins.
    pub fn new(design: &PermutationDesign, span: Span) -> Result<Self, TooManyBins> {
        Self::resolving(design, span, usize::MAX)
    }

    /// A span in bins of at most `widest` positions.
    pub fn resolving(design: &PermutationDesign, span: Span, widest: usize) -> Result<Self, TooManyBins> {
        let width = width_for(design, span, USUAL_BINS, widest);
        Self::from_bins(design, gather(design, span, width), width)
    }

    /// A span in even bins of about `length` positions, or the next whole number of cycles.
    pub fn in_windows(design: &PermutationDesign, span: Span, length: usize) -> Result<Self, TooManyBins> {
        let count = (span.length() / length).clamp(1, MOST_BINS / 4);
        let width = span.length().div_ceil(count).next_multiple_of(design.period().unwrap_or(1));
        Self::from_bins(design, gather(design, span, width), width)
    }

    /// A span in about `bins` bins or fewer, whose one cut is at `position`. The longer side is shortened until the
    /// shorter has a few bins.
    pub fn split_at(
        design: &PermutationDesign,
        span: Span,
        position: Position,
        bins: usize,
    ) -> Result<Self, TooManyBins> {
        let side = (position.0 - span.start.0).min(span.end.0 - position.0);
        let reach =
            (side * USUAL_BINS / LEAST_SIDE).max(USUAL_BINS).max(LEAST_SIDE * design.period().unwrap_or(1));
        let span = span.near(position, position, reach);
        let width = width_for(design, span, bins.min(USUAL_BINS), side / LEAST_SIDE);
        let mut bins = gather(design, Span::new(span.start, position), width);
        let cut = Cut { bin: bins.len(), position };
        bins.extend(gather(design, Span::new(position, span.end), width));
        Ok(Self { cuts: vec![cut], ..Self::from_bins(design, bins, width)? })
    }

    /// The segment of these bins, which are in order and have about `width` positions each.
    pub fn from_bins(
        design: &PermutationDesign,
        bins: Vec<TimeBin>,
        width: usize,
    ) -> Result<Self, TooManyBins> {
        if bins.len() > MOST_BINS {
            return Err(TooManyBins { bins: bins.len(), most: MOST_BINS });
        }
        let positions = || bins.iter().flat_map(|bin| bin.positions.iter().copied());
        let span = Span::new(
            positions().min().unwrap_or(Position(0)),
            positions().max().map_or(Position(0), |last| last + 1),
        );
        let nuisance = nuisance::basis(design, &bins);
        let mut projector = Mat::identity(bins.len(), bins.len());
        multiply_add_f64(projector.as_mut(), nuisance.as_ref(), nuisance.transpose(), -1.0);
        Ok(Self {
            span,
            cuts: cuts(design, span, &bins),
            gaps: gaps(design, &bins),
            bins,
            width,
            regular: design.is_regular(),
            serial: design.is_serial(),
            nuisance,
            projector: Gram(projector),
        })
    }

    /// The positions that it covers.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The bins, in order.
    pub fn bins(&self) -> &[TimeBin] {
        &self.bins
    }

    /// The possible splits, in order.
    pub fn cuts(&self) -> &[Cut] {
        &self.cuts
    }

    /// About how many positions a bin has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether neighbouring bins may depend on each other.
    pub fn is_serial(&self) -> bool {
        self.serial
    }

    /// The time from each bin to the next, as a multiple of the usual one. Missing snapshots make it longer.
    pub fn gaps(&self) -> &[f64] {
        &self.gaps
    }

    /// The projection that removes each stratum's mean and the covariates from a vector over bins.
    pub fn projector(&self) -> &Gram {
        &self.projector
    }

    /// Orthonormal vectors over the bins that span what the covariates add to the strata's means.
    pub fn covariates(&self) -> Vec<Vec<f64>> {
        (self.strata().len()..self.nuisance.ncols())
            .map(|column| self.nuisance.col_as_slice(column).to_vec())
            .collect()
    }

    /// The series' units in all bins.
    pub fn units(&self) -> Vec<usize> {
        self.bins.iter().flat_map(|bin| bin.units.iter().copied()).collect()
    }

    /// The bins of each stratum.
    pub fn strata(&self) -> Vec<Vec<usize>> {
        members(&self.bins.iter().map(|bin| bin.stratum).collect::<Vec<_>>())
    }

    /// Permutation within strata, among bins of the same `class`. A last bin that is not full stays where it is.
    pub fn permutation_among<C: Ord>(&self, class: impl Fn(&TimeBin) -> C) -> Permutation {
        let last = self.bins.len().saturating_sub(1);
        let stays = |bin: usize| self.regular && bin == last && self.bins[bin].positions.len() < self.width;
        let key = |(index, bin): (usize, &TimeBin)| (bin.stratum, stays(index), class(bin));
        Permutation::within(&self.bins.iter().enumerate().map(key).collect::<Vec<_>>())
    }

    /// Permutation within strata.
    pub fn permutation(&self) -> Permutation {
        self.permutation_among(|_| ())
    }

    /// The indicator of some bins, with the strata and covariates removed.
    pub fn indicator(&self, bins: Range<usize>) -> Vec<f64> {
        let entry = |row: usize| self.projector.0.col_as_slice(row)[bins.clone()].iter().sum();
        (0..self.bins.len()).map(entry).collect()
    }
}

/// Bins of different strata overlap in time, so a cut is put after as many positions as lie to its left.
fn cuts(design: &PermutationDesign, span: Span, bins: &[TimeBin]) -> Vec<Cut> {
    let mut cuts: Vec<Cut> = Vec::new();
    let mut passed = span.start;
    for bin in 1..bins.len() {
        passed = passed + bins[bin - 1].positions.len();
        let position = design.position_of(TimeIndex(design.at(passed - 1).time.0 + 1));
        cuts.pop_if(|last| last.position == position);
        cuts.extend((position < span.end).then_some(Cut { bin, position }));
    }
    cuts
}

fn gaps(design: &PermutationDesign, bins: &[TimeBin]) -> Vec<f64> {
    let time = |bin: &TimeBin| {
        bin.positions.iter().map(|&at| design.at(at).tick as f64).sum::<f64>() / bin.positions.len() as f64
    };
    let gaps: Vec<f64> = bins.windows(2).map(|pair| time(&pair[1]) - time(&pair[0])).collect();
    let usual = median(gaps.iter().copied()).max(1.0);
    gaps.into_iter().map(|gap| (gap / usual).max(1.0)).collect()
}
