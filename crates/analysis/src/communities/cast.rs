//! Communities told by their best-known members: those whose ties have the most weight in the whole series.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::findings::Partition;
use crate::Series;
use crate::pisces::Confirmed;
use crate::strength::strengths;

/// How many members stand for a community.
const LEADERS: usize = 4;

/// One community over all its life.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Community {
    /// Its id in every partition.
    pub id: u32,
    /// Its best-known members: those with the greatest strength times the number of networks spent in it.
    pub leaders: Vec<String>,
    /// The places in `partitions` at which it is first and last seen.
    pub steps: [usize; 2],
    /// The networks in which it is seen.
    pub networks: usize,
    /// Its median number of members in those.
    pub size: usize,
    /// The mean stability of its members.
    pub stability: f64,
}

/// A birth, death, split or merge that is more than noise.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// What happened, and how well the ties bear it out.
    #[serde(flatten)]
    pub found: Confirmed,
    /// The best-known members of each community of `from`, just before the event.
    pub from_leaders: Vec<Vec<String>>,
    /// The same for each of `to`, just after.
    pub to_leaders: Vec<Vec<String>>,
}

/// The nodes' labels and strengths.
pub(super) struct Cast<'a> {
    labels: &'a [String],
    strengths: Vec<f32>,
}

impl<'a> Cast<'a> {
    pub fn new(series: &'a Series) -> Self {
        let strengths = strengths(series, &[Vec::from_iter(0..series.unit_count())]).concat();
        Self { labels: series.nodes().labels(), strengths }
    }

    /// Of some nodes, each with the number of networks that it counts for.
    fn leaders(&self, nodes: impl Iterator<Item = (u32, usize)>) -> Vec<String> {
        let fame =
            |(node, times): (u32, usize)| (self.strengths[node as usize].abs() * times as f32, node as usize);
        let mut ranked: Vec<(f32, usize)> = nodes.map(fame).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.iter().take(LEADERS).map(|&(_, node)| self.labels[node].clone()).collect()
    }

    pub fn event(&self, found: Confirmed, partitions: &[Partition]) -> Event {
        let near = |step: usize, id: u32| {
            let outwards = (0..partitions.len()).flat_map(|away| [step.checked_sub(away), Some(step + away)]);
            let nearest =
                outwards.filter_map(|step| partitions.get(step?)).find(|one| one.sizes.contains_key(&id));
            let members = nearest.iter().flat_map(|one| &one.labels.members).filter(|member| member.1 == id);
            self.leaders(members.map(|member| (member.0, 1)))
        };
        let at = |step: usize, ids: &[u32]| ids.iter().map(|&id| near(step, id)).collect();
        let event = &found.event;
        Event { from_leaders: at(event.step - 1, &event.from), to_leaders: at(event.step, &event.to), found }
    }

    pub fn communities(&self, partitions: &[Partition]) -> Vec<Community> {
        #[derive(Default)]
        struct Life {
            steps: Vec<usize>,
            sizes: Vec<usize>,
            nodes: Vec<u32>,
            stability: f64,
        }
        let mut lives = BTreeMap::<u32, Life>::new();
        for (step, partition) in partitions.iter().enumerate() {
            for (&(node, id), &stability) in partition.labels.members.iter().zip(&partition.stability.values)
            {
                let life = lives.entry(id).or_default();
                life.nodes.push(node);
                life.stability += f64::from(stability);
            }
            for (&id, &size) in &partition.sizes {
                let life = lives.entry(id).or_default();
                life.steps.push(step);
                life.sizes.push(size);
            }
        }
        let tell = |(id, mut life): (u32, Life)| {
            life.nodes.sort();
            life.sizes.sort_unstable();
            let networks = life.steps.len();
            Community {
                id,
                leaders: self.leaders(life.nodes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()))),
                steps: [life.steps[0], life.steps[networks - 1]],
                networks,
                size: life.sizes[networks / 2],
                stability: life.stability / life.nodes.len() as f64,
            }
        };
        lives.into_iter().map(tell).collect()
    }
}
