//! The account of an analysis that is read in ten seconds: the verdict, and the few largest events.

use blockshift::analyze::{Analysis, Verdict};
use blockshift::{Detector, Outcome};

use super::event::{Event, events};
use super::node_events;
use super::remarks::{pace, state_order};
use crate::detect::{left_out, times_over};
use crate::words::{counted, percent, period, rounded, sentence, some_of};
use crate::{Cell, Table, describe_input};

/// The table has so many of the largest events, and then further changes up to `MOST_ROWS`.
const LARGEST_ROWS: usize = 3;
const MOST_ROWS: usize = 5;

const TIMES_LISTED: usize = 6;

pub fn summary(outcome: &Outcome<Detector, Analysis>) -> String {
    let analysis = &outcome.findings;
    let (told, untold) = select(analysis);
    let mut paragraphs = vec![format!("{}\n{}", describe_input(&outcome.input), verdict(outcome))];
    paragraphs.extend((!told.is_empty()).then(|| table(&told).wrapped()));
    let numbered = |what: &str, of: &dyn Fn(&Event) -> Option<String>| {
        let items = told.iter().filter_map(|event| Some(format!("({}) {}", event.number, of(event)?)));
        Some(Vec::from_iter(items).join("; "))
            .filter(|items| !items.is_empty())
            .map(|items| format!("{what}: {items}."))
    };
    let times = &analysis.detection.times;
    let sides =
        |event: &Event| Some(event.point.measured.times.map(|side| period(times, side)).join(" against "));
    let interval = |event: &Event| {
        Some(event.change?.point.interval).filter(|[first, last]| first < last).map(|own| period(times, own))
    };
    let mut notes =
        Vec::from_iter(numbered("Sides", &sides).into_iter().chain(numbered("Intervals", &interval)));
    notes.extend(others(&untold));
    notes.extend(state_order(analysis).map(|order| format!("Its states recur: {order}.")));
    notes.extend(left_out(&analysis.outliers, &analysis.overview, &outcome.settings.options, times));
    paragraphs.extend((!notes.is_empty()).then(|| notes.join("\n")));
    let nodes = node_events::lines(analysis, &outcome.series);
    paragraphs.extend((!nodes.is_empty()).then(|| {
        let count = counted(analysis.node_events.len(), "jump", "jumps");
        format!("Single nodes make {count} beyond their own variation:\n {}", nodes.join("\n "))
    }));
    paragraphs.join("\n\n")
}

/// The events that are told in full, and the others. Every time that was given is told.
pub fn select(analysis: &Analysis) -> (Vec<Event<'_>>, Vec<Event<'_>>) {
    let mut rows = 0;
    events(analysis).into_iter().partition(|event| {
        let is_told =
            rows < LARGEST_ROWS || event.point.proven && rows < MOST_ROWS || event.given().is_some();
        rows += usize::from(is_told);
        is_told
    })
}

/// The times of the events that are not told in full.
fn others(untold: &[Event]) -> impl Iterator<Item = String> {
    [(true, "Smaller changes"), (false, "Other turns, not proven")].into_iter().filter_map(
        |(proven, what)| {
            let times = untold
                .iter()
                .filter(|event| event.point.proven == proven)
                .map(|event| event.point.time.clone());
            let times = Vec::from_iter(times);
            (!times.is_empty()).then(|| format!("{what}: {}.", some_of(&times, TIMES_LISTED)))
        },
    )
}

fn table(events: &[Event]) -> Table {
    let row = |event: &Event| -> [Cell; 6] {
        [
            event.number.into(),
            event.point.time.as_str().into(),
            percent(event.point.turn.size).into(),
            event.p_value().into(),
            event.change.map_or("not proven", |change| change.point.shape.name()).into(),
            event.brief().into(),
        ]
    };
    Table::new("events", ["", "when", "size", "p", "shape", "what happened"], events.iter().map(row))
}

/// The answer to "did anything change?".
pub fn verdict(outcome: &Outcome<Detector, Analysis>) -> String {
    let (analysis, level) = (&outcome.findings, outcome.settings.options.test.level);
    let detection = &analysis.detection;
    let (changes, p_value) = (detection.change_points.len(), rounded(detection.p_value));
    let place = match detection.given.len() {
        0 => String::new(),
        1 => " at the given time".to_owned(),
        count if changes > 0 => format!(" at {changes} of the {count} given times"),
        _ => " at the given times".to_owned(),
    };
    let unproven = match detection.least_p_value {
        least if least > level => {
            let length = counted(detection.times.len(), "time is", "times are");
            format!("{length} too few to prove a change, since no p-value can fall below {}", rounded(least))
        }
        _ => format!("no single change is proven{place} (p = {p_value})"),
    };
    match analysis.verdict {
        Verdict::Changed => {
            let how_often = if place.is_empty() { format!(" {}", times_over(changes)) } else { place };
            let drifts = analysis.segments.iter().filter_map(|segment| segment.trend.as_ref());
            let drifts = drifts.clone().any(|trend| trend.p_value * drifts.clone().count() as f64 <= level)
                || analysis.turning_points.iter().any(|point| !point.proven && point.turn.beyond_noise);
            // Only the given times were tested, so a change at another would pass for drift.
            let also = if detection.given.is_empty() {
                " It also drifts."
            } else {
                " It also varies at other times."
            };
            format!("The network changed{how_often} (p = {p_value}).{}", if drifts { also } else { "" })
        }
        // In a series that is too short for a proof, a step looks like a drift.
        Verdict::Drifting if detection.least_p_value > level => {
            format!("The network differs over time by more than noise. {}", sentence(&unproven))
        }
        Verdict::Drifting => {
            let pace = pace(analysis.pace, outcome.series.layout());
            let how = pace.unwrap_or("it differs over time by more than noise".to_owned());
            format!("The network drifts: {how}. {}", sentence(&unproven))
        }
        Verdict::Steady if detection.least_p_value > level => sentence(&unproven),
        Verdict::Steady if !analysis.node_events.is_empty() => {
            format!("The network as a whole is steady (p = {p_value}), but single nodes jump.")
        }
        Verdict::Steady => {
            format!("The network is steady: no change was found{place} (p = {p_value}), and no drift.")
        }
    }
}
