#![doc = include_str!("../README.md")]

mod bins;
mod cycle;
mod difference;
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
mod volume;

pub use cycle::cycle;
pub use difference::{Difference, NodeDifference, PairDifference, Quantity, differences};
pub use pace::Pace;
pub use partial::{PartialBin, partial_bins};
pub use shifts::{Moment, Shift, shifts};
pub use sides::Sides;
pub use states::{returns, states};
pub use turning::Turn;
pub use variation::Variation;
pub use volume::{volume, volumes};
