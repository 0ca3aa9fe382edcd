//! Attributes and times in graph files.

use std::fs;

use crate::{check, check_refusal, read_path, spelled};

fn gexf(graph: &str, first_node: &str, edges: &str) -> String {
    format!(
        r#"<gexf><graph {graph}><attributes class="edge"><attribute id="weight" title="Weight"/><attribute id="7" title="calls"/>
        </attributes><nodes><node id="0" label="a" {first_node}/><node id="1" label="b"/><node id="2" label="c"/></nodes>
        <edges>{edges}</edges></graph></gexf>"#
    )
}

#[test]
fn gexf_keeps_its_times_in_any_of_their_forms() {
    let edge = |attributes: &str, inside: &str| {
        format!(r#"<edge source="0" target="1" {attributes}>{inside}</edge>"#)
    };
    let weights = r#"<attvalue for="weight" value="3" start="1" end="2"/><attvalue for="weight" value="5" start="2" end="2.5"/>"#;
    let cases = [
        ("", "", edge(r#"weight="2""#, ""), "0: a-b 2"),
        (r#"mode="slice" timestamp="2007""#, "", edge("", ""), "2007: a-b 1"),
        ("", "", edge(r#"start="1" endopen="3""#, ""), "1: a-b 1 | 2: a-b 1"),
        (
            "",
            "",
            edge("", r#"<spells><spell timestamp="1"/><spell start="3" end="4"/></spells>"#),
            "1: a-b 1 | 3: a-b 1 | 4: a-b 1",
        ),
        ("", "", edge("", weights), "1: a-b 3 | 2: a-b 5"),
        (
            "",
            r#"start="2" end="3""#,
            edge("", "") + r#"<edge source="1" target="2" start="1" end="2"/>"#,
            "1: b-c 1 | 2: a-b 1, b-c 1 | 3: a-b 1",
        ),
    ];
    cases
        .iter()
        .for_each(|(graph, node, edges, expected)| check(gexf(graph, node, edges), r#""bin": 1"#, expected));
    check(
        gexf("", "", &edge("", r#"<attvalue for="7" value="9"/>"#)),
        r#""columns": "weight=calls""#,
        "0: a-b 9",
    );
}

fn gml(labels: [&str; 3]) -> String {
    let nodes: String =
        (0..3).map(|id| format!("node [ id {id} label \"{}\" bipartite {} ] ", labels[id], id / 2)).collect();
    format!("graph [ {nodes} edge [ source 0 target 2 year 2001 count 3 ] ]")
}

#[test]
fn columns_name_the_attributes() {
    let graph = gml(["a", "b", "c"]);
    check(&graph, r#""columns": "time=year,weight=count,node=id", "bipartite": true"#, "2001: 0-2 3");
    check_refusal(graph, r#""columns": "time=when""#, "they have: count, year");
}

#[test]
fn one_attribute_names_the_nodes_of_all_files() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("1.gml"), gml(["a", "b", "c"])).unwrap();
    fs::write(folder.path().join("2.gml"), gml(["a", "b", "b"])).unwrap();
    assert!(read_path(folder.path(), "").unwrap_err().hint.contains("`columns=node=id`"));
    assert_eq!(
        spelled(&read_path(folder.path(), r#""columns": "node=id""#).unwrap().series),
        "1: 0-2 1 | 2: 0-2 1"
    );
}
