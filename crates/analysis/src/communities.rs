//! The `communities` job.
