use blockshift_diagnostics::fingerprint::measure;
use blockshift_network::correlation::{Coefficient, factor};
use blockshift_network::{Factor, Layout, Nodes, Sampling, Series, Snapshot};
use blockshift_resample::{Run, TestOptions};
use blockshift_sbm::simulate::{Cohort, Scan, Signals, Simulation};

/// Scans in order of age, and the nodes that differ in the second group.
pub fn scans(nodes: usize, cohort: Cohort, seed: u64) -> (Vec<Scan>, Vec<usize>) {
    let design = Simulation::default().nodes(nodes).within(0.4).between(0.05);
    let mut all =
        design.scan(cohort, Signals { rows: 80, ..Signals::default() }, &Run::seeded(seed)).unwrap();
    all.scans.sort_by_key(|scan| scan.age);
    (all.scans, all.group_nodes)
}

pub fn series(scans: &[Scan]) -> Series {
    let nodes = scans[0].values.len() / 80;
    let network = |scan: &Scan| {
        let values: Vec<f64> = scan.values.iter().copied().map(f64::from).collect();
        Snapshot::LowRank(factor(&values.chunks(nodes).collect::<Vec<_>>(), Coefficient::Pearson))
    };
    let labels =
        |of: fn(&Scan) -> usize| Factor::new(&scans.iter().map(|s| of(s).to_string()).collect::<Vec<_>>());
    let layout = Layout {
        sampling: Sampling::Cohort,
        subject: Some(labels(|scan| scan.subject)),
        group: Some(labels(|scan| scan.group)),
        ..Layout::numbered(scans.len())
    };
    Series::new(Nodes::numbered(nodes), scans.iter().map(network).collect(), layout, false).unwrap()
}

#[test]
fn people_with_networks_of_their_own_are_identified_exactly_and_by_sketch() {
    for nodes in [60, 150] {
        let series = series(&scans(nodes, Cohort { individuality: 0.4, ..Cohort::default() }, 1).0);
        let found = measure(&series, &TestOptions::default(), &Run::default()).unwrap().unwrap();
        assert!(found.accuracy > 0.95 && found.chance < 0.02 && found.p_value == 0.001, "{found:?}");
    }
}

#[test]
fn people_who_are_alike_are_identified_by_chance() {
    let (mut identified, mut expected) = (0, 0.0);
    for seed in 0..40 {
        let series =
            series(&scans(12, Cohort { subjects: 10, individuality: 0.0, ..Cohort::default() }, seed).0);
        let found = measure(&series, &TestOptions::default(), &Run::default()).unwrap().unwrap();
        identified += found.identified;
        expected += found.chance * found.scans as f64;
    }
    // Matches tend to be mutual, which doubles the variance of their count.
    assert!((identified as f64 - expected).abs() < 3.0 * (2.0 * expected).sqrt(), "{identified}, {expected}");
}

#[test]
fn single_visits_have_no_fingerprint() {
    let series = series(&scans(12, Cohort { visits: 1, ..Cohort::default() }, 2).0);
    assert_eq!(measure(&series, &TestOptions::default(), &Run::default()), Ok(None));
}
