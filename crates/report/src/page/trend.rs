//! The page of `trend`.

use blockshift::Outcome;
use blockshift::diagnostics::trend::{Distance, Gap, Lag, Trend};
use blockshift::network::Sampling;
use blockshift::trend::Options;

use super::clock;
use super::lookup::Lookup;
use super::methods::{self, Methods};
use super::parts::Figure;
use super::{Illustrated, Page, Section, development, opening};
use crate::figure::{Axis, Chart, Style, Trace, colour};
use crate::words::rounded;

/// More lines could not be told apart, and more dots would hide them.
const MOST_GAPS: usize = 9;
const MOST_DOTS: usize = 24;

pub const READING: &str =
    "A rising line suggests drift, but ties that last also give one; the p-value tells them apart.";
pub const CUSUM_TEST: &str =
    "by permutation of the residuals' summed squared CUSUM, after removing their dependence in time";

impl Illustrated for Outcome<Options, Trend> {
    fn page(&self) -> Page<'_> {
        let (trend, Options { trend: options, pooling, .. }) = (&self.findings, &self.settings.options);
        let caption = format!(
            "The first panel has the mean distance at each gap. {READING} The second has the distances behind those means, each at the earlier of its two times."
        );
        let drift = Figure::small("gaps", [gaps(trend), over_time(self)])
            .captioned("Distance against gap and time", caption);
        let figures = [drift].into_iter().chain(speed(self));
        let mut methods = Methods::default();
        methods.say(match options.distance() {
            Distance::Scan => format!(
                "Each snapshot was reduced to its residuals from {}. Drift was tested {CUSUM_TEST}.",
                methods::pooled_model(&self.series, pooling.k)
            ),
            Distance::Eigen => format!(
                "Drift was measured by the largest angle between leading eigenvectors (Liu, 2018){}. It was tested by \
                 permutation, on the mean squared sine of all the angles{}.{}",
                methods::with_communities(trend.distance_k),
                if pooling.k.is_none() { " between as many eigenvectors as the pooled network has communities" } else { "" },
                if self.input.sampling == Sampling::Replicates {
                    " Each time's network was the mean of its batches, and was formed again in every permutation of them."
                } else { "" }
            ),
        });
        if options.distance() == Distance::Scan {
            methods.tangent(&self.series, &[]);
        }
        if trend.development.is_some() && options.distance() == Distance::Scan {
            methods.say(development::METHODS);
        }
        methods.smoothing(options.smoothing);
        if trend.cell_width > 1 {
            methods.say(format!("Snapshots were pooled {} at a time.", trend.cell_width));
        }
        methods.period(pooling.period);
        methods.adjustment(&self.input);
        methods.resamples(trend.resamples, &options.test);
        methods.say("The rate of drift is the least-squares slope of mean distance on the gap in time.");
        Page::new(
            "trend",
            self,
            opening(self),
            [
                Section::new(
                    "Development",
                    trend.development.iter().flat_map(|found| development::parts(self, found)),
                ),
                Section::new("Drift", figures),
                Lookup::over_time(self).section(),
            ],
            &methods,
        )
    }
}

/// Distance against time, with a line for each of a few gaps.
fn over_time(outcome: &Outcome<Options, Trend>) -> Chart {
    let trend = &outcome.findings;
    let chart = Chart::new(clock::axis_of(outcome, trend.indices.iter().copied()), Axis::linear("Distance"));
    let shown = trend.gaps.iter().zip(&trend.lags).step_by(trend.gaps.len().div_ceil(MOST_GAPS).max(1));
    let line = |(gap, lag): (&Gap, &Lag)| {
        let style = if lag.distances.len() > MOST_DOTS { Style::Line } else { Style::Joined };
        Trace::new(format!("Gap {}", rounded(gap.gap)), style, lag.distances.iter().copied().enumerate())
    };
    shown.map(line).fold(chart, Chart::trace)
}

fn speed(outcome: &Outcome<Options, Trend>) -> Option<Figure<'static>> {
    let steps = &outcome.findings.rate.steps;
    let chart = Chart::new(
        clock::axis_of(outcome, steps.iter().map(|step| step.index)),
        Axis::linear("Distance").including(0.0),
    )
    .height(208.0)
    .trace(Trace::new("", Style::Joined, steps.iter().map(|step| step.distance).enumerate()));
    let caption = "The distance between the communities of each time and of the one before.";
    (!steps.is_empty()).then(|| Figure::small("steps", [chart]).captioned("The speed of the drift", caption))
}

/// Distance against gap, with the fitted line.
pub fn gaps(trend: &Trend) -> Chart {
    let x = trend.time_unit.as_ref().map_or("Gap".to_owned(), |unit| format!("Gap ({unit})"));
    let ends = [trend.gaps.first(), trend.gaps.last()].into_iter().flatten();
    let line = ends.map(|end| (end.gap, trend.intercept + trend.slope * end.gap));
    let fit = Trace::new(format!("Fit; drift p = {}", rounded(trend.p_value)), Style::Line, line);
    // On a tighter scale, mere noise would look like a steep slope.
    let mean = trend.gaps.iter().map(|gap| gap.distance).sum::<f64>() / trend.gaps.len() as f64;
    Chart::new(
        Axis::linear(x).including(0.0),
        Axis::linear("Distance").including(0.85 * mean).including(1.15 * mean),
    )
    .trace(Trace::new("Mean", Style::Dots, trend.gaps.iter().map(|gap| (gap.gap, gap.distance))))
    .trace(fit.guide().colour(colour::VERMILION))
}
