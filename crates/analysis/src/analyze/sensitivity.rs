//! About how small a change could have been found, from the noise that the series shows.

use serde::Serialize;

use crate::changepoint::{DetectError, Detection, Method};
use crate::embedding::{Embedder, Family, Frame, Kind, apply, dot};
use crate::network::Weights;
use crate::resample::TestOptions;
use crate::{Detector, Run, overview};

/// The standard score that the scan finds four times in five at the usual level, by simulation.
const DETECTABLE: f64 = 5.5;
/// A change that is found four times in five passes this half the time.
const FINDS_IN_A_ROW: u64 = 3;
/// A planted change has to divide the series' own p-value by this.
const CLEARLY_SMALLER: f64 = 8.0;

/// The smallest changes in the middle of the series that the scan would probably have found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sensitivity {
    /// A change of overall activity, as a share of it.
    pub activity: Option<f64>,
    /// A number of nodes changing community, which is a power of two; none if not even all of them would show.
    pub nodes: Option<usize>,
}

impl Sensitivity {
    pub(super) fn new(
        embedder: &Embedder,
        options: &Detector,
        detection: &Detection,
        run: &Run,
    ) -> Result<Self, DetectError> {
        let frame = Frame::new(embedder.timeline(), embedder.timeline().whole())?;
        let sought = |kind: Kind| {
            options.method == Method::Scan && (options.kinds.is_empty() || options.kinds.contains(&kind))
        };
        let correlation = detection.calibration.dependence[&Family::Total];
        // The precision of a difference between the two halves, in units of one cell's.
        let precision = frame.freedom() / 4.0 * (1.0 - correlation) / (1.0 + correlation);
        let has_activity = sought(Kind::Activity) && embedder.series().weights() != Weights::Signed;
        let activity =
            has_activity.then(|| (DETECTABLE * activity_noise(embedder, &frame) / precision.sqrt()).exp_m1());
        // A series that came close by itself must not pass for one in which the planted change was found.
        let level = options.test.level.min(detection.p_value / CLEARLY_SMALLER);
        let strict = Detector { test: TestOptions { level, ..options.test }, ..options.clone() };
        let nodes =
            if sought(Kind::Membership) { fewest_movers(embedder, &frame, &strict, run)? } else { None };
        Ok(Self { activity: activity.filter(|share| share.is_finite() && *share > 0.0), nodes })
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

/// Plants ever more movers in the series itself. No formula knows how bursty its nodes are.
fn fewest_movers(
    embedder: &Embedder,
    frame: &Frame,
    options: &Detector,
    run: &Run,
) -> Result<Option<usize>, DetectError> {
    let (mut pairs, mut found) = (1, 0);
    while found < FINDS_IN_A_ROW {
        let run = run.nth(pairs as u64).nth(found);
        let Some(planted) = embedder.with_swaps(frame, pairs, &mut run.seed.generator(0)) else {
            return Ok(None);
        };
        (pairs, found) =
            if options.scan_rejects(&planted, &run)? { (pairs, found + 1) } else { (2 * pairs, 0) };
    }
    Ok(Some(2 * pairs))
}
