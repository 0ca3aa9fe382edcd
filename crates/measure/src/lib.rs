#![doc = include_str!("../README.md")]

mod difference;
mod factors;
mod histories;
mod noise;
mod pace;
mod pairs;
mod partial;
mod shifts;
mod sides;
mod similarity;
mod states;
mod strengths;
mod turning;
mod variation;

pub use blockshift_design::cycle;
pub use blockshift_network::{volume, volumes};
pub use difference::{Difference, NodeDifference, PairDifference, Quantity, Reversal, differences};
pub use histories::{Direction, Histories, Role};
pub use pace::Pace;
pub use partial::{PartialBin, partial_bins};
pub use shifts::{Moment, Shift, shifts};
pub use sides::Sides;
pub use similarity::{Products, Similarity};
pub use states::{returns, states};
pub use turning::Turn;
pub use variation::Variation;
