//! Communities over time, in words and tables.

use blockshift::Outcome;
use blockshift::communities::{Borrowing, Findings, Options, Partition};
use blockshift::pisces::{Event, EventKind, Flow};

use crate::words::{counted, listed, printable};
use crate::{Cell, Report, Table, describe_input, mfm};

/// The terminal shows at most this many snapshots, events, communities in a row, and names in a community.
const SHOWN_SNAPSHOTS: usize = 60;
const SHOWN_EVENTS: usize = 15;
const SHOWN_SIZES: usize = 10;
const SHOWN_NAMES: usize = 8;

impl Report for Outcome<Options, Findings> {
    fn text(&self) -> String {
        let findings = &self.findings;
        let mut paragraphs = vec![describe_input(&self.input), summary(findings)];
        match &findings.partitions[..] {
            [only] => paragraphs.extend(only.posterior.iter().map(mfm::text).chain([members(only).text()])),
            _ => paragraphs.extend([course(findings), happenings(findings)]),
        }
        paragraphs
            .push("For every node's community, see the table of communities, which `out` saves.".to_owned());
        paragraphs.join("\n\n")
    }

    fn tables(&self) -> Vec<Table> {
        let findings = &self.findings;
        let mut tables = vec![memberships(findings), snapshots(findings), flows(findings), events(findings)];
        tables.extend(posteriors(findings));
        tables
    }
}

pub(crate) fn summary(findings: &Findings) -> String {
    let counts = || findings.partitions.iter().map(|partition| partition.k);
    let (least, most) = (counts().min().unwrap_or(0), counts().max().unwrap_or(0));
    let from = if least < most { format!("{least} to ") } else { String::new() };
    let place = match findings.partitions.len() {
        1 if findings.shared => ", in one partition for all the networks".to_owned(),
        1 => String::new(),
        length => format!(" in each of {}", counted(length, "network", "networks")),
    };
    let mut lines = vec![format!("Found {from}{}{place}.", counted(most, "community", "communities"))];
    lines.extend(findings.smoothing.iter().flat_map(smoothing));
    lines.extend(unsettled(findings));
    lines.extend(findings.truth.map(|truth| {
        let mean = if findings.partitions.len() > 1 { "Mean agreement" } else { "Agreement" };
        format!("{mean} with the known labels: ARI {:.3}, Rand index {:.3}.", truth.ari, truth.rand)
    }));
    lines.join("\n")
}

fn smoothing(smoothed: &Borrowing) -> Vec<String> {
    let Some(alpha) = smoothed.alpha else { return Vec::new() };
    let choice = match (alpha > 0.0, smoothed.trials.is_empty()) {
        (true, true) => Some(format!("Smoothed over time with α = {alpha}.")),
        (true, false) => Some(format!("Smoothed over time with α = {alpha}, chosen on held-out data.")),
        (false, false) => {
            Some("Not smoothed over time, since that did no better on held-out data.".to_owned())
        }
        (false, true) => None,
    };
    let warning = (!smoothed.converged).then(|| {
        format!(
            "The eigenvectors did not converge in {} rounds, so the weakest communities are not well \
             determined. A smaller `k` may settle.",
            smoothed.rounds
        )
    });
    choice.into_iter().chain(warning).collect()
}

/// A single Bayesian fit speaks for itself.
fn unsettled(findings: &Findings) -> Option<String> {
    let fits = findings.partitions.iter().filter_map(|partition| partition.posterior.as_ref());
    let count = fits.filter(|fit| !fit.convergence.agreed).count();
    (count > 0 && findings.partitions.len() > 1)
        .then(|| format!("The sampler has not settled in {count} of them: raise `sweeps`."))
}

/// The communities of a single network.
fn members(partition: &Partition) -> Table {
    let row = |(&id, &size): (&u32, &usize)| {
        let names = partition.labels.iter().filter(|&(_, own)| own == id).map(|(name, _)| name.to_owned());
        [(id as usize).into(), size.into(), abridged(names, size, SHOWN_NAMES, ", ").into()]
    };
    Table::new("members", ["community", "size", "members"], partition.sizes.iter().map(row))
}

fn abridged(items: impl Iterator<Item = String>, count: usize, shown: usize, separator: &str) -> String {
    let more = (count > shown).then(|| "…".to_owned());
    items.take(shown).chain(more).collect::<Vec<_>>().join(separator)
}

fn course(findings: &Findings) -> String {
    let mut table = snapshots(findings);
    table.columns.push("community:size");
    for (row, partition) in table.rows.iter_mut().zip(&findings.partitions) {
        let sizes = partition.sizes.iter().map(|(id, size)| format!("{id}:{size}"));
        row.push(abridged(sizes, partition.k, SHOWN_SIZES, " ").into());
    }
    let every = table.rows.len().div_ceil(SHOWN_SNAPSHOTS);
    table.rows = table.rows.into_iter().step_by(every.max(1)).collect();
    let note = if every > 1 { format!("\nOne snapshot in {every} is shown.") } else { String::new() };
    table.text() + &note
}

fn happenings(findings: &Findings) -> String {
    let events = &findings.events;
    if events.is_empty() {
        return "No community is born, dies, splits or merges.".to_owned();
    }
    let line = |event: &Event| {
        let named = |ids: &[u32]| listed(&ids.iter().map(u32::to_string).collect::<Vec<_>>());
        let (from, to) = (named(&event.from), named(&event.to));
        let what = match event.kind {
            EventKind::Birth => format!("community {to} is born"),
            EventKind::Death => format!("community {from} dies"),
            EventKind::Split => format!("community {from} splits into {to}"),
            EventKind::Merge => format!("communities {from} merge into {to}"),
        };
        format!("  At {}, {what}.", printable(&findings.partitions[event.step].time))
    };
    let lines = abridged(events.iter().map(line), events.len(), SHOWN_EVENTS, "\n");
    format!("{}:\n{lines}", counted(events.len(), "event", "events"))
}

fn memberships(findings: &Findings) -> Table {
    let rows = findings.partitions.iter().flat_map(|partition| {
        let row =
            |(node, id): (&str, u32)| [partition.time.as_str().into(), node.into(), (id as usize).into()];
        partition.labels.iter().map(row)
    });
    Table::new("communities", ["time", "node", "community"], rows)
}

fn snapshots(findings: &Findings) -> Table {
    let mut moved = vec![0; findings.partitions.len()];
    for flow in
        findings.flows.iter().filter(|flow| flow.from.zip(flow.to).is_some_and(|(from, to)| from != to))
    {
        moved[flow.step] += flow.nodes;
    }
    let row = |(step, partition): (usize, &Partition)| {
        let (present, moved) = (partition.sizes.values().sum::<usize>(), (step > 0).then_some(moved[step]));
        [partition.time.as_str().into(), present.into(), partition.k.into(), moved.into()]
    };
    let rows = findings.partitions.iter().enumerate().map(row);
    let mut table = Table::new("snapshots", ["time", "nodes", "k", "moved"], rows);
    if findings.truth.is_some() {
        table.columns.extend(["ari", "rand"]);
        for (row, Partition { truth, .. }) in table.rows.iter_mut().zip(&findings.partitions) {
            row.extend([truth.map(|truth| truth.ari), truth.map(|truth| truth.rand)].map(Cell::from));
        }
    }
    table
}

fn flows(findings: &Findings) -> Table {
    let time = |step: usize| Cell::from(findings.partitions[step].time.as_str());
    let id = |id: Option<u32>| Cell::from(id.map(|id| id as usize));
    let row =
        |flow: &Flow| [time(flow.step - 1), time(flow.step), id(flow.from), id(flow.to), flow.nodes.into()];
    Table::new("flows", ["from_time", "to_time", "from", "to", "nodes"], findings.flows.iter().map(row))
}

pub(crate) fn events(findings: &Findings) -> Table {
    let ids = |ids: &[u32]| Cell::from(ids.iter().map(u32::to_string).collect::<Vec<_>>().join(" "));
    let row = |event: &Event| {
        let time = findings.partitions[event.step].time.as_str();
        [time.into(), event.kind.name().into(), ids(&event.from), ids(&event.to)]
    };
    Table::new("events", ["time", "event", "from", "to"], findings.events.iter().map(row))
}

/// The tables of the Bayesian fits, stacked under a column of times, and with the lasting ids.
fn posteriors(findings: &Findings) -> Vec<Table> {
    let mut stacked: Vec<Table> = Vec::new();
    for partition in &findings.partitions {
        for (place, mut table) in partition.posterior.iter().flat_map(mfm::tables).enumerate() {
            if let Some(column) = table.columns.iter().position(|&name| name == "community") {
                let rows = table.rows.iter_mut().zip(partition.labels.iter());
                rows.for_each(|(row, (_, id))| row[column] = (id as usize).into());
            }
            table.columns.insert(0, "time");
            table.rows.iter_mut().for_each(|row| row.insert(0, partition.time.as_str().into()));
            match stacked.get_mut(place) {
                Some(earlier) => earlier.rows.extend(table.rows),
                None => stacked.push(table),
            }
        }
    }
    stacked
}
