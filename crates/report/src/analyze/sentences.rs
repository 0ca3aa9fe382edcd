//! The findings of an analysis in plain sentences, the largest first.

use blockshift::analyze::{Analysis, Segment, Sensitivity, TurningPoint};
use blockshift::changepoint::Shape;
use blockshift::diagnostics::outliers::Outlier;
use blockshift::input::Summary;
use blockshift::measure::{Moment, Pace};
use blockshift::network::Sampling;
use blockshift::{Detector, Outcome};

use super::turning::tell;
use crate::detect::{cycle_note, partial_note, verdict};
use crate::difference;
use crate::words::{counted, listed, percent, printable, rounded, some_of};

/// So many of the largest turning points are told in full, and as many more of the proven ones.
const TURNS_TOLD: usize = 4;
const OUTLIERS_TOLD: usize = 2;
const TIMES_LISTED: usize = 8;
/// From this correlation on, neighbours are so alike that it is worth naming as the reason for finding nothing.
const STRONG_DEPENDENCE: f64 = 0.5;

/// A slower drift is not worth a pace.
const LEAST_TURNOVER: f64 = 0.01;
/// A test that needs more than a tenfold rise is as good as blind to activity.
const LARGEST_RISE: f64 = 9.0;

/// One line per finding.
pub fn findings(outcome: &Outcome<Detector, Analysis>) -> Vec<String> {
    let (analysis, options) = (&outcome.findings, &outcome.settings.options);
    let (detection, unit) = (&analysis.detection, outcome.series.layout().time_unit.as_deref());
    let mut lines = vec![verdict(detection)];
    lines.extend(turning_points(outcome));
    lines.extend(states(analysis));
    lines.extend(drift(analysis, options.test.level, unit).or_else(|| wandering(analysis, unit)));
    lines.extend(outliers(&analysis.outliers));
    lines.extend(shifts(&outcome.input, &detection.times));
    lines.extend(analysis.fingerprint.as_ref().map(crate::compare::describe_fingerprint));
    lines.extend(cycle_note(&analysis.overview, options));
    lines.extend(partial_note(&analysis.overview, &detection.times));
    if detection.change_points.is_empty() && detection.given.is_empty() {
        lines.push(why_nothing(outcome));
    }
    lines
}

fn turning_points(outcome: &Outcome<Detector, Analysis>) -> Vec<String> {
    let analysis = &outcome.findings;
    let are_given = !analysis.detection.given.is_empty();
    // A change is told in the place of a turn that lags it.
    let mut shown: Vec<&TurningPoint> = Vec::new();
    for point in
        analysis.turning_points.iter().filter(|point| are_given || point.proven || point.turn.beyond_noise)
    {
        let index = point.lags.unwrap_or(point.turn.index);
        if shown.iter().all(|known| known.turn.index != index) {
            shown.extend(analysis.turning_points.iter().find(|other| other.turn.index == index));
        }
    }
    let is_steady = !are_given && is_steady(analysis);
    let (mut lines, mut untold, mut proven) = (Vec::new(), [Vec::new(), Vec::new()], 0);
    for (rank, point) in shown.iter().enumerate() {
        proven += usize::from(point.proven && rank >= TURNS_TOLD);
        if are_given || rank < if is_steady { 1 } else { TURNS_TOLD } || point.proven && proven <= TURNS_TOLD
        {
            lines.push(tell(point, analysis));
        } else {
            untold[usize::from(!point.proven)].push(point.time.clone());
        }
    }
    for (times, [one, many]) in untold.iter().zip([
        ["Another change is", "Other changes are"],
        ["Another turn, not proven, is", "Other turns, not proven, are"],
    ]) {
        let what = if times.len() == 1 { one } else { many };
        lines.extend((!times.is_empty()).then(|| format!("{what} at {}.", some_of(times, TIMES_LISTED))));
    }
    if let Some(pace) = analysis.pace.filter(|_| is_steady) {
        let pace = self::pace(pace, outcome.series.layout().time_unit.as_deref());
        lines.insert(0, format!("The network drifts, and no turn is much sharper than that drift: {pace}."));
    }
    let doubt = match outcome.input.sampling {
        _ if are_given || shown.iter().all(|point| point.proven) => "",
        Sampling::Snapshots | Sampling::Recording => {
            " One that is not proven is larger than noise alone would give, but may be the series' own wandering."
        }
        Sampling::Replicates | Sampling::Cohort => {
            " One that is not proven is larger than noise usually gives, but the test does not confirm it."
        }
    };
    lines.extend(
        (!shown.is_empty())
            .then(|| format!("A turn's size is the share of all variation that it explains.{doubt}")),
    );
    lines
}

/// Whether the series turns in several places, and nowhere suddenly.
fn is_steady(analysis: &Analysis) -> bool {
    let turns = analysis.turning_points.iter().filter(|point| point.turn.beyond_noise);
    analysis.pace.as_ref().is_some_and(is_notable)
        && turns.clone().count() > 1
        && turns.clone().all(|point| !point.turn.sharp)
        && analysis.detection.change_points.iter().all(|change| change.point.shape == Shape::Gradual)
}

fn is_notable(pace: &Pace) -> bool {
    pace.turnover >= LEAST_TURNOVER
}

/// "half of its pattern turns over in about 14 weeks".
fn pace(pace: Pace, unit: Option<&str>) -> String {
    let share = if pace.turnover == 0.5 { "half".to_owned() } else { percent(pace.turnover) };
    let (time, unit) =
        unit.filter(|&unit| unit != "seconds").map_or((pace.steps, "time steps"), |unit| (pace.time, unit));
    let time = rounded(time);
    format!(
        "{share} of its pattern turns over in about {time} {}",
        if time == "1" { unit.trim_end_matches('s') } else { unit }
    )
}

/// The segments share the level. The longest that drifts is given with its pace.
fn drift(analysis: &Analysis, level: f64, unit: Option<&str>) -> Option<String> {
    let tested =
        analysis.segments.iter().filter_map(|segment| Some((segment, segment.trend.as_ref()?.p_value)));
    let level = level / tested.clone().count() as f64;
    let drifting = tested.filter(|&(_, p_value)| p_value <= level && !is_steady(analysis));
    let (longest, p_value) = drifting.clone().max_by_key(|(segment, _)| segment.end - segment.start)?;
    let within = match (analysis.segments.len(), drifting.count()) {
        (1, _) => "throughout".to_owned(),
        (_, 1) => format!("within {}", span(longest, analysis)),
        (all, count) => {
            format!("within {count} of the {all} stretches, the longest being {}", span(longest, analysis))
        }
    };
    let pace = longest.pace.filter(is_notable).map_or(String::new(), |own| format!(": {}", pace(own, unit)));
    Some(format!("The network drifts {within} (p = {}){pace}.", rounded(p_value)))
}

/// The pace of a series that has slow, unproven turns beside its sudden ones.
fn wandering(analysis: &Analysis, unit: Option<&str>) -> Option<String> {
    let slow = analysis
        .turning_points
        .iter()
        .filter(|point| point.turn.beyond_noise && !point.turn.sharp && !point.proven);
    let own = analysis.pace.filter(|own| is_notable(own) && slow.count() > 1 && !is_steady(analysis))?;
    Some(format!("On average over the series, {}.", pace(own, unit)))
}

/// "The stretches are in the states A B A. …", if any recurs.
fn states(analysis: &Analysis) -> Option<String> {
    let segments = &analysis.segments;
    let lasting = |state: usize| {
        let lengths: Vec<usize> = segments
            .iter()
            .filter(|segment| segment.state == state)
            .map(|segment| segment.end - segment.start)
            .collect();
        let mean = lengths.iter().sum::<usize>() as f64 / lengths.len() as f64;
        (lengths.len() > 1).then(|| {
            format!(
                "{} comes {} times and lasts {} time steps on average",
                state_name(state),
                lengths.len(),
                rounded(mean)
            )
        })
    };
    let recurring: Vec<String> = (0..segments.len()).filter_map(lasting).collect();
    let mut order: Vec<String> =
        segments.iter().take(4 * TIMES_LISTED).map(|segment| state_name(segment.state)).collect();
    order.extend((order.len() < segments.len()).then(|| "…".to_owned()));
    (!recurring.is_empty()).then(|| {
        format!(
            "The stretches between the changes go through the states {}: {}.",
            order.join(" "),
            recurring[..recurring.len().min(TURNS_TOLD)].join("; ")
        )
    })
}

/// A letter, as long as they last.
pub fn state_name(state: usize) -> String {
    ('A'..='Z').nth(state).map_or(state.to_string(), String::from)
}

fn outliers(outliers: &[Outlier]) -> Option<String> {
    let name = |outlier: &Outlier| {
        outlier
            .subject
            .as_ref()
            .map_or(outlier.time.clone(), |subject| format!("{} ({subject})", outlier.time))
    };
    let names: Vec<String> = outliers.iter().map(name).collect();
    let mut text = format!(
        "Set aside {}: {}.",
        counted(names.len(), "outlier", "outliers"),
        some_of(&names, TIMES_LISTED)
    );
    let mut strongest: Vec<&Outlier> = outliers.iter().collect();
    strongest.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    for outlier in strongest.into_iter().take(OUTLIERS_TOLD) {
        let at = if names.len() > 1 { format!(" at {}", printable(&name(outlier))) } else { String::new() };
        text += &format!(" Against the usual{at}, {}.", difference::briefly(&outlier.measured));
    }
    (!names.is_empty()).then_some(text)
}

fn shifts(input: &Summary, times: &[String]) -> Option<String> {
    let of = |moment: Moment, what: &str| {
        let shifts = input.account.shifts.iter().filter(|shift| shift.moment == moment).filter_map(|shift| {
            let signals =
                [(shift.rose, "up"), (shift.fell, "down")].into_iter().filter(|(count, _)| *count > 0);
            let signals: Vec<String> = signals
                .map(|(count, way)| format!("clearly {way} in {}", counted(count, "", "").trim_end()))
                .collect();
            Some(format!("{} ({})", printable(times.get(shift.index)?), signals.join(", ")))
        });
        Some(listed(&shifts.collect::<Vec<_>>()))
            .filter(|times| !times.is_empty())
            .map(|times| format!("in {what} at {times}"))
    };
    let told: Vec<String> =
        [of(Moment::Mean, "mean"), of(Moment::Spread, "spread")].into_iter().flatten().collect();
    (!told.is_empty()).then(|| {
        format!("The signals themselves shift {}. That is no change of network.", told.join(", and "))
    })
}

/// Why no change was proven, and what to try.
fn why_nothing(outcome: &Outcome<Detector, Analysis>) -> String {
    let (analysis, input, test) = (&outcome.findings, &outcome.input, outcome.settings.options.test);
    let detection = &analysis.detection;
    if detection.least_p_value > test.level {
        let remedy =
            if input.account.bin.is_some() { "try a narrower `bin`" } else { "it takes more snapshots" };
        return format!(
            "In a series this short no p-value can fall below {}, whatever happened; {remedy}.",
            rounded(detection.least_p_value)
        );
    }
    let mut sentences =
        Vec::from_iter(analysis.sensitivity.and_then(|sensitivity| self::sensitivity(sensitivity, analysis)));
    if analysis
        .sensitivity
        .and_then(|sensitivity| sensitivity.activity)
        .is_some_and(|share| share > LARGEST_RISE)
    {
        sentences.push(
            "Activity varies so much that not even a tenfold rise would surely have been found.".to_owned(),
        );
    }
    let dependence = detection.calibration.dependence.values().copied().fold(0.0, f64::max);
    if dependence >= STRONG_DEPENDENCE {
        sentences.push(format!("The test allowed for a correlation of up to {} between neighbouring snapshots, which costs power.", rounded(dependence)));
    } else if input.account.bin.is_some() && input.edges < (input.nodes * input.units / 2) as u64 {
        sentences.push("Most nodes have no tie in a snapshot, so a wider `bin` may show more.".to_owned());
    }
    sentences
        .push("If you had a time in mind before looking, `at` tests it alone, with more power.".to_owned());
    sentences.join(" ")
}

fn sensitivity(sensitivity: Sensitivity, analysis: &Analysis) -> Option<String> {
    let rise = |share: f64| match share {
        ..1.0 => format!("a rise of {} in activity", percent(share)),
        _ => format!("a {}-fold rise in activity", rounded(1.0 + share)),
    };
    let did = if analysis.segments[0].model.communities.len() > 1 {
        "changing community"
    } else {
        "trading partners"
    };
    let nodes = sensitivity.nodes.map(|count| format!("{} {did}", counted(count, "node", "nodes")));
    let sizes: Vec<String> = sensitivity
        .activity
        .filter(|&share| share <= LARGEST_RISE)
        .map(rise)
        .into_iter()
        .chain(nodes)
        .collect();
    (!sizes.is_empty())
        .then(|| format!("Roughly, {} in mid-series would probably have been found.", sizes.join(" or ")))
}

pub(super) fn span(segment: &Segment, analysis: &Analysis) -> String {
    let time = |index: usize| printable(&analysis.detection.times[index]);
    format!("the stretch from {} to {}", time(segment.start), time(segment.end - 1))
}
