#![doc = include_str!("../README.md")]

mod alarm;
mod analyze;
mod communities;
mod compare;
mod detect;
pub mod difference;
pub mod figure;
mod inspect;
pub mod mfm;
mod networks;
mod outliers;
mod page;
mod save;
mod simulate;
mod table;
mod trend;
pub mod words;

pub use alarm::{describe_alarm, describe_watcher};
pub use inspect::describe_input;
pub use page::{Illustrated, Page};
pub use save::{Files, files, save};
pub use simulate::describe_simulation;
pub use table::{Cell, Table};

/// A result that can be shown and saved.
pub trait Report: serde::Serialize + Illustrated {
    /// A few plain sentences and a table, safe to print to a terminal. The first line gives the size of the
    /// input, and the rest of the first paragraph the findings.
    fn text(&self) -> String;

    /// The tables that are saved as CSV, the main one first.
    fn tables(&self) -> Vec<Table>;
}
