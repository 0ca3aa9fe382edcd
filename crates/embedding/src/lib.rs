#![doc = include_str!("../README.md")]

mod binning;
mod component;
mod counts;
mod design;
mod error;
mod index;
mod link;
mod model;
mod nuisance;
mod pairs;
mod period;
mod residuals;
mod screening;
mod segment;
mod table;
mod tally;

pub use binning::TimeBin;
pub use component::{Component, Kind};
pub use counts::Counts;
pub use design::{ExchangeableUnit, PermutationDesign};
pub use error::{ModelError, TooManyBins};
pub use index::{Position, Span, TimeIndex};
pub use model::{Baseline, NullModel};
pub use period::Period;
pub use residuals::Residuals;
pub use segment::{BinnedSegment, Cut};
pub use table::Table;
