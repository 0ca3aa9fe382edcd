//! Following communities through a sequence of partitions.

use std::collections::{BTreeMap, VecDeque};

use blockshift_sbm::dynamic::Members;
use serde::{Deserialize, Serialize};

/// A link must carry this share of a community, so that a stray node does not make newcomers a split.
const LEAST_SHARE: f64 = 0.2;
/// A community that comes back regains its id if most of the old and new members are common to both.
const LEAST_JACCARD_TO_RETURN: f64 = 0.5;
/// A community's members are remembered if it vanishes, or if one step leaves it less similar than this.
const UPHEAVAL: f64 = 0.75;
/// How many sets of members are remembered. The bound keeps the cost linear in the length.
const REMEMBERED: usize = 1024;

/// The nodes that went from one community to another between consecutive partitions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
pub struct Tracks<L = Vec<Option<u32>>> {
    /// Each node's community in each partition. Ids count from 0, in order of first appearance.
    pub labels: Vec<L>,
    /// Every flow, in order of step. Those who stay are a flow too.
    pub flows: Vec<Flow>,
    /// Every event, in order of step.
    pub events: Vec<Event>,
}

/// What the labels of a sequence of partitions mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Numbering {
    /// Each partition numbers its communities afresh.
    Arbitrary,
    /// A community keeps its label while it lasts, so that it is known even where only newcomers are present.
    Lasting,
}

/// Gives lasting ids to the communities of a sequence of partitions of the same nodes.
///
/// A partition has any label for each node, or none where the node is absent. Two communities of
/// consecutive partitions are linked if one holds most of the other, counting the nodes present in both
/// partitions. An id passes along the link of greatest Jaccard similarity, or returns to members that it had
/// before an upheaval or an absence, if they are more similar still.
pub fn track(partitions: &[impl AsRef<[Option<u32>]>]) -> Tracks {
    let Tracks { labels, flows, events } = track_members(
        partitions.iter().map(|labels| members_of(labels.as_ref())).collect(),
        Numbering::Arbitrary,
    );
    let spread = |(members, given): (Members, &_)| labels_of(&members, AsRef::<[_]>::as_ref(given).len());
    Tracks { labels: labels.into_iter().zip(partitions).map(spread).collect(), flows, events }
}

/// The same for partitions that list only the nodes that are present, at a cost in proportion to those.
pub fn track_members(mut partitions: Vec<Members>, numbering: Numbering) -> Tracks<Members> {
    let nodes = partitions
        .iter()
        .filter_map(|members| members.last())
        .map(|&(node, _)| node as usize + 1)
        .max()
        .unwrap_or(0);
    let (mut flows, mut happened) = (Vec::new(), Vec::new());
    let mut registry = Registry { latest: vec![None; nodes], ..Registry::default() };
    if numbering == Numbering::Lasting {
        registry.last_steps = vec![0; nodes];
        for (step, members) in partitions.iter().enumerate() {
            members.iter().for_each(|&(node, _)| registry.last_steps[node as usize] = step);
        }
    }
    let [mut before, mut after] =
        [(); 2].map(|()| Partition { group_of: vec![None; nodes], ..Partition::default() });
    for (step, members) in partitions.iter_mut().enumerate() {
        after.set(members);
        let crossings = crossings(&before, &after);
        let links = links(&crossings, &before, &after);
        after.ids = registry.assign(&links, &before, &after);
        registry.remember(&after, step);
        if step > 0 {
            let flow = |(&(from, to), &nodes)| Flow { step, from: before.id(from), to: after.id(to), nodes };
            flows.extend(crossings.iter().map(flow));
            happened.extend(events(step, &links, &before, &after));
        }
        members
            .iter_mut()
            .for_each(|(node, label)| *label = after.id(after.group(*node as usize)).unwrap_or(*label));
        std::mem::swap(&mut before, &mut after);
    }
    flows.sort_unstable_by_key(|flow| (flow.step, flow.from, flow.to));
    Tracks { labels: partitions, flows, events: happened }
}

/// The nodes that have a label, each with it.
pub fn members_of(labels: &[Option<u32>]) -> Members {
    (0..).zip(labels).filter_map(|(node, &label)| Some((node, label?))).collect()
}

/// The label of each of so many `nodes`, or none if it is not among the `members`.
pub fn labels_of(members: &Members, nodes: usize) -> Vec<Option<u32>> {
    let mut labels = vec![None; nodes];
    members.iter().for_each(|&(node, label)| labels[node as usize] = Some(label));
    labels
}

/// One partition, with its groups numbered in order of their first node.
#[derive(Default)]
struct Partition {
    group_of: Vec<Option<usize>>,
    members: Vec<Vec<usize>>,
    labels: Vec<u32>,
    ids: Vec<u32>,
}

impl Partition {
    fn set(&mut self, members: &Members) {
        self.members.drain(..).flatten().for_each(|node| self.group_of[node] = None);
        self.labels.clear();
        let mut groups = BTreeMap::new();
        for &(node, label) in members {
            let group = *groups.entry(label).or_insert(self.members.len());
            self.members.resize_with(groups.len(), Vec::new);
            self.labels.resize(groups.len(), label);
            self.members[group].push(node as usize);
            self.group_of[node as usize] = Some(group);
        }
    }

    fn group(&self, node: usize) -> Option<usize> {
        self.group_of[node]
    }

    fn id(&self, group: Option<usize>) -> Option<u32> {
        Some(self.ids[group?])
    }

    /// How many of these nodes are in each group.
    fn shares(&self, nodes: &[usize]) -> Vec<usize> {
        let mut shared = vec![0; self.members.len()];
        nodes.iter().filter_map(|&node| self.group(node)).for_each(|group| shared[group] += 1);
        shared
    }
}

type Crossings = BTreeMap<(Option<usize>, Option<usize>), usize>;

fn crossings(before: &Partition, after: &Partition) -> Crossings {
    let mut counts = Crossings::new();
    let mut arrivals: Vec<usize> = after.members.iter().map(Vec::len).collect();
    for (from, members) in before.members.iter().enumerate() {
        let shares = after.shares(members);
        counts.insert((Some(from), None), members.len() - shares.iter().sum::<usize>());
        for (to, shared) in shares.into_iter().enumerate().filter(|&(_, shared)| shared > 0) {
            counts.insert((Some(from), Some(to)), shared);
            arrivals[to] -= shared;
        }
    }
    counts.extend(arrivals.into_iter().enumerate().map(|(to, count)| ((None, Some(to)), count)));
    counts.retain(|_, count| *count > 0);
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

/// The ids given out so far, and the members that they had before upheavals, oldest first.
#[derive(Default)]
struct Registry {
    issued: u32,
    former: VecDeque<(u32, Vec<usize>)>,
    /// The id that each node had when it was last present.
    latest: Vec<Option<u32>>,
    /// The last step at which each node is present, where labels last; otherwise empty.
    last_steps: Vec<usize>,
    /// The id of each lasting label, and the last step at which most of its members are yet to be seen.
    by_label: BTreeMap<u32, (u32, usize)>,
}

impl Registry {
    fn assign(&mut self, links: &[Link], before: &Partition, after: &Partition) -> Vec<u32> {
        let mut claims: Vec<_> =
            links.iter().map(|link| (link.jaccard, before.ids[link.from], link.to)).collect();
        claims.extend(self.returns(after).filter(|&(_, _, group)| !simply_continues(group, links)));
        claims.extend(self.recalled(before, after));
        let by_label = |(group, label): (usize, &u32)| Some((0.0, self.by_label.get(label)?.0, group));
        let is_new = |group: usize| {
            !links.iter().any(|link| link.to == group) && self.are_mostly_new(&after.members[group])
        };
        claims.extend(after.labels.iter().enumerate().filter_map(by_label).filter(|claim| is_new(claim.2)));
        claims.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ids = vec![None; after.members.len()];
        for (_, id, group) in claims {
            if ids[group].is_none() && !ids.contains(&Some(id)) {
                ids[group] = Some(id);
            }
        }
        for (from, (&id, members)) in before.ids.iter().zip(&before.members).enumerate() {
            let goes_on =
                |link: &Link| link.from == from && ids[link.to] == Some(id) && link.jaccard >= UPHEAVAL;
            if !links.iter().any(goes_on) {
                self.former.push_back((id, members.clone()));
            }
        }
        self.former.drain(..self.former.len().saturating_sub(REMEMBERED));
        ids.into_iter().map(|id| id.unwrap_or_else(|| self.issue())).collect()
    }

    fn remember(&mut self, partition: &Partition, step: usize) {
        for ((members, &id), &label) in partition.members.iter().zip(&partition.ids).zip(&partition.labels) {
            members.iter().for_each(|&node| self.latest[node] = Some(id));
            if !self.last_steps.is_empty() {
                let mut ends: Vec<usize> = members.iter().map(|&node| self.last_steps[node]).collect();
                self.by_label.insert(label, (id, *ends.select_nth_unstable(members.len() / 2).1));
            }
        }
        self.by_label.retain(|_, &mut (_, until)| until > step);
    }

    fn are_mostly_new(&self, nodes: &[usize]) -> bool {
        2 * nodes.iter().filter(|&&node| self.latest[node].is_none()).count() > nodes.len()
    }

    /// The similarity, id and group wherever most of a group had one id when they were last present, and some have
    /// been away. Thin snapshots of one community may have no member in common.
    fn recalled(&self, before: &Partition, after: &Partition) -> Vec<(f64, u32, usize)> {
        let is_back = |&node: &usize| self.latest[node].is_some() && before.group(node).is_none();
        if !after.members.iter().flatten().any(is_back) {
            return Vec::new();
        }
        let (mut shared, mut holders) =
            (BTreeMap::<(usize, u32), usize>::new(), BTreeMap::<u32, usize>::new());
        let mut known = vec![0; after.members.len()];
        for (group, members) in after.members.iter().enumerate() {
            for id in members.iter().filter_map(|&node| self.latest[node]) {
                *shared.entry((group, id)).or_default() += 1;
                *holders.entry(id).or_default() += 1;
                known[group] += 1;
            }
        }
        let claim = |((group, id), shared): ((usize, u32), usize)| {
            let is_most =
                2 * shared > known[group] && shared as f64 >= LEAST_SHARE * after.members[group].len() as f64;
            is_most.then(|| (jaccard(shared, holders[&id], known[group]), id, group))
        };
        shared.into_iter().filter_map(claim).collect()
    }

    fn issue(&mut self) -> u32 {
        self.issued += 1;
        self.issued - 1
    }

    /// The similarity, id and group of each former community that is back.
    fn returns(&self, after: &Partition) -> impl Iterator<Item = (f64, u32, usize)> {
        self.former.iter().filter_map(|(id, members)| {
            let shared = after.shares(members);
            let (group, &most) = shared.iter().enumerate().max_by_key(|(_, count)| **count)?;
            let similarity = jaccard(most, members.len(), after.members[group].len());
            (similarity > LEAST_JACCARD_TO_RETURN).then_some((similarity, *id, group))
        })
    }
}

/// Whether a group has one source, which has no other heir, and no upheaval lies between them.
fn simply_continues(group: usize, links: &[Link]) -> bool {
    let rivals =
        |only: &Link| links.iter().filter(|link| link.to == only.to || link.from == only.from).count();
    links
        .iter()
        .find(|link| link.to == group)
        .is_some_and(|link| rivals(link) == 1 && link.jaccard >= UPHEAVAL)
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
    // A community whose id goes on was merely seen through other members.
    let goes_on = |event: &Event| match event.kind {
        EventKind::Birth => before.ids.contains(&event.to[0]),
        EventKind::Death => after.ids.contains(&event.from[0]),
        EventKind::Split | EventKind::Merge => false,
    };
    ends.chain(starts).filter(|event| !goes_on(event)).collect()
}
