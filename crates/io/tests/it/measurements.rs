//! Recordings and replicates.

use blockshift_io::{Array, Names, Values, memory};
use blockshift_network::{Sampling, Snapshot};

use crate::{check_refusal, options, read, times};

/// A fixed, irregular value for each observation of each node.
fn value(row: usize, node: usize) -> f64 {
    ((row * row * 31 + node * node * 17 + row * node * 13) % 101) as f64 + 0.5
}

fn table(header: &str, rows: impl Iterator<Item = usize>, label: impl Fn(usize) -> String) -> String {
    let line = |row| format!("{}{},{},{}\n", label(row), value(row, 0), value(row, 1), 10.0 * value(row, 2));
    header.to_owned() + &rows.map(line).collect::<String>()
}

fn recording(header: &str) -> String {
    table(header, 0..23, |_| String::new())
}

#[test]
fn a_recording_has_every_row_as_a_time_and_units_of_five() {
    let series = read(recording("a,b,c\n"), r#""samples": true"#).unwrap().series;
    let layout = series.layout();
    assert_eq!(
        (layout.sampling, layout.times.len(), &layout.time_of[..]),
        (Sampling::Recording, 23, &[0, 5, 10, 15][..])
    );
    assert!(series.units().all(|unit| matches!(unit, Snapshot::LowRank(factor) if factor.shape() == (3, 5))));
}

#[test]
fn a_header_of_numbers_is_not_an_observation() {
    for (header, first) in [("", "0"), ("1,2,3\n", "1"), ("#2001,#2002,#2101\n", "2001"), ("40,7,19\n", "7")]
    {
        let series = read(recording(header), r#""samples": true"#).unwrap().series;
        assert_eq!((series.layout().times.len(), &*series.nodes().names()[0]), (23, first), "{header}");
    }
}

#[test]
fn a_file_its_transpose_and_an_array_agree() {
    let cell = |row, node| value(row, node) * if node == 2 { 10.0 } else { 1.0 };
    let by_node = |node| (0..23).map(move |row| cell(row, node));
    let line = |node| by_node(node).map(|value| value.to_string()).collect::<Vec<_>>().join(" ");
    let expected = read(recording(""), r#""samples": true"#).unwrap().series;
    assert_eq!(
        read([0, 1, 2].map(line).join("\n"), r#""samples": true, "transpose": true"#).unwrap().series,
        expected
    );
    let array = Array::column_major(&[23, 3], Values::F64((0..3).flat_map(by_node).collect())).unwrap();
    assert_eq!(
        memory::array(array, Names::default(), &options(r#""samples": true"#)).unwrap().series,
        expected
    );
}

#[test]
fn windows_are_snapshots_and_a_stub_is_left_out() {
    let reading = read(recording("a,b,c\n"), r#""samples": true, "bin": 10, "top": 2"#).unwrap();
    assert_eq!((reading.series.layout().sampling, times(&reading)), (Sampling::Snapshots, vec!["0", "10"]));
    assert!(reading.series.node_count() == 2 && reading.series.nodes().find("c").is_some());
}

#[test]
fn replicates_are_all_used_whatever_the_order_of_rows() {
    let age = |row: usize| format!("{},", if row < 16 { 40 } else { 120 });
    let forward = read(table("time,a,b,c\n", 0..25, age), r#""samples": true"#).unwrap().series;
    let backward = read(table("time,a,b,c\n", (0..25).rev(), age), r#""samples": true"#).unwrap().series;
    assert_eq!(forward, backward);
    assert_eq!(
        (forward.layout().sampling, &forward.layout().time_of[..]),
        (Sampling::Replicates, &[0, 0, 0, 0, 1, 1][..])
    );
    let size = |unit: &Snapshot| if let Snapshot::LowRank(factor) = unit { factor.ncols() } else { 0 };
    assert_eq!(forward.units().map(size).collect::<Vec<_>>(), [4, 4, 4, 4, 4, 5]);
}

#[test]
fn constant_signals_are_named_and_absent() {
    let reading = read(table("flat,a,b,c\n", 0..20, |_| "0.1,".to_owned()), r#""samples": true"#).unwrap();
    assert!(reading.series.units().all(|unit| unit.presence(4, false) == [true, true, true, false]));
    assert_eq!(reading.account.notes, ["Constant or empty signals count as absent: flat."]);
}

#[test]
fn a_matrix_and_measurements_are_not_mistaken_for_each_other() {
    check_refusal("1,0.5,0.2\n0.5,1,0.3\n0.2,0.3,1\n", r#""samples": true"#, "drop --samples");
    check_refusal(recording("x,y,z\n"), "", "--samples");
    check_refusal(table("time,roi1,roi2,roi3\n", 0..23, |row| format!("{row},")), "", "--samples");
}

#[test]
fn rows_of_a_whole_genome_are_not_too_long_to_understand() {
    let line = |first: &str, cell: &dyn Fn(usize) -> String| {
        (0..60_000).fold(first.to_owned(), |line, gene| line + "," + &cell(gene)) + "\n"
    };
    let rows: String = (0..3).map(|row| line("7", &|gene| format!("{:.16}", value(row, gene)))).collect();
    let series =
        read(line("time", &|gene| format!("ENSG{gene:014}")) + &rows, r#""samples": true"#).unwrap().series;
    assert_eq!((series.node_count(), series.layout().sampling), (60_000, Sampling::Replicates));
}
