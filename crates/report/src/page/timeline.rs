//! The figures of the whole series, which `detect` and `analyze` share.

use blockshift::changepoint::{ChangePoint, Detection, Method};
use blockshift::network::{Layout, Weights};
use blockshift::overview::{Distances, Overview};
use blockshift::{Detector, Outcome};

use super::parts::Figure;
use crate::detect::interval;
use crate::figure::{Axis, Chart, Event, HeatMap, Style, Trace, colour, shortened};
use crate::words::{counted, printable, rounded};

/// More lines than this would hide the data, so the timeline shows the most significant changes.
const MOST_EVENTS: usize = 300;

/// A change lies between the snapshot at its index and the one before.
pub fn before(index: usize) -> f64 {
    index as f64 - 0.5
}

/// "a to b", for two indices that are both included.
pub fn span(layout: &Layout, first: usize, last: usize) -> String {
    let time = |index: usize| shortened(&layout.times[index].label, 36);
    if first == last { time(first) } else { format!("{} to {}", time(first), time(last)) }
}

/// The name of the user's column of times, where it has one, and the width of a bin.
pub fn title<O, F>(outcome: &Outcome<O, F>) -> String {
    let account = &outcome.input.account;
    let column = account
        .columns
        .iter()
        .flat_map(|columns| columns.split(','))
        .find_map(|role| role.strip_prefix("time="));
    let column = column
        .filter(|name| name.chars().count() > 2 && name.starts_with(char::is_alphabetic))
        .unwrap_or("time");
    let mut letters = column.chars();
    let name: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.take(40)).collect();
    account.bin.map_or(name.clone(), |bin| format!("{name}, in bins of {bin}"))
}

/// All times of the series, at their true distances.
pub fn axis<O, F>(outcome: &Outcome<O, F>) -> Axis {
    axis_of(outcome, 0..outcome.series.layout().times.len())
}

/// The times with these indices, which may repeat.
pub fn axis_of<O, F>(outcome: &Outcome<O, F>, indices: impl IntoIterator<Item = usize>) -> Axis {
    let times = &outcome.series.layout().times;
    Axis::time(
        title(outcome),
        indices.into_iter().map(|index| (times[index].label.clone(), times[index].position)),
    )
}

/// The changes as marks, numbered from 1. `target` gives the id that a click on one of them opens.
pub fn events(points: &[&ChangePoint], times: &[String], target: impl Fn(usize) -> String) -> Vec<Event> {
    let mut shown: Vec<usize> = (0..points.len()).collect();
    shown.sort_by(|&a, &b| points[a].p_value.total_cmp(&points[b].p_value));
    shown.truncate(MOST_EVENTS);
    shown.sort_unstable();
    let event = |place: usize| {
        let point = points[place];
        Event {
            at: before(point.index),
            interval: point.interval.map(before),
            badge: (place + 1).to_string(),
            tip: format!(
                "Change {} at {}\n{}, p = {}\n95% interval: {}",
                place + 1,
                printable(&point.time),
                point.shape.name(),
                rounded(point.p_value),
                interval(point, times).shown()
            ),
            target: Some(target(place)),
            is_unproven: false,
        }
    };
    shown.into_iter().map(event).collect()
}

pub fn activity<O, F>(outcome: &Outcome<O, F>, overview: &Overview) -> Chart {
    let input = &outcome.input;
    let quantity = match input.weights {
        Weights::Binary => "Edges",
        Weights::Signed if outcome.series.is_low_rank() => "Typical correlation",
        Weights::Signed => "Absolute weight",
        _ => "Total weight",
    };
    let style = if input.units > input.snapshots { Style::Dots } else { Style::Area };
    let points = overview.activity.iter().map(|unit| (unit.index, unit.value));
    Chart::new(axis(outcome), Axis::linear(quantity).including(0.0))
        .title("Activity")
        .height(150.0)
        .trace(Trace::new(quantity, style, points))
}

/// The activity above the evidence for a change. `more` ends the caption.
pub fn figure<C, F>(
    outcome: &Outcome<Detector, F>,
    activity: Chart,
    detection: &Detection<C>,
    events: Vec<Event>,
    more: &str,
) -> Figure<'static> {
    let options = &outcome.settings.options;
    let plain = || events.iter().map(|event| Event { badge: String::new(), ..event.clone() });
    let at_splits = |name: &str, values: &[f64]| {
        let points = values.iter().enumerate().map(|(split, &value)| (before(split + 1), value));
        Trace::new(name, Style::Line, points).colour(colour::INK)
    };
    let chart =
        |title: &str, y: Axis| Chart::new(axis(outcome), y).title(title).height(120.0).events(plain());
    let evidence = chart("Evidence for a change", Axis::linear("Score").including(0.0))
        .trace(at_splits("Score", &detection.scores))
        .level(detection.threshold, format!("Threshold at level {}", options.test.level));
    let published = (options.method != Method::Scan).then(|| {
        chart("The statistic, unweighted", Axis::linear("Statistic")).trace(at_splits("", &detection.curve))
    });
    let marks = match detection.change_points.len() {
        0 => String::new(),
        1..=MOST_EVENTS => {
            "Orange lines are changes, shaded over their 95% intervals or the span of a gradual one. "
                .to_owned()
        }
        all => format!("Orange lines are the {MOST_EVENTS} most significant of {all} changes. "),
    };
    let caption = format!(
        "{marks}The score is that of the whole series' test at each split, so a change that was found within \
         a segment or as a short episode can lie below the threshold.{more}"
    );
    Figure::wide("timeline", [activity.events(events), evidence].into_iter().chain(published))
        .captioned("When it changed", caption)
}

pub fn distances<O, F>(
    outcome: &Outcome<O, F>,
    distances: &Distances,
    points: &[&ChangePoint],
) -> Figure<'static> {
    let times = &outcome.series.layout().times;
    let Distances { starts, values } = distances;
    let labels: Vec<String> = starts.iter().map(|&start| times[start].label.clone()).collect();
    let values = super::network::widened(values);
    let mut apart: Vec<f64> =
        values.iter().enumerate().flat_map(|(row, values)| &values[..row]).copied().collect();
    apart.sort_by(f64::total_cmp);
    // Noise sets a floor under all distances, and one odd snapshot should not take up the whole scale.
    let [low, high] = [1, 97].map(|percent| apart.get(apart.len() * percent / 100).copied().unwrap_or(0.0));
    let mut cuts: Vec<usize> =
        points.iter().map(|point| starts.partition_point(|&start| start < point.index)).collect();
    cuts.dedup();
    let ticks = if cuts.is_empty() { "" } else { " Orange ticks are changes." };
    let pooled = (starts.len() < times.len())
        .then(|| format!(" The series is pooled into {}.", counted(starts.len(), "stretch", "stretches")));
    let caption = format!(
        "Light means alike. A regime is a light square on the diagonal, and a return to one is a light block \
         off it. Every row has the same height, whatever its length in time.{ticks}{}",
        pooled.unwrap_or_default()
    );
    let map = HeatMap::new("Distance", values)
        .labels(labels.clone(), labels)
        .axes(title(outcome), title(outcome))
        .between(low, high)
        .cuts(cuts);
    Figure::small("distances", [map]).captioned("Distance between times", caption)
}
