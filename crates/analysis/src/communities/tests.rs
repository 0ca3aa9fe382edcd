use super::*;
use crate::linalg::adjusted_rand_index;
use crate::network::{Edge, Layout, Nodes, Snapshot};
use crate::sbm::simulate::Simulation;

/// Two cliques of ten, nobody, and the two cliques again.
fn cliques() -> Input {
    let pairs =
        (0..20).flat_map(|target| (0..target).map(move |source| Edge { source, target, weight: 1.0 }));
    let both =
        Snapshot::from_edges(pairs.filter(|edge| edge.source / 10 == edge.target / 10).collect(), false);
    let units = vec![both.clone(), Snapshot::Sparse(Vec::new()), both];
    Series::new(Nodes::numbered(20), units, Layout::numbered(3), false).unwrap().into()
}

fn findings(method: Method) -> Findings {
    communities(&cliques(), &Options { method, ..Options::default() }, &Run::default()).unwrap().findings
}

fn known(text: &str) -> Result<Known, TruthError> {
    Known::from_rows(
        &text.split(' ').map(|row| row.split(',').map(String::from).collect()).collect::<Vec<_>>(),
    )
}

#[test]
fn every_method_finds_the_cliques_and_keeps_their_ids() {
    let expected: Vec<Option<u32>> = (0..20).map(|node| Some(node / 10)).collect();
    for method in [Method::Dynamic, Method::Pisces, Method::Spectral, Method::Mfm] {
        let ids: Vec<_> = findings(method)
            .partitions
            .into_iter()
            .map(|partition| partition.labels.ids().to_vec())
            .collect();
        assert_eq!(ids, [expected.clone(), vec![None; 20], expected.clone()], "{method:?}");
    }
}

#[test]
fn known_labels_are_matched_by_name_and_time() {
    let mut findings = findings(Method::Spectral);
    let labels = "11,b 0,a 1,a 10,b stranger,a 2, 3,a 4,a 5,a 12,b 13,b 14,b";
    findings.score(&known(labels).unwrap()).unwrap();
    assert_eq!(findings.truth, Some(Agreement { ari: 1.0, rand: 1.0, nodes: 20 }));

    // Crossed halves of twelve nodes agree on 30 pairs of 66.
    let crossed: String = (4..16).map(|node| format!(" {},2,{node}", node % 2)).collect();
    findings.score(&known(&format!("community,time,node{crossed}")).unwrap()).unwrap();
    let Agreement { ari, rand, nodes } = findings.truth.unwrap();
    assert!((ari + 0.1).abs() < 1e-12 && (rand - 30.0 / 66.0).abs() < 1e-12 && nodes == 12);
    assert_eq!(findings.partitions[0].truth, None);
}

#[test]
fn unusable_labels_are_refused() {
    assert_eq!(known("0,a 1").unwrap_err(), TruthError::Short(2));
    assert_eq!(known("0,a 0,b").unwrap_err(), TruthError::Twice { row: 2, node: "0".to_owned() });
    let strangers = findings(Method::Spectral).score(&known("x,a y,b").unwrap());
    assert!(matches!(strangers, Err(TruthError::Unrelated { matched: 0, .. })));
}

#[test]
fn an_option_of_another_method_is_refused() {
    let options =
        Options { method: Method::Mfm, pisces: PiscesOptions::default().k(2), ..Options::default() };
    let outcome = communities(&cliques(), &options, &Run::default());
    assert!(matches!(outcome, Err(Error::Unused { option: "k", .. })));
}

#[test]
fn networks_too_weak_alone_give_their_shared_partition() {
    let (series, truth) = Simulation::default().nodes(80).within(0.25).draw(&Run::default()).unwrap();
    let input = series.into();
    for method in [Method::Dynamic, Method::Pisces, Method::Spectral, Method::Mfm] {
        let options = Options { method, shared: true, ..Options::default() };
        let found = communities(&input, &options, &Run::default()).unwrap().findings;
        let [only] = &found.partitions[..] else { panic!("{method:?} gave several partitions") };
        let labels: Vec<u32> = only.labels.iter().map(|(_, id)| id).collect();
        assert_eq!((only.time.as_str(), only.k), ("all", 4), "{method:?}");
        assert!(adjusted_rand_index(&labels, &truth.labels[0]) > 0.95, "{method:?}");
    }
}

#[test]
fn a_shared_partition_is_not_smoothed() {
    let options =
        Options { shared: true, pisces: PiscesOptions::default().smoothing(0.1), ..Options::default() };
    assert!(matches!(communities(&cliques(), &options, &Run::default()), Err(Error::NothingToSmooth)));
}
