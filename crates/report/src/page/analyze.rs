//! The page of `analyze`.

use blockshift::analyze::{Analysis, Segment};
use blockshift::changepoint::ChangePoint;
use blockshift::diagnostics::outliers::LEAST_SNAPSHOTS;
use blockshift::network::Sampling;
use blockshift::{Detector, Outcome};

use super::lookup::{Lookup, Stretch};
use super::methods::{self, Methods};
use super::parts::{Figure, Part};
use super::{Illustrated, Page, Section, change, communities, outliers, tables, timeline, trend};
use crate::analyze::sentences;
use crate::figure::{Chart, Colours, Sankey, Stage, Style, Trace, colour, shortened};
use crate::words::counted;
use crate::{Cell, Table};

/// Of more segments than this, the longest get a plot of their drift.
const MOST_DRIFT_PANELS: usize = 12;

impl Illustrated for Outcome<Detector, Analysis> {
    fn page(&self) -> Page<'_> {
        let analysis = &self.findings;
        let Analysis { detection, overview, .. } = analysis;
        let points: Vec<&ChangePoint> = detection.change_points.iter().map(|change| &change.point).collect();
        let detailed = change::detailed(analysis);
        let target =
            |step: usize| if detailed.contains(&step) { change::id(step) } else { "changes".to_owned() };
        let plot = flows(self);
        let lookup = lookup(self, &plot.colours, target);
        let changes = change::parts(self, &detailed, &plot.colours);
        let events = timeline::events(&points, &detection.times, target);
        let activity = annotated(timeline::activity(self, overview), analysis);
        let more = if points.is_empty() { "" } else { " Click a change for its details." };
        let mut segments: Vec<Part> = vec![
            tables::table("All segments", &segment_table(analysis)).into(),
            timeline::distances(self, &overview.distances, &points).into(),
        ];
        segments.extend(drift(analysis).map(Part::from));

        if !analysis.outliers.is_empty() {
            segments.push(outliers::table("Outliers, which were set aside", &analysis.outliers).into());
        }
        let sections = [
            Section::new("Timeline", [timeline::figure(self, activity, detection, events, more)]),
            Section::new("Changes", changes),
            lookup.section(),
            Section::new("Communities", [membership(plot, &lookup)]),
            Section::new("Segments", segments),
        ];
        Page::new("analyze", self, sentences::findings(self), sections, &describe(self))
    }
}

/// Adds each segment's mean, and rings the outliers.
fn annotated(chart: Chart, analysis: &Analysis) -> Chart {
    let activity = &analysis.overview.activity;
    let mut values: Vec<Option<f64>> = activity.iter().map(|unit| Some(unit.value)).collect();
    let outliers =
        analysis.outliers.iter().filter_map(|outlier| Some((outlier.index, values[outlier.unit].take()?)));
    let outliers = Trace::new("Outlier", Style::Rings, outliers).colour(colour::WINE);
    let level = |&Segment { start, end, .. }: &Segment| {
        let [first, last] = [start, end].map(|index| activity.partition_point(|unit| unit.index < index));
        let kept = || values[first..last].iter().flatten();
        let mean = kept().sum::<f64>() / kept().count() as f64;
        [start, end].map(|index| (timeline::before(index), mean))
    };
    let means = Trace::new("Segment mean", Style::Dashed, analysis.segments.iter().flat_map(level));
    chart.trace(means.guide().colour(colour::MUTED)).trace(outliers)
}

fn flows(outcome: &Outcome<Detector, Analysis>) -> Sankey<'_> {
    let Analysis { segments, detection, .. } = &outcome.findings;
    let stages = segments
        .iter()
        .map(|segment| Stage { label: detection.times[segment.start].clone(), communities: &segment.labels });
    let title = "Segment, by its first time".to_owned();
    Sankey { title, ..Sankey::new(outcome.series.nodes().labels(), stages.collect()) }
}

fn membership<'a>(plot: Sankey<'a>, lookup: &Lookup) -> Part<'a> {
    if let [only] = &plot.stages[..] {
        let present =
            plot.names.iter().zip(only.communities).filter_map(|(name, &id)| Some((name.as_str(), id?)));
        return communities::members(present, &plot.colours).into();
    }
    let columns = "Each column is a segment, with the communities fitted to it alone, so some moves are noise; \
                   the tested ones are named under Changes.";
    communities::flows(plot, lookup, columns).into()
}

fn lookup<'a>(
    outcome: &'a Outcome<Detector, Analysis>,
    colours: &Colours,
    target: impl Fn(usize) -> String,
) -> Lookup<'a> {
    let (analysis, mut lookup) = (&outcome.findings, Lookup::over_time(outcome));
    let stretch = |segment: &'a Segment| Stretch {
        label: span(segment, analysis),
        ends: [segment.start, segment.end].map(timeline::before),
        communities: &segment.labels,
    };
    lookup.communities(analysis.segments.iter().map(stretch).collect(), colours);
    for (step, change) in analysis.detection.change_points.iter().enumerate() {
        let mark = Some(lookup.change(change.point.index, target(step)));
        change::remarks(change).for_each(|(node, text)| lookup.remark(node, mark, text));
    }
    lookup
}

pub fn span(segment: &Segment, analysis: &Analysis) -> String {
    let time = |index: usize| shortened(&analysis.detection.times[index], 36);
    format!("{} to {}", time(segment.start), time(segment.end - 1))
}

fn drift(analysis: &Analysis) -> Option<Figure<'static>> {
    let mut tested: Vec<_> =
        analysis.segments.iter().filter_map(|segment| Some((segment, segment.trend.as_ref()?))).collect();
    let which = if tested.len() > MOST_DRIFT_PANELS {
        "the longest segments"
    } else {
        "each segment that is long enough"
    };
    tested.sort_by_key(|(segment, _)| std::cmp::Reverse(segment.end - segment.start));
    tested.truncate(MOST_DRIFT_PANELS);
    tested.sort_by_key(|(segment, _)| segment.start);
    let panels =
        tested.iter().map(|(segment, trend)| trend::gaps(trend).title(span(segment, analysis)).height(150.0));
    let caption = format!("Distance against the gap in time, within {which}. {}", trend::READING);
    (!tested.is_empty()).then(|| Figure::small("drift", panels).captioned("Drift within segments", caption))
}

fn segment_table(analysis: &Analysis) -> Table {
    let row = |segment: &Segment| {
        [
            span(segment, analysis).into(),
            (segment.end - segment.start).into(),
            segment.model.sizes.iter().sum::<usize>().into(),
            segment.model.communities.len().into(),
            segment.trend.as_ref().map(|trend| trend.p_value).into(),
            Cell::from(segment.returns_to.map(|past| span(&analysis.segments[past], analysis))),
        ]
    };
    let columns = ["segment", "times", "nodes", "communities", "drift p-value", "a return to"];
    Table::new("segments", columns, analysis.segments.iter().map(row))
}

fn describe(outcome: &Outcome<Detector, Analysis>) -> Methods {
    let (analysis, options, mut methods) = (&outcome.findings, &outcome.settings.options, Methods::default());
    if outcome.input.sampling != Sampling::Replicates && outcome.input.units >= LEAST_SNAPSHOTS {
        methods.say(format!(
            "Networks were first screened for being unlike their neighbours on both sides ({}), and {} set \
             aside.",
            outliers::rule(options.test.level),
            if analysis.outliers.is_empty() {
                "none was".to_owned()
            } else {
                counted(analysis.outliers.len(), "was", "were")
            }
        ));
    }
    methods.search(&outcome.input, &analysis.detection, options);
    if !analysis.detection.change_points.is_empty() {
        methods.say(format!(
            "At each change, differences in {} were tested by permutation with Bonferroni's correction, and \
             nodes were named at a false discovery rate of {} (Benjamini and Hochberg, 1995); these tests \
             take the place of the change as given.",
            methods::kinds(&options.kinds),
            options.test.level
        ));
    }
    let number = if options.k.is_some() {
        ""
    } else {
        ", their number chosen by the Bethe Hessian (Saade et al., 2014)"
    };
    methods
        .say(format!("Communities were fitted to each segment by regularised spectral clustering{number}."));
    if analysis.segments.iter().any(|segment| segment.trend.is_some()) {
        methods.say(format!("Drift within segments was tested {}.", trend::CUSUM_TEST));
    }
    methods
}
