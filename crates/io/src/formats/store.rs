//! The `.bshift` store: eight magic bytes, the format version, the CRC-32 of the rest, and a bincode record.
//!
//! The stored types are the format, and stay apart from those in memory. They borrow their texts and
//! numbers from the file, so no length in it can size an allocation.

use std::io::{self, Write};

use bincode::config::{self, Config};
use blockshift_network::{Covariate, Edge, Factor, Layout, Nodes, Sampling, Series, Snapshot, Time};
use faer::Mat;
use serde::{Deserialize, Serialize};

use super::binary::take;
use crate::collector::Collector;
use crate::error::{ErrorKind, ReadError, Result};
use crate::limits;

pub const MAGIC: &[u8] = b"\x89BSHIFT\n";
const VERSION: u32 = 1;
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
    let body = bincode::serde::encode_to_vec(&record, configuration()).map_err(io::Error::other)?;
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
    if take(&mut bytes, 4)? != VERSION.to_le_bytes() {
        return Err(ErrorKind::Unsupported.error(
            "the store is of a later format version, or damaged",
            "upgrade Blockshift, or convert the input again",
        ));
    }
    if take(&mut bytes, 4)? != checksum(bytes) {
        return Err(ReadError::damaged("the store does not match its checksum"));
    }
    let (record, used): (Record, _) =
        bincode::serde::borrow_decode_from_slice(bytes, configuration()).map_err(ReadError::damaged)?;
    limits::NODES.check(record.nodes.len())?;
    limits::SNAPSHOTS.check(record.times.len().max(record.units.len()))?;
    let invalid = || ReadError::damaged("the store does not hold a series");
    let texts = |texts: Vec<&str>| texts.into_iter().map(str::to_owned).collect();
    let (nodes, _) = Nodes::from_names(texts(record.nodes.clone()));
    if used != bytes.len() || nodes.names() != record.nodes {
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
    Ok(Series::new(nodes, units.ok_or_else(invalid)?, layout, record.directed)?)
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
    if series.layout().sampling != Sampling::Snapshots
        || series.units().any(|unit| matches!(unit, Snapshot::LowRank(_)))
    {
        return Err(ErrorKind::Options.error(
            "a store of measurements or scans is read as it is",
            "give the input options to convert instead",
        ));
    }
    let nodes = into.declare(series.nodes().names())?;
    for (unit, snapshot) in series.units().enumerate() {
        into.at(series.layout().time(unit).label.as_bytes(), 0)?;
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
