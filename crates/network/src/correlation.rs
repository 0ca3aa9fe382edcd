//! Measurements turned into correlation networks.
