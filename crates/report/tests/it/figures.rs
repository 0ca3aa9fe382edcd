use blockshift_report::figure::{Axis, Canvas, Chart, Drawing, HeatMap, Point, Sankey, Stage, Style, Trace};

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
        Sankey { names: &[], stages: Vec::new() }.svg(300.0),
        Sankey { names: &[], stages: vec![Stage { label: "t".into(), communities: &[None] }; 2] }.svg(300.0),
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
    let svg = Sankey { names: &names, stages }.draw(canvas).framed(canvas).into_string();
    let mut flows: Vec<&str> = values(&svg, "data-nodes").collect();
    flows.sort_unstable();
    assert_eq!(flows, ["a\nb", "c", "d", "e"]);
    for tip in
        ["2 nodes stayed in community 0", "1 node moved from community 0 to 1", "1 node entered community 1"]
    {
        assert!(svg.contains(tip), "{tip}");
    }
}
