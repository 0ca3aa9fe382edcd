//! Where every reader of networks puts its records, in any order, until all are known.

mod layers;

use blockshift_network::{Edge, LARGEST_WEIGHT, Layout, Series};

use crate::error::{ErrorKind, Result, quoted, some_of};
use crate::fold::for_each_tie;
use crate::labels::{Interner, Labels, utf8};
use crate::time::Axis;
use crate::{Account, Names, ReadOptions, limits};

/// With more distinct times than this they are moments, which hardly repeat, so looking them up is a waste.
const INDEXED_TIMES: usize = 1 << 16;

/// Named nodes, labelled times and the records that join them.
#[derive(Default)]
pub struct Collector {
    pub account: Account,
    /// Whether the times came from a column, and so may be those of single events.
    pub has_events: bool,
    nodes: Interner,
    /// Nodes that belong to the series even without a tie.
    declared: Vec<u32>,
    /// The size of its matrices, if their nodes have no names and are matched by position.
    unnamed: Option<usize>,
    stamps: Interner,
    /// The line on which each stamp first stood.
    lines: Vec<u32>,
    /// The first stamp of each file, and its name.
    files: Vec<(usize, String)>,
    edges: Vec<Edge>,
    /// A stamp, and the edge from which it holds.
    runs: Vec<(u32, u32)>,
    blocks: Vec<Block>,
}

/// A matrix too full to be worth listing as edges yet.
struct Block {
    stamp: u32,
    nodes: Vec<u32>,
    /// Row by row.
    cells: Vec<f32>,
}

impl Block {
    fn for_each_edge(&self, mut visit: impl FnMut(Edge)) {
        for (&source, row) in self.nodes.iter().zip(self.cells.chunks(self.nodes.len().max(1))) {
            for_each_tie(row, |column, weight| visit(Edge { source, target: self.nodes[column], weight }));
        }
    }
}

impl Collector {
    pub fn new(account: Account) -> Self {
        Self { account, ..Self::default() }
    }

    /// The number of the node with this name.
    #[inline(always)]
    pub fn node(&mut self, name: &[u8]) -> Result<u32> {
        self.nodes.find(name).map_or_else(|| self.new_node(name), Ok)
    }

    #[cold]
    fn new_node(&mut self, name: &[u8]) -> Result<u32> {
        if name.is_empty() {
            return Err(
                ErrorKind::Malformed.error("a node has no name", "fill in the cell, or remove the row")
            );
        }
        limits::NODES.check(self.nodes.labels.len() + 1)?;
        self.nodes.insert(name)
    }

    /// Numbers distinct nodes that count even if they have no ties.
    pub fn declare(&mut self, names: &[impl AsRef<str>]) -> Result<Vec<u32>> {
        let ids: Vec<u32> =
            names.iter().map(|name| self.node(name.as_ref().trim().as_bytes())).collect::<Result<_>>()?;
        let mut seen = vec![false; self.nodes.labels.len()];
        if let Some(twice) = ids.iter().position(|&id| std::mem::replace(&mut seen[id as usize], true)) {
            let found = format!("two nodes are named {}", quoted(names[twice].as_ref()));
            return Err(ErrorKind::Malformed.error(found, "give each node its own name"));
        }
        self.declared.extend(&ids);
        Ok(ids)
    }

    /// Declares the nodes of a matrix.
    pub fn declare_all(&mut self, names: &Names, count: usize) -> Result<Vec<u32>> {
        self.unnamed = names.nodes.is_none().then_some(count);
        self.declare(&names.nodes(count)?)
    }

    /// Sets the time of the records that follow. It is a snapshot even if none does.
    pub fn at(&mut self, time: &[u8], line: u64) -> Result<()> {
        let stamp = self.stamp(time, line)?;
        if self.runs.last().is_none_or(|run| run.0 != stamp) {
            self.runs.push((stamp, self.edges.len() as u32));
        }
        limits::EDGES.check(self.edges.len())
    }

    fn stamp(&mut self, time: &[u8], line: u64) -> Result<u32> {
        let is_indexed = self.lines.len() < INDEXED_TIMES;
        if is_indexed && let Some(stamp) = self.stamps.find(time) {
            return Ok(stamp);
        }
        if time.is_empty() {
            return Err(
                ErrorKind::Malformed.error("the time is missing", "fill in the cell, or remove the row")
            );
        }
        self.lines.push(line as u32);
        if is_indexed { self.stamps.insert(time) } else { Ok(self.stamps.labels.push(utf8(time)?)) }
    }

    /// Records a tie. A weight of zero only shows that its nodes exist.
    #[inline]
    pub fn push(&mut self, source: u32, target: u32, weight: f64) -> Result<()> {
        self.edges.push(Edge {
            source,
            target,
            weight: if source == target { f32::from(weight != 0.0) } else { usable(weight)? },
        });
        Ok(())
    }

    /// Records a tie of a network that is known to be directed or not.
    pub fn push_tie(&mut self, source: u32, target: u32, weight: f64, directed: bool) -> Result<()> {
        self.push(source, target, weight)?;
        if directed || source == target { Ok(()) } else { self.push(target, source, weight) }
    }

    /// Records a square matrix, given row by row.
    pub fn push_matrix(&mut self, nodes: &[u32], mut cells: Vec<f32>) -> Result<()> {
        let n = nodes.len();
        cells.iter_mut().step_by(n + 1).for_each(|own| *own = f32::from(*own != 0.0 && !own.is_nan()));
        // NaN is not usable either.
        if count(&cells, |cell| cell.abs() <= LARGEST_WEIGHT) < cells.len() {
            self.clear_missing(nodes, &mut cells)?;
            cells.iter().try_for_each(|&cell| usable(cell.into()).map(drop))?;
        }
        let ties = count(&cells, |cell| cell != 0.0);
        let block = Block { stamp: self.runs.last().map_or(0, |run| run.0), nodes: nodes.to_vec(), cells };
        if ties * size_of::<Edge>() < size_of_val(&block.cells[..]) {
            block.for_each_edge(|edge| self.edges.push(edge));
        } else {
            self.blocks.push(block);
        }
        Ok(())
    }

    /// A node with no values is absent, and half a matrix may be left blank. Any other gap is a fault.
    fn clear_missing(&mut self, nodes: &[u32], cells: &mut [f32]) -> Result<()> {
        let n = nodes.len();
        let name = |i: usize| self.nodes.labels.get(nodes[i] as usize);
        let is_unknown = |i: usize, j: usize| cells[i * n + j].is_nan() && cells[j * n + i].is_nan();
        let absent: Vec<bool> = (0..n).map(|i| (0..n).all(|j| i == j || is_unknown(i, j))).collect();
        let pairs =
            || (0..n).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|&(i, j)| !absent[i] && !absent[j]);
        let is_gap = |&(i, j): &(usize, usize)| cells[i * n + j].is_nan() || cells[j * n + i].is_nan();
        let is_half = [(n, 1), (1, n)].iter().any(|(a, b)| {
            pairs().all(|(i, j)| cells[i * a + j * b].is_nan() && !cells[j * a + i * b].is_nan())
        });
        if let Some((i, j)) = pairs().find(is_gap).filter(|_| !is_half) {
            let found = format!("the weight between {} and {} is missing", quoted(name(j)), quoted(name(i)));
            return Err(
                ErrorKind::Malformed.error(found, "write 0 for no tie; only a whole node may be missing")
            );
        }
        if absent.contains(&true) {
            let names = some_of((0..n).filter(|&i| absent[i]).map(name));
            self.account.note(format!("Nodes without values count as absent: {names}."));
        }
        cells.iter_mut().filter(|cell| cell.is_nan()).for_each(|cell| *cell = 0.0);
        Ok(())
    }

    /// Takes in the records of one more file.
    pub fn append(&mut self, file: String, mut other: Self) -> Result<()> {
        if self.files.is_empty() {
            let mut account = std::mem::take(&mut self.account);
            account.merge(other.account);
            *self = Self { account, files: vec![(0, file)], ..other };
            return Ok(());
        }
        limits::EDGES.check(self.edges.len() + other.edges.len())?;
        if let (Some(first), Some(own)) = (self.unnamed, other.unnamed)
            && first != own
        {
            let found =
                format!("its {own} nodes cannot be matched with the {first} of {}", quoted(&self.files[0].1));
            return Err(
                ErrorKind::Malformed.error(found, "name the nodes, or give absent ones rows of zeros")
            );
        }
        self.files.push((self.lines.len(), file));
        let nodes: Vec<u32> =
            other.nodes.labels.iter().map(|name| self.node(name.as_bytes())).collect::<Result<_>>()?;
        let stamps = other.stamps.labels.iter().zip(other.lines);
        let stamps: Vec<u32> =
            stamps.map(|(time, line)| self.stamp(time.as_bytes(), line.into())).collect::<Result<_>>()?;
        let node = |id: u32| nodes[id as usize];
        let offset = self.edges.len() as u32;
        self.runs.extend(other.runs.iter().map(|&(stamp, start)| (stamps[stamp as usize], offset + start)));
        self.edges.extend(other.edges.iter().map(|e| Edge {
            source: node(e.source),
            target: node(e.target),
            ..*e
        }));
        self.declared.extend(other.declared.into_iter().map(node));
        for block in &mut other.blocks {
            block.stamp = stamps[block.stamp as usize];
            block.nodes.iter_mut().for_each(|id| *id = node(*id));
        }
        self.blocks.append(&mut other.blocks);
        self.has_events |= other.has_events;
        self.account.merge(other.account);
        Ok(())
    }

    /// A series with one unit for each named part, whatever its own time.
    pub fn units(
        parts: impl Iterator<Item = (String, Self)>,
        layout: Layout,
        options: &ReadOptions,
        account: Account,
    ) -> Result<(Series, Account)> {
        let mut all = Self::new(account);
        for (unit, (name, mut part)) in parts.enumerate() {
            if part.lines.len() != 1 {
                let found = "it holds several times, but stands for one network";
                return Err(ErrorKind::Malformed
                    .error(found, "add --samples if it is a time series")
                    .in_file(name));
            }
            part.stamps = Interner::default();
            part.stamps.insert(unit.to_string().as_bytes())?;
            all.append(name.clone(), part).map_err(|error| error.in_file(name))?;
        }
        let unit_of: Vec<Option<u32>> = (0..layout.time_of.len() as u32).map(Some).collect();
        all.into_series(&unit_of, layout, options)
    }

    /// Each run's stamp and its number of edges.
    fn run_lengths(&self) -> impl Iterator<Item = (usize, u32)> {
        let ends = self.runs.iter().skip(1).map(|run| run.1).chain([self.edges.len() as u32]);
        self.runs.iter().zip(ends).map(|(&(stamp, start), end)| (stamp as usize, end - start))
    }

    /// Puts the times in order, bins them, and makes a snapshot of each.
    pub fn finish(mut self, options: &ReadOptions) -> Result<(Series, Account)> {
        limits::EDGES.check(self.edges.len())?;
        let labels: Labels = std::mem::take(&mut self.stamps).labels;
        let mut axis = Axis::new(&labels, options.times).map_err(|(stamp, mut error)| {
            error.file = self.files.iter().rfind(|file| file.0 <= stamp).map(|file| file.1.clone());
            error.line = Some(self.lines[stamp].into()).filter(|&line| line > 0);
            error
        })?;
        axis.restrict(options)?;
        let mut bin = options.bin;
        if self.has_events {
            let mut records = vec![0; labels.len()];
            self.run_lengths().for_each(|(stamp, length)| records[stamp] += length);
            axis.drop_strays(&records, options, &mut self.account);
            if bin.is_none()
                && let Some(width) = axis.width_for_events(&records, self.nodes.labels.len())
            {
                self.account.note(format!("The rows are single events, so they were binned: --bin {width}."));
                bin = Some(width);
            }
        }
        let timeline = axis.timeline(bin, &mut self.account)?;
        drop(axis);
        drop(labels);
        let layout = Layout { time_unit: timeline.unit, ..Layout::of_times(timeline.times) };
        self.into_series(&timeline.place_of, layout, options)
    }
}

#[inline]
fn usable(weight: f64) -> Result<f32> {
    if (weight as f32).abs() <= LARGEST_WEIGHT {
        return Ok(weight as f32);
    }
    let found = format!("a weight is {weight:e}, but weights must be finite and within ±{LARGEST_WEIGHT:e}");
    Err(ErrorKind::Malformed.error(found, "rescale the weights, or choose another column with --columns"))
}

/// Counts in 32 bits and with no early exit, so that it runs in vector registers.
fn count(cells: &[f32], test: impl Fn(f32) -> bool) -> usize {
    cells
        .chunks(1 << 16)
        .map(|cells| cells.iter().map(|&cell| u32::from(test(cell))).sum::<u32>() as usize)
        .sum()
}
