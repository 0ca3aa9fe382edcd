//! What the job returns.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cast::{Cast, Community, Event};
use crate::Series;
use crate::mfm::Fit;
use crate::network::{Nodes, Sampling};
use crate::pisces::{Flow, Numbering, Smoothed, Trial, confirmed, labels_of, track_members};
use crate::sbm::dynamic::{Estimates, Members};

/// The communities at each time. An id means the same community throughout.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// One for each time, each window of a recording, or each band of a cohort.
    pub partitions: Vec<Partition>,
    /// Whether all the networks share one partition, whose time is then `all`.
    pub shared: bool,
    /// Every community, with its best-known members.
    pub communities: Vec<Community>,
    /// Who went where. A `step` is a place in `partitions`.
    pub flows: Vec<Flow>,
    /// Births, deaths, splits and merges that are more than noise.
    pub events: Vec<Event>,
    /// How many more the labels show, which noise or absence could have given.
    pub doubtful_events: usize,
    /// How the networks borrowed from each other; none for the Bayesian model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smoothing: Option<Borrowing>,
    /// The mean agreement with known labels; see [`Findings::score`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Agreement>,
}

/// How the networks borrowed from their neighbours in time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Borrowing {
    /// For the spectral methods, the α that was used.
    pub alpha: Option<f64>,
    /// The values it was chosen from; none if it was given, or if there was nothing to smooth.
    pub trials: Vec<Trial>,
    /// For the dynamic block model, the chance that a node redraws its community in one step.
    pub redraw: Option<f64>,
    /// For the dynamic block model, the chance that a tie is simply kept from the network before.
    pub persistence: Option<f64>,
    /// Passes over the series.
    pub rounds: usize,
    /// Whether they settled. If not, the partitions are those of the last.
    pub converged: bool,
}

impl From<Smoothed> for Borrowing {
    fn from(Smoothed { alpha, trials, rounds, converged }: Smoothed) -> Self {
        Self { alpha: Some(alpha), trials, redraw: None, persistence: None, rounds, converged }
    }
}

impl From<Estimates> for Borrowing {
    fn from(Estimates { persistence, redraw, sweeps, settled }: Estimates) -> Self {
        Self {
            alpha: None,
            trials: Vec::new(),
            redraw: Some(redraw),
            persistence: Some(persistence),
            rounds: sweeps,
            converged: settled,
        }
    }
}

/// The communities of one network.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Partition {
    /// The place of its time in the series; for a window of a recording, of its first row.
    pub index: usize,
    /// The label of that time.
    pub time: String,
    /// For a band of a cohort, the scans that were pooled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub band: Option<Band>,
    /// The number of communities in use.
    pub k: usize,
    /// For the Bayesian model, its blocks, before those that differ mainly in degree are merged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<usize>,
    /// The number of members of each community.
    #[serde(deserialize_with = "by_id")]
    pub sizes: BTreeMap<u32, usize>,
    /// The agreement with known labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Agreement>,
    /// The community of each node that is present.
    pub labels: Labels,
    /// How sure each of those is.
    pub stability: Stability,
    /// For the Bayesian model, the whole fit. It numbers the communities within this network alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub posterior: Option<Fit>,
}

/// The scans of a cohort from a partition's time up to another.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Band {
    /// The label of the last time.
    pub until: String,
    /// How many scans they are.
    pub scans: usize,
}

/// The probability that each node is in its community, under the method's model. In JSON it maps names to numbers.
#[derive(Debug, Clone)]
pub struct Stability {
    nodes: Arc<Nodes>,
    present: Vec<u32>,
    /// In the order of the members, to three decimals.
    pub values: Vec<f32>,
}

impl Serialize for Stability {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.present.iter().map(|&node| &self.nodes.names()[node as usize]).zip(&self.values),
        )
    }
}

impl<'de> Deserialize<'de> for Stability {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (nodes, members) = by_node::<D, f32>(from)?;
        let (present, values) = members.into_iter().unzip();
        Ok(Self { nodes, present, values })
    }
}

/// The nodes that a map names, and each one's place and value.
type ByNode<T> = (Arc<Nodes>, Vec<(u32, T)>);

fn by_node<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<ByNode<T>, D::Error> {
    let (names, values): (_, Vec<T>) = BTreeMap::<String, T>::deserialize(from)?.into_iter().unzip();
    let (nodes, places) = Nodes::from_names(names);
    let mut members = Vec::from_iter(places.into_iter().zip(values));
    members.sort_by_key(|member| member.0);
    Ok((Arc::new(nodes), members))
}

/// Within a flattened struct, serde does not read keys as numbers.
fn by_id<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<u32, usize>, D::Error> {
    let sizes = BTreeMap::<String, usize>::deserialize(from)?.into_iter();
    sizes.map(|(id, size)| Ok((id.parse().map_err(serde::de::Error::custom)?, size))).collect()
}

/// What a method found: for each frame, the nodes that are present, and the stability of each.
pub(super) struct Found {
    pub members: Vec<Members>,
    pub stability: Vec<Vec<f32>>,
    pub numbering: Numbering,
}

/// How well a partition agrees with known labels, on the nodes that have both.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Agreement {
    /// The adjusted Rand index: 1 if they are the same, and 0 on average if unrelated.
    pub ari: f64,
    /// The share of pairs of nodes on which they agree.
    pub rand: f64,
    /// The nodes compared; in a mean over snapshots, their total.
    pub nodes: usize,
}

/// Each node's community. In JSON it maps names to ids, and leaves out the absent.
#[derive(Debug, Clone)]
pub struct Labels {
    /// The nodes of the series.
    pub nodes: Arc<Nodes>,
    /// Those that are present, each with its community.
    pub members: Members,
    ids: OnceLock<Vec<Option<u32>>>,
}

impl Labels {
    /// The name and the community of each node that is present.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.members.iter().map(|&(node, id)| (self.nodes.names()[node as usize].as_str(), id))
    }

    /// The community of each node, or none if it is absent. The list is made when it is first asked for.
    pub fn ids(&self) -> &[Option<u32>] {
        self.ids.get_or_init(|| labels_of(&self.members, self.nodes.len()))
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// The nodes are then only those that are present.
impl<'de> Deserialize<'de> for Labels {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        by_node(from).map(|(nodes, members)| Self { nodes, members, ids: OnceLock::new() })
    }
}

impl Findings {
    /// Gives lasting ids to a partition of each of the `frames`, which are runs of the series' units, and holds
    /// their events against the pooled `networks`.
    pub(super) fn tracked(series: &Series, frames: &[Range<usize>], networks: &Series, found: Found) -> Self {
        let (tracks, layout) = (track_members(found.members, found.numbering), series.layout());
        let events = confirmed(networks, &tracks.labels, &tracks.events);
        let is_banded = layout.sampling == Sampling::Cohort && frames.len() < layout.ties().len();
        let nodes = Arc::new(series.nodes().clone());
        let partition = |((units, members), stability): ((&Range<usize>, Members), Vec<f32>)| {
            let mut sizes = BTreeMap::new();
            members.iter().for_each(|&(_, id)| *sizes.entry(id).or_default() += 1);
            Partition {
                index: layout.time_of[units.start] as usize,
                time: layout.time(units.start).label.clone(),
                band: is_banded
                    .then(|| Band { until: layout.time(units.end - 1).label.clone(), scans: units.len() }),
                stability: Stability {
                    nodes: Arc::clone(&nodes),
                    present: members.iter().map(|&(node, _)| node).collect(),
                    values: stability.into_iter().map(|value| (1e3 * value).round() / 1e3).collect(),
                },
                k: sizes.len(),
                blocks: None,
                sizes,
                posterior: None,
                truth: None,
                labels: Labels { nodes: Arc::clone(&nodes), members, ids: OnceLock::new() },
            }
        };
        let partitions: Vec<Partition> =
            frames.iter().zip(tracks.labels).zip(found.stability).map(partition).collect();
        let cast = Cast::new(series);
        Self {
            communities: cast.communities(&partitions),
            doubtful_events: tracks.events.len() - events.len(),
            events: events.into_iter().map(|event| cast.event(event, &partitions)).collect(),
            partitions,
            shared: false,
            flows: tracks.flows,
            smoothing: None,
            truth: None,
        }
    }

    /// Marks the partition as that of the whole series.
    pub(super) fn for_all_times(mut self) -> Self {
        for partition in &mut self.partitions {
            (partition.time, partition.band) = ("all".to_owned(), None);
        }
        Self { shared: true, ..self }
    }
}
