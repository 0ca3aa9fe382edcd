//! The `.bshift` store: eight magic bytes, the format version, the CRC-32 of the rest, and bincode records.
//! Version 1 has a [`Record`], and version 2 follows it with [`Annotations`].
//!
//! The stored types are the format, and stay apart from those in memory. They borrow their texts and
//! numbers from the file, so no length in it can size an allocation.

use std::io::{self, Write};

use bincode::config::{self, Config};
use blockshift_network::operator::{Adjacency, Transform};
use blockshift_network::{Covariate, Edge, Factor, Layout, Nodes, Sampling, Series, Side, Snapshot, Time};
use faer::Mat;
use serde::{Deserialize, Serialize};

use super::binary::take;
use crate::collector::Collector;
use crate::error::{ErrorKind, ReadError, Result};
use crate::limits;

pub const MAGIC: &[u8] = b"\x89BSHIFT\n";
const VERSION: u32 = 2;
/// In the order of their codes.
const SAMPLINGS: [Sampling; 4] =
    [Sampling::Snapshots, Sampling::Recording, Sampling::Replicates, Sampling::Cohort];

#[derive(Serialize, Deserialize)]
struct Record<'a> {
    nodes: Vec<&'a str>,
    directed: bool,
    sampling: u8,
    times: Vec<(&'a str, f64)>,
    time_unit: Option<&'a str>,
    time_of: Vec<u32>,
    /// Subject, group and stratum: levels and codes.
    factors: [Option<(Vec<&'a str>, Vec<u32>)>; 3],
    covariates: Vec<(&'a str, Vec<f64>)>,
    /// 0 for edges, 1 for a matrix and 2 for a factor, and its little-endian 32-bit words.
    #[serde(borrow)]
    units: Vec<(u8, Words<'a>)>,
}

/// What the user knows about the nodes.
#[derive(Default, Serialize, Deserialize)]
struct Annotations<'a> {
    #[serde(borrow)]
    labels: Option<Vec<&'a str>>,
    /// Levels and codes.
    groups: Option<(Vec<&'a str>, Vec<u32>)>,
    /// For a bipartite network, whether each node is in the set of targets.
    targets: Option<Vec<bool>>,
}

impl Annotations<'_> {
    fn apply(self, mut nodes: Nodes) -> Nodes {
        if let Some(labels) = self.labels {
            nodes = nodes.with_labels(texts(labels));
        }
        if let Some((levels, codes)) = self.groups {
            nodes = nodes.with_groups(Factor { levels: texts(levels), codes });
        }
        if let Some(targets) = self.targets {
            let side = |is_target| if is_target { Side::Target } else { Side::Source };
            nodes = nodes.with_sides(targets.into_iter().map(side).collect());
        }
        nodes
    }
}

fn texts(texts: Vec<&str>) -> Vec<String> {
    texts.into_iter().map(str::to_owned).collect()
}

#[derive(Deserialize)]
struct Words<'a>(&'a [u8]);

impl Serialize for Words<'_> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(self.0)
    }
}

fn configuration() -> impl Config {
    config::standard().with_limit::<{ limits::LOADED.most as usize }>()
}

pub fn encode(series: &Series, out: &mut dyn Write) -> io::Result<()> {
    fn factor(factor: &Factor) -> (Vec<&str>, Vec<u32>) {
        (factor.levels.iter().map(String::as_str).collect(), factor.codes.clone())
    }
    let layout = series.layout();
    let units: Vec<(u8, Vec<u8>)> = series.units().map(words).collect();
    let record = Record {
        nodes: series.nodes().names().iter().map(String::as_str).collect(),
        directed: series.is_directed(),
        sampling: SAMPLINGS.iter().take_while(|&&other| other != layout.sampling).count() as u8,
        times: layout.times.iter().map(|time| (time.label.as_str(), time.position)).collect(),
        time_unit: layout.time_unit.as_deref(),
        time_of: layout.time_of.clone(),
        factors: [&layout.subject, &layout.group, &layout.stratum].map(|own| own.as_ref().map(factor)),
        covariates: layout.covariates.iter().map(|own| (own.name.as_str(), own.values.clone())).collect(),
        units: units.iter().map(|(kind, bytes)| (*kind, Words(bytes))).collect(),
    };
    let nodes = series.nodes();
    let annotations = Annotations {
        labels: (nodes.labels() != nodes.names())
            .then(|| nodes.labels().iter().map(String::as_str).collect()),
        groups: nodes.groups().map(factor),
        targets: nodes.sides().map(|sides| sides.iter().map(|&side| side == Side::Target).collect()),
    };
    let body =
        bincode::serde::encode_to_vec((record, annotations), configuration()).map_err(io::Error::other)?;
    limits::LOADED.check(body.len() + 16).map_err(io::Error::other)?;
    [MAGIC, &VERSION.to_le_bytes(), &checksum(&body), &body]
        .into_iter()
        .try_for_each(|part| out.write_all(part))
}

fn checksum(body: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(body);
    crc.sum().to_le_bytes()
}

fn words(snapshot: &Snapshot) -> (u8, Vec<u8>) {
    let columns = |matrix: &Mat<f32>| {
        (0..matrix.ncols()).flat_map(|j| matrix.col_as_slice(j)).flat_map(|cell| cell.to_le_bytes()).collect()
    };
    match snapshot {
        Snapshot::Sparse(edges) => (
            0,
            edges
                .iter()
                .flat_map(|e| [e.source, e.target, e.weight.to_bits()])
                .flat_map(u32::to_le_bytes)
                .collect(),
        ),
        Snapshot::Dense(matrix) => (1, columns(matrix)),
        Snapshot::LowRank(factor) => (2, columns(factor)),
    }
}

pub fn decode(mut bytes: &[u8]) -> Result<Series> {
    take(&mut bytes, MAGIC.len())?;
    let stated = take(&mut bytes, 4)?;
    let Some(version) = (1..=VERSION).find(|version| version.to_le_bytes() == stated) else {
        return Err(ErrorKind::Unsupported.error(
            "the store is of a later format version, or damaged",
            "upgrade Blockshift, or convert the input again",
        ));
    };
    if take(&mut bytes, 4)? != checksum(bytes) {
        return Err(ReadError::damaged("the store does not match its checksum"));
    }
    let record: Record = next(&mut bytes)?;
    let annotations = if version > 1 { next(&mut bytes)? } else { Annotations::default() };
    limits::NODES.check(record.nodes.len())?;
    limits::SNAPSHOTS.check(record.times.len().max(record.units.len()))?;
    let invalid = || ReadError::damaged("the store does not hold a series");
    let (nodes, _) = Nodes::from_names(texts(record.nodes.clone()));
    if !bytes.is_empty() || nodes.names() != record.nodes {
        return Err(invalid());
    }
    let units =
        record.units.iter().map(|(kind, words)| snapshot(*kind, words.0, nodes.len())).collect::<Option<_>>();
    let [subject, group, stratum] =
        record.factors.map(|own| own.map(|(levels, codes)| Factor { levels: texts(levels), codes }));
    let layout = Layout {
        times: record
            .times
            .into_iter()
            .map(|(label, position)| Time { label: label.to_owned(), position })
            .collect(),
        time_unit: record.time_unit.map(str::to_owned),
        time_of: record.time_of,
        sampling: *SAMPLINGS.get(usize::from(record.sampling)).ok_or_else(invalid)?,
        subject,
        group,
        stratum,
        covariates: record
            .covariates
            .into_iter()
            .map(|(name, values)| Covariate { name: name.to_owned(), values })
            .collect(),
    };
    let units = of_one_kind(units.ok_or_else(invalid)?, nodes.len())?;
    Ok(Series::new(annotations.apply(nodes), units, layout, record.directed)?)
}

fn next<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T> {
    let (value, used) =
        bincode::serde::borrow_decode_from_slice(bytes, configuration()).map_err(ReadError::damaged)?;
    take(bytes, used).map(|_| value)
}

/// Version 1 allowed low-rank units among others. Such units are multiplied out.
fn of_one_kind(mut units: Vec<Snapshot>, nodes: usize) -> Result<Vec<Snapshot>> {
    let is_low_rank = |unit: &Snapshot| matches!(unit, Snapshot::LowRank(_));
    let count = units.iter().filter(|unit| is_low_rank(unit)).count();
    if (1..units.len()).contains(&count) {
        limits::CELLS.product(&[count, nodes, nodes])?;
        for unit in units.iter_mut().filter(|unit| is_low_rank(unit)) {
            let sum = Adjacency::weighted(nodes, false, [(&*unit, 1.0)], Transform::Raw);
            *unit = Snapshot::Dense(sum.into_dense());
        }
    }
    Ok(units)
}

fn snapshot(kind: u8, bytes: &[u8], nodes: usize) -> Option<Snapshot> {
    let (words, []) = bytes.as_chunks::<4>() else { return None };
    let matrix = || {
        let columns = words.len().checked_div(nodes).filter(|columns| columns * nodes == words.len())?;
        Some(Mat::from_fn(nodes, columns, |i, j| f32::from_le_bytes(words[j * nodes + i])))
    };
    let edge = |&[source, target, weight]: &[[u8; 4]; 3]| Edge {
        source: u32::from_le_bytes(source),
        target: u32::from_le_bytes(target),
        weight: f32::from_le_bytes(weight),
    };
    match (kind, words.as_chunks()) {
        (0, (edges, [])) => Some(Snapshot::Sparse(edges.iter().map(edge).collect())),
        (1, _) => matrix().map(Snapshot::Dense),
        (2, _) => matrix().map(Snapshot::LowRank),
        _ => None,
    }
}

/// Takes a stored series apart again, so that it can be binned, cut or joined with others.
pub fn collect(series: &Series, into: &mut Collector) -> Result<()> {
    if series.layout().sampling != Sampling::Snapshots || series.is_low_rank() {
        return Err(ErrorKind::Options.error(
            "a store of measurements or scans is read as it is",
            "give the input options to convert instead",
        ));
    }
    let sides = series.nodes().sides();
    if sides.is_none() && into.nodes.is_bipartite {
        return Err(ErrorKind::Options
            .error("the store has one set of nodes", "convert its input again with `bipartite`"));
    }
    into.nodes.is_bipartite = sides.is_some();
    into.nodes.described.push(series.nodes().clone());
    let sides = sides.into_iter().flatten().copied().chain(std::iter::repeat(Side::Source));
    let nodes = into.nodes.declare(sides.zip(series.nodes().names()))?;
    for (unit, snapshot) in series.units().enumerate() {
        into.network(&series.layout().time(unit).label)?;
        let mut edges = Vec::new();
        snapshot.for_each_edge(series.is_directed(), |edge| edges.push(edge));
        for Edge { source, target, weight } in edges {
            into.push_tie(
                nodes[source as usize],
                nodes[target as usize],
                weight.into(),
                series.is_directed(),
            )?;
        }
    }
    Ok(())
}
