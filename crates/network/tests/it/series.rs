use blockshift_network::{Factor, Layout, Nodes, Series, SeriesError, Snapshot};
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
