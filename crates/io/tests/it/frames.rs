//! An edge list in typed columns reads as its text does.

use std::fmt::Write;

use blockshift_io::memory::{self, Column, Instants};
use blockshift_io::{Account, Run, read_bytes};

use crate::options;

const ROWS: usize = 100_000;
const HOUR: i64 = 3600;

/// Scattered, and repeatable.
fn drawn(salt: usize, below: usize) -> impl Iterator<Item = usize> {
    (0..ROWS).map(move |row| ((row + salt).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ row) % below)
}

/// A second of January 2024.
fn written(second: usize) -> String {
    format!(
        "2024-01-{:02} {:02}:{:02}:{:02}",
        1 + second / 86_400,
        second / 3600 % 24,
        second / 60 % 60,
        second % 60
    )
}

#[test]
fn every_kind_of_column_gives_the_series_and_the_account_of_its_file() {
    let seconds = Vec::from_iter(drawn(1, 20 * 86_400));
    let ticks = Vec::from_iter(seconds.iter().map(|&second| 1000 * (1_704_067_200 + second as i64)));
    let stamps = Vec::from_iter(seconds.iter().map(|&second| written(second)));
    // The code 40 is missing, and two labels spell one node.
    let labels =
        Vec::from_iter((0..39).map(|node| format!("{}", 5_000_000 + node)).chain([" 5000003 ".into()]));
    let codes = Vec::from_iter(drawn(2, 41).map(|code| code as u32));
    let ids = Vec::from_iter(drawn(3, 40).map(|node| 5_000_000 + node as i64));
    let weights = Vec::from_iter(drawn(4, 5).map(|weight| weight as f64 / 4.0));
    let mut text = "time,source,target,weight\n".to_owned();
    for row in 0..ROWS {
        let source = labels.get(codes[row] as usize).map_or("", |label| label.trim());
        writeln!(text, "{},{source},{},{}", stamps[row], ids[row], weights[row]).unwrap();
    }
    let reals = Vec::from_iter(ids.iter().map(|&id| id as f64));
    let kinds = [
        (Column::Instants(Instants::new(&ticks, 1_000_000, false)), Column::Integers(&ids)),
        (Column::Texts(&stamps), Column::Numbers(&reals)),
    ];
    for json in ["", r#""bin": "1w", "directed": true"#, r#""bin": "1d", "binary": true"#, r#""split": ";""#]
    {
        let file = read_bytes(text.clone().into(), &options(json), &Run::default()).unwrap();
        for (time, target) in kinds {
            let columns = [
                ("time", time),
                ("source", Column::Coded(&codes, &labels)),
                ("target", target),
                ("weight", Column::Numbers(&weights)),
            ];
            let table = memory::table(&columns, &options(json), &Run::default()).unwrap();
            assert!(table.series == file.series, "{json}");
            let told =
                |account: &Account| (account.records, account.duplicates, account.bin, account.notes.len());
            assert_eq!(told(&table.account), told(&file.account), "{json}");
        }
    }
}

#[test]
fn midnights_are_dates_and_blank_rows_and_repeated_headers_are_skipped() {
    let names = ["ann", "bob", "source", "target"].map(String::from);
    let ticks = [0, Instants::MISSING, Instants::MISSING, 48 * HOUR, Instants::MISSING];
    let columns = [
        ("time", Column::Instants(Instants::new(&ticks, 1_000_000_000, false))),
        ("source", Column::Coded(&[0, 9, 2, 1, 2], &names)),
        ("target", Column::Coded(&[1, 9, 3, 0, 3], &names)),
    ];
    let series = memory::table(&columns, &options(r#""bin": "1d""#), &Run::default()).unwrap().series;
    assert_eq!(series.nodes().names(), ["ann", "bob"]);
    assert_eq!([0, 1].map(|unit| &series.layout().time(unit).label), ["1970-01-01", "1970-01-03"]);
}

#[test]
fn the_first_bad_row_is_named_however_far_down_it_is() {
    let (nodes, mut times) = (Vec::from_iter((0..ROWS as i64).map(|row| row % 50)), vec![1.0; ROWS]);
    (times[70_000], times[99_000]) = (f64::NAN, f64::NAN);
    let columns = [
        ("time", Column::Numbers(&times)),
        ("source", Column::Integers(&nodes)),
        ("target", Column::Integers(&nodes)),
    ];
    let error = memory::table(&columns, &options(""), &Run::default()).unwrap_err();
    assert_eq!((error.line, error.found.as_str()), (Some(70_002), "the time is missing"));
}
