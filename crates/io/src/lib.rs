#![doc = include_str!("../README.md")]

mod account;
mod array;
mod cohort;
mod collector;
mod column;
mod design;
mod design_table;
mod error;
mod file;
mod fold;
mod folder;
mod formats;
mod groups;
mod labels;
pub mod limits;
pub mod live;
mod manifest;
pub mod memory;
mod options;
mod parts;
mod read;
mod samples;
mod side_table;
mod table;
mod time;
pub mod write;
mod written;

pub use account::{Account, Reading};
pub use array::{Array, Values};
pub use blockshift_network::{self as network, Series};
pub use blockshift_resample::Run;
pub use design::{Design, UnusedColumn};
pub use error::{ErrorKind, ReadError};
pub use labels::Names;
pub use options::{Columns, Decimal, ReadOptions, Role, SideTable, TimeFormat};
pub use read::{read, read_bytes, read_table};
