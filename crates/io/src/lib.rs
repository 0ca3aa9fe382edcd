#![doc = include_str!("../README.md")]

mod account;
mod array;
mod collector;
mod error;
mod file;
mod fold;
mod formats;
mod labels;
pub mod limits;
mod options;
mod read;
mod table;
mod time;

pub use account::{Account, Reading};
pub use array::{Array, Values};
pub use error::{ErrorKind, ReadError};
pub use options::{Columns, Decimal, ReadOptions, Role, TimeFormat};
pub use read::read;
