//! About how small a change could have been found, from the noise that the series shows.

use serde::Serialize;

use crate::changepoint::{Detection, Method};
use crate::embedding::{Embedder, Family, Frame, Kind, TooManyCells, apply, dot};
use crate::network::Weights;
use crate::{Detector, overview};

/// The standard score that the scan finds four times in five at the usual level, by simulation.
const DETECTABLE: f64 = 5.5;

/// The smallest changes in the middle of the series that the scan would probably have found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sensitivity {
    /// A change of overall activity, as a share of it.
    pub activity: Option<f64>,
    /// A number of typical nodes changing community; none if not even all of them would show.
    pub nodes: Option<usize>,
}

impl Sensitivity {
    pub(super) fn new(
        embedder: &Embedder,
        options: &Detector,
        detection: &Detection,
    ) -> Result<Self, TooManyCells> {
        let frame = Frame::new(embedder.timeline(), embedder.timeline().whole())?;
        let sought = |kind: Kind| {
            options.method == Method::Scan && (options.kinds.is_empty() || options.kinds.contains(&kind))
        };
        // The precision of a difference between the two halves, in units of one cell's.
        let precision = |family: Family| {
            let correlation = detection.calibration.dependence[&family];
            frame.freedom() / 4.0 * (1.0 - correlation) / (1.0 + correlation)
        };
        let has_activity = sought(Kind::Activity) && embedder.series().weights() != Weights::Signed;
        let activity = has_activity.then(|| {
            (DETECTABLE * activity_noise(embedder, &frame) / precision(Family::Total).sqrt()).exp_m1()
        });
        let signal = || embedder.signal_of_one_move(&frame) * precision(Family::Membership);
        let nodes = sought(Kind::Membership).then(|| fewest_movers(embedder, frame.cells.len(), signal()));
        Ok(Self {
            activity: activity.filter(|share| share.is_finite() && *share > 0.0),
            nodes: nodes.flatten(),
        })
    }
}

/// The standard deviation of a cell's log activity.
fn activity_noise(embedder: &Embedder, frame: &Frame) -> f64 {
    let activity = overview::activity(embedder.series());
    let mean =
        |units: &[usize]| units.iter().map(|&unit| activity[unit].value).sum::<f64>() / units.len() as f64;
    let centred =
        apply(&frame.projector, &frame.cells.iter().map(|cell| mean(&cell.units).ln()).collect::<Vec<_>>());
    (dot(&centred, &centred) / frame.freedom()).sqrt()
}

/// Movers show either together in the sum over all nodes, or because the luckiest of them stands out.
fn fewest_movers(embedder: &Embedder, cells: usize, signal: f64) -> Option<usize> {
    let nodes = embedder.series().node_count() as f64;
    let together = DETECTABLE * (2.0 * nodes * (embedder.k() - 1) as f64).sqrt() / signal;
    let standing_out = DETECTABLE * (nodes * cells as f64).ln() / signal;
    let fewest = together.min(standing_out.powi(3)).ceil().max(1.0);
    (signal > 0.0 && fewest <= nodes).then_some(fewest as usize)
}
