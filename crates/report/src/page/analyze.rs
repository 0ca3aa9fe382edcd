//! The page of `analyze`.

use blockshift::analyze::{Analysis, Segment};
use blockshift::measure::Quantity;
use blockshift::{Detector, Outcome};

use super::change::Turn;
use super::lookup::{Lookup, Stretch};
use super::methods::{self, Methods};
use super::parts::{Figure, Part};
use super::timeline::Timeline;
use super::{
    Illustrated, Page, Section, change, communities, events, node_events, outliers, tables, timeline, trend,
};
use crate::analyze::remarks::{self, span};
use crate::analyze::{node_events as told_nodes, summary};
use crate::figure::{Colours, Sankey, Stage};
use crate::words::shortened;
use crate::{Cell, Table};

/// Of more segments than this, the longest get a plot of their drift.
const MOST_DRIFT_PANELS: usize = 12;

impl Illustrated for Outcome<Detector, Analysis> {
    fn page(&self) -> Page<'_> {
        let analysis = &self.findings;
        let (turns, plot) = (change::turns(self), flows(self));
        let lookup = lookup(self, &turns, &plot.colours);
        let timeline = Timeline {
            outcome: self,
            detection: &analysis.detection,
            overview: &analysis.overview,
            marks: turns.iter().map(Turn::mark).collect(),
            outliers: outliers::targets(&analysis.outliers),
        };
        let segments = [tables::table("All segments", &segment_table(analysis)).into()];
        let details = change::parts(self, &turns, &plot.colours).into_iter();
        let sections = [
            Section::new("Timeline", [Part::from(timeline.figure()), events::overview(self, &turns).into()]),
            Section::new("Turning points", details.chain(timeline.evidence().map(Part::from))),
            Section::new("Node events", node_events::parts(self)),
            Section::new("Outliers", outliers::parts(&analysis.outliers, self.series.layout())),
            lookup.section(),
            Section::new("Communities", [membership(plot, &lookup, self.series.nodes().groups().is_some())]),
            Section::new("Segments", segments.into_iter().chain(drift(analysis).map(Part::from))),
        ];
        Page::new("analyze", self, vec![summary::verdict(self)], sections, &describe(self))
    }
}

fn flows(outcome: &Outcome<Detector, Analysis>) -> Sankey<'_> {
    let Analysis { segments, detection, .. } = &outcome.findings;
    let stages = segments
        .iter()
        .map(|segment| Stage { label: detection.times[segment.start].clone(), communities: &segment.labels });
    let title = "Segment, by its first time".to_owned();
    let (nodes, stages) = (outcome.series.nodes(), stages.collect());
    let (plot, groups) =
        (Sankey::new(nodes.labels(), stages), nodes.groups().map(|groups| groups.levels.clone()));
    Sankey { title, colours: plot.colours.named(groups.unwrap_or_default()), ..plot }
}

fn membership<'a>(plot: Sankey<'a>, lookup: &Lookup, is_given: bool) -> Part<'a> {
    if is_given || plot.stages.len() == 1 {
        let id = |node: usize| plot.stages.iter().find_map(|stage| stage.communities[node]);
        let present =
            plot.names.iter().enumerate().filter_map(|(node, name)| Some((name.as_str(), id(node)?)));
        return communities::members(present, &plot.colours).into();
    }
    let columns = "Each column is a segment, with the communities fitted to it alone, so some moves are noise; \
                   the tested ones are named under Turning points. Only a node that is too active to be missed by chance counts there as entering or leaving.";
    communities::flows(plot, lookup, columns).into()
}

fn lookup<'a>(outcome: &'a Outcome<Detector, Analysis>, turns: &[Turn<'a>], colours: &Colours) -> Lookup<'a> {
    let (analysis, mut lookup) = (&outcome.findings, Lookup::over_time(outcome));
    let stretch = |segment: &'a Segment| Stretch {
        label: shortened(&span(segment, analysis), 76),
        ends: [segment.start, segment.end].map(timeline::before),
        communities: &segment.labels,
    };
    lookup.communities(analysis.segments.iter().map(stretch).collect(), colours);
    lookup.partners_between(turns.iter().map(|turn| turn.event.point.turn.index));
    for turn in turns {
        let mark = Some(lookup.change(turn.event.point.turn.index, turn.target()));
        turn.remarks().for_each(|(node, text)| lookup.remark(node, mark, text));
    }
    for event in &analysis.node_events {
        let did = told_nodes::clause(event, Quantity::of(&outcome.series));
        lookup.remark(&event.name, None, format!("At {}, {did}", event.time));
    }
    outliers::remark(&analysis.outliers, &mut lookup);
    lookup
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
    let panels = tested.iter().map(|(segment, trend)| {
        trend::gaps(trend).title(shortened(&span(segment, analysis), 76)).height(150.0)
    });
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
            Cell::from(
                analysis
                    .segments
                    .iter()
                    .any(|other| other.returns_to.is_some())
                    .then(|| remarks::state_name(segment.state)),
            ),
            Cell::from(segment.returns_to.map(|past| span(&analysis.segments[past], analysis))),
        ]
    };
    let columns = ["segment", "times", "nodes", "communities", "drift p-value", "state", "a return to"];
    Table::new("segments", columns, analysis.segments.iter().map(row))
}

fn describe(outcome: &Outcome<Detector, Analysis>) -> Methods {
    let (analysis, options, mut methods) = (&outcome.findings, &outcome.settings.options, Methods::default());
    methods.screening(outcome, &analysis.outliers, &analysis.overview);
    methods.search(outcome, &analysis.detection);
    if analysis.detection.given.is_empty() {
        methods.say("Further turning points, given the proven changes, were found without any test by kernel binary segmentation.");
    }
    methods
        .say("The size of a cut is the share of the total sum of squares between networks that it explains.");
    if !analysis.detection.change_points.is_empty() {
        methods.say(format!(
            "At each change, differences in {} were tested by permutation with Bonferroni's correction, and \
             nodes were named at a false discovery rate of {} (Benjamini and Hochberg, 1995); these tests \
             take the place of the change as given.",
            methods::kinds(&options.kinds),
            options.test.level
        ));
    }
    if !analysis.node_events.is_empty() {
        methods.say("Jumps in each node's share of the total weight were judged against its own moves, by moderated t-statistics (Smyth, 2004) with Bonferroni's correction for nodes, times and window widths.");
    }
    let number = if options.k.is_some() { "" } else { ", with their number chosen from the data" };
    methods.say(format!("A block model was fitted to the pooled network of each segment{number}."));
    if analysis.segments.iter().any(|segment| segment.trend.is_some()) {
        methods.say(format!("Drift within segments was tested {}.", trend::CUSUM_TEST));
    }
    methods
}
