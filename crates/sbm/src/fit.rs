//! Spectral fitting.
