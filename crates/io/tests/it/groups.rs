//! The user's own groups and labels.

use crate::{check_refusal, read};

const EDGES: &str = "source,target\n0,1\n1,2\n2,3\n";

fn groups(rows: &str) -> String {
    let rows: Vec<Vec<&str>> = rows.split(';').map(|row| row.split(',').collect()).collect();
    format!(r#""groups": {rows:?}"#)
}

#[test]
fn groups_and_labels_are_matched_by_name() {
    let table = groups("label,node,group;Cy,2.0,b;Ann,0,a;Ann,1,a;Flo,9,c");
    let series = read(EDGES, &table).unwrap().series;
    let groups = series.nodes().groups().unwrap();
    assert_eq!(series.nodes().labels(), ["Ann (0)", "Ann (1)", "Cy", "3"]);
    assert_eq!(
        (groups.levels.join(","), &groups.codes[..]),
        ("(no group),a,b".to_owned(), &[1, 1, 2, 0][..])
    );
}

#[test]
fn two_columns_need_no_header() {
    let series = read(EDGES, &groups("0,a;1,a;2,b;3,b")).unwrap().series;
    assert_eq!(series.nodes().groups().unwrap().codes, [0, 0, 1, 1]);
}

#[test]
fn a_table_of_other_nodes_is_refused() {
    check_refusal(EDGES, &groups("node,group;0,a;x,b"), "only 1 of 4 nodes");
    check_refusal(EDGES, &groups("node,group;1,a;2,a;3,b;4,b"), "counts the nodes from 1");
    check_refusal(EDGES, &groups("node,group;0,a;1,a;2,b;0,b"), "5: \"0\" is listed twice");
}

#[test]
fn a_column_that_may_have_been_meant_as_the_groups_gets_a_note() {
    let reading = read(EDGES, &groups("node,system,label;0,a,Ann;1,a,Bo;2,b,Cy")).unwrap();
    assert!(
        reading.account.notes.iter().any(|note| note.contains("(system)")),
        "{:?}",
        reading.account.notes
    );
}
