//! Which births, deaths, splits and merges the ties bear out.
//!
//! Every event says that some sets of nodes stand apart on one side of it, and less so on the other: the parts of a
//! split or a merge from each other, or a community that is born or dies from all the rest. Their separation is
//! measured in each network nearby, whatever labels that network was given.

mod course;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use blockshift_network::{Series, Snapshot, Weights};
use blockshift_sbm::dynamic::{Members, lasting};
use blockshift_sbm::{STRONG_EVIDENCE, naming_cost};
use serde::{Deserialize, Serialize};

use self::course::{Contrast, Course, Scale};
use crate::tracking::{Event, EventKind};

/// The networks that are looked at on each side of an event. The bound keeps the cost linear in the length.
const HORIZON: usize = 32;

/// An event that is more than noise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Confirmed {
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
    /// The share of the pairs of networks, one before it and one after, whose ties differ in the way that it says.
    /// Noise would give about a half.
    pub stability: f64,
    /// The networks from it until it is undone, or its communities have another event or are seen no more.
    pub lasts: usize,
}

/// The `events` that noise would not give. `networks` has an undirected unit for each of the tracked partitions.
pub fn confirmed(networks: &Series, labels: &[Members], events: &[Event]) -> Vec<Confirmed> {
    if events.is_empty() {
        return Vec::new();
    }
    let (length, mut judge) = (labels.len(), Judge::new(networks, labels));
    let [mut seen, mut proposed, mut accepted] = [(); 3].map(|()| Calendar::default());
    for (step, members) in labels.iter().enumerate() {
        seen.add(members.iter().map(|(_, id)| id), step);
    }
    events.iter().for_each(|event| proposed.add(concerned(event), event.step));
    let mut kept = Vec::new();
    for event in events {
        let horizon = length.min(event.step + HORIZON);
        let start = accepted.before(concerned(event), event.step).max(event.step.saturating_sub(HORIZON));
        // What has just formed may be too thin to show in every network, and is then not over when it first fades.
        let mut ends = vec![proposed.after(concerned(event), event.step).unwrap_or(length).min(horizon)];
        ends.extend((opens(event) && ends[0] < horizon).then_some(horizon));
        if let Some((dated, course)) = ends.into_iter().find_map(|end| judge.event(event, start..end)) {
            accepted.add(concerned(&dated), dated.step);
            kept.push((dated.step.max(event.step), dated, start, course));
        }
    }
    let measure = |(since, event, start, course): (usize, Event, usize, Course)| {
        let returned =
            seen.after(event.from.iter().filter(|&id| seen.before([id], since + 1) < since), since);
        let ended = event.to.iter().map(|id| seen.before([id], length) + 1).min();
        let next = accepted.after(concerned(&event), since);
        let end = [returned, ended, next].into_iter().flatten().min().unwrap_or(length).max(event.step);
        Confirmed {
            stability: course.agreement(&sides(&event, event.step, start..end)),
            lasts: end - event.step,
            event,
        }
    };
    // An event that does not hold until the next is no better than chance.
    let mut found: Vec<Confirmed> =
        kept.into_iter().map(measure).filter(|found| found.stability > 0.5).collect();
    found.sort_by_key(|found| found.event.step);
    // Each fading of a thin community may point to the same date.
    let mut told = HashSet::new();
    found.retain(|Confirmed { event, .. }| told.insert((event.step, event.from.clone(), event.to.clone())));
    found
}

fn concerned(event: &Event) -> impl Iterator<Item = &u32> {
    event.from.iter().chain(&event.to)
}

/// Whether the sets stand apart after the event, and not before it.
fn opens(event: &Event) -> bool {
    matches!(event.kind, EventKind::Birth | EventKind::Split)
}

/// The times when the sets stand apart, and the others, if an event is at this `step`.
fn sides(event: &Event, step: usize, times: Range<usize>) -> [Range<usize>; 2] {
    let (before, after) = (times.start..step, step..times.end);
    if opens(event) { [after, before] } else { [before, after] }
}

/// Some steps for each community, in order.
#[derive(Default)]
struct Calendar(BTreeMap<u32, Vec<usize>>);

impl Calendar {
    fn add<'a>(&mut self, ids: impl IntoIterator<Item = &'a u32>, step: usize) {
        for &id in ids {
            let steps = self.0.entry(id).or_default();
            if let Err(place) = steps.binary_search(&step) {
                steps.insert(place, step);
            }
        }
    }

    /// The last earlier step of any of these communities, or 0.
    fn before<'a>(&self, ids: impl IntoIterator<Item = &'a u32>, step: usize) -> usize {
        let last = |steps: &Vec<usize>| steps[..steps.partition_point(|&other| other < step)].last().copied();
        ids.into_iter().filter_map(|id| last(self.0.get(id)?)).max().unwrap_or(0)
    }

    /// The first later one.
    fn after<'a>(&self, ids: impl IntoIterator<Item = &'a u32>, step: usize) -> Option<usize> {
        let next = |steps: &Vec<usize>| steps.get(steps.partition_point(|&other| other <= step)).copied();
        ids.into_iter().filter_map(|id| next(self.0.get(id)?)).min()
    }
}

/// Holds one event at a time against the ties.
struct Judge<'a> {
    networks: &'a Series,
    labels: &'a [Members],
    inflation: f64,
    /// Each node's set, if it is in one.
    of: Vec<Option<usize>>,
    sizes: Vec<u32>,
    marked: Vec<usize>,
}

impl<'a> Judge<'a> {
    fn new(networks: &'a Series, labels: &'a [Members]) -> Self {
        let persistence =
            if networks.weights() == Weights::Signed { 0.0 } else { lasting::persistence(networks) };
        let inflation = lasting::inflation(persistence, labels.len());
        Self {
            networks,
            labels,
            inflation,
            of: vec![None; networks.node_count()],
            sizes: Vec::new(),
            marked: Vec::new(),
        }
    }

    /// As much of an event as the networks at these `times` bear out, at the step where they show it. Of three parts
    /// or more, each must earn its place.
    fn event(&mut self, event: &Event, times: Range<usize>) -> Option<(Event, Course)> {
        let mut kept = event.clone();
        let ids = if opens(event) { &mut kept.to } else { &mut kept.from };
        if ids.len() > 2 {
            let all = ids.clone();
            ids.retain(|&own| {
                self.test(event, &times, 2, |id| all.contains(&id).then_some(usize::from(id == own)))
                    .is_some()
            });
            if ids.len() < 2 {
                return None;
            }
        }
        let (step, course) =
            self.test(event, &times, ids.len(), |id| ids.iter().position(|&own| own == id))?;
        Some((Event { step, ..kept }, course))
    }

    /// The step and the course of an event, if so many `sets` of communities are distinct on one side of it, and
    /// less so on the other.
    fn test(
        &mut self,
        event: &Event,
        times: &Range<usize>,
        sets: usize,
        set_of: impl Fn(u32) -> Option<usize>,
    ) -> Option<(usize, Course)> {
        let [apart, _] = sides(event, event.step, times.clone());
        let naming = self.mark(event.step, apart.clone(), sets, set_of);
        let near = event.step.saturating_sub(HORIZON)..self.labels.len().min(event.step + HORIZON);
        let scale = match (self.networks.weights(), sets) {
            (Weights::Signed, _) => Scale::Linear,
            (_, 1) => Scale::Root,
            _ => Scale::Angle,
        };
        let contrasts = near.clone().map(|time| self.contrast(time)).collect();
        let mut course = Course { first: near.start, contrasts, inflation: self.inflation, scale, sign: 1.0 };
        course.sign = course.separation(&course.pooled(&apart))?.0.signum();

        // A label may come with one forerunner, or linger on one straggler. Another step must be clearly better.
        let overdispersion = course.overdispersion(event.step);
        let score = |step: usize| {
            let evidence = course.evidence(&sides(event, step, times.clone()))? / overdispersion;
            Some((evidence - if step == event.step { 0.0 } else { STRONG_EVIDENCE }, step))
        };
        let steps = (apart.start + 1..apart.end).chain([event.step]);
        let (evidence, step) = steps.filter_map(score).max_by(|a, b| a.0.total_cmp(&b.0))?;
        let [apart, _] = sides(event, step, times.clone());
        // The event's time was chosen from all, and it must be very strongly supported beyond that.
        let needed = (self.labels.len() as f64).ln() + STRONG_EVIDENCE;
        (evidence > needed && course.pooled(&apart).deviance(scale) > naming).then_some((step, course))
    }

    /// Takes the members of the sets at the `times` when they stand apart, each node as it is nearest to the `step`.
    /// Returns the nats that it takes to name them, which is the most that noise can gain by their choice.
    fn mark(
        &mut self,
        step: usize,
        times: Range<usize>,
        sets: usize,
        set_of: impl Fn(u32) -> Option<usize>,
    ) -> f64 {
        self.marked.drain(..).for_each(|node| self.of[node] = None);
        let mut times = Vec::from_iter(times);
        times.sort_by_key(|time| std::cmp::Reverse(time.abs_diff(step)));
        for &(node, id) in times.into_iter().flat_map(|time| &self.labels[time]) {
            let (node, set) = (node as usize, set_of(id));
            self.marked.extend((set.is_some() && self.of[node].is_none()).then_some(node));
            self.of[node] = set;
        }
        self.marked.sort_unstable();
        self.marked.dedup();
        self.sizes = vec![0; sets];
        self.marked.iter().filter_map(|&node| self.of[node]).for_each(|set| self.sizes[set] += 1);
        match self.sizes[..] {
            [only] => naming_cost(&[only, self.of.len() as u32 - only]),
            _ => naming_cost(&self.sizes),
        }
    }

    fn contrast(&self, time: usize) -> Contrast {
        let (nodes, is_alone) = (self.of.len() as f64, self.sizes.len() == 1);
        // That its members are away tells against a community, but says nothing of whether two are one.
        let mut sizes = vec![0.0; self.sizes.len()];
        self.labels[time]
            .iter()
            .filter_map(|&(node, _)| self.of[node as usize])
            .for_each(|part| sizes[part] += 1.0);
        if is_alone {
            sizes[0] = f64::from(self.sizes[0]);
        }
        let all: f64 = sizes.iter().sum();
        let across = |size: f64| size * if is_alone { nodes - size } else { (all - size) / 2.0 };
        let pairs = [
            sizes.iter().map(|size| size * (size - 1.0) / 2.0).sum(),
            sizes.into_iter().map(across).sum::<f64>(),
        ];

        let (sums, mut weights) = (self.networks.sums(time), [0.0; 2]);
        let spread = sums.squares - sums.total.powi(2) / (nodes * (nodes - 1.0) / 2.0);
        let spread = spread.max(f64::from(f32::EPSILON) * sums.squares);
        // A weight's variance over its scale: the network's total for counts and their like, and otherwise 1.
        let (scale, dispersion) = match self.networks.unit(time) {
            Snapshot::LowRank(factor) => {
                for sample in (0..factor.ncols()).map(|column| factor.col_as_slice(column)) {
                    let (mut totals, mut all) = (vec![0.0; self.sizes.len()], 0.0);
                    for (&value, part) in
                        sample.iter().zip(&self.of).filter(|(_, part)| is_alone || part.is_some())
                    {
                        let (value, own) = (f64::from(value), part.map_or(0.0, |part| totals[part]));
                        weights[0] += value * own;
                        weights[1] += value * if part.is_some() { all - own } else { totals[0] };
                        part.iter().for_each(|&part| totals[part] += value);
                        all += value;
                    }
                }
                (1.0, 1.0 / factor.ncols().max(1) as f64)
            }
            snapshot => {
                snapshot.for_each_edge(false, |edge| {
                    match [edge.source, edge.target].map(|end| self.of[end as usize]) {
                        [Some(a), Some(b)] => weights[usize::from(a != b)] += f64::from(edge.weight),
                        [Some(_), None] | [None, Some(_)] if is_alone => weights[1] += f64::from(edge.weight),
                        _ => {}
                    }
                });
                match self.networks.weights() {
                    Weights::Signed => (1.0, spread / (nodes * (nodes - 1.0) / 2.0)),
                    _ => (sums.total, spread / sums.total),
                }
            }
        };
        if dispersion > 0.0 {
            Contrast {
                weights: weights.map(|weight| weight / dispersion),
                exposures: pairs.map(|pairs| pairs * scale / dispersion),
            }
        } else {
            Contrast::default()
        }
    }
}
