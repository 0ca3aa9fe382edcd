//! Scoring partitions against known labels.

use std::collections::{HashMap, HashSet};

use super::findings::{Agreement, Findings, Partition};
use crate::linalg::{adjusted_rand_index, rand_index};

/// Headers that mark the column of nodes and the column of labels, the preferred one first.
const NODE_HEADERS: [&str; 2] = ["node", "id"];
const LABEL_HEADERS: [&str; 3] = ["community", "group", "class"];

/// Labels for a small part of a network are scored only if there are this many.
const LEAST_SAMPLE: usize = 10;

/// Known labels cannot be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TruthError {
    /// A row lacks a column.
    #[error(
        "row {0} of the known labels is too short\nhint: give rows of node,community or time,node,community"
    )]
    Short(usize),
    /// A node is labelled twice, differently.
    #[error(
        "row {row} of the known labels gives node {node:?} a second label\n\
         hint: for labels that change, start the file with the header time,node,community"
    )]
    Twice {
        /// The second row, counted from 1.
        row: usize,
        /// The node's name.
        node: String,
    },
    /// Too little can be compared.
    #[error(
        "the known labels match only {matched} of {present} nodes\n\
         hint: spell nodes and times as `blockshift inspect` shows them, and head the column of nodes \"node\""
    )]
    Unrelated {
        /// The nodes that have a label at some time.
        matched: usize,
        /// The nodes that are present at some time.
        present: usize,
    },
}

/// Known labels, for all times or for each.
#[derive(Debug, Clone, Default)]
pub struct Known {
    by_time: HashMap<Option<String>, HashMap<String, u32>>,
}

impl Known {
    /// Reads rows of node and label. A first row with `time`, `node` or `id`, and `community`, `group` or
    /// `class` says which columns those are. An empty label is unknown.
    pub fn from_rows(rows: &[Vec<String>]) -> Result<Self, TruthError> {
        let header = rows.first().map_or(&[][..], Vec::as_slice);
        let column = |names: &[&str]| {
            names.iter().find_map(|name| header.iter().position(|cell| cell.eq_ignore_ascii_case(name)))
        };
        let time = column(&["time"]);
        let first_but = |taken: &[Option<usize>]| (0..3).find(|&at| !taken.contains(&Some(at)));
        let label = column(&LABEL_HEADERS);
        let node = column(&NODE_HEADERS).or(first_but(&[time, label]));
        let label = label.or(first_but(&[time, node]));

        let (mut known, mut codes) = (Self::default(), HashMap::new());
        for (place, row) in rows.iter().enumerate() {
            let cell = |at: Option<usize>| at.and_then(|at| row.get(at)).ok_or(TruthError::Short(place + 1));
            let (time, node, label) = (time.map(|_| cell(time)).transpose()?, cell(node)?, cell(label)?);
            if label.is_empty() {
                continue;
            }
            let fresh = codes.len() as u32;
            let code = *codes.entry(label).or_insert(fresh);
            let earlier = known.by_time.entry(time.cloned()).or_default().insert(node.clone(), code);
            if earlier.is_some_and(|earlier| earlier != code) {
                return Err(TruthError::Twice { row: place + 1, node: node.clone() });
            }
        }
        Ok(known)
    }

    fn at(&self, partition: &Partition) -> Option<&HashMap<String, u32>> {
        self.by_time.get(&None).or_else(|| self.by_time.get(&Some(partition.time.clone())))
    }

    /// The labels must cover half of the nodes, or be a sample of them. If most names on both sides find
    /// no match, they are spelled differently.
    fn check(&self, partitions: &[Partition]) -> Result<(), TruthError> {
        let (mut present, mut named, mut matched) = (HashSet::new(), HashSet::new(), HashSet::new());
        named.extend(self.by_time.values().flat_map(HashMap::keys));
        for partition in partitions {
            let known = self.at(partition);
            for (node, _) in partition.labels.iter() {
                present.insert(node);
                matched.extend(known.and_then(|known| known.get(node)).map(|_| node));
            }
        }
        let (present, matched) = (present.len(), matched.len());
        let is_sample = matched >= LEAST_SAMPLE && 2 * matched >= named.len();
        let is_scored = partitions.iter().any(|partition| partition.truth.is_some());
        match is_scored && (2 * matched >= present || is_sample) {
            true => Ok(()),
            false => Err(TruthError::Unrelated { matched, present }),
        }
    }

    fn agreement(&self, partition: &Partition) -> Option<Agreement> {
        let known = self.at(partition)?;
        let (found, known): (Vec<u32>, Vec<u32>) =
            partition.labels.iter().filter_map(|(node, id)| Some((id, *known.get(node)?))).unzip();
        let (ari, rand) = (adjusted_rand_index(&found, &known), rand_index(&found, &known));
        (found.len() >= 2).then_some(Agreement { ari, rand, nodes: found.len() })
    }
}

impl Findings {
    /// Scores each partition that shares two nodes with the known labels, and takes the mean.
    pub fn score(&mut self, known: &Known) -> Result<(), TruthError> {
        self.partitions.iter_mut().for_each(|partition| partition.truth = known.agreement(partition));
        let scores: Vec<Agreement> = self.partitions.iter().filter_map(|partition| partition.truth).collect();
        known.check(&self.partitions)?;
        let mean = |of: fn(&Agreement) -> f64| scores.iter().map(of).sum::<f64>() / scores.len() as f64;
        let nodes = scores.iter().map(|score| score.nodes).sum();
        self.truth = Some(Agreement { ari: mean(|score| score.ari), rand: mean(|score| score.rand), nodes });
        Ok(())
    }
}
