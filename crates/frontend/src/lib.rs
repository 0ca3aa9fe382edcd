#![doc = include_str!("../README.md")]

mod forecast;
mod language;
mod mentions;
mod reported;
mod source;
mod task;

pub use forecast::{Forecast, Outlook};
pub use language::{Language, describe_options};
pub use mentions::respell;
pub use reported::Reported;
pub use source::{Cells, Source, Table};
pub use task::{Fault, Finished, Task};
