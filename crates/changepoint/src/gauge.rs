//! What the search asks of a statistic.

use std::ops::Range;

use blockshift_embedding::{Class, Comparison, Family, Frame, Memory};
use blockshift_resample::{Permutation, Statistic};

/// A way to measure change. Implementing it gives a statistic the search, the calibration and the intervals.
pub(crate) trait Gauge: Sync {
    /// Whether it can set an inner stretch against the rest.
    const SEES_EPISODES: bool;

    /// The statistic on one frame.
    type Reading: Reading;

    /// Prepares to score the `classes` of comparisons. Channels go through the classes for each lens in turn,
    /// a lens being one of the gauge's ways to look.
    fn read(&self, frame: &Frame, classes: &[Class]) -> Self::Reading;

    /// The atoms of the cell that is least like the others, judged by the cells' sums alone.
    fn most_unusual(&self, _windows: &Frame) -> Option<Range<usize>> {
        None
    }
}

/// A statistic on one frame.
pub(crate) trait Reading: Statistic {
    /// Each comparison's score as observed, class after class, through each lens.
    fn observed(&self) -> Vec<Vec<f64>>;

    /// How far each cell lies along the difference that a comparison shows; larger inside it.
    fn projections(&self, frame: &Frame, lens: usize, comparison: &Comparison) -> Vec<f64>;

    /// The families of features that a lens responds to.
    fn families(&self, lens: usize) -> Vec<Family>;

    /// The dependence between cells that was found in the data.
    fn memory(&self) -> &Memory;

    /// Which cells may trade places.
    fn permutation(&self, frame: &Frame) -> Permutation {
        frame.permutation()
    }

    /// Whether some of that dependence is still in the cells.
    fn needs_blocks(&self) -> bool {
        false
    }
}
