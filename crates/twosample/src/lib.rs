#![doc = include_str!("../README.md")]

mod attribution;
mod bursts;
mod contrast;
mod covariates;
mod features;
mod kernel;
mod lanes;
mod naming;
mod pooled;
mod samples;
mod serial;

mod sweep;
mod ustatistic;

pub use attribution::{KindTest, Suspects, least_p_value};
pub use contrast::{Contrast, ContrastClass, ContrastStatistic, MINOR_WEIGHT, Maxima};
pub use features::{Features, Prewhitening, Standardised, dependence_between};
pub use naming::NamedNode;
pub use pooled::{Evidence, test_contrasts};
pub use serial::Dependence;

pub use bursts::Norm;
pub use samples::Samples;
pub use ustatistic::{UStatistic, View};
