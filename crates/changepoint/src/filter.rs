//! Prewhitening the snapshots themselves, for statistics that are no function of the features.

use blockshift_dependence::Autocorrelation;
use blockshift_embedding::BinnedSegment;
use blockshift_network::{Edge, Layout, Series, Snapshot};

/// Slow variation this much above that of independent snapshots does not move the level noticeably.
const HARMLESS_INFLATION: f64 = 1.1;
/// Keeps the innovations' scale finite.
const STRONGEST_FILTER: f64 = 0.975;

/// The coefficient of an AR(1) that is as dependent as so many `bins` are, both between neighbours and in the
/// long run; none if the dependence is harmless.
pub(crate) fn coefficient(autocorrelation: &Autocorrelation, bins: usize) -> Option<f64> {
    let inflation = autocorrelation.inflation(bins);
    let long_run = (inflation - 1.0) / (inflation + 1.0);
    (inflation > HARMLESS_INFLATION).then(|| long_run.max(autocorrelation.at(1)).min(STRONGEST_FILTER))
}

/// One snapshot per bin: its innovation under an AR(1), scaled so that all have the same variance and a
/// lasting change keeps its size, plus the mean network. None if that takes weights out of range.
pub(crate) fn innovations(series: &Series, segment: &BinnedSegment, coefficient: f64) -> Option<Series> {
    let (count, directed, all) = (segment.bins().len(), series.is_directed(), segment.units());
    let snapshot = |bin: usize| {
        let before = bin.saturating_sub(1);
        let kept = if bin == 0 { 0.0 } else { coefficient.powf(segment.gaps()[before]) };
        let scale = ((1.0 + coefficient) / (1.0 - coefficient) / (1.0 - kept * kept)).sqrt();
        let terms = [
            (&segment.bins()[bin].units, scale),
            (&segment.bins()[before].units, -scale * kept),
            (&all, 1.0 - scale * (1.0 - kept)),
        ];
        let mut edges = Vec::new();
        // After a usual gap the mean cancels.
        for (units, factor) in terms.into_iter().filter(|term| term.1.abs() > 1e-6) {
            let factor = (factor / units.len() as f64) as f32;
            for &unit in units {
                series.unit(unit).for_each_edge(directed, |edge| {
                    edges.push(Edge { weight: factor * edge.weight, ..edge })
                });
            }
        }
        Snapshot::from_edges(edges, directed)
    };
    let filtered = Series::new(
        series.nodes().clone(),
        (0..count).map(snapshot).collect(),
        Layout::numbered(count),
        directed,
    );
    filtered.ok()
}
