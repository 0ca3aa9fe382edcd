//! What to plant.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A value that takes effect at a snapshot, written `SNAPSHOT:VALUE`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written<T>", bound(deserialize = "T: Deserialize<'de> + FromStr"))]
pub struct At<T> {
    /// The first snapshot affected, counted from 0.
    pub index: usize,
    /// What applies there.
    pub value: T,
}

impl<T: Copy> At<T> {
    /// The value in force in snapshot `t`, if any step has come by then.
    pub(super) fn latest(steps: &[Self], t: usize) -> Option<T> {
        steps.iter().filter(|step| step.index <= t).max_by_key(|step| step.index).map(|step| step.value)
    }
}

impl<T: FromStr> FromStr for At<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(index, value): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, value: value.parse().ok()? })
        };
        (text.split_once(':').and_then(parse))
            .ok_or_else(|| "expected a snapshot and a value, as in 10:5".to_owned())
    }
}

/// As it may stand in JSON.
#[derive(Deserialize)]
#[serde(untagged)]
enum Written<T> {
    Fields { index: usize, value: T },
    Text(String),
}

impl<T: FromStr> TryFrom<Written<T>> for At<T> {
    type Error = String;

    fn try_from(written: Written<T>) -> Result<Self, String> {
        match written {
            Written::Fields { index, value } => Ok(Self { index, value }),
            Written::Text(text) => text.parse(),
        }
    }
}

/// A block model and its changes. The default is 20 unchanging snapshots of 200 nodes in 4 communities.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct Simulation {
    /// The number of nodes
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().nodes))]
    pub nodes: usize,
    /// The number of communities, which start at equal sizes
    #[cfg_attr(feature = "clap", arg(short, default_value_t = Self::default().k))]
    pub k: usize,
    /// Instead, each node draws its first community with these relative chances, one for each community
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHANCE", value_delimiter = ','))]
    pub shares: Vec<f64>,
    /// The number of snapshots
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().snapshots))]
    pub snapshots: usize,
    /// The chance of an edge within a community (with --counts, the mean count; for measurements, the correlation)
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().within))]
    pub within: f64,
    /// The same between communities
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().between))]
    pub between: f64,
    /// At snapshot T, move exactly COUNT nodes to another community
    #[cfg_attr(feature = "clap", arg(long, value_name = "T:COUNT", value_delimiter = ','))]
    pub moves: Vec<At<usize>>,
    /// At snapshot T, each node draws its community afresh with probability SHARE
    #[cfg_attr(feature = "clap", arg(long, value_name = "T:SHARE", value_delimiter = ','))]
    pub redraws: Vec<At<f64>>,
    /// From snapshot T on, the rate within communities is RATE
    #[cfg_attr(feature = "clap", arg(long, value_name = "T:RATE", value_delimiter = ','))]
    pub within_at: Vec<At<f64>>,
    /// From snapshot T on, the rate between communities is RATE
    #[cfg_attr(feature = "clap", arg(long, value_name = "T:RATE", value_delimiter = ','))]
    pub between_at: Vec<At<f64>>,
    /// From snapshot T on, both rates are multiplied by FACTOR
    #[cfg_attr(feature = "clap", arg(long, value_name = "T:FACTOR", value_delimiter = ','))]
    pub activity_at: Vec<At<f64>>,
    /// The share of nodes that draw their community afresh at every snapshot
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().drift))]
    pub drift: f64,
    /// Snapshots whose communities are disturbed for that snapshot alone
    #[cfg_attr(feature = "clap", arg(long, value_name = "T", value_delimiter = ','))]
    pub outliers: Vec<usize>,
    /// The share of nodes that draw their community afresh in an outlier
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().outlier_share))]
    pub outlier_share: f64,
    /// The chance that a pair keeps its state from the snapshot before
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().persistence))]
    pub persistence: f64,
    /// Uneven degrees: the standard deviation of the log of each node's activity
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().degree_spread))]
    pub degree_spread: f64,
    /// The standard deviation over time of the log of each node's activity
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().wander))]
    pub wander: f64,
    /// The lag-1 autocorrelation of that wandering
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().wander_memory))]
    pub wander_memory: f64,
    /// Draw Poisson counts instead of 0 or 1
    #[cfg_attr(feature = "clap", arg(long))]
    pub counts: bool,
    /// Draw the two directions of a pair apart
    #[cfg_attr(feature = "clap", arg(long))]
    pub directed: bool,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            nodes: 200,
            k: 4,
            shares: Vec::new(),
            snapshots: 20,
            within: 0.25,
            between: 0.1,
            moves: Vec::new(),
            redraws: Vec::new(),
            within_at: Vec::new(),
            between_at: Vec::new(),
            activity_at: Vec::new(),
            drift: 0.0,
            outliers: Vec::new(),
            outlier_share: 0.5,
            persistence: 0.0,
            degree_spread: 0.0,
            wander: 0.0,
            wander_memory: 0.7,
            counts: false,
            directed: false,
        }
    }
}

/// Builder methods named after the fields they set, or add a step to.
macro_rules! builders {
    (set $($field:ident: $type:ty),*; add $($steps:ident: $value:ty),*) => {
        $(
            #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
            #[must_use]
            pub fn $field(self, $field: $type) -> Self {
                Self { $field, ..self }
            }
        )*
        $(
            #[doc = concat!("Adds to [`", stringify!($steps), "`](field@Self::", stringify!($steps), ").")]
            #[must_use]
            pub fn $steps(mut self, index: usize, value: $value) -> Self {
                self.$steps.push(At { index, value });
                self
            }
        )*
    };
}

impl Simulation {
    builders! {
        set nodes: usize, k: usize, shares: Vec<f64>, snapshots: usize, within: f64, between: f64, drift: f64,
            outlier_share: f64, persistence: f64, degree_spread: f64, wander: f64, wander_memory: f64,
            counts: bool, directed: bool;
        add moves: usize, redraws: f64, within_at: f64, between_at: f64, activity_at: f64
    }

    /// Makes one more snapshot an outlier.
    #[must_use]
    pub fn outlier(mut self, index: usize) -> Self {
        self.outliers.push(index);
        self
    }
}
