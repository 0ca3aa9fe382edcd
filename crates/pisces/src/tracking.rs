//! Following communities through a sequence of partitions.

use std::collections::{BTreeMap, VecDeque};

use serde::Serialize;

/// A link must carry this share of a community, so that a stray node does not make newcomers a split.
const LEAST_SHARE: f64 = 0.2;
/// A community that comes back regains its id if most of the old and new members are common to both.
const LEAST_JACCARD_TO_RETURN: f64 = 0.5;
/// How many vanished communities are remembered. The bound keeps the cost linear in the length.
const REMEMBERED: usize = 256;

/// The nodes that went from one community to another between consecutive partitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Flow {
    /// The place of the later partition in the sequence.
    pub step: usize,
    /// Their community before; none if they were absent.
    pub from: Option<u32>,
    /// Their community after; none if they are absent.
    pub to: Option<u32>,
    /// How many they are.
    pub nodes: usize,
}

/// What happened to communities between consecutive partitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// A community appears that continues no earlier one.
    Birth,
    /// A community's members leave or scatter.
    Death,
    /// One community goes on as several.
    Split,
    /// Several communities go on as one.
    Merge,
}

impl EventKind {
    /// The word for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Birth => "birth",
            Self::Death => "death",
            Self::Split => "split",
            Self::Merge => "merge",
        }
    }
}

/// A birth, death, split or merge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Event {
    /// The place of the later partition in the sequence.
    pub step: usize,
    /// What happened.
    pub kind: EventKind,
    /// The communities before; none for a birth.
    pub from: Vec<u32>,
    /// The communities after; none for a death.
    pub to: Vec<u32>,
}

/// Partitions whose ids mean the same community throughout, and what happened between them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tracks {
    /// Each node's community in each partition. Ids count from 0, in order of first appearance.
    pub labels: Vec<Vec<Option<u32>>>,
    /// Every flow, in order of step. Those who stay are a flow too.
    pub flows: Vec<Flow>,
    /// Every event, in order of step.
    pub events: Vec<Event>,
}

/// Gives lasting ids to the communities of a sequence of partitions of the same nodes.
///
/// A partition has any label for each node, or none where the node is absent. Two communities of
/// consecutive partitions are linked if one holds most of the other, counting the nodes present in both
/// partitions. An id passes along the link of greatest Jaccard similarity, or returns from a vanished
/// community that is more similar still.
pub fn track(partitions: &[impl AsRef<[Option<u32>]>]) -> Tracks {
    let mut tracks = Tracks::default();
    let mut registry = Registry::default();
    let mut before = Partition::default();
    for (step, labels) in partitions.iter().enumerate() {
        let mut after = Partition::new(labels.as_ref());
        let crossings = crossings(&before, &after);
        let links = links(&crossings, &before, &after);
        after.ids = registry.assign(&links, &before, &after);
        if step > 0 {
            let flow = |(&(from, to), &nodes)| Flow { step, from: before.id(from), to: after.id(to), nodes };
            tracks.flows.extend(crossings.iter().map(flow));
            tracks.events.extend(events(step, &links, &before, &after));
        }
        tracks.labels.push(after.group_of.iter().map(|&group| after.id(group)).collect());
        before = after;
    }
    tracks.flows.sort_unstable_by_key(|flow| (flow.step, flow.from, flow.to));
    tracks
}

/// One partition, with its groups numbered in order of their first node.
#[derive(Default)]
struct Partition {
    group_of: Vec<Option<usize>>,
    members: Vec<Vec<usize>>,
    ids: Vec<u32>,
}

impl Partition {
    fn new(labels: &[Option<u32>]) -> Self {
        let mut groups = BTreeMap::new();
        let mut members: Vec<Vec<usize>> = Vec::new();
        let place = |(node, &label): (usize, &Option<u32>)| {
            let group = *groups.entry(label?).or_insert(members.len());
            members.resize_with(groups.len(), Vec::new);
            members[group].push(node);
            Some(group)
        };
        let group_of = labels.iter().enumerate().map(place).collect();
        Self { group_of, members, ids: Vec::new() }
    }

    fn group(&self, node: usize) -> Option<usize> {
        *self.group_of.get(node)?
    }

    fn id(&self, group: Option<usize>) -> Option<u32> {
        Some(self.ids[group?])
    }
}

type Crossings = BTreeMap<(Option<usize>, Option<usize>), usize>;

fn crossings(before: &Partition, after: &Partition) -> Crossings {
    let mut counts = Crossings::new();
    for node in 0..before.group_of.len().max(after.group_of.len()) {
        *counts.entry((before.group(node), after.group(node))).or_default() += 1;
    }
    counts.remove(&(None, None));
    counts
}

/// Two groups of consecutive partitions, one of which holds most of the other.
struct Link {
    from: usize,
    to: usize,
    jaccard: f64,
}

fn links(crossings: &Crossings, before: &Partition, after: &Partition) -> Vec<Link> {
    let count = |from, to| crossings.get(&(from, to)).copied().unwrap_or(0);
    let link = |(&(from, to), &shared): (&(Option<usize>, Option<usize>), &usize)| {
        let (old, new) = (before.members[from?].len(), after.members[to?].len());
        let is_most = |size: usize, absent: usize| {
            2 * shared > size - absent && shared as f64 >= LEAST_SHARE * size as f64
        };
        let linked = is_most(old, count(from, None)) || is_most(new, count(None, to));
        linked.then_some(Link { from: from?, to: to?, jaccard: jaccard(shared, old, new) })
    };
    crossings.iter().filter_map(link).collect()
}

fn jaccard(shared: usize, one: usize, other: usize) -> f64 {
    shared as f64 / (one + other - shared) as f64
}

/// The ids given out so far, and the last members of the communities that vanished.
#[derive(Default)]
struct Registry {
    issued: u32,
    vanished: VecDeque<(u32, Vec<usize>)>,
}

impl Registry {
    fn assign(&mut self, links: &[Link], before: &Partition, after: &Partition) -> Vec<u32> {
        let mut claims: Vec<_> =
            links.iter().map(|link| (link.jaccard, before.ids[link.from], link.to)).collect();
        claims.extend(self.returns(after).filter(|&(_, _, group)| !simply_continues(group, links)));
        claims.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ids = vec![None; after.members.len()];
        for (_, id, group) in claims {
            if ids[group].is_none() && !ids.contains(&Some(id)) {
                ids[group] = Some(id);
            }
        }
        self.vanished.retain(|(id, _)| !ids.contains(&Some(*id)));
        let ended = before.ids.iter().zip(&before.members).filter(|(id, _)| !ids.contains(&Some(**id)));
        self.vanished.extend(ended.map(|(&id, members)| (id, members.clone())));
        self.vanished.drain(..self.vanished.len().saturating_sub(REMEMBERED));
        ids.into_iter().map(|id| id.unwrap_or_else(|| self.issue())).collect()
    }

    fn issue(&mut self) -> u32 {
        self.issued += 1;
        self.issued - 1
    }

    /// The similarity, id and group of each vanished community that is back.
    fn returns(&self, after: &Partition) -> impl Iterator<Item = (f64, u32, usize)> {
        self.vanished.iter().filter_map(|(id, members)| {
            let mut shared = vec![0; after.members.len()];
            members.iter().filter_map(|&node| after.group(node)).for_each(|group| shared[group] += 1);
            let (group, &most) = shared.iter().enumerate().max_by_key(|(_, count)| **count)?;
            let similarity = jaccard(most, members.len(), after.members[group].len());
            (similarity > LEAST_JACCARD_TO_RETURN).then_some((similarity, *id, group))
        })
    }
}

/// Whether a group has one source, which has no other heir.
fn simply_continues(group: usize, links: &[Link]) -> bool {
    let rivals =
        |only: &Link| links.iter().filter(|link| link.to == only.to || link.from == only.from).count();
    links.iter().find(|link| link.to == group).is_some_and(|link| rivals(link) == 1)
}

fn events(step: usize, links: &[Link], before: &Partition, after: &Partition) -> Vec<Event> {
    let mut heirs = vec![Vec::new(); before.ids.len()];
    let mut sources = vec![Vec::new(); after.ids.len()];
    for link in links {
        heirs[link.from].push(after.ids[link.to]);
        sources[link.to].push(before.ids[link.from]);
    }
    heirs.iter_mut().chain(&mut sources).for_each(|ids| ids.sort_unstable());
    let kind = |linked: &[u32], none, several| match linked.len() {
        0 => Some(none),
        1 => None,
        _ => Some(several),
    };
    let ends = before.ids.iter().zip(heirs).filter_map(|(&id, to)| {
        Some(Event { step, kind: kind(&to, EventKind::Death, EventKind::Split)?, from: vec![id], to })
    });
    let starts = after.ids.iter().zip(sources).filter_map(|(&id, from)| {
        Some(Event { step, kind: kind(&from, EventKind::Birth, EventKind::Merge)?, from, to: vec![id] })
    });
    ends.chain(starts).collect()
}
