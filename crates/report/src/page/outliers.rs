//! The page of `outliers`.

use blockshift::Outcome;
use blockshift::diagnostics::outliers::{Distance, Outlier, OutlierScore, Outliers};
use blockshift::outliers::Options;
use maud::Markup;

use super::lookup::Lookup;
use super::methods::{self, Methods};
use super::parts::Figure;
use super::{Illustrated, Page, Section, opening, tables, timeline};
use crate::figure::{Axis, Chart, Style, Trace, colour};
use crate::outliers::outlier_table;

impl Illustrated for Outcome<Options, Outliers> {
    fn page(&self) -> Page<'_> {
        let (found, options) = (&self.findings, &self.settings.options);
        let listed = (!found.outliers.is_empty()).then(|| table("All outliers", &found.outliers));
        let sections = [
            Section::new("Timeline", [standings(self)]),
            Section::new("Outliers", listed),
            Lookup::over_time(self).section(),
        ];
        let distance = match options.outliers.distance {
            Distance::Scan => format!("its residuals from {}", methods::pooled_model(options.pooling.k)),
            Distance::Eigen => "its leading eigenvectors (Liu, 2018)".to_owned(),
            Distance::Likelihood => {
                "the log-likelihood gained from a block model of its own (Liu, 2018)".to_owned()
            }
        };
        let mut methods = Methods::default();
        methods.say(format!("Each network was compared with its neighbours in time by {distance}."));
        methods.period(options.pooling.period);
        methods.adjustment(&self.input);
        let rule = rule(options.outliers.level);
        methods.say(format!("Those unlike their neighbours on both sides were outliers ({rule})."));
        let lines = opening(self);
        let findings =
            lines.iter().flat_map(|line| line.split_inclusive(". ")).map(|one| one.trim().to_owned());
        Page::new("outliers", self, findings.collect(), sections, &methods)
    }
}

pub fn table(title: &str, outliers: &[Outlier]) -> Markup {
    tables::table(title, &outlier_table(outliers))
}

/// How outliers are decided, for the methods.
pub fn rule(level: f64) -> String {
    format!(
        "scores standardised by median and MAD, with t tails and Bonferroni's correction at level {level}"
    )
}

fn standings(outcome: &Outcome<Options, Outliers>) -> Figure<'static> {
    let found = &outcome.findings;
    let style = if outcome.input.units > outcome.input.snapshots { Style::Dots } else { Style::Joined };
    let chart = |title: &str, y: &str, value: fn(&OutlierScore) -> f64| {
        let times = timeline::axis_of(outcome, found.standings.iter().map(|standing| standing.index));
        let outliers =
            found.outliers.iter().map(|outlier| (outlier.unit, value(&found.standings[outlier.unit])));
        Chart::new(times, Axis::linear(y))
            .title(title)
            .height(150.0)
            .trace(Trace::new(y, style, found.standings.iter().map(value).enumerate()))
            .trace(Trace::new("Outlier", Style::Rings, outliers).colour(colour::WINE))
    };
    let charts = [
        chart("Unlike its neighbours", "Score", |standing| standing.score),
        chart("Distance from the mean of the others", "Z-score", |standing| standing.z_score),
    ];
    let caption = "The score, in robust standard deviations, is what decides. The Z-score only describes the \
                   series, since it also rises near a change.";
    Figure::wide("outliers", charts).captioned("How unusual each network is", caption)
}
