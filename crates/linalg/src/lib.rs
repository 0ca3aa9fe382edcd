#![doc = include_str!("../README.md")]

pub mod dense;
mod eigen;
mod gram;
mod hollow;
mod kmeans;
mod labels;
mod operator;
mod pivots;
mod robust;
mod segmentation;
mod serial;
mod simd;
mod subspace;

pub use eigen::{Eigen, EigenSolver, Which, orthonormal};
pub use faer;
pub use gram::{Gram, RunSums, column_products, dot};
pub use hollow::Hollow;
pub use kmeans::{Clustering, KMeans, normalise_rows};
pub use labels::{adjusted_rand_index, assignment, label_count, rand_index, renumber};
pub use operator::{LowRank, Operator};
pub use pivots::pivoted_clusters;
pub use robust::{centre_and_spread, median};
pub use segmentation::{Split, binary_segmentation};
pub use serial::{lag_one, variance_inflation};
pub use simd::vectorised;
pub use subspace::{frobenius_distance, principal_cosines, residual_distance, spectral_distance};
