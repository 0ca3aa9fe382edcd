//! Communities over time, in words and tables.

use std::cmp::Reverse;
use std::collections::HashMap;

use blockshift::Outcome;
use blockshift::communities::{Borrowing, Community, Event, Findings, Options, Partition};
use blockshift::pisces::{self, Confirmed, EventKind, Flow};

use crate::words::{counted, listed, printable, shortened};
use crate::{Cell, Report, Table, describe_input, mfm};

/// The terminal shows at most this many snapshots, events, communities in a row, and communities in all.
const SHOWN_SNAPSHOTS: usize = 60;
const SHOWN_EVENTS: usize = 15;
const SHOWN_SIZES: usize = 10;
const SHOWN_COMMUNITIES: usize = 20;
/// An event names this many members of each community, by at most so many characters.
const NAMES_IN_EVENT: usize = 2;
const LONGEST_NAME: usize = 24;
/// A placement is called doubtful below this stability.
const SURE: f32 = 0.9;

impl Report for Outcome<Options, Findings> {
    fn text(&self) -> String {
        let findings = &self.findings;
        let mut paragraphs = vec![describe_input(&self.input), summary(findings)];
        match &findings.partitions[..] {
            [only] => paragraphs.extend(only.posterior.iter().map(mfm::text).chain([cast(findings)])),
            _ => paragraphs
                .extend([cast(findings)].into_iter().chain(course(findings)).chain([happenings(findings)])),
        }
        paragraphs.push(
            "For every node's community and stability, see the table of communities, which `out` saves."
                .to_owned(),
        );
        paragraphs.join("\n\n")
    }

    fn tables(&self) -> Vec<Table> {
        let findings = &self.findings;
        let mut tables = vec![
            memberships(findings),
            snapshots(findings),
            flows(findings),
            events(findings),
            leaders(findings),
        ];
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
    lines.extend(bands(findings));
    lines.extend(findings.smoothing.iter().flat_map(smoothing));
    lines.extend(unsettled(findings));
    lines.extend(moves(findings).into_iter().chain(sureness(findings)));
    lines.extend(findings.truth.map(|truth| {
        let mean = if findings.partitions.len() > 1 { "Mean agreement" } else { "Agreement" };
        format!("{mean} with the known labels: ARI {:.3}, Rand index {:.3}.", truth.ari, truth.rand)
    }));
    lines.join("\n")
}

fn bands(findings: &Findings) -> Option<String> {
    let scans = || findings.partitions.iter().filter_map(|partition| Some(partition.band.as_ref()?.scans));
    let (least, most) = (scans().min()?, scans().max()?);
    let from = if least < most { format!("{least} to ") } else { String::new() };
    Some(format!(
        "Each network is the mean of {from}{} that are neighbours in age or time.",
        counted(most, "scan", "scans")
    ))
}

/// Says so if every node has one community throughout.
fn moves(findings: &Findings) -> Option<String> {
    let mut homes = HashMap::new();
    let mut members = findings.partitions.iter().flat_map(|partition| &partition.labels.members);
    let stay = members.all(|&(node, id)| *homes.entry(node).or_insert(id) == id);
    (stay && findings.partitions.len() > 1 && findings.communities.len() > 1)
        .then(|| "One partition serves at all times: no node is found to change community.".to_owned())
}

fn sureness(findings: &Findings) -> Option<String> {
    let all = || findings.partitions.iter().flat_map(|partition| &partition.stability.values);
    let (count, doubtful) = (all().count(), all().filter(|&&value| value < SURE).count());
    let placements = counted(count, "placement of a node", "placements of nodes");
    let verdict = match doubtful {
        0 => "none has".to_owned(),
        _ => counted(doubtful, "has", "have"),
    };
    findings.partitions.iter().any(|partition| partition.k > 1).then(|| {
        format!("Of {placements}, {verdict} a stability (probability under the model) below {SURE}.")
    })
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

/// The communities with the most members over time, each with its best-known ones.
fn cast(findings: &Findings) -> String {
    let mut shown: Vec<&Community> = findings.communities.iter().collect();
    shown.sort_by_key(|community| Reverse(community.size * community.networks));
    let hidden = shown.split_off(shown.len().min(SHOWN_COMMUNITIES)).len();
    shown.sort_by_key(|community| community.id);
    let row = |one: &Community| {
        let [first, last] = one.steps.map(|step| &findings.partitions[step]);
        let last = last.band.as_ref().map_or(&last.time, |band| &band.until);
        let seen = if first.time == *last { last.clone() } else { format!("{} to {last}", first.time) };
        let names = one.leaders.iter().map(|name| shortened(name, LONGEST_NAME));
        let names = abridged(names, one.size, one.leaders.len(), ", ");
        [(one.id as usize).into(), one.size.into(), seen.into(), floored(one.stability).into(), names.into()]
    };
    let columns = ["community", "size", "seen", "stability", "best-known members"];
    let mut table = Table::new("members", columns, shown.into_iter().map(row));
    if findings.partitions.len() == 1 {
        table.columns.remove(2);
        table.rows.iter_mut().for_each(|row| drop(row.remove(2)));
    }
    let more = counted(hidden, "smaller or briefer community", "smaller or briefer communities");
    table.text()
        + &if hidden > 0 { format!("\nThe table of leaders also has {more}.") } else { String::new() }
}

/// Two decimals, rounded down so that only certainty reads as 1.
fn floored(stability: f64) -> String {
    format!("{:.2}", (100.0 * stability + 1e-4).floor() / 100.0)
}

/// "3 (Ann, Bo)".
fn named(id: u32, leaders: &[String]) -> String {
    let names: Vec<String> =
        leaders.iter().take(NAMES_IN_EVENT).map(|name| shortened(name, LONGEST_NAME)).collect();
    format!("{id} ({})", printable(&names.join(", ")))
}

fn abridged(items: impl Iterator<Item = String>, count: usize, shown: usize, separator: &str) -> String {
    let more = (count > shown).then(|| "…".to_owned());
    items.take(shown).chain(more).collect::<Vec<_>>().join(separator)
}

/// None if every row would be the same.
fn course(findings: &Findings) -> Option<String> {
    let are_alike = findings.partitions.windows(2).all(|pair| pair[0].sizes == pair[1].sizes);
    if are_alike && findings.truth.is_none() && moves(findings).is_some() {
        return None;
    }
    let mut table = snapshots(findings);
    table.columns.push("community:size");
    for (row, partition) in table.rows.iter_mut().zip(&findings.partitions) {
        let sizes = partition.sizes.iter().map(|(id, size)| format!("{id}:{size}"));
        row.push(abridged(sizes, partition.k, SHOWN_SIZES, " ").into());
    }
    let every = table.rows.len().div_ceil(SHOWN_SNAPSHOTS);
    table.rows = table.rows.into_iter().step_by(every.max(1)).collect();
    let note = if every > 1 { format!("\nOne snapshot in {every} is shown.") } else { String::new() };
    Some(table.text() + &note)
}

fn happenings(findings: &Findings) -> String {
    let events = &findings.events;
    let mut shown: Vec<&Event> = events.iter().collect();
    shown.sort_by_key(|event| Reverse(reach(findings, event)));
    shown.truncate(SHOWN_EVENTS);
    shown.sort_by_key(|event| event.found.event.step);
    let line = |event: &Event| {
        let time = printable(&findings.partitions[event.found.event.step].time);
        let (stability, lasts) =
            (floored(event.found.stability), counted(event.found.lasts, "network", "networks"));
        format!("  At {time}, {}. Stability {stability}, over {lasts}.", told(findings, event))
    };
    let heading = match events.len() {
        0 => "No birth, death, split or merge of communities stands out from the noise.".to_owned(),
        count if count > SHOWN_EVENTS => {
            format!("{}, of which these are the largest and longest:", counted(count, "event", "events"))
        }
        count => format!("{}:", counted(count, "event", "events")),
    };
    let lines = [heading].into_iter().chain(shown.into_iter().map(line)).chain(left_out(findings));
    lines.collect::<Vec<_>>().join("\n")
}

/// The members of an event's communities but the one that goes on, times the networks for which it holds.
fn reach(findings: &Findings, event: &Event) -> usize {
    let pisces::Event { step, from, to, .. } = &event.found.event;
    let (ids, step) = if to.len() > from.len() { (to, *step) } else { (from, step - 1) };
    let sizes = || ids.iter().filter_map(|id| findings.partitions[step].sizes.get(id));
    let largest = sizes().max().filter(|_| ids.len() > 1).unwrap_or(&0);
    (sizes().sum::<usize>() - largest) * event.found.lasts
}

/// What happened, as a clause.
fn told(findings: &Findings, event: &Event) -> String {
    let pisces::Event { step, kind, from, to } = &event.found.event;
    let all = |ids: &[u32], leaders: &[Vec<String>]| {
        listed(&Vec::from_iter(ids.iter().zip(leaders).map(|(&id, leaders)| named(id, leaders))))
    };
    let life =
        |id: u32| findings.communities.iter().find(|one| one.id == id).map_or([*step; 2], |one| one.steps);
    let earlier =
        || findings.events.iter().map(|other| &other.found.event).take_while(|other| other.step < *step);
    let has_ended = |id: u32| earlier().any(|other| other.from.contains(&id) && !other.to.contains(&id));
    let (old, new) = (all(from, &event.from_leaders), all(to, &event.to_leaders));
    match kind {
        EventKind::Birth if life(to[0])[0] == *step => format!("community {new} is born"),
        EventKind::Birth if has_ended(to[0]) => format!("community {new} is back"),
        EventKind::Birth => format!("community {new} takes shape"),
        EventKind::Death if life(from[0])[1] < *step => format!("community {old} dies"),
        EventKind::Death if findings.partitions[*step].sizes.contains_key(&from[0]) => {
            format!("community {old} fades")
        }
        EventKind::Death => format!("community {old} is gone for a time"),
        EventKind::Split => format!("community {} splits into {new}", from[0]),
        EventKind::Merge => format!("communities {old} merge into {}", to[0]),
    }
}

pub(crate) fn left_out(findings: &Findings) -> Option<String> {
    let count = counted(findings.doubtful_events, "apparent event is", "apparent events are");
    (findings.doubtful_events > 0)
        .then(|| format!("{count} left out, which noise or a passing absence could have given."))
}

fn memberships(findings: &Findings) -> Table {
    let rows = findings.partitions.iter().flat_map(|partition| {
        let row = |((node, id), &stability): ((&str, u32), &f32)| {
            let stability = (1e3 * f64::from(stability)).round() / 1e3;
            [partition.time.as_str().into(), node.into(), (id as usize).into(), stability.into()]
        };
        partition.labels.iter().zip(&partition.stability.values).map(row)
    });
    Table::new("communities", ["time", "node", "community", "stability"], rows)
}

pub(crate) fn leaders(findings: &Findings) -> Table {
    let row = |one: &Community| {
        let [first, last] = one.steps.map(|step| Cell::from(findings.partitions[step].time.as_str()));
        let (id, names) = ((one.id as usize).into(), one.leaders.join(", ").into());
        [id, names, one.size.into(), first, last, one.networks.into(), one.stability.into()]
    };
    let columns = ["community", "leaders", "size", "first", "last", "networks", "stability"];
    Table::new("leaders", columns, findings.communities.iter().map(row))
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
    if findings.partitions.iter().any(|partition| partition.band.is_some()) {
        table.columns.splice(1..1, ["until", "scans"]);
        for (row, band) in table.rows.iter_mut().zip(findings.partitions.iter().flat_map(|one| &one.band)) {
            row.splice(1..1, [band.until.as_str().into(), band.scans.into()]);
        }
    }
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
        let Confirmed { event: pisces::Event { step, kind, from, to }, stability, lasts, .. } = &event.found;
        let (time, what) = (findings.partitions[*step].time.as_str(), told(findings, event));
        [
            time.into(),
            kind.name().into(),
            ids(from),
            ids(to),
            (*stability).into(),
            (*lasts).into(),
            what.into(),
        ]
    };
    let columns = ["time", "event", "from", "to", "stability", "lasts", "description"];
    Table::new("events", columns, findings.events.iter().map(row))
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
