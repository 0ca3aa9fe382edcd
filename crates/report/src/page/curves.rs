//! The published statistics among their permutations.

use blockshift::changepoint::{BisectionStep, Detection, Method};
use blockshift::{Detector, Outcome};

use super::clock;
use super::parts::Figure;
use super::timeline::before;
use crate::figure::{Axis, Chart, Event, Style, Trace, colour};
use crate::words::{counted, rounded};

const MOST_STEPS: usize = 9;

/// The statistic of the whole series. None for the scan.
pub fn whole<C, F>(outcome: &Outcome<Detector, F>, detection: &Detection<C>) -> Option<(Chart, String)> {
    let (options, k) = (&outcome.settings.options, detection.curve_k?);
    let (name, reading) = match options.method {
        Method::Et => ("Sine of the largest angle", "rises at a change, and also where one side is short"),
        Method::Ncpd => ("Similarity", "falls at a change, and also where one side is short"),
        Method::Lrt | Method::Scan => ("Log-likelihood ratio", "rises at a change"),
    };
    let caption = format!("The published statistic {reading}.");
    let chart = Chart::new(clock::axis(outcome), Axis::linear(name))
        .title(format!("The published statistic, with {}", counted(k, "community", "communities")))
        .height(170.0);
    let indices = Vec::from_iter(1..detection.times.len());
    Some((among(chart, &indices, &detection.curve, &detection.permuted_curves), caption))
}

/// The score on each segment that the search looked at, with the changes that lie in it.
pub fn bisection<C, F>(
    outcome: &Outcome<Detector, F>,
    detection: &Detection<C>,
    changes: &[usize],
) -> Option<Figure<'static>> {
    let steps = &detection.bisection;
    let chart = |(number, step): (usize, &BisectionStep)| {
        let test =
            step.p_value.map_or("not tested".to_owned(), |p_value| format!("p = {}", rounded(p_value)));
        let inside = changes.iter().filter(|&&index| step.start < index && index < step.end);
        let event =
            |&index: &usize| Event { at: before(index), interval: [before(index); 2], ..Event::default() };
        let times = clock::axis(outcome).including(0.0).including(detection.times.len() as f64 - 1.0);
        let chart = Chart::new(times, Axis::linear("Score"))
            .title(format!("Step {}: {test}", number + 1))
            .height(140.0)
            .events(inside.map(event));
        among(chart, &step.indices, &step.scores, &step.permuted_scores)
    };
    let mut caption = "Each panel has the score that was tested on one segment, the whole series first. A segment is cut \
                       if its p-value is within the level. Vertical lines are the changes as they were finally placed."
        .to_owned();
    if steps.len() > MOST_STEPS {
        caption += &format!(" These are the first {MOST_STEPS} of {} steps.", steps.len());
    }
    let charts = steps.iter().enumerate().take(MOST_STEPS).map(chart);
    (!steps.is_empty())
        .then(|| Figure::small("bisection", charts).captioned("The steps of the search", caption))
}

/// A curve over the splits before some time `indices`, on top of the same curve in permutations.
fn among(chart: Chart, indices: &[usize], observed: &[f64], permuted: &[Vec<f64>]) -> Chart {
    let points = |values: &[f64]| {
        Vec::from_iter(indices.iter().map(|&index| before(index)).zip(values.iter().copied()))
    };
    let grey = |(draw, values): (usize, &Vec<f64>)| {
        let name = if draw == 0 { format!("{} permuted", permuted.len()) } else { String::new() };
        Trace::new(name, Style::Line, points(values)).guide().colour(colour::GREY)
    };
    let chart = permuted.iter().enumerate().map(grey).fold(chart, Chart::trace);
    chart.trace(Trace::new("Observed", Style::Joined, points(observed)).colour(colour::BLUE))
}
