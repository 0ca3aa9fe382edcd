//! What the job returns.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::Agreement;
use crate::Series;
use crate::mfm::Fit;
use crate::network::Nodes;
use crate::pisces::{Event, Flow, Smoothed, track};

/// The communities at each time. An id means the same community throughout.
#[derive(Debug, Clone, Serialize)]
pub struct Findings {
    /// One for each time, or for each window of a recording.
    pub partitions: Vec<Partition>,
    /// Whether all the networks share one partition, whose time is then `all`.
    pub shared: bool,
    /// Who went where. A `step` is a place in `partitions`.
    pub flows: Vec<Flow>,
    /// Births, deaths, splits and merges.
    pub events: Vec<Event>,
    /// For the spectral methods, how the series was smoothed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub smoothing: Option<Smoothed>,
    /// The mean agreement with known labels; see [`Findings::score`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Agreement>,
}

/// The communities of one network.
#[derive(Debug, Clone, Serialize)]
pub struct Partition {
    /// The place of its time in the series; for a window of a recording, of its first row.
    pub index: usize,
    /// The label of that time.
    pub time: String,
    /// The number of communities in use.
    pub k: usize,
    /// For the Bayesian model, its blocks, before those that differ mainly in degree are merged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<usize>,
    /// The number of members of each community.
    pub sizes: BTreeMap<u32, usize>,
    /// The agreement with known labels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Agreement>,
    /// The community of each node that is present.
    pub labels: Labels,
    /// For the Bayesian model, the whole fit. It numbers the communities within this network alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub posterior: Option<Fit>,
}

/// Each node's community. In JSON it maps names to ids, and leaves out the absent.
#[derive(Debug, Clone)]
pub struct Labels {
    /// The nodes of the series.
    pub nodes: Arc<Nodes>,
    /// The community of each, or none if it is absent.
    pub ids: Vec<Option<u32>>,
}

impl Labels {
    /// The name and the community of each node that is present.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.nodes.names().iter().zip(&self.ids).filter_map(|(name, &id)| Some((name.as_str(), id?)))
    }
}

impl Serialize for Labels {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl Findings {
    /// Gives lasting ids to a partition of each of the `frames`, which are runs of the series' units.
    pub(super) fn tracked(series: &Series, frames: &[Range<usize>], labels: &[Vec<Option<u32>>]) -> Self {
        let tracks = track(labels);
        let nodes = Arc::new(series.nodes().clone());
        let partition = |(units, ids): (&Range<usize>, Vec<Option<u32>>)| {
            let mut sizes = BTreeMap::new();
            ids.iter().flatten().for_each(|&id| *sizes.entry(id).or_default() += 1);
            Partition {
                index: series.layout().time_of[units.start] as usize,
                time: series.layout().time(units.start).label.clone(),
                k: sizes.len(),
                blocks: None,
                sizes,
                posterior: None,
                truth: None,
                labels: Labels { nodes: Arc::clone(&nodes), ids },
            }
        };
        let partitions = frames.iter().zip(tracks.labels).map(partition).collect();
        Self {
            partitions,
            shared: false,
            flows: tracks.flows,
            events: tracks.events,
            smoothing: None,
            truth: None,
        }
    }

    /// Marks the partition as that of the whole series.
    pub(super) fn for_all_times(mut self) -> Self {
        self.partitions.iter_mut().for_each(|partition| partition.time = "all".to_owned());
        Self { shared: true, ..self }
    }
}
