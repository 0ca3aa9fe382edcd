//! About how small a change could have been found, from the noise that the series shows.

use serde::{Deserialize, Serialize};

use crate::changepoint::{Detection, Method};
use crate::embedding::{BinnedSegment, Component, Kind, NullModel, TooManyBins};
use crate::linalg::variance_inflation;
use crate::network::Weights;
use crate::search::Search;

/// The standard normal quantile for a power of four in five.
const POWER_QUANTILE: f64 = 0.84;

/// The smallest change in the middle of the series that the scan would probably have found.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sensitivity {
    /// A change of overall activity, as a share of it.
    pub activity: Option<f64>,
}

impl Sensitivity {
    /// None unless the scan searched the series in vain, and could have found anything in one so short.
    pub(super) fn new(
        Search { model, options, detection, .. }: &Search,
    ) -> Result<Option<Self>, TooManyBins> {
        let is_in_vain =
            options.method == Method::Scan && options.at.is_empty() && detection.change_points.is_empty();
        if !is_in_vain || detection.least_p_value > options.test.level {
            return Ok(None);
        }
        let is_sought = options.kinds.is_empty() || options.kinds.contains(&Kind::Activity);
        let has_activity = is_sought && model.series().weights() != Weights::Signed;
        let activity = has_activity.then(|| least_rise(model, detection, options.test.level)).transpose()?;
        Ok(Some(Self { activity: activity.filter(|share| share.is_finite() && *share > 0.0) }))
    }
}

/// The rise whose t statistic would pass a Bonferroni bound, over the splits and the components, four times in five.
fn least_rise(model: &NullModel, detection: &Detection, level: f64) -> Result<f64, TooManyBins> {
    let segment = BinnedSegment::new(model.design(), model.design().whole())?;
    let total = |unit: usize| model.series().sums(unit).total;
    let logs: Vec<f64> = segment.bins().iter().map(|bin| bin.mean(total).ln()).collect();
    let (freedom, correlation) =
        (segment.projector().trace(), detection.calibration.dependence[&Component::Total]);
    let variance = segment.projector().squared_norm_of(&logs) / freedom * variance_inflation(correlation);
    let deviance = 2.0 * ((Component::ALL.len() * segment.cuts().len()) as f64 / level).ln();
    let critical = (freedom * (deviance / freedom).exp_m1()).sqrt();
    Ok(((critical + POWER_QUANTILE) * (4.0 * variance / freedom).sqrt()).exp_m1())
}
