//! Where every reader of networks puts its records, in any order, until all are known.

mod block;
mod finish;
mod layers;
mod matrices;
mod missing;
mod overlap;
mod records;
mod roster;

use std::fmt;

use blockshift_network::{Edge, LARGEST_WEIGHT, Side};
use rayon::prelude::*;

use self::block::Block;
use self::records::{Chunk, Stamps};
use self::roster::Roster;
use crate::error::{ErrorKind, Result, quoted};
use crate::time::{Clues, Spell};
use crate::written::Written;
use crate::{Account, ReadOptions, limits};

/// Named nodes, labelled times and the records that join them.
#[derive(Default)]
pub struct Collector {
    pub account: Account,
    /// Whether the times came from a column, and so may be those of single events.
    pub has_events: bool,
    /// Whether the files are parts of one table, which do not repeat each other.
    pub is_one_table: bool,
    /// What an edge list that Blockshift wrote says about itself.
    pub written: Option<Written>,
    /// Whether the options or the file keep the two directions of a pair apart.
    pub is_directed: bool,
    pub clues: Clues,
    pub nodes: Roster,
    /// What names the nodes, in formats that leave a choice.
    pub naming: Option<Naming>,
    /// While it is open whether spells are ties that last or single events, the `columns` that say either.
    pub undecided: Option<[String; 2]>,
    stamps: Stamps,
    /// The first stamp of each file, and its name.
    files: Vec<(usize, String)>,
    open: Chunk,
    chunks: Vec<Chunk>,
    blocks: Vec<Block>,
    spells: Vec<(Spell<u32>, Edge)>,
}

/// What identifies a node. Files can be joined only if they agree in this.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Naming {
    /// Its place among so many.
    Positions(usize),
    /// The names of a matrix's rows or columns.
    Names,
    /// An attribute in a graph file.
    Attribute(String),
}

impl fmt::Display for Naming {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Positions(count) => write!(out, "{count} nodes without names"),
            Self::Names => write!(out, "named nodes"),
            Self::Attribute(name) => write!(out, "nodes told apart by {name}"),
        }
    }
}

impl Collector {
    pub fn new(account: Account, options: &ReadOptions) -> Self {
        let mut collector = Self { account, is_directed: options.directed, ..Self::default() };
        collector.nodes.is_bipartite = options.bipartite;
        collector
    }

    /// An empty one for another thread's share of the same file.
    pub fn fork(&self) -> Self {
        let mut fork = Self::default();
        fork.nodes.is_bipartite = self.nodes.is_bipartite;
        fork
    }

    /// Numbers distinct nodes that count even if they have no ties.
    pub fn declare(&mut self, side: Side, names: &[impl AsRef<str>]) -> Result<Vec<u32>> {
        self.nodes.declare(names.iter().map(|name| (side, name)))
    }

    /// Starts a whole network. It is a snapshot even if it stays empty, and is not added to others of its time.
    pub fn network(&mut self, time: &str) -> Result<()> {
        self.open.runs.push((self.stamps.fresh(time.as_bytes(), 0)?, self.open.edges.len() as u32));
        limits::EDGES.check(self.open.edges.len())
    }

    /// Sets the time of the records that follow.
    #[inline(always)]
    pub fn at(&mut self, time: &[u8], line: u64) -> Result<()> {
        self.stamps.shared(time, line).map(|stamp| self.at_stamp(stamp))
    }

    /// The number of the time that was set last.
    pub fn stamp(&self) -> Option<u32> {
        self.open.runs.last().map(|run| run.0)
    }

    /// Sets a time that was met before, by its number.
    #[inline(always)]
    pub fn at_stamp(&mut self, stamp: u32) {
        self.clues.are_interleaved |= stamp as usize + 1 < self.stamps.len();
        if self.open.runs.last().is_none_or(|run| run.0 != stamp) {
            self.open.runs.push((stamp, self.open.edges.len() as u32));
        }
    }

    /// Records a tie. A weight of zero only shows that its nodes exist.
    #[inline]
    pub fn push(&mut self, source: u32, target: u32, weight: f64) -> Result<()> {
        self.open.edges.push(edge(source, target, weight)?);
        Ok(())
    }

    /// Records a tie of a network that is known to be directed or not.
    pub fn push_tie(&mut self, source: u32, target: u32, weight: f64, directed: bool) -> Result<()> {
        ways(source, target, directed).try_for_each(|(source, target)| self.push(source, target, weight))
    }

    /// Records a tie that lasts, or a single event if it ends as it starts.
    pub fn push_spell(&mut self, spell: Spell<&str>, line: u64, ends: (u32, u32), weight: f64) -> Result<()> {
        if let Some(time) = spell.start.filter(|_| spell.start == spell.end) {
            return self.at(time.as_bytes(), line).and_then(|()| self.push(ends.0, ends.1, weight));
        }
        let mut stamp =
            |time: Option<&str>| time.map(|time| self.stamps.shared(time.as_bytes(), line)).transpose();
        let spell = Spell { start: stamp(spell.start)?, end: stamp(spell.end)?, ..spell.map(|_| 0) };
        self.spells.push((spell, edge(ends.0, ends.1, weight)?));
        limits::IMPLIED_EDGES.check(self.spells.len())
    }

    /// Puts the ties so far aside, grouped by time while they are still in the cache.
    pub fn seal(&mut self) -> Result<()> {
        self.chunks.push(self.open.grouped(self.stamps.len()));
        self.open.edges.clear();
        self.open.runs.drain(..self.open.runs.len().saturating_sub(1));
        self.open.runs.iter_mut().for_each(|run| run.1 = 0);
        limits::EDGES.check(self.edge_count())
    }

    /// The first time that was met, as it is written.
    pub fn first_time(&self) -> Option<&str> {
        self.stamps.labels.iter().next()
    }

    fn edge_count(&self) -> usize {
        self.chunks.iter().chain([&self.open]).map(|chunk| chunk.edges.len()).sum()
    }

    /// Takes in the records of one more file.
    pub fn append(&mut self, file: String, other: Self) -> Result<()> {
        let Some((_, first)) = self.files.first() else {
            let mut account = std::mem::take(&mut self.account);
            account.merge(other.account);
            *self = Self { account, files: vec![(0, file)], ..other };
            return Ok(());
        };
        let (first, are_lists) =
            (quoted(first), self.account.columns.is_some() && other.account.columns.is_some());
        let (found, hint) = match (&self.naming, &other.naming) {
            (Some(earlier), Some(own)) if earlier != own => (
                format!("its {own} cannot be matched with the {earlier} of {first}"),
                if let Naming::Attribute(_) = own {
                    "choose with `columns=node=id`, or give each node a label of its own in every file"
                } else {
                    "name the nodes in every file, or give absent ones rows of zeros"
                },
            ),
            _ if self.nodes.is_bipartite != other.nodes.is_bipartite => {
                (format!("only one of this file and {first} has two sets of nodes"), "add `bipartite`")
            }
            _ if self.is_directed != other.is_directed => {
                (format!("only one of this file and {first} says that it is directed"), "add `directed`")
            }
            _ if are_lists && self.has_events != other.has_events => (
                format!("only one of this file and {first} has a column of times"),
                "give every file the same columns, or read them apart",
            ),
            _ => {
                self.files.push((self.stamps.len(), file));
                return self.absorb(other);
            }
        };
        Err(ErrorKind::Malformed.error(found, hint))
    }

    /// Takes in what other threads read of the same file.
    pub fn join(&mut self, forks: impl IntoIterator<Item = Self>) -> Result<()> {
        forks.into_iter().try_for_each(|fork| self.absorb(fork))?;
        if !self.stamps.lines.is_sorted() {
            let renumbered = self.stamps.sort_by_line();
            self.renumber_stamps(|stamp| renumbered[stamp as usize]);
        }
        Ok(())
    }

    /// Makes one network of all the records.
    pub fn unite(&mut self, time: &str) -> Result<()> {
        self.renumber_stamps(|_| 0);
        self.stamps = Stamps::default();
        self.network(time)
    }

    fn absorb(&mut self, mut other: Self) -> Result<()> {
        if self.stamps.len() + self.nodes.len() + self.open.runs.len() == 0 {
            std::mem::swap(&mut self.nodes, &mut other.nodes);
        } else {
            let nodes = self.nodes.absorb(std::mem::take(&mut other.nodes))?;
            other.renumber_nodes(|node| nodes[node as usize]);
        }
        let offset = self.stamps.len() as u32;
        other.renumber_stamps(|stamp| stamp + offset);
        self.stamps.extend(other.stamps);
        self.chunks.extend(other.chunks.into_iter().chain([other.open]));
        self.blocks.append(&mut other.blocks);
        self.spells.append(&mut other.spells);
        self.has_events |= other.has_events;
        self.written = self.written.or(other.written);
        self.clues.are_interleaved |= other.clues.are_interleaved;
        self.account.merge(other.account);
        limits::EDGES.check(self.edge_count())
    }

    fn renumber_nodes(&mut self, new: impl Fn(u32) -> u32 + Sync) {
        let renumber = |edge: &mut Edge| (edge.source, edge.target) = (new(edge.source), new(edge.target));
        let chunks = self.chunks.par_iter_mut().chain([&mut self.open]);
        chunks.for_each(|chunk| chunk.edges.iter_mut().for_each(renumber));
        self.spells.iter_mut().for_each(|(_, edge)| renumber(edge));
        self.blocks.iter_mut().flat_map(|block| &mut block.nodes).for_each(|node| *node = new(*node));
    }

    fn renumber_stamps(&mut self, new: impl Fn(u32) -> u32) {
        let runs = self.chunks.iter_mut().chain([&mut self.open]).flat_map(|chunk| &mut chunk.runs);
        let spells =
            self.spells.iter_mut().flat_map(|(spell, _)| spell.start.iter_mut().chain(&mut spell.end));
        let blocks = self.blocks.iter_mut().map(|block| &mut block.stamp);
        runs.map(|run| &mut run.0).chain(spells).chain(blocks).for_each(|stamp| *stamp = new(*stamp));
    }
}

/// The directions in which a tie is recorded. One that has none is recorded in both, as in a symmetric matrix.
pub fn ways(source: u32, target: u32, directed: bool) -> impl Iterator<Item = (u32, u32)> {
    [(source, target), (target, source)].into_iter().take(if directed || source == target { 1 } else { 2 })
}

#[inline]
fn edge(source: u32, target: u32, weight: f64) -> Result<Edge> {
    Ok(Edge {
        source,
        target,
        weight: if source == target { f32::from(weight != 0.0) } else { usable(weight)? },
    })
}

#[inline]
pub fn usable(weight: f64) -> Result<f32> {
    if (weight as f32).abs() <= LARGEST_WEIGHT {
        return Ok(weight as f32);
    }
    let found = format!("a weight is {weight:e}, but weights must be finite and within ±{LARGEST_WEIGHT:e}");
    Err(ErrorKind::Malformed.error(found, "correct it, or rescale the weights"))
}
