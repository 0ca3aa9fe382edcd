use blockshift::analyze::{Analysis, BlockModel, Segment};
use blockshift::changepoint::{Method, Resampling};
use blockshift::detect::detect;
use blockshift::measure::Sides;
use blockshift::network::{Edge, Layout, Nodes, Snapshot};
use blockshift::overview::Activity;
use blockshift::{Detector, Run, Series};
use blockshift_report::{Illustrated, Report};

use crate::{analysis, input};

#[test]
fn names_and_times_stay_text() {
    const NAME: &str = "=<script>\"&\u{1b}[2J\u{FFFF}";
    let mut outcome = analysis();
    let Analysis { names, detection, .. } = &mut outcome.findings;
    names.iter_mut().chain(&mut detection.times).for_each(|name| *name = NAME.to_owned());
    for change in &mut detection.change_points {
        change.point.time = NAME.to_owned();
        change.nodes.iter_mut().for_each(|node| node.name = NAME.to_owned());
    }
    for point in &mut outcome.findings.turning_points {
        point.time = NAME.to_owned();
        point.measured.nodes.iter_mut().for_each(|node| node.name = NAME.to_owned());
        point.measured.pairs.iter_mut().for_each(|pair| pair.source = NAME.to_owned());
    }
    outcome.input.paths = vec![NAME.to_owned()];
    let old = &outcome.series;
    let mut layout = old.layout().clone();
    layout.times.iter_mut().for_each(|time| time.label = NAME.to_owned());
    let nodes = old.nodes().clone().with_labels(vec![NAME.to_owned(); old.node_count()]);
    outcome.series = Series::new(nodes, old.units().cloned().collect(), layout, false).unwrap();
    let page = outcome.page();
    let html = page.html();
    assert_eq!(html.matches("<script").count(), 1);
    assert!(html.contains("\">=&lt;script&gt;&quot;&amp;\\u{1b}[2J\\u{ffff}</li>"));
    assert!(page.figures().all(|(_, svg)| !svg.contains("<script")));
    for text in page.figures().map(|figure| figure.1).chain([html, outcome.text()]) {
        assert!(!text.contains(['\u{1b}', '\u{FFFF}']));
    }
    let mut csv = Vec::new();
    outcome.tables()[1].write_csv(&mut csv).unwrap();
    assert!(String::from_utf8(csv).unwrap().lines().nth(1).unwrap().starts_with("\"'=<script>"));
}

#[test]
fn the_methods_say_what_was_run() {
    let options = Detector { null: Some(Resampling::Bootstrap), ..Detector::default() };
    let options = options.method(Method::Et).k(3).level(0.1).permutations(19);
    let html = detect(&input(), &options, &Run::seeded(7)).unwrap().page().html();
    let version = format!("Blockshift {} with seed 7", env!("CARGO_PKG_VERSION"));
    for said in
        [&version, "eigen test", "3 communities", "19 random arrangements and a level of 0.1", "Politis, D."]
    {
        assert!(html.contains(said), "{said}");
    }
    assert!(!html.contains("Cribben") && !html.contains("Holland"));
    assert!(html.contains("<span>--method et</span> <span>-k 3</span> <span>--level 0.1</span>"));
}

/// Values that do not compress.
fn noise(seed: usize, below: usize) -> usize {
    let mixed = (seed as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 33) as usize % below
}

/// Blows a result up to 100,000 nodes with long names, 5,000 times and 19 changes that each move everybody.
fn inflate(analysis: &mut Analysis) {
    const K: usize = 12;
    let (nodes, times, length) = (100_000, 5000, 250);
    let square = |side: usize| -> Vec<Vec<f32>> {
        (0..side)
            .map(|row| (0..side).map(|column| noise(row * side + column, 997) as f32 / 997.0).collect())
            .collect()
    };
    analysis.names = (0..nodes).map(|node| format!("somebody.{node}@a-rather-long-domain.example")).collect();
    analysis.detection.times = (0..times).map(|time| format!("2024-01-01 00:00:{time:05}")).collect();
    analysis.detection.scores = (1..times).map(|time| noise(time, 100) as f64).collect();
    analysis.detection.curve.clone_from(&analysis.detection.scores);
    analysis.overview.activity =
        (0..times).map(|index| Activity { index, value: noise(index, 999) as f64 }).collect();
    analysis.overview.fine_distances.starts = (0..400).map(|cell| 12 * cell).collect();
    analysis.overview.fine_distances.values = square(400);
    let rates = square(K).into_iter().map(|row| row.into_iter().map(f64::from).collect()).collect();
    let model = BlockModel {
        members: analysis.names.chunks(4).take(K).map(<[String]>::to_vec).collect(),
        communities: (0..K as u32).collect(),
        sizes: vec![nodes / K; K],
        rates,
    };
    let segment = |start: usize| {
        let mut segment: Segment = analysis.segments[0].clone();
        (segment.start, segment.end, segment.model) = (start, start + length, model.clone());
        segment.labels = (0..nodes).map(|node| Some(noise(start * nodes + node, K) as u32)).collect();
        segment
    };
    analysis.segments = (0..times).step_by(length).map(segment).collect();
    let mut change = analysis.detection.change_points[0].clone();
    let named = change.nodes[0].clone();
    change.nodes = vec![named; 10_000];
    for (place, node) in change.nodes.iter_mut().enumerate() {
        node.name.clone_from(&analysis.names[place]);
        (node.from, node.to) = (Some((place % K) as u32), Some(noise(place, K) as u32));
    }
    (change.before, change.after) = (model.clone(), model);
    let at = |index: usize| {
        (change.point.index, change.point.interval) = (index, [index - 3, index + 3]);
        change.clone()
    };
    analysis.detection.change_points = (length..times).step_by(length).map(at).collect();
    let turn = |index: usize| {
        let mut point = analysis.turning_points[0].clone();
        let (before, after) = ((index - length..index).collect(), (index..index + length).collect());
        (point.turn.index, point.measured.sides) = (index, Sides { before, after });
        point
    };
    analysis.turning_points = (length..times).step_by(length).map(turn).collect();
}

#[test]
fn a_huge_result_has_a_page_under_five_megabytes() {
    let mut outcome = analysis();
    inflate(&mut outcome.findings);
    let names = outcome.findings.names.clone();
    let edge = |seed: usize| {
        let source = noise(seed, names.len() - 1) as u32;
        Edge { source, target: source + 1, weight: 1.0 + noise(seed + 1, 999) as f32 }
    };
    let snapshot =
        |time: usize| Snapshot::from_edges((100 * time..100 * time + 100).map(edge).collect(), false);
    let snapshots = (0..5000).map(snapshot).collect();
    outcome.series =
        Series::new(Nodes::from_names(names).0, snapshots, Layout::numbered(5000), false).unwrap();
    let bytes = outcome.page().html().len();
    println!("{bytes} bytes");
    assert!(bytes < 5_000_000);
}

#[test]
fn a_page_does_not_say_where_files_are_kept() {
    for (paths, shown) in [
        (
            ["/home/secret/study/a/1.csv", "/home/secret/study/b/1.csv"],
            "<span>a/1.csv</span> <span>b/1.csv</span>",
        ),
        (["/secret/a.csv", "/other/secret/b.csv"], "<span>a.csv</span> <span>b.csv</span>"),
    ] {
        let mut outcome = blockshift::inspect::inspect(&input(), &Run::default());
        outcome.input.paths = paths.map(String::from).into();
        outcome.input.options.names = Some("/mnt/secret/names.txt".into());
        outcome.input.account.notes =
            vec![format!("Left out {}; `bin=2` and `x` and /mnt/secret/names.txt", paths[1])];
        let html = outcome.page().html();
        assert!(!html.contains("secret") && html.contains(shown) && html.contains("--names names.txt"));
        assert!(html.contains("<code>--bin 2</code> and `x` and names.txt"));
    }
}

#[test]
fn a_page_explains_the_terms_that_it_uses_and_no_others() {
    let html = analysis().page().html();
    for term in ["Activity", "Ties", "Community", "P-value"] {
        assert!(html.contains(&format!("<dt>{term}</dt>")), "{term}");
    }
    assert!(!html.contains("<dt>R-hat</dt>"));
}

#[test]
fn a_sentence_counts_as_changing_community_only_the_nodes_that_did() {
    let mut outcome = analysis();
    let nodes = &mut outcome.findings.detection.change_points[0].nodes;
    nodes.retain(|node| node.moved);
    nodes.truncate(7);
    nodes[..2].iter_mut().for_each(|node| node.moved = false);
    let html = outcome.page().html();
    assert!(html.contains("5 nodes changed community") && !html.contains("7 nodes changed community"));
}
