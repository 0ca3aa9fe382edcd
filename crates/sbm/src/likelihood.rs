//! Block model likelihoods.
