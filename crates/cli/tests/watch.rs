//! `watch` from a file, a pipe and a file that grows.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Output, Stdio};

const HEADER: &str = "time,source,target\n";

/// A ring of 30 nodes with a few chords that come and go, and many more from snapshot 40 on.
fn rows(times: std::ops::Range<usize>) -> String {
    let snapshot = |t: usize| {
        let chords = if t < 40 { t * t % 11 % 4 } else { 100 };
        let ring = (0..30).map(|node| (node, (node + 1) % 30));
        let pairs = ring.chain((0..chords).map(move |chord| (chord % 30, (chord + 2 + chord / 30) % 30)));
        pairs.map(move |(source, target)| format!("{t},n{source},n{target}\n"))
    };
    times.flat_map(snapshot).collect()
}

fn watch(folder: &Path, arguments: &str) -> Command {
    let mut program = Command::new(env!("CARGO_BIN_EXE_blockshift"));
    program.current_dir(folder).arg("watch").args(arguments.split(' '));
    program
}

fn told(output: &Output) -> (Option<i32>, String) {
    (output.status.code(), String::from_utf8_lossy(&output.stdout).into_owned())
}

#[test]
fn a_file_a_pipe_and_resumed_runs_give_the_same_alarms() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, log) = (folder.path(), folder.path().join("log.csv"));
    let runs = [30, 41, 42, 42, 50].map(|end| {
        fs::write(&log, HEADER.to_owned() + &rows(0..end)).unwrap();
        told(&watch(folder, "log.csv --state state").output().unwrap())
    });
    assert_eq!(runs.each_ref().map(|run| run.0), [0, 0, 3, 0, 3].map(Some));
    assert!(runs[4].1.starts_with("Alarm at 44: a change in activity"), "{}", runs[4].1);
    let whole = (Some(3), runs.map(|run| run.1).concat());
    assert_eq!(told(&watch(folder, "log.csv").output().unwrap()), whole);
    assert_eq!(told(&watch(folder, "-").stdin(File::open(&log).unwrap()).output().unwrap()), whole);

    fs::write(&log, HEADER.to_owned() + &rows(0..30) + "3,n1,n9\n").unwrap();
    let late = watch(folder, "-").stdin(File::open(&log).unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&late.stderr).contains("Rows for the snapshot \"3\" came late"));

    let refused = watch(folder, "log.csv --state state --bin 2").output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("the default for --bin, and not --bin 2"));
}

#[test]
fn a_followed_file_may_be_rotated_within_a_snapshot() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, log) = (folder.path(), folder.path().join("log.csv"));
    let all = rows(0..50);
    let (early, late) = all.split_at(all.find("42,n7,").unwrap());
    fs::write(&log, HEADER.to_owned() + &all).unwrap();
    let whole = told(&watch(folder, "log.csv --json").output().unwrap()).1;

    fs::write(&log, HEADER.to_owned() + early).unwrap();
    let mut child = watch(folder, "log.csv --json --follow").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    let first = lines.next();
    fs::rename(&log, folder.join("old.csv")).unwrap();
    write!(File::create(&log).unwrap(), "{HEADER}{late}").unwrap();
    let followed: Vec<String> = first.into_iter().chain(lines.next()).collect();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(followed, whole.lines().collect::<Vec<_>>());
}
