//! What differs between two sets of units, in the data's own units.

mod correlations;
mod groups;
mod leaders;
mod moments;
mod ties;

use blockshift_network::{Series, Weights};
use serde::Serialize;

use self::moments::{Contrast, Moments};
use crate::Sides;
use crate::volume::volumes_of;

/// The nodes, pairs and pairs of groups that are listed.
const LISTED: usize = 20;
/// Standard errors from which a difference in activity is beyond noise.
const CLEAR: f64 = 3.0;

/// What the activity of a network or node is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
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
#[derive(Debug, Clone, PartialEq, Serialize)]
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
}

/// A pair of nodes or of groups, with the mean weight of a pair of nodes in a snapshot.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
}

/// What was measured on two [`Sides`]. Each list has the largest differences first.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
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
    /// The nodes whose ties differ most, once the overall activity is allowed for.
    pub nodes: Vec<NodeDifference>,
    /// The pairs that gained or lost most.
    pub pairs: Vec<PairDifference>,
    /// The same for pairs of the user's own groups, if the nodes have any.
    pub groups: Vec<PairDifference>,
    /// The nodes that have no tie before, and too many after for that to be chance.
    pub entered: Vec<String>,
    /// The nodes that have no tie after, and too many before for that to be chance.
    pub left: Vec<String>,
}

/// Measures several comparisons together, which share the work. Units must lie on both sides of each.
pub fn differences(series: &Series, comparisons: &[Sides]) -> Vec<Difference> {
    let mut units: Vec<usize> = comparisons.iter().flat_map(|sides| sides.both().concat()).collect();
    units.sort_unstable();
    units.dedup();
    let places =
        |side: &[usize]| side.iter().map(|unit| units.partition_point(|other| other < unit)).collect();
    let volumes = volumes_of(series, &units);
    let compared: Vec<Comparison> = (comparisons.iter().map(|sides| sides.both().map(places)))
        .map(|places: [Vec<usize>; 2]| {
            let volume =
                places.each_ref().map(|places| Moments::of(places.iter().map(|&place| volumes[place])));
            Comparison { places, volume }
        })
        .collect();
    let findings = match series.is_low_rank() {
        true => correlations::compare(series, &units, &compared),
        false => ties::compare(series, &units, &compared),
    };
    let groups = groups::compare(series, &units, &compared);
    let parts = findings.into_iter().zip(groups).zip(comparisons.iter().zip(&compared));
    let complete = |((found, groups), (sides, compared)): ((Difference, _), (&Sides, &Comparison))| {
        let time = |unit: Option<&usize>| unit.map_or(0, |&unit| series.layout().time_of[unit] as usize);
        Difference {
            times: sides.both().map(|units| [time(units.first()), time(units.last())]),
            sides: sides.clone(),
            quantity: Quantity::of(series),
            directed: series.is_directed(),
            activity_beyond_noise: compared.counts() != [1.0; 2]
                && compared.contrast(compared.volume).exceeds(CLEAR),
            groups,
            ..found
        }
    };
    parts.map(complete).collect()
}

/// Two sides, as places in the list of all the units that are compared.
struct Comparison {
    places: [Vec<usize>; 2],
    volume: [Moments; 2],
}

impl Comparison {
    fn counts(&self) -> [f64; 2] {
        self.places.each_ref().map(|places| places.len().max(1) as f64)
    }

    fn contrast(&self, moments: [Moments; 2]) -> Contrast {
        Contrast::new(moments, self.counts())
    }
}

fn label(series: &Series, node: usize) -> String {
    series.nodes().labels()[node].clone()
}

/// One minus the cosine, from the products of before with before, after with after, and before with after.
fn turnover([before, after, across]: [f64; 3]) -> Option<f64> {
    (before > 0.0 && after > 0.0).then(|| (1.0 - across / (before * after).sqrt()).clamp(0.0, 1.0))
}
