//! Dealing the collected records out to their snapshots.

use blockshift_network::{Edge, Layout, Nodes, Series, Snapshot};
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Block, Collector};
use crate::error::{ErrorKind, Result, quoted};
use crate::fold::{Tally, fold, fold_matrix, snapshot};
use crate::labels::whole_number;
use crate::{Account, ReadOptions};

const DROPPED: u32 = u32::MAX;
/// The list of records gives memory back whenever this many have left it.
const RELEASE: usize = 1 << 20;
/// How far past ±1 rounding may push a correlation.
const CORRELATION_BOUND: f64 = 1.001;

/// The records of one snapshot.
#[derive(Default)]
struct Layer {
    edges: Vec<Edge>,
    blocks: Vec<Block>,
}

impl Layer {
    fn for_each_edge(&self, mut visit: impl FnMut(Edge)) {
        self.edges.iter().copied().for_each(&mut visit);
        self.blocks.iter().for_each(|block| block.for_each_edge(&mut visit));
    }

    fn folded(self, place_of: &[u32], nodes: usize, directed: bool) -> (Snapshot, Tally) {
        let mut edges = self.edges;
        if let ([block], []) = (&self.blocks[..], &edges[..])
            && block.nodes.len() == nodes
            && place_of.len() == nodes
        {
            let places: Vec<u32> = block.nodes.iter().map(|&node| place_of[node as usize]).collect();
            return fold_matrix(&block.cells, &places, directed);
        }
        self.blocks.into_iter().for_each(|block| block.for_each_edge(|edge| edges.push(edge)));
        edges.retain_mut(|edge| {
            (edge.source, edge.target) = (place_of[edge.source as usize], place_of[edge.target as usize]);
            edge.source.max(edge.target) != DROPPED && edge.weight != 0.0
        });
        let tally = fold(&mut edges, nodes, directed);
        edges.shrink_to_fit();
        (Snapshot::Sparse(edges), tally)
    }
}

impl Collector {
    /// The series in which each stamp's records go to the unit that `unit_of` gives it.
    pub(super) fn into_series(
        mut self,
        unit_of: &[Option<u32>],
        layout: Layout,
        options: &ReadOptions,
    ) -> Result<(Series, Account)> {
        let layers = self.deal(unit_of, layout.time_of.len());
        let (nodes, place_of) = self.choose_nodes(&layers, options);
        if let Some((one, other)) = alike(&nodes) {
            self.account.note(format!("{} and {} are taken as two nodes.", quoted(one), quoted(other)));
        }
        let (folded, tallies): (Vec<_>, Vec<_>) = layers
            .into_par_iter()
            .map(|layer| layer.folded(&place_of, nodes.len(), options.directed))
            .unzip();
        let total = |count: fn(&Tally) -> u64| tallies.iter().map(count).sum();
        let scales = scales(&tallies, self.has_events, options.directed);
        let is_beyond =
            |(tally, &scale): (&Tally, &f32)| tally.largest * f64::from(scale) > CORRELATION_BOUND;
        if options.weights.fisher && tallies.iter().zip(&scales).any(is_beyond) {
            return Err(ErrorKind::Options
                .error("--fisher needs correlations, but some weights lie beyond ±1", "drop --fisher"));
        }
        let account = Account {
            records: total(|tally| tally.records),
            self_loops: total(|tally| tally.self_loops),
            duplicates: total(|tally| tally.duplicates),
            folded: if scales.contains(&0.5) { 0 } else { total(|tally| tally.folded) },
            ..self.account
        };
        let units: Vec<Snapshot> = folded
            .into_par_iter()
            .zip(scales)
            .map(|(folded, scale)| snapshot(folded, scale, nodes.len(), options))
            .collect();
        Ok((Series::new(nodes, units, layout, options.directed)?, account))
    }

    fn deal(&mut self, unit_of: &[Option<u32>], units: usize) -> Vec<Layer> {
        let mut sizes = vec![0; units];
        for (stamp, length) in self.run_lengths() {
            if let Some(unit) = unit_of[stamp] {
                sizes[unit as usize] += length as usize;
            }
        }
        let empty = |size| Layer { edges: Vec::with_capacity(size), ..Layer::default() };
        let mut layers: Vec<Layer> = sizes.into_iter().map(empty).collect();
        for (stamp, start) in std::mem::take(&mut self.runs).into_iter().rev() {
            let run = &self.edges[start as usize..];
            match unit_of[stamp as usize] {
                Some(unit) => layers[unit as usize].edges.extend_from_slice(run),
                None => self.account.out_of_range += run.len() as u64,
            }
            self.edges.truncate(start as usize);
            if self.edges.capacity() > self.edges.len() + RELEASE {
                self.edges.shrink_to_fit();
            }
        }
        for block in self.blocks.drain(..) {
            match unit_of[block.stamp as usize] {
                Some(unit) => layers[unit as usize].blocks.push(block),
                None => block.for_each_edge(|_| self.account.out_of_range += 1),
            }
        }
        layers
    }

    /// The nodes that are kept, and the place among them of every node that was met.
    fn choose_nodes(&self, layers: &[Layer], options: &ReadOptions) -> (Nodes, Vec<u32>) {
        let (all, places) = Nodes::from_names(whole_numbers(self.nodes.labels.iter()));
        if options.top.is_none() && self.account.out_of_range == 0 {
            return (all, places);
        }
        let mut strengths: Vec<Option<f64>> = vec![None; all.len()];
        let mut add = |node: u32, weight: f32| {
            *strengths[places[node as usize] as usize].get_or_insert(0.0) += f64::from(weight)
        };
        self.declared.iter().for_each(|&node| add(node, 0.0));
        for layer in layers {
            layer.for_each_edge(|Edge { source, target, weight }| {
                let size = if source == target { 0.0 } else { weight.abs() };
                add(source, size);
                add(target, size);
            });
        }
        let mut ranked: Vec<(usize, f64)> =
            (0..all.len()).filter_map(|node| Some((node, strengths[node]?))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.truncate(options.top.unwrap_or(usize::MAX));
        let (kept, kept_places) =
            Nodes::from_names(ranked.iter().map(|&(node, _)| all.names()[node].clone()).collect());
        let mut new_places = vec![DROPPED; all.len()];
        ranked.iter().zip(kept_places).for_each(|(&(node, _), place)| new_places[node] = place);
        (kept, places.into_iter().map(|place| new_places[place as usize]).collect())
    }
}

/// A symmetric matrix, or a list of both directions, gives every tie twice, and is halved. That holds only
/// if the others are like it or, as separate matrices, give each tie once: else the symmetry is chance.
fn scales(tallies: &[Tally], has_events: bool, directed: bool) -> Vec<f32> {
    let is_undirected =
        !directed && tallies.iter().all(|tally| tally.is_mirrored() || !has_events && tally.folded == 0);
    tallies.iter().map(|tally| if is_undirected && tally.is_mirrored() { 0.5 } else { 1.0 }).collect()
}

/// The names, without the `.0` that data frames give ids, if all are whole numbers.
fn whole_numbers<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let are_whole = names.clone().all(|name| whole_number(name).is_some());
    names.map(|name| whole_number(name).filter(|_| are_whole).unwrap_or(name).to_owned()).collect()
}

/// Two names that differ only in their case, which may be a slip.
fn alike(nodes: &Nodes) -> Option<(&String, &String)> {
    let mut seen = HashMap::default();
    let mut words = nodes.names().iter().filter(|name| name.contains(char::is_alphabetic));
    words.find_map(|name| Some((seen.insert(name.to_lowercase(), name)?, name)))
}
