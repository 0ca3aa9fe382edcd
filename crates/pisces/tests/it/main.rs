//! The crate as its users see it.

mod dense;
mod inputs;
mod planted;
mod recovery;
mod tracking;
