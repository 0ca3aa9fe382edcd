#![doc = include_str!("../README.md")]

mod component;
mod counts;
mod error;
mod link;
mod model;
mod pairs;
mod residuals;
mod screening;
mod support;
mod table;
mod tally;
mod weighing;

pub use blockshift_design::{
    BinnedSegment, Cut, ExchangeableUnit, Period, PeriodError, PermutationDesign, Position, Span, TimeBin,
    TimeIndex, TooManyBins,
};
pub use component::{Component, Kind};
pub use counts::Counts;
pub use error::ModelError;
pub use model::{Baseline, COUNTED_SPANS, NullModel, has_tangent};
pub use residuals::Residuals;
pub use table::Table;
