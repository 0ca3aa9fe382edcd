//! k-means on the rows of one snapshot's eigenvectors.

use blockshift_linalg::{Clustering, KMeans, label_count, normalise_rows};
use faer::Mat;

/// k-means needs about a start for each cluster before one of them finds them all; these are the limits.
const STARTS: (usize, usize) = (5, 20);
/// Where clusters are not sharp, the optima that k-means finds differ by about this factor in inertia.
const AS_GOOD: f64 = 1.03;

/// The nodes that are present as points on a sphere, and their clusters.
pub(crate) struct Cloud {
    present: Vec<usize>,
    points: Mat<f32>,
    found: Clustering,
}

impl Cloud {
    /// `points` has a row for each of the nodes that are `present`.
    pub fn clustered(present: Vec<usize>, mut points: Mat<f32>, clusters: usize) -> Self {
        normalise_rows(&mut points);
        let settings = KMeans::new(clusters.min(points.nrows()), 0);
        let found = settings.starts(clusters.clamp(STARTS.0, STARTS.1)).fit(points.as_ref());
        Self { present, points, found }
    }

    /// Takes the optimum nearest to the labels of the snapshot `before`, if it is about as good. Otherwise
    /// a jump between equally good optima would show as splits and merges.
    pub fn follow(&mut self, before: &[Option<u32>]) {
        let start: Vec<u32> = self.present.iter().map(|&node| before[node].unwrap_or(u32::MAX)).collect();
        let settings = KMeans::new(self.found.centroids.nrows(), 0).starts(0);
        let near = settings.fit_from(self.points.as_ref(), &start);
        let keeps_all = label_count(&near.labels) == label_count(&self.found.labels);
        if keeps_all && near.inertia <= AS_GOOD * self.found.inertia {
            self.found = near;
        }
    }

    /// The cluster of each of so many `nodes`, or none if it is absent.
    pub fn labels(&self, nodes: usize) -> Vec<Option<u32>> {
        let mut labels = vec![None; nodes];
        self.present.iter().zip(&self.found.labels).for_each(|(&node, &label)| labels[node] = Some(label));
        labels
    }
}
