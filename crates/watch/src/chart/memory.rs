//! How much of a snapshot's noise carries over to the next.

use blockshift_dependence::{Autocorrelation, Floor, Spacing, estimate};
use blockshift_embedding::Component;
use blockshift_linalg::Gram;
use faer::Mat;

use crate::window::Window;

/// The estimate costs the cube of this.
const MOST_POINTS: usize = 128;
/// A random walk has no usual level to be compared with.
const MOST_MEMORY: f64 = 0.95;

/// Each component's autocorrelation at lag 1, estimated as in the offline test.
pub fn memories(window: &Window, phases: &[usize]) -> [f64; 5] {
    let places = window.usual(window.len().saturating_sub(MOST_POINTS)..window.len());
    let residuals: Vec<_> =
        places.iter().filter_map(|&place| window.entries[place].residuals.as_ref()).collect();
    let are_alike = |s: usize, t: usize| f64::from(phases[places[s]] == phases[places[t]]);
    let sizes: Vec<f64> =
        (0..places.len()).map(|s| (0..places.len()).map(|t| are_alike(s, t)).sum()).collect();
    if sizes.iter().all(|&size| size < 3.0) {
        return [0.0; 5];
    }
    let projector =
        Gram(Mat::from_fn(places.len(), places.len(), |s, t| f64::from(s == t) - are_alike(s, t) / sizes[s]));
    let gaps: Vec<f64> = places.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    let mut found: [Autocorrelation; 5] = Default::default();
    for component in Component::ALL.into_iter().rev() {
        let own = component as usize;
        let features = residuals[0][own].len();
        let points = Mat::from_fn(features, places.len(), |feature, point| {
            residuals[point][own][feature] - residuals[0][own][feature]
        });
        let gram = Gram::of(points.as_ref()).combined(projector.0.as_ref());
        let finer = component.finer().map(|finer| found[finer as usize].clone());
        found[own] = finer.unwrap_or_default();
        if gram.trace() > 0.0 {
            let floor = Floor { autocorrelation: found[own].clone(), ..Floor::default() };
            found[own] =
                estimate(&gram, Spacing { gaps: &gaps, width: 1, projector: &projector }, features, floor)
                    .autocorrelation;
        }
    }
    found.map(|autocorrelation| autocorrelation.at(1).clamp(0.0, MOST_MEMORY))
}
