#![doc = include_str!("../README.md")]

mod alarm;
mod calendar;
mod chart;
mod contrast;
mod episode;
mod error;
mod jumps;
mod log;
mod news;
mod roster;
mod state;
mod tail;
mod watcher;
mod window;

pub use alarm::{Alarm, Event, Moment};
pub use error::WatchError;
pub use log::Late;
pub use state::Lock;
pub use watcher::{FALSE_ALARM_EVERY, Watcher};

// A crate that depends on this one alone can still name its inputs.
pub use blockshift_embedding::Kind;
pub use blockshift_measure::Difference;
pub use blockshift_network::{self as network, Series, SeriesError};
