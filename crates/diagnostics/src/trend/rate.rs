//! Whether the communities' drift speeds up or slows down.

use blockshift_embedding::{BinnedSegment, NullModel, TimeBin};
use blockshift_linalg::frobenius_distance;
use blockshift_network::Weights;
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_resample::{Cancelled, Run};
use faer::Mat;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::slopes::Line;
use crate::geometry::{MOST_PRODUCTS, ROUNDING, solver};

/// A snapshot's own noise turns its eigenvectors by far more than this.
const TOLERANCE: f64 = 2e-2;

/// The distance from one snapshot to the next.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The index of the later one's time.
    pub index: usize,
    /// That time's label.
    pub time: String,
    /// The root mean square sine of the angles between their leading eigenvectors.
    pub distance: f64,
}

/// Whether the drift speeds up or slows down.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rate {
    /// Two-sided, and allowing for the snapshot that neighbouring steps share.
    pub p_value: f64,
    /// The growth of a step per unit of time; negative if the drift slows.
    pub slope: f64,
    /// The steps, in order.
    pub steps: Vec<Step>,
}

impl Rate {
    /// Without drift there is no speed to change.
    pub(super) const NONE: Self = Self { p_value: 1.0, slope: 0.0, steps: Vec::new() };

    /// Each bin gets eigenvectors of its own: the pooled model is blind to steps taken far from it.
    pub(super) fn measure(
        model: &NullModel,
        segment: &BinnedSegment,
        times: &[f64],
        run: &Run,
    ) -> Result<Self, Cancelled> {
        let (series, k) = (model.series(), model.k());
        let solver = solver(series, k).tolerance(TOLERANCE).max_products(MOST_PRODUCTS);
        let transform = if series.weights() == Weights::Signed { Transform::Raw } else { Transform::Sqrt };
        let basis = |(done, bin): (usize, &TimeBin)| {
            run.report("finding eigenvectors", done as u64, times.len() as u64)?;
            let network = Adjacency::sum(series, bin.units.iter().copied(), transform).normalised(1.0);
            Ok(solver.solve_from(&network, network.block_vectors(model.communities()).as_ref()).vectors)
        };
        let bases: Vec<Mat<f32>> =
            segment.bins().par_iter().enumerate().map(basis).collect::<Result<_, Cancelled>>()?;
        let step = |(bin, pair): (&TimeBin, &[Mat<f32>])| {
            let index = model.design().at(bin.positions[0]).time.0;
            let distance = frobenius_distance(pair[0].as_ref(), pair[1].as_ref()) / (2.0 * k as f64).sqrt();
            Step { index, time: series.layout().times[index].label.clone(), distance: distance.max(ROUNDING) }
        };
        let steps: Vec<Step> = segment.bins()[1..].iter().zip(bases.windows(2)).map(step).collect();
        let sizes: Vec<f64> = steps.iter().map(|step| step.distance).collect();
        let Line { slope, p_value, .. } = Line::of_steps(&sizes, times);
        Ok(Self { p_value, slope, steps })
    }
}
