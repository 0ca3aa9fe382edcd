//! About how small a change could have been found, from the noise that the series shows.

use serde::Serialize;

use super::planting::with_swaps;
use crate::changepoint::{DetectError, Detection, Method};
use crate::embedding::{BinnedSegment, Component, Kind, NullModel};
use crate::network::Weights;
use crate::resample::TestOptions;
use crate::{Detector, Run};

/// The standard normal quantile for a power of four in five.
const POWER_QUANTILE: f64 = 0.84;
/// A change that is found four times in five is found this often in a row half the time.
const FINDS_IN_A_ROW: u64 = 3;

/// The smallest changes in the middle of the series that the scan would probably have found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sensitivity {
    /// A change of overall activity, as a share of it.
    pub activity: Option<f64>,
    /// A number of nodes changing community, which is a power of two; none if not even all of them would show.
    pub nodes: Option<usize>,
}

impl Sensitivity {
    /// None unless the scan searched the series, and could have found anything in one so short.
    pub(super) fn new(
        model: &NullModel,
        options: &Detector,
        detection: &Detection,
        run: &Run,
    ) -> Result<Option<Self>, DetectError> {
        if options.method != Method::Scan
            || !options.at.is_empty()
            || detection.least_p_value > options.test.level
        {
            return Ok(None);
        }
        let sought = |kind: Kind| options.kinds.is_empty() || options.kinds.contains(&kind);
        let has_activity = sought(Kind::Activity) && model.series().weights() != Weights::Signed;
        let activity = has_activity.then(|| least_rise(model, detection, options.test.level)).transpose()?;
        // A series that came close by itself must not pass for one in which the planted change was found.
        let level = options.test.level * detection.p_value.min(0.5) * 2.0;
        let test = TestOptions { level: level.max(options.test.least_p_value()), ..options.test };
        let nodes = sought(Kind::Membership)
            .then(|| fewest_movers(model, &Detector { test, ..options.clone() }, run));
        let activity = activity.filter(|share| share.is_finite() && *share > 0.0);
        Ok(Some(Self { activity, nodes: nodes.transpose()?.flatten() }))
    }
}

/// The rise whose t statistic would pass a Bonferroni bound, over the splits and the components, four times in five.
fn least_rise(model: &NullModel, detection: &Detection, level: f64) -> Result<f64, DetectError> {
    let segment = BinnedSegment::new(model.design(), model.design().whole())?;
    let mean = |units: &[usize]| {
        units.iter().map(|&unit| model.series().sums(unit).total).sum::<f64>() / units.len() as f64
    };
    let logs: Vec<f64> = segment.bins().iter().map(|bin| mean(&bin.units).ln()).collect();
    let (freedom, correlation) =
        (segment.projector().trace(), detection.calibration.dependence[&Component::Total]);
    let variance =
        segment.projector().squared_norm_of(&logs) / freedom * (1.0 + correlation) / (1.0 - correlation);
    let deviance = 2.0 * ((Component::ALL.len() * segment.cuts().len()) as f64 / level).ln();
    let critical = (freedom * (deviance / freedom).exp_m1()).sqrt();
    Ok(((critical + POWER_QUANTILE) * (4.0 * variance / freedom).sqrt()).exp_m1())
}

/// Plants ever more movers in the series itself. No formula knows how bursty its nodes are.
fn fewest_movers(model: &NullModel, options: &Detector, run: &Run) -> Result<Option<usize>, DetectError> {
    let (mut pairs, mut found) = (1, 0);
    while found < FINDS_IN_A_ROW {
        let run = run.nth(pairs as u64).nth(found);
        let Some(planted) = with_swaps(model, pairs, &mut run.seed.generator(0)) else { return Ok(None) };
        (pairs, found) = if options.rejects(&planted, &run)? { (pairs, found + 1) } else { (2 * pairs, 0) };
    }
    Ok(Some(2 * pairs))
}
