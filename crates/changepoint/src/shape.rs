//! Whether a change is a step, or part of a transition that the search had to cut somewhere.

use std::ops::Range;

use blockshift_embedding::{BinnedSegment, Cut};
use blockshift_linalg::Gram;
use faer::Mat;

use crate::profile::{INTERVAL_DEVIANCE, Profile, leaving_one_out};

/// The bins over which the change at a cut builds up, if it is gradual in these inner products of the bins.
pub(crate) fn transition(gram: &Gram, segment: &BinnedSegment, cut: Cut) -> Option<Range<usize>> {
    let bins = segment.bins().len();
    if is_mostly_drift(gram, segment, cut) {
        return Some(0..bins);
    }
    Profile::new(segment, [(1.0, leaving_one_out(gram, segment, cut.bin..bins))]).ramp(cut)
}

/// Regresses the squared distance of two bins on their gap and on whether the cut lies between them. Over m bins, a
/// slope b on the gap adds b m / 3 to the squared distance of the two sides' means.
fn is_mostly_drift(gram: &Gram, segment: &BinnedSegment, cut: Cut) -> bool {
    let bins = gram.points();
    let regressor = |distance: &dyn Fn(usize, usize) -> f64| {
        let products = Gram(Mat::from_fn(bins, bins, |s, t| -distance(s, t)));
        products.combined(segment.projector().0.as_ref()).u_centred()
    };
    let gaps = regressor(&|s, t| s.abs_diff(t) as f64);
    let crossings = regressor(&|s, t| f64::from((s < cut.bin) != (t < cut.bin)));
    let observed = gram.clone().u_centred();
    let inner =
        |a: &Gram, b: &Gram| a.0.col_iter().zip(b.0.col_iter()).map(|(a, b)| a.transpose() * b).sum::<f64>();
    let (gg, gc, cc) = (inner(&gaps, &gaps), inner(&gaps, &crossings), inner(&crossings, &crossings));
    let (go, co, determinant) = (inner(&gaps, &observed), inner(&crossings, &observed), gg * cc - gc * gc);
    let (slope, step) = ((cc * go - gc * co) / determinant, (gg * co - gc * go) / determinant);
    let (total, freedom) = (inner(&observed, &observed), (bins * (bins - 3) / 2) as f64 - 2.0);
    let deviance = freedom * ((total - co * co / cc) / (total - slope * go - step * co)).ln();
    deviance > INTERVAL_DEVIANCE && slope * bins as f64 / 3.0 > step.max(0.0)
}
