//! Snapshots and their sums as linear operators.
