//! What either form of the test for trend gives.

use blockshift_embedding::Component;
use blockshift_resample::Distribution;
use blockshift_twosample::Dependence;
use faer::Mat;

pub(super) struct Evidence {
    pub distribution: Distribution,
    /// The component with the most evidence.
    pub features: Component,
    /// Between the bins as observed.
    pub distances: Mat<f64>,
    pub dependence: Dependence,
}
