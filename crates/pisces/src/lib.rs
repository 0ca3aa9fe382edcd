#![doc = include_str!("../README.md")]

mod tracking;

pub use tracking::{Event, EventKind, Flow, Tracks, track};
