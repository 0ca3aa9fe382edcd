use serde_json::json;

use super::*;
use crate::network::Sampling;
use crate::{ReadOptions, read};

fn drawn(options: serde_json::Value) -> Result<Simulated, SimulateError> {
    simulate(&serde_json::from_value(options).unwrap(), &Run::seeded(1))
}

#[test]
fn every_kind_reads_back_with_the_planted_change_at_its_index() {
    for (kind, start, sampling) in [
        ("networks", "2024-02-15", Sampling::Snapshots),
        ("recording", "5", Sampling::Recording),
        ("replicates", "10", Sampling::Replicates),
        ("cohort", "13", Sampling::Cohort),
    ] {
        let moves = json!([{"index": 3, "value": 4}]);
        let options =
            json!({"kind": kind, "nodes": 20, "snapshots": 6, "moves": moves, "start": start, "step": 7});
        let (simulated, folder) = (drawn(options).unwrap(), tempfile::tempdir().unwrap());
        let (path, truth) = (folder.path().join("data.csv"), folder.path().join("truth.csv"));
        simulated.save(&path, Some(&truth)).unwrap();

        let how = json!({"samples": kind != "networks", "manifest": kind == "cohort"});
        let series = read(&path, &serde_json::from_value::<ReadOptions>(how).unwrap()).unwrap();
        assert_eq!((series.node_count(), series.layout().sampling), (20, sampling));
        let [change] = &simulated.truth.change_points[..] else { panic!("{kind}: not one change") };
        assert_eq!(series.layout().times[change.at.index].label, change.at.time, "{kind}");
        assert_eq!((change.nodes.len(), &change.kinds[..]), (4, &["membership"][..]));
        assert!(std::fs::read_to_string(truth).unwrap().contains(&format!("\n{},19,", change.at.time)));
    }
}

#[test]
fn changes_of_rate_are_named_and_dated() {
    let step = |index, value| json!([{"index": index, "value": value}]);
    let options =
        json!({"activity_at": step(2, 0.7), "within_at": step(3, 0.4), "start": "2024-02-15", "step": 7});
    let changes = drawn(options).unwrap().truth.change_points;
    let found: Vec<_> =
        changes.iter().map(|change| (change.at.time.as_str(), change.kinds.concat())).collect();
    assert_eq!(found, [("2024-02-29", "activity".to_owned()), ("2024-03-07", "connectivity".to_owned())]);
}

#[test]
fn options_that_would_do_nothing_or_break_the_times_are_refused() {
    for (options, words) in [
        (json!({"subjects": 5}), "--subjects does not apply to networks"),
        (json!({"kind": "replicates", "memory": 0.5}), "--memory does not apply to replicates"),
        (json!({"kind": "cohort", "start": "2024-01-01"}), "ages start at a number"),
        (json!({"start": "soon"}), "not a time"),
        (json!({"start": "9999-12-20"}), "year 9999"),
        (json!({"step": 0}), "stand still"),
    ] {
        let message = drawn(options).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
