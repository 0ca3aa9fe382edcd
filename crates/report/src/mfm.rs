//! The Bayesian fit, in words and tables.
