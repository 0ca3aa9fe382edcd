//! The findings of an analysis in plain sentences.

use blockshift::Detector;
use blockshift::analyze::{Analysis, Change, Segment, Sensitivity};
use blockshift::changepoint::Shape;
use blockshift::embedding::Kind;

use crate::detect::{cycle_note, verdict};
use crate::words::{counted, listed, printable, rounded};

const NAMES_SHOWN: usize = 5;
/// With more changes than this, only the largest get a sentence; the table has them all.
const CHANGES_TOLD: usize = 8;

/// One line per finding.
pub fn findings(analysis: &Analysis, options: &Detector) -> Vec<String> {
    let changes = &analysis.detection.change_points;
    let mut lines = vec![verdict(changes.len(), analysis.detection.p_value)];
    let mut told: Vec<&Change> = changes.iter().collect();
    told.sort_by(|a, b| b.effect.total_cmp(&a.effect));
    told.truncate(CHANGES_TOLD);
    told.sort_by_key(|change| change.point.index);
    lines.extend(told.into_iter().map(|one| change(one, analysis)));
    lines.extend(analysis.sensitivity.and_then(sensitivity));
    if !analysis.outliers.is_empty() {
        let times: Vec<String> = analysis.outliers.iter().map(|outlier| outlier.time.clone()).collect();
        lines.push(format!(
            "Set aside {}: {}.",
            counted(times.len(), "outlier", "outliers"),
            some_of(&times)
        ));
    }
    lines.extend(drift(analysis, options.test.level));
    lines.extend(analysis.fingerprint.as_ref().map(crate::compare::describe_fingerprint));
    lines.extend(cycle_note(&analysis.overview, options));
    lines
}

/// "At 2001-10, 14 nodes changed community; p = 0.001."
pub fn change(change: &Change, analysis: &Analysis) -> String {
    let time = |index: usize| printable(&analysis.detection.times[index]);
    let when = match change.point.shape {
        Shape::Abrupt => format!("At {}", time(change.point.index)),
        Shape::Gradual => format!("Gradually, around {}", time(change.point.index)),
    };
    let told = |&kind: &Kind| match change.is_explained() {
        true => clauses(change, kind, analysis),
        false => vec![format!("something changed, most likely {}", kind.name())],
    };
    let what: Vec<String> = change.kinds.iter().flat_map(told).collect();

    let back = change
        .returns_to
        .map(|past| format!(" This is a return to {}.", span(&analysis.segments[past], analysis)));
    format!("{when}, {}; p = {}.{}", listed(&what), rounded(change.point.p_value), back.unwrap_or_default())
}

fn clauses(change: &Change, kind: Kind, analysis: &Analysis) -> Vec<String> {
    let named = change.nodes.iter().filter(|node| node.kind == kind && node.from.and(node.to).is_some());
    let names: Vec<String> = named.map(|node| node.name.clone()).collect();
    let nodes = |count: usize| counted(count, "node", "nodes");
    match (kind, names.len()) {
        (Kind::Activity, count) => {
            let by_node = [
                (change.entered.len(), "entered"),
                (change.left.len(), "left"),
                (count, "changed in activity"),
            ];
            let by_node = by_node
                .into_iter()
                .filter(|part| part.0 > 0)
                .map(|(count, did)| format!("{} {did}", nodes(count)));
            let clauses: Vec<String> =
                overall_activity(change, analysis).into_iter().chain(by_node).collect();
            if clauses.is_empty() { vec!["activity changed".to_owned()] } else { clauses }
        }
        (Kind::Connectivity, _) => vec!["the rates within and between communities changed".to_owned()],
        (Kind::Membership, 0) => vec!["many nodes shifted a little between communities".to_owned()],
        (Kind::Membership, count) => {
            let crossed =
                change.nodes.iter().filter(|node| node.kind == kind && node.from != node.to).count();
            let did = if 2 * crossed >= count { "changed community" } else { "shifted between communities" };
            vec![format!("{} {did} ({})", nodes(count), some_of(&names))]
        }
        (Kind::Ties, 0) => vec!["nodes changed partners".to_owned()],
        (Kind::Ties, count) => vec![format!("{} changed partners", nodes(count))],
    }
}

/// The step in total weight, if it is large beside the variation within the two segments.
fn overall_activity(change: &Change, analysis: &Analysis) -> Option<String> {
    const CLEAR: f64 = 3.0;
    let at = analysis.segments.iter().position(|segment| segment.start == change.point.index)?;
    let [(before, noise_before), (after, noise_after)] = [at - 1, at].map(|segment| {
        let Segment { start, end, .. } = analysis.segments[segment];
        let is_kept =
            |index: usize| analysis.outliers.binary_search_by_key(&index, |outlier| outlier.index).is_err();
        let inside = analysis
            .overview
            .activity
            .iter()
            .filter(|unit| (start..end).contains(&unit.index) && is_kept(unit.index));
        let values: Vec<f64> = inside.map(|unit| unit.value).collect();
        let (count, mean) = (values.len() as f64, values.iter().sum::<f64>() / values.len() as f64);
        (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count * count))
    });
    let direction = if after > before { "rose" } else { "fell" };
    let size = match after / before {
        ratio if before <= 0.0 || ratio < 0.0 => format!("from {} to {}", rounded(before), rounded(after)),
        ratio @ 2.5.. => format!("{}-fold", rounded(ratio)),
        ratio => format!("by {}%", rounded(100.0 * (ratio - 1.0).abs())),
    };
    ((after - before).abs() > CLEAR * (noise_before + noise_after).sqrt())
        .then(|| format!("overall activity {direction} {size}"))
}

fn sensitivity(sensitivity: Sensitivity) -> Option<String> {
    let activity =
        sensitivity.activity.map(|share| format!("a {}% rise in activity", rounded(100.0 * share)));
    let nodes =
        sensitivity.nodes.map(|count| format!("{} changing community", counted(count, "node", "nodes")));
    let sizes: Vec<String> = activity.into_iter().chain(nodes).collect();
    (!sizes.is_empty())
        .then(|| format!("Roughly, {} in mid-series would probably have been found.", sizes.join(" or ")))
}

/// The segments share the level.
fn drift(analysis: &Analysis, level: f64) -> Option<String> {
    let tested = analysis.segments.iter().filter_map(|segment| Some((segment, segment.trend.as_ref()?)));
    let level = level / tested.clone().count() as f64;
    let drifting = tested.filter(|(_, trend)| trend.p_value <= level);
    let spans: Vec<String> = drifting
        .map(|(segment, trend)| format!("{} (p = {})", span(segment, analysis), rounded(trend.p_value)))
        .collect();
    (!spans.is_empty()).then(|| format!("The network drifts within {}.", some_of(&spans)))
}

fn span(segment: &Segment, analysis: &Analysis) -> String {
    let time = |index: usize| printable(&analysis.detection.times[index]);
    format!("the stretch from {} to {}", time(segment.start), time(segment.end - 1))
}

/// "a, b, c, d, e and 3 more".
fn some_of(items: &[String]) -> String {
    let mut shown: Vec<String> = items.iter().take(NAMES_SHOWN).map(|item| printable(item)).collect();
    shown.extend((items.len() > NAMES_SHOWN).then(|| format!("{} more", items.len() - NAMES_SHOWN)));
    listed(&shown)
}
