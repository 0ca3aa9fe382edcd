//! Cut and corrupted files give errors, never panics. `PROPTEST_CASES=1000000` turns these into a fuzzer.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::round_trip::{seeded, version_one_path};
use crate::{data, read};

const TEXTS: [&str; 5] = [
    "Title\n\ntime;source;target;weight\n15/03/2021 9:30 PM;\"a \"\"x\"\"\";é;1.234,5\n16/03/2021;b;é;2\n",
    "% sym\n1 2 5 1400000009\n2 3 7 1400000001\n3 1 5 1400000005\n",
    ",a,b,c\na,1,0.5,NA\nb,0.5,1,NA\nc,NA,NA,NA\n",
    "time,a,b\n1,0.1,2\n1,0.5,3\n1,0.2,9\n2,0.7,1\n2,NaN,4\n2,0.3,5\n",
    "#1\t#2\n1.5\t2\n2.5\t7\n0.5\t1\n4.5\t3\n1.5\t8\n0.5\t2\n3.5\t1\n2.5\t5\n7.5\t3\n1.5\t9\n",
];
const OPTIONS: [&str; 10] = [
    "",
    "",
    r#""directed": true, "top": 2"#,
    r#""bin": "1mo", "to": 2021"#,
    r#""bin": 1e-300, "fisher": true"#,
    r#""variable": "study.nets""#,
    r#""columns": "time=1,source=2,target=3", "bin": "20m""#,
    r#""samples": true"#,
    r#""samples": true, "bin": 3, "correlation": "spearman", "power": 6"#,
    r#""samples": true, "transpose": true, "top": 2, "from": 1"#,
];
const SPLICES: [&[u8]; 16] = [
    b"",
    b"\"",
    b"\n",
    b",",
    b" ",
    b"\t",
    b"-",
    b"0",
    b"99999999999",
    b"1e308",
    b"nan",
    b"[",
    b"<",
    "é".as_bytes(),
    b"\0\0\0\0",
    b"\xff\xff\xff\x7f",
];

static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut paths: Vec<_> = data("").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let files = paths.into_iter().chain([version_one_path()]).map(|path| fs::read(path).unwrap());
    files.chain(TEXTS.map(Vec::from)).collect()
});

#[derive(Debug, Clone)]
enum Edit {
    Set(Index, u8),
    Overwrite(Index, &'static [u8]),
    Splice(Index, usize, &'static [u8]),
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let edit = prop_oneof![
        (any::<Index>(), prop_oneof![any::<u8>(), 0..20u8]).prop_map(|(at, byte)| Edit::Set(at, byte)),
        (any::<Index>(), select(&SPLICES)).prop_map(|(at, text)| Edit::Overwrite(at, text)),
        (any::<Index>(), 0..9usize, select(&SPLICES))
            .prop_map(|(at, gone, text)| Edit::Splice(at, gone, text)),
    ];
    vec(edit, 1..5)
}

fn edited(mut bytes: Vec<u8>, edits: &[Edit]) -> Vec<u8> {
    for edit in edits {
        let (at, gone, text) = match edit {
            Edit::Set(at, byte) => (at, 1, std::slice::from_ref(byte)),
            Edit::Overwrite(at, text) => (at, text.len(), *text),
            Edit::Splice(at, gone, text) => (at, *gone, *text),
        };
        let at = at.index(bytes.len() + 1);
        bytes.splice(at..bytes.len().min(at + gone), text.iter().copied());
    }
    bytes
}

/// Damages a file behind its checksum, so that the parser meets the damage.
fn edited_within(file: &[u8], member: Index, edits: &[Edit]) -> Vec<u8> {
    if let Some((head, body)) = file.split_at_checked(16).filter(|_| file.starts_with(b"\x89BSHIFT")) {
        let (body, mut crc) = (edited(body.to_vec(), edits), flate2::Crc::new());
        crc.update(&body);
        return [&head[..12], &crc.sum().to_le_bytes(), &body].concat();
    }
    let Ok(mut archive) = ZipArchive::new(Cursor::new(file)) else { return edited(file.to_vec(), edits) };
    let (chosen, mut out) = (member.index(archive.len()), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..archive.len() {
        let (mut member, mut bytes) = (archive.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        out.start_file(member.name().unwrap(), stored).unwrap();
        out.write_all(&if index == chosen { edited(bytes, edits) } else { bytes }).unwrap();
    }
    out.finish().unwrap().into_inner()
}

fn ends_well(bytes: Vec<u8>, json: &str) -> bool {
    read(bytes, json).map_or_else(
        |error| !error.found.is_empty() && !error.hint.is_empty(),
        |reading| reading.series.unit_count() > 0,
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: seeded().cases.max(5000), ..seeded() })]

    #[test]
    fn corruption_ends_in_a_series_or_an_error(file in any::<Index>(), member in any::<Option<Index>>(), edits in edits(), json in select(&OPTIONS)) {
        let file = file.get(&FILES);
        let damaged = member.map_or_else(|| edited(file.clone(), &edits), |member| edited_within(file, member, &edits));
        prop_assert!(ends_well(damaged, json));
    }
}

#[test]
fn a_cut_file_is_refused() {
    for name in ["first-u8.npy", "named.npz", "contacts.xlsx", "timed.gml", "three.graphml"] {
        let bytes = fs::read(data(name)).unwrap();
        assert!((60..bytes.len()).all(|length| read(&bytes[..length], "").is_err()), "{name}");
    }
}

#[test]
fn any_change_to_a_store_is_noticed() {
    let bytes = fs::read(version_one_path()).unwrap();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        assert!(read(flipped, "").is_err() && read(&bytes[..at], "").is_err(), "byte {at}");
    }
    assert!(read([&bytes[..], b"\0"].concat(), "").is_err());
}
