//! Reading and writing, checked against series that are spelled out by hand.

mod damage;
mod designs;
mod files;
mod folders;
mod formats;
mod frames;
mod graphs;
mod groups;
mod measurements;
mod nodes;
mod round_trip;
mod spells;
mod tables;
mod times;

use std::fs;
use std::path::{Path, PathBuf};

use blockshift_io::{ReadError, ReadOptions, Reading, read_bytes};
use blockshift_network::Series;
use blockshift_resample::Run;
use tempfile::TempDir;

/// The first cells of a table's row.
type Cells = fn(usize) -> String;

/// Options from the inside of a JSON object.
fn options(json: &str) -> ReadOptions {
    serde_json::from_str(&format!("{{{json}}}")).unwrap()
}

fn read(content: impl AsRef<[u8]>, json: &str) -> Result<Reading, ReadError> {
    read_bytes(content.as_ref().to_vec(), &options(json), &Run::default())
}

fn read_path(path: impl AsRef<Path>, json: &str) -> Result<Reading, ReadError> {
    blockshift_io::read(&[path.as_ref().to_owned()], &options(json), &Run::default())
}

/// A folder with these files, whose names may hold subfolders.
fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    folder
}

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

/// "0: a-b 2, c-d 1 | 1: a-c 3".
fn spelled(series: &Series) -> String {
    let name = |node: u32| &series.nodes().names()[node as usize];
    let units = series.units().enumerate().map(|(unit, snapshot)| {
        let mut edges = Vec::new();
        snapshot.for_each_edge(series.is_directed(), |edge| edges.push(edge));
        edges.sort_by_key(|edge| (edge.source, edge.target));
        let edges: Vec<_> =
            edges.iter().map(|e| format!("{}-{} {}", name(e.source), name(e.target), e.weight)).collect();
        format!("{}: {}", series.layout().time(unit).label, edges.join(", "))
    });
    units.collect::<Vec<_>>().join(" | ")
}

#[track_caller]
fn check(content: impl AsRef<[u8]>, json: &str, expected: &str) {
    let shown = String::from_utf8_lossy(content.as_ref()).into_owned();
    let reading = read(content, json).unwrap_or_else(|error| panic!("{shown:.200}\n{error}"));
    assert_eq!(spelled(&reading.series), expected, "{shown:.200}");
}

#[track_caller]
fn check_refusal(content: impl AsRef<[u8]>, json: &str, words: &str) {
    match read(content, json) {
        Ok(reading) => panic!("read as {:.200}, not refused with {words}", spelled(&reading.series)),
        Err(error) => assert!(error.to_string().contains(words), "{error}\nlacks {words}"),
    }
}

fn times(reading: &Reading) -> Vec<&str> {
    reading.series.layout().times.iter().map(|time| time.label.as_str()).collect()
}
