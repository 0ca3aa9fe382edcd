//! The solvers against independent answers.

mod eigen;
mod partitions;
