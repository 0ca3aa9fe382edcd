use blockshift_report::figure::{
    Axis, Canvas, Chart, Colours, Drawing, HeatMap, Point, Sankey, Stage, Style, Trace,
};

fn values<'a>(svg: &'a str, attribute: &str) -> impl Iterator<Item = &'a str> {
    let opening = format!(" {attribute}=\"");
    svg.split(&opening).skip(1).filter_map(|rest| rest.split('"').next()).collect::<Vec<_>>().into_iter()
}

#[test]
fn dots_lie_where_their_values_say() {
    let chart = Chart::new(Axis::log("").between(1.0, 100.0), Axis::linear("").between(0.0, 1.0))
        .height(100.0)
        .trace(Trace::new("", Style::Dots, [(1.0, 0.0), (10.0, 0.25), (100.0, 1.0)]));
    let svg = chart.svg(400.0);
    let [x, y] =
        ["cx", "cy"].map(|name| values(&svg, name).map(|at| at.parse().unwrap()).collect::<Vec<f64>>());
    assert_eq!(x[1] - x[0], x[2] - x[1]);
    assert_eq!([y[0] - y[1], y[0] - y[2]], [25.0, 100.0]);
}

#[test]
fn empty_flat_and_undefined_data_draw_cleanly() {
    let chart = |points: &[Point]| {
        let trace = Trace::new("a", Style::Area, points.iter().copied());
        Chart::new(Axis::linear("x"), Axis::linear("y")).trace(trace).level(f64::INFINITY, "b").svg(300.0)
    };
    let drawn = [
        chart(&[]),
        chart(&[Point::new(0.0, 0.0)]),
        chart(&[Point::new(1.0, 1e30), Point::new(2.0, f64::NAN), Point::new(3.0, 1e30)]),
        HeatMap::new("q", Vec::new()).svg(300.0),
        HeatMap::new("q", vec![vec![0.0, f64::NAN]; 2]).svg(300.0),
        Sankey::new(&[], Vec::new()).svg(300.0),
        Sankey::new(&[], vec![Stage { label: "t".into(), communities: &[None] }; 2]).svg(300.0),
    ];
    for svg in drawn {
        let shapes = svg.split("base64,").next().unwrap();
        assert!(!shapes.contains("NaN") && !shapes.contains("inf"), "{svg}");
    }
}

#[test]
fn a_sankey_plot_has_each_flow_once() {
    let names = ["a", "b", "c", "d", "e"].map(String::from);
    let communities =
        [[Some(0), Some(0), Some(0), Some(1), None], [Some(0), Some(0), Some(1), None, Some(1)]];
    let stages = communities.iter().map(|communities| Stage { label: String::new(), communities }).collect();
    let canvas = Canvas { width: 500.0, interactive: true };
    let svg = Sankey::new(&names, stages).draw(canvas).framed(canvas).into_string();
    let mut flows: Vec<&str> = values(&svg, "data-nodes").collect();
    flows.sort_unstable();
    assert_eq!(flows, ["a\nb", "c", "d", "e"]);
    for tip in [
        "2 nodes stayed in community 0",
        "1 node moved from community 0 to 1",
        "1 node of community 1 had no edge before",
    ] {
        assert!(svg.contains(tip), "{tip}");
    }
}

#[test]
fn communities_that_meet_differ_in_colour_whatever_their_ids() {
    let stages: Vec<Vec<Option<u32>>> =
        (0..50).map(|stage| (stage..stage + 30).map(|id| Some(40 * id)).collect()).collect();
    let colours = Colours::new(stages.iter().map(Vec::as_slice));
    for pair in stages.windows(2) {
        let seen: std::collections::HashSet<_> =
            pair.concat().iter().flatten().map(|&id| colours.of(id)).collect();
        assert_eq!(seen.len(), 31);
    }
}

#[test]
fn every_community_of_a_flow_plot_is_numbered_however_small() {
    let communities: Vec<Option<u32>> = (0..1000).map(|node: u32| Some(node.min(25))).collect();
    let svg = Sankey::new(&[], vec![Stage { label: "t".into(), communities: &communities }; 3]).svg(900.0);
    assert!((0..=25).all(|id| svg.contains(&format!(">{id}</text>"))));
}

#[test]
fn a_heat_map_shows_all_names_or_none() {
    for (count, shown) in [(8, 16), (32, 64), (128, 0)] {
        let names = (0..count).map(|node| format!("gene{node}")).collect();
        let svg = HeatMap::new("q", vec![vec![1.0; count]; count]).names(names).svg(420.0);
        assert_eq!(
            svg.split("</text>").filter(|text| text.rsplit('>').next().unwrap().starts_with("gene")).count(),
            shown
        );
    }
}

#[test]
fn a_colour_is_used_again_only_when_none_is_left() {
    let stages: Vec<Vec<Option<u32>>> =
        (0..4).map(|stage| (0..10).map(|id| Some(10 * stage + id)).collect()).collect();
    let colours = Colours::new(stages.iter().map(Vec::as_slice));
    assert_eq!((0..40).map(|id| colours.of(id)).collect::<std::collections::HashSet<_>>().len(), 40);
}
