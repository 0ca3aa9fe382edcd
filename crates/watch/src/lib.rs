#![doc = include_str!("../README.md")]

mod alarm;
mod calendar;
mod chart;
mod contrast;
mod error;
mod log;
mod roster;
mod state;
mod tail;
mod watcher;
mod window;

pub use alarm::{Alarm, Event, Moment};
pub use error::WatchError;
pub use log::{Notice, Part};
pub use watcher::{FALSE_ALARM_EVERY, Watcher};
