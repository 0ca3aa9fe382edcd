//! Bins and correlation networks, checked against closed forms.

mod binning;
mod correlation;
mod series;
