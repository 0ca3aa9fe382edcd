//! Drift in words and tables.

pub(crate) mod development;

use blockshift::Outcome;
use blockshift::diagnostics::trend::{Gap, Rate, Step, Trend};
use blockshift::trend::Options;

use crate::words::{printable, rounded};
use crate::{Report, Table, describe_input};

impl Report for Outcome<Options, Trend> {
    fn text(&self) -> String {
        let (trend, level) = (&self.findings, self.settings.options.trend.test.level);
        let verdict = if trend.p_value > level {
            no_drift(trend)
        } else if let Some(found) = &trend.development {
            development::text(self, found)
        } else {
            format!("{}\n{}\n{CAVEAT}", drift(trend), speed(&trend.rate, level))
        };
        format!("{}\n{verdict}", describe_input(&self.input))
    }

    fn tables(&self) -> Vec<Table> {
        let gap = |&Gap { gap, distance }: &Gap| [gap.into(), distance.into()];
        let step = |step: &Step| [step.time.clone().into(), step.index.into(), step.distance.into()];
        let Trend { gaps, lags, indices, .. } = &self.findings;
        let times = &self.series.layout().times;
        let distances = gaps.iter().zip(lags).flat_map(|(gap, lag)| {
            indices.iter().zip(&lag.distances).map(|(&index, &distance)| {
                [times[index].label.clone().into(), index.into(), gap.gap.into(), distance.into()]
            })
        });
        let tables = [
            Table::new("gaps", ["gap", "distance"], self.findings.gaps.iter().map(gap)),
            Table::new("steps", ["time", "index", "distance"], self.findings.rate.steps.iter().map(step)),
            Table::new("distances", ["time", "index", "gap", "distance"], distances),
        ];
        tables.into_iter().chain(self.findings.development.iter().flat_map(development::tables)).collect()
    }
}

const CAVEAT: &str = "A single jump also gives a trend; `blockshift analyze` tells the two apart.";

fn no_drift(trend: &Trend) -> String {
    let lasting = match trend.dependence {
        0.0 => String::new(),
        dependence => format!(
            " beyond what lasting ties explain; neighbouring snapshots have a correlation of {}",
            rounded(dependence)
        ),
    };
    format!("No drift was found (p = {}){lasting}.", rounded(trend.p_value))
}

fn drift(trend: &Trend) -> String {
    let unit = trend.time_unit.as_deref().map_or("unit of time", |unit| unit.trim_end_matches('s'));
    if trend.slope <= 0.0 {
        return format!(
            "The network differs over time (p = {}), but distances do not grow with the gap.",
            rounded(trend.p_value)
        );
    }
    format!(
        "The network drifts (p = {}): distances start at {} and grow by {} per {}.",
        rounded(trend.p_value),
        rounded(trend.intercept),
        rounded(trend.slope),
        printable(unit)
    )
}

fn speed(rate: &Rate, level: f64) -> String {
    let verdict = match (rate.p_value <= level, rate.slope > 0.0) {
        (false, _) => "No change was found in how fast its communities move",
        (true, true) => "Its communities move ever faster",
        (true, false) => "Its communities move ever more slowly",
    };
    format!("{verdict} (p = {}).", rounded(rate.p_value))
}
