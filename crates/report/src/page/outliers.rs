//! The page of `outliers`.

use blockshift::Outcome;
use blockshift::diagnostics::outliers::{Distance, Outlier, OutlierScore, Outliers};
use blockshift::network::Layout;
use blockshift::outliers::Options;
use maud::html;

use super::clock;
use super::lookup::Lookup;
use super::methods::{self, Methods};
use super::parts::{Figure, Part};
use super::{Illustrated, Page, Section, measured, opening, tables};
use crate::difference;
use crate::figure::{Axis, Chart, Event, Sign, Style, Trace};
use crate::outliers::outlier_table;
use crate::words::{rounded, sentence, shortened};

const MOST_DETAILED: usize = 12;

impl Illustrated for Outcome<Options, Outliers> {
    fn page(&self) -> Page<'_> {
        let (found, options) = (&self.findings, &self.settings.options);
        let mut lookup = Lookup::over_time(self);
        remark(&found.outliers, &mut lookup);
        let sections = [
            Section::new("Timeline", [standings(self)]),
            Section::new("Outliers", parts(&found.outliers, self.series.layout())),
            lookup.section(),
        ];
        let distance = match options.outliers.distance {
            Distance::Scan => {
                format!("its residuals from {}", methods::pooled_model(&self.series, options.pooling.k))
            }
            Distance::Eigen => "its leading eigenvectors (Liu, 2018)".to_owned(),
            Distance::Likelihood => {
                "the log-likelihood gained from a block model of its own (Liu, 2018)".to_owned()
            }
        };
        let mut methods = Methods::default();
        methods.say(format!("Each network was compared with its neighbours in time by {distance}."));
        if found.standings.len() < self.input.units {
            methods.say("Each time's network was the mean of its batches, and each squared distance was divided by its mean over random regroupings of them.");
        }
        methods.period(options.pooling.period);
        methods.adjustment(&self.input);
        let rule = super::methods::outlier_rule(options.outliers.level);
        methods.say(format!("Those unlike their neighbours on both sides were outliers ({rule})."));
        let lines = opening(self);
        let findings =
            lines.iter().flat_map(|line| line.split_inclusive(". ")).map(|one| one.trim().to_owned());
        Page::new("outliers", self, findings.collect(), sections, &methods)
    }
}

/// The details of the surest outliers, and a table if there are more.
pub fn parts(outliers: &[Outlier], layout: &Layout) -> Vec<Part<'static>> {
    let fold = |outlier: &Outlier| {
        let (id, measured) = (id(outlier), &outlier.measured);
        let summary = html! {
            b { (shortened(&outlier.time, 60)) }
            @if let Some(subject) = &outlier.subject { span { (shortened(subject, 60)) } }
            span.note { "p = " (rounded(outlier.p_value)) }
        };
        let findings: Vec<String> =
            difference::findings(measured).iter().map(|finding| sentence(finding)).collect();
        let facts = html! {
            p.lead { (shortened(&findings.join(" "), 2000)) }
            dl { (measured::facts(measured, layout, ["The usual", "The outlier"])) }
        };
        let parts =
            [facts.into()].into_iter().chain(measured::tables(&id, measured, ["usual", "then"])).collect();
        Part::Fold { id, summary, open: false, parts }
    };
    let all = (outliers.len() > 1).then(|| tables::table("All outliers", &outlier_table(outliers)));
    surest(outliers).into_iter().map(fold).chain(all.map(Part::from)).collect()
}

fn id(outlier: &Outlier) -> String {
    format!("outlier-{}", outlier.unit)
}

/// Each outlier with the id of its details, or of the table that has its row.
pub fn targets(outliers: &[Outlier]) -> Vec<(&Outlier, Option<String>)> {
    let detailed = surest(outliers);
    let target = |outlier| if detailed.contains(&outlier) { id(outlier) } else { "outliers".to_owned() };
    outliers.iter().map(|outlier| (outlier, Some(target(outlier)))).collect()
}

fn surest(outliers: &[Outlier]) -> Vec<&Outlier> {
    let mut surest: Vec<&Outlier> = outliers.iter().collect();
    surest.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    surest.truncate(MOST_DETAILED);
    surest
}

/// Tells the search which nodes stood out.
pub fn remark<'a>(outliers: &'a [Outlier], lookup: &mut Lookup<'a>) {
    for outlier in surest(outliers) {
        let mark = Some(lookup.change(outlier.index, id(outlier)));
        measured::remarks(&outlier.measured)
            .for_each(|(node, text)| lookup.remark(node, mark, format!("{text}, for this outlier only")));
    }
}

fn standings(outcome: &Outcome<Options, Outliers>) -> Figure<'static> {
    let found = &outcome.findings;
    let style = if found.standings.len() > outcome.input.snapshots { Style::Dots } else { Style::Joined };
    let chart = |title: &str, y: &str, value: fn(&OutlierScore) -> f64| {
        let times = clock::axis_of(outcome, found.standings.iter().map(|standing| standing.index));
        let ring = |(outlier, target): (&Outlier, _)| Event {
            at: outlier.unit as f64,
            sign: Sign::Outlier(value(&found.standings[outlier.unit])),
            tip: format!("Outlier at {}\np = {}", outlier.time, rounded(outlier.p_value)),
            target,
            ..Event::default()
        };
        Chart::new(times, Axis::linear(y))
            .title(title)
            .height(150.0)
            .trace(Trace::new(y, style, found.standings.iter().map(value).enumerate()))
            .events(targets(&found.outliers).into_iter().map(ring))
            .zooming()
    };
    let charts = [
        chart("Unlike its neighbours", "Score", |standing| standing.score),
        chart("Distance from the mean of the others", "Z-score", |standing| standing.z_score),
    ];
    let caption = "The score, in robust standard deviations, is what decides. The Z-score only describes the \
                   series, since it also rises near a change.";
    Figure::wide("outliers", charts).captioned("How unusual each network is", caption)
}
