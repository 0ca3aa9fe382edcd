//! What a simulation made, and what it planted.

use blockshift::simulate::{Data, Kind, Simulated};

use crate::Table;
use crate::words::{counted, listed};

/// More nodes than this are left to the JSON.
const MOST_NODES: usize = 12;

/// The size of the data, and a table of what an analysis should find in it.
pub fn describe_simulation(simulated: &Simulated) -> String {
    let (options, truth) = (&simulated.settings.options, &simulated.truth);
    let data = match &simulated.data {
        Data::Networks(series) => {
            let edges = counted(series.edge_count(), "edge", "edges");
            format!("{} with {edges}", counted(series.unit_count(), "snapshot", "snapshots"))
        }
        Data::Samples { times, .. } if options.kind == Kind::Recording => {
            format!("a recording of {}", counted(times.len(), "row", "rows"))
        }
        Data::Samples { .. } => {
            format!(
                "{} samples at each of {}",
                options.signals.rows,
                counted(options.plan.snapshots, "time", "times")
            )
        }
        Data::Cohort(scans) => {
            format!(
                "{} of {}",
                counted(scans.len(), "scan", "scans"),
                counted(options.cohort.subjects, "person", "people")
            )
        }
    };
    let (nodes, k) =
        (counted(options.plan.nodes, "node", "nodes"), counted(options.plan.k, "community", "communities"));

    let changes =
        truth.change_points.iter().map(|change| (&change.at, change.kinds.join(", "), &change.nodes[..]));
    let mut events: Vec<_> =
        changes.chain(truth.outliers.iter().map(|at| (at, "outlier".to_owned(), &[][..]))).collect();
    events.sort_by_key(|(at, ..)| at.index);
    let rows = events.into_iter().map(|(at, what, nodes)| {
        [at.index.into(), at.time.as_str().into(), what.into(), named(nodes).into()]
    });
    let table = Table::new("planted", ["index", "time", "planted", "nodes"], rows);

    let mut lines = vec![format!("Simulated {data}, on {nodes} in {k}.")];
    lines.push(if table.rows.is_empty() { "No change point was planted.".to_owned() } else { table.text() });
    lines.extend(
        (!truth.group_nodes.is_empty())
            .then(|| format!("Nodes at which the groups differ: {}.", named(&truth.group_nodes))),
    );
    lines.join("\n")
}

fn named(nodes: &[usize]) -> String {
    if nodes.len() > MOST_NODES {
        return counted(nodes.len(), "node", "nodes");
    }
    listed(&nodes.iter().map(usize::to_string).collect::<Vec<_>>())
}
