//! One turning point in sentences: what was measured, and what the tests add.

use blockshift::analyze::{Analysis, Change, ChangedNode, TurningPoint};
use blockshift::changepoint::Shape;
use blockshift::embedding::Kind;
use blockshift::measure::{Difference, PairDifference};
use blockshift::pisces::{Event, EventKind};

use crate::difference;
use crate::words::{counted, listed, percent, printable, rounded, sentence, some_of};

const NAMES_TOLD: usize = 5;
const EVENTS_TOLD: usize = 2;
/// A smaller size says nothing but that the series is mostly noise.
const LEAST_SIZE: f64 = 0.001;

/// "At 2001-10 (size 31%, p = 0.001), the ties per snapshot fell from 412 to 198. …"
pub fn tell(point: &TurningPoint, analysis: &Analysis) -> String {
    let changes = &analysis.detection.change_points;
    let step = changes.iter().position(|change| change.point.index == point.turn.index);
    let given = analysis.detection.given.iter().find(|time| time.index == point.turn.index);
    let when = match step.map(|step| changes[step].point.shape) {
        _ if given.is_some() => "At",
        Some(Shape::Gradual) if !point.turn.sharp => "Gradually, around",
        Some(Shape::Abrupt) => "At",
        None if point.turn.sharp => "At",
        _ => "Around",
    };
    let proof = match (step, given) {
        (Some(step), _) => format!("p = {}", rounded(changes[step].point.p_value)),
        (None, Some(given)) => format!("not proven, p = {}", rounded(given.p_value)),
        (None, None) => "not proven".to_owned(),
    };
    let size = step.map_or(point.turn.size, |step| changes[step].size);
    let size = if size < LEAST_SIZE { format!("under {}", percent(LEAST_SIZE)) } else { percent(size) };
    let findings = step.map_or_else(|| difference::findings(&point.measured), |step| proven(step, analysis));
    let mut text = format!("{when} {} (size {size}, {proof}), {}.", printable(&point.time), findings[0]);
    findings[1..].iter().for_each(|finding| text += &format!(" {}", sentence(finding)));
    if let Some(past) = step.and_then(|step| changes[step].returns_to) {
        text +=
            &format!(" This is a return to {}.", super::sentences::span(&analysis.segments[past], analysis));
    }
    text
}

/// Nodes that a test names take the place of those that merely differ most.
fn proven(step: usize, analysis: &Analysis) -> Vec<String> {
    let change = &analysis.detection.change_points[step];
    let (measured, has) =
        (&change.measured, |kind: Kind| change.is_explained() && change.kinds.contains(&kind));
    let mut lead = difference::overall(measured);
    let movers = movers(change);
    lead.extend(movers.clone());
    let mut findings: Vec<String> = Some(listed(&lead)).filter(|lead| !lead.is_empty()).into_iter().collect();
    // Real series have many fitted communities, whose numbers tell a reader less than the user's own groups or nodes.
    let details = difference::details(measured, movers.is_empty());
    if has(Kind::Connectivity) && measured.groups.is_empty() {
        let events = analysis.events.iter().filter(|event| event.step == step + 1).filter_map(regrouping);
        let events: Vec<String> = events.collect();
        match events.len() {
            0 => findings.extend(block(change)),
            1..=EVENTS_TOLD => findings.push(listed(&events)),
            count => findings.push(format!("the communities regrouped in {count} splits and merges")),
        }
    }
    findings.extend(details);
    if findings.is_empty() {
        findings.push(named(change).unwrap_or_else(|| difference::faint(measured)));
    }
    findings
}

/// The nodes that changed community, where there are communities to change.
fn movers(change: &Change) -> Vec<String> {
    let movers: Vec<_> = change
        .nodes
        .iter()
        .filter(|node| node.kind == Kind::Membership && node.from.and(node.to).is_some())
        .collect();
    let (crossed, stayed): (Vec<_>, Vec<_>) = movers.into_iter().partition(|node| node.from != node.to);
    let has_communities = change.before.communities.len().max(change.after.communities.len()) > 1;
    let shifted = if has_communities { "shifted ties between communities" } else { "changed partners" };
    let clause = |(nodes, did): (Vec<&ChangedNode>, &str)| {
        let names: Vec<String> = nodes.iter().map(|node| node.name.clone()).collect();
        format!("{} {did} ({})", counted(names.len(), "node", "nodes"), some_of(&names, NAMES_TOLD))
    };
    let clauses =
        [(crossed, "changed community"), (stayed, shifted)].into_iter().filter(|part| !part.0.is_empty());
    clauses.map(clause).collect()
}

/// The nodes that the tests name for their activity or their ties.
fn named(change: &Change) -> Option<String> {
    let kind = change.nodes.first()?.kind;
    let names: Vec<String> =
        change.nodes.iter().filter(|node| node.kind == kind).map(|node| node.name.clone()).collect();
    let did = if kind == Kind::Activity { "changed in activity" } else { "changed partners" };
    Some(format!("{} {did} ({})", counted(names.len(), "node", "nodes"), some_of(&names, NAMES_TOLD)))
}

fn regrouping(event: &Event) -> Option<String> {
    let [from, to] =
        [&event.from, &event.to].map(|ids| listed(&ids.iter().map(u32::to_string).collect::<Vec<_>>()));
    match event.kind {
        EventKind::Split => Some(format!("community {from} split into {to}")),
        EventKind::Merge => Some(format!("communities {from} merged")),
        EventKind::Birth | EventKind::Death => None,
    }
}

/// The pair of fitted communities whose mean weight changed most, among those that are there on both sides.
fn block(change: &Change) -> Option<String> {
    let (before, after, measured): (_, _, &Difference) = (&change.before, &change.after, &change.measured);
    let place =
        |(old, id): (usize, &u32)| Some((old, after.communities.iter().position(|other| other == id)?));
    let shared: Vec<(usize, usize)> = before.communities.iter().enumerate().filter_map(place).collect();
    let blocks = shared.iter().flat_map(|&from| shared.iter().map(move |&to| (from, to)));
    let rates = |(from, to): ((usize, usize), (usize, usize))| {
        [before.rates[from.0][to.0], after.rates[from.1][to.1]]
    };
    let divergence = |block: ((usize, usize), (usize, usize))| {
        let ([old, new], pairs) = (rates(block), before.sizes[block.0.0] * before.sizes[block.1.0]);
        pairs as f64 * (new - old).powi(2) / (old.abs() + new.abs()).max(f64::MIN_POSITIVE)
    };
    let blocks = blocks.filter(|(from, to)| shared.len() > 1 && (measured.directed || from <= to));
    let (from, to) = blocks.max_by(|&a, &b| divergence(a).total_cmp(&divergence(b)))?;
    let [source, target] = [from, to].map(|(old, _)| format!("community {}", before.communities[old]));
    let [before, after] = rates((from, to));
    let pair = PairDifference { source, target, before, after, beyond_noise: true };
    Some(format!(
        "{} {}",
        difference::mean_weight(measured.quantity),
        difference::pair(&pair, measured, true)
    ))
}
