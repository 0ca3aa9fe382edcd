//! What is recorded of a difference.

use std::collections::BTreeMap;

use blockshift_network::{Series, Weights};
use serde::{Deserialize, Serialize};

use crate::Sides;

/// What the activity of a network or node is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quantity {
    /// The number of ties in a snapshot.
    #[default]
    Ties,
    /// The total weight in a snapshot.
    Weight,
    /// The same with signs ignored.
    AbsoluteWeight,
    /// The root mean square of the correlations, less what chance gives.
    Correlation,
}

impl Quantity {
    /// That of a series.
    pub fn of(series: &Series) -> Self {
        match series.weights() {
            _ if series.is_low_rank() => Self::Correlation,
            Weights::Binary => Self::Ties,
            Weights::Counts | Weights::Positive => Self::Weight,
            Weights::Signed => Self::AbsoluteWeight,
        }
    }
}

/// A node whose ties differ.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct NodeDifference {
    /// Its label, or else its name.
    pub name: String,
    /// Its activity before.
    pub before: f64,
    /// Its activity after.
    pub after: f64,
    /// How far its ties differ, from 0 to 1, where they have nothing in common.
    pub divergence: f64,
    /// Whether its ties differ by more than noise would give at any node.
    pub beyond_noise: bool,
    /// Whether most of the difference lies in who its partners are, and not in how active it is.
    pub new_partners: bool,
    /// In a directed network, the part of its activity that it sends, before and after.
    pub sent: Option<[f64; 2]>,
    /// The partner with which its weight fell most. Pairs that occur only once do not count.
    pub lost: Option<String>,
    /// That with which it rose most.
    pub gained: Option<String>,
    /// Whether it is there on both sides. If not, it is missing from one by more than chance.
    pub stayed: bool,
}

/// A pair of nodes or of groups, with the mean weight of a pair of nodes in a snapshot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PairDifference {
    /// The sender, or either one.
    pub source: String,
    /// The receiver, or the other.
    pub target: String,
    /// The mean weight before.
    pub before: f64,
    /// The mean weight after.
    pub after: f64,
    /// Whether it differs by more than noise would give at any pair.
    pub beyond_noise: bool,
    /// For groups, the total weight of all their pairs in a snapshot, before and after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub totals: Option<[f64; 2]>,
}

/// What most ties have turned into the opposite.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reversal {
    /// They run the other way.
    Direction,
    /// Positive ones became negative, and negative ones positive.
    Sign,
}

/// What was measured on two [`Sides`]. Each list has the largest differences first.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// The indices of the first and last time of each side.
    pub times: [[usize; 2]; 2],
    /// The units that were compared.
    #[serde(skip)]
    pub sides: Sides,
    /// What the activities are.
    pub quantity: Quantity,
    /// Whether pairs run from their source to their target.
    pub directed: bool,
    /// The activity of a snapshot, before and after.
    pub activity: [f64; 2],
    /// Whether the two differ by more than noise would give.
    pub activity_beyond_noise: bool,
    /// The share of the pattern of ties that the sides do not have in common: one minus their cosine, without
    /// noise. None unless both have several units, and some ties recur.
    pub turnover: Option<f64>,
    /// Whether most of the ties that recur are reversed.
    pub reversal: Option<Reversal>,
    /// The nodes whose ties differ most, once the overall activity is allowed for. Those that stayed and those that did not
    /// are chosen apart.
    pub nodes: Vec<NodeDifference>,
    /// The places, in order, of all the nodes that differ beyond noise and mostly in how active they are.
    #[serde(skip)]
    pub rescaled: Vec<u32>,
    /// The pairs that gained or lost most.
    pub pairs: Vec<PairDifference>,
    /// The same for pairs of the user's own groups, if the nodes have any.
    pub groups: Vec<PairDifference>,
    /// The nodes that have no tie before, too many after for that to be chance, and their first one about then.
    pub entered: Vec<String>,
    /// The nodes that have no tie after, too many before for that to be chance, and their last one about then.
    pub left: Vec<String>,
    /// For each of those, the time of that first or last tie.
    pub dates: BTreeMap<String, String>,
}
