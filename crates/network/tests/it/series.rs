use blockshift_network::{Factor, Layout, Nodes, Series, SeriesError, Snapshot, Time};
use faer::Mat;

fn series(nodes: Nodes, units: Vec<Snapshot>) -> Result<Series, SeriesError> {
    let layout = Layout::numbered(units.len());
    Series::new(nodes, units, layout, false)
}

#[test]
fn units_are_all_low_rank_or_none() {
    let (factor, edges) = (Snapshot::LowRank(Mat::zeros(2, 3)), Snapshot::Sparse(Vec::new()));
    assert!(series(Nodes::numbered(2), vec![factor.clone(); 2]).unwrap().is_low_rank());
    assert!(!series(Nodes::numbered(2), vec![edges.clone(); 2]).unwrap().is_low_rank());
    assert_eq!(series(Nodes::numbered(2), vec![edges, factor]), Err(SeriesError::Mixed));
}

#[test]
fn groups_must_cover_the_nodes() {
    let nodes = Nodes::numbered(3).with_groups(Factor::new(&["a", "b"]));
    assert_eq!(series(nodes, vec![Snapshot::Sparse(Vec::new())]), Err(SeriesError::Nodes(3)));
}

#[test]
fn a_date_may_mean_a_whole_month_or_fall_between_snapshots() {
    let labels = ["2023-12-25", "2024-01-01", "2024-01-08", "2024-02-05"];
    let time = |(place, label): (usize, &str)| Time { label: label.into(), position: place as f64 };
    let layout = Layout::of_times(labels.into_iter().enumerate().map(time).collect());
    let asked = ["2024", "2024-01", "2024-01-08 00:00:00", "2024-01-09", "spring"];
    assert_eq!(
        asked.map(|time| layout.times_at(time)),
        [Some(1..4), Some(1..3), Some(2..3), Some(3..3), None]
    );
}

fn edges(series: &Series, unit: usize) -> Vec<(&str, &str, f32)> {
    let (name, mut edges) = (|node: u32| series.nodes().names()[node as usize].as_str(), Vec::new());
    series.unit(unit).for_each_edge(series.is_directed(), |edge| {
        edges.push((name(edge.source), name(edge.target), edge.weight));
    });
    edges.sort_by_key(|edge| (edge.0, edge.1));
    edges
}

#[test]
fn an_edge_list_in_any_order_gives_a_snapshot_for_each_time() {
    let ties = [(10, "cy", "ann", 1), (2, "bob", "ann", 2), (2, "ann", "bob", 3), (10, "dan", "dan", 1)];
    let series = Series::from_edges(ties, false).unwrap();
    assert_eq!(series.nodes().names(), ["ann", "bob", "cy", "dan"]);
    assert_eq!([edges(&series, 0), edges(&series, 1)], [[("ann", "bob", 5.0)], [("ann", "cy", 1.0)]]);
    assert_eq!(Series::from_edges(ties.into_iter().rev(), false).unwrap(), series);
    assert_eq!(
        edges(&Series::from_edges(ties, true).unwrap(), 0),
        [("ann", "bob", 3.0), ("bob", "ann", 2.0)]
    );
}

#[test]
fn times_lie_at_their_numbers_or_else_at_their_ranks() {
    let placed = |times: [&str; 2]| {
        let series = Series::from_edges(times.map(|time| (time, 0, 1)), false).unwrap();
        Vec::from_iter(series.layout().times.iter().map(|time| format!("{}@{}", time.label, time.position)))
    };
    assert_eq!(placed(["10", "2.5"]), ["2.5@2.5", "10@10"]);
    assert_eq!(placed(["2024-03", "2023-12"]), ["2023-12@0", "2024-03@1"]);
}

#[test]
fn matrices_give_their_cells_off_the_diagonal() {
    let full = vec![vec![9.0, 1.0, 2.0], vec![3.0, 9.0, 4.0], vec![0.0, 5.0, 9.0]];
    let expected = [("0", "1", 1.0), ("0", "2", 2.0), ("1", "0", 3.0), ("1", "2", 4.0), ("2", "1", 5.0)];
    assert_eq!(edges(&Series::from_matrices([&full], true).unwrap(), 0), expected);
    let path = Series::from_matrices([[[0, 1, 0], [1, 0, 2], [0, 2, 0]]], false).unwrap();
    assert_eq!(path, Series::from_edges([(0, 0, 1, 1), (0, 2, 1, 2)], false).unwrap());
}

#[test]
fn plain_data_that_is_no_series_is_refused() {
    let refusal = |matrices: Vec<Vec<Vec<f64>>>| Series::from_matrices(matrices, false).unwrap_err();
    let pair = |one, other| vec![vec![0.0, one], vec![other, 0.0]];
    assert_eq!(refusal(vec![]), SeriesError::Empty);
    assert_eq!(refusal(vec![pair(1.0, 1.0), vec![vec![0.0]]]), SeriesError::NotSquare { time: 1, nodes: 2 });
    for other in [0.0, f64::NAN, f64::INFINITY] {
        assert_eq!(refusal(vec![pair(1.0, other)]), SeriesError::Asymmetric { time: 0, row: 0, column: 1 });
    }
    assert!(matches!(refusal(vec![pair(f64::NAN, f64::NAN)]), SeriesError::Weight { .. }));
    assert!(matches!(Series::from_edges([(0, 0, 1, f64::NAN)], false), Err(SeriesError::Weight { .. })));
}
