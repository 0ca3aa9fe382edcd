//! The figures of the whole series, which `detect` and `analyze` share.

use blockshift::changepoint::{ChangePoint, Detection};
use blockshift::diagnostics::outliers::Outlier;
use blockshift::measure::Quantity;
use blockshift::network::{Layout, Sampling};
use blockshift::overview::{Distances, Overview};
use blockshift::{Detector, Outcome};

use super::clock::axis;
use super::parts::Figure;
use crate::detect::interval;
use crate::figure::{Axis, Chart, Event, Sign, Style, TimeSquare, Trace, colour};
use crate::words::{counted, percent, printable, rounded, shortened};

/// Half of the page, so that the table of events fits beside it.
const WIDTH: f64 = 540.0;
/// More lines than this would hide the data.
const MOST_MARKS: usize = 300;

/// A change lies between the snapshot at its index and the one before.
pub fn before(index: usize) -> f64 {
    index as f64 - 0.5
}

/// "a to b", for two indices that are both included.
pub fn span(layout: &Layout, first: usize, last: usize) -> String {
    let time = |index: usize| shortened(&layout.times[index].label, 36);
    if first == last { time(first) } else { format!("{} to {}", time(first), time(last)) }
}

/// A time that the timeline marks.
pub struct Mark<'a> {
    pub index: usize,
    pub size: f64,
    /// What the test says, if it proves a change.
    pub change: Option<&'a ChangePoint>,
    /// The first and last index and the mean activity of the sides that were compared, where they are known.
    pub sides: Vec<([usize; 2], f64)>,
    /// The id that a click opens.
    pub target: String,
}

impl Mark<'_> {
    fn event(&self, rank: usize, times: &[String], is_tested: bool) -> Event {
        let proof = self.change.map_or("Not proven".to_owned(), |point| {
            format!(
                "{}, p = {}\nInterval: {}",
                point.shape.name(),
                rounded(point.p_value),
                interval(point, times).shown()
            )
        });
        Event {
            at: before(self.index),
            interval: self.change.map_or([self.index; 2], |point| point.interval).map(before),
            badge: (rank + 1).to_string(),
            tip: format!("Size {} at {}\n{proof}", percent(self.size), printable(&times[self.index])),
            target: Some(self.target.clone()),
            sign: if is_tested && self.change.is_some() { Sign::Proven } else { Sign::Unproven },
        }
    }
}

/// What the activity of a whole network is, as the title of an axis.
pub fn activity_name(quantity: Quantity) -> &'static str {
    match quantity {
        Quantity::Ties => "Edges",
        Quantity::Weight => "Total weight",
        Quantity::AbsoluteWeight => "Absolute weight",
        Quantity::Correlation => "Typical correlation",
    }
}

/// A dashed line at a mean, from one index to another.
pub fn mean(name: &str, ([first, last], mean): ([usize; 2], f64)) -> Trace {
    Trace::new(name, Style::Dashed, [first, last + 1].map(|index| (before(index), mean)))
        .guide()
        .colour(colour::INK)
}

/// What the figures of a whole series are drawn from.
pub struct Timeline<'a, C, F> {
    pub outcome: &'a Outcome<Detector, F>,
    pub detection: &'a Detection<C>,
    pub overview: &'a Overview,
    /// The largest first.
    pub marks: Vec<Mark<'a>>,
    /// Each with the id that a click opens.
    pub outliers: Vec<(&'a Outlier, Option<String>)>,
}

impl<C, F> Timeline<'_, C, F> {
    /// The activity with the events, above the distance between every two times.
    pub fn figure(&self) -> Figure<'static> {
        let (times, stretches) = (self.detection.times.len(), self.overview.fine_distances.starts.len());
        let caption = [
            Some("Drag across either plot to zoom in, and click a mark for its details.".to_owned()),
            Some("In the square, light means alike. A lasting state is a light block on the diagonal, and a return to it a light block off the \
                  diagonal. Drift fades away from the diagonal, and a cycle makes a grid.".to_owned()),
            (stretches + self.left_out().count() < times)
                .then(|| format!("The square pools the series into {}.", counted(stretches, "stretch", "stretches"))),
            (self.marks.len() > MOST_MARKS).then(|| format!("The {MOST_MARKS} largest of {} events are marked.", self.marks.len())),
        ];
        let caption = Vec::from_iter(caption.into_iter().flatten()).join(" ");
        Figure::wide("timeline", [self.activity()])
            .and(self.square())
            .at_width(WIDTH)
            .captioned("When it changed", caption)
    }

    fn events(&self) -> Vec<Event> {
        let is_tested = !self.outcome.settings.options.as_published;
        let marks = self.marks.iter().take(MOST_MARKS).enumerate();
        let ring = |(outlier, target): &(&Outlier, Option<String>)| Event {
            at: outlier.index as f64,
            sign: Sign::Outlier(self.overview.activity[outlier.unit].value),
            tip: format!("Outlier at {}\np = {}", printable(&outlier.time), rounded(outlier.p_value)),
            target: target.clone(),
            ..Event::default()
        };
        let rings = self.outliers.iter().take(MOST_MARKS).map(ring);
        marks.map(|(rank, mark)| mark.event(rank, &self.detection.times, is_tested)).chain(rings).collect()
    }

    fn activity(&self) -> Chart {
        let (outcome, overview) = (self.outcome, self.overview);
        let quantity = activity_name(Quantity::of(&outcome.series));
        let style = if outcome.input.units > outcome.input.snapshots { Style::Dots } else { Style::Area };
        let points = overview.activity.iter().map(|unit| (unit.index, unit.value));
        let is_partial = |point: &(usize, f64)| overview.partial_bins.iter().any(|bin| bin.index == point.0);
        let partial = Trace::new("Partial bin, left out", Style::Dots, points.clone().filter(is_partial));
        let chart = Chart::new(axis(outcome), Axis::linear(quantity).including(0.0))
            .height(120.0)
            .trace(Trace::new("", style, points))
            .trace(partial.colour(colour::GREY));
        // The sides of unproven turns overlap those of the changes, and would clutter the plot.
        let proven = self.marks.iter().filter(|mark| mark.change.is_some());
        let name = if outcome.series.is_low_rank() { "Of a side's mean network" } else { "Mean of a side" };
        let means = proven.flat_map(|mark| &mark.sides).enumerate();
        let means = means.map(|(place, &side)| mean(if place == 0 { name } else { "" }, side));
        means.fold(chart, Chart::trace).events(self.events()).zooming()
    }

    /// The indices of the snapshots that the search did not see.
    fn left_out(&self) -> impl Iterator<Item = usize> {
        let are_whole_times = self.outcome.input.sampling == Sampling::Snapshots;
        let outliers =
            self.outliers.iter().filter(move |_| are_whole_times).map(|(outlier, _)| outlier.index);
        outliers.chain(self.overview.partial_bins.iter().map(|bin| bin.index))
    }

    fn square(&self) -> TimeSquare {
        let (Distances { starts, values }, layout) =
            (&self.overview.fine_distances, self.outcome.series.layout());
        let ends = starts.iter().skip(1).copied().chain([layout.times.len()]);
        let left_out = Vec::from_iter(self.left_out());
        let label = |(&start, end): (&usize, usize)| {
            span(layout, start, (start..end).rfind(|index| !left_out.contains(index)).unwrap_or(start))
        };
        TimeSquare {
            axis: axis(self.outcome),
            starts: starts.iter().copied().map(before).collect(),
            labels: starts.iter().zip(ends).map(label).collect(),
            values: values.iter().map(|row| row.iter().copied().map(f64::from).collect()).collect(),
            left_out: left_out.iter().map(|&index| index as f64).collect(),
            events: self.events(),
        }
    }

    /// The sizes of the marks. Below is the method's own curve, or else the first test's scores where they decided the matter.
    pub fn evidence(&self) -> Option<Figure<'static>> {
        let (outcome, detection, mut panels) = (self.outcome, self.detection, Vec::new());
        if !self.marks.is_empty() {
            let reading = "Each event is a peak as high as its size. The flanks show how well a cut would fit at nearby \
                           times, so a flat top means that the time is uncertain.";
            panels.push((self.sizes(), reading.to_owned()));
        }
        if let Some(panel) = super::curves::whole(outcome, detection) {
            panels.push(panel);
        } else if detection.given.is_empty() && detection.change_points.is_empty() {
            let points =
                detection.scores.iter().enumerate().map(|(split, &value)| (before(split + 1), value));
            let scores = Chart::new(axis(outcome), Axis::linear("Score").including(0.0))
                .title("The test of the whole series")
                .height(120.0)
                .trace(Trace::new("", Style::Line, points).colour(colour::INK))
                .level(
                    detection.threshold,
                    format!("Threshold at level {}", outcome.settings.options.test.level),
                );
            panels
                .push((scores, "The score is the evidence for a single cut of the whole series.".to_owned()));
        }
        let (charts, readings): (Vec<Chart>, Vec<String>) = panels.into_iter().unzip();
        (!charts.is_empty()).then(|| {
            Figure::wide("evidence", charts.into_iter().map(Chart::zooming))
                .captioned("How well each time cuts the series", readings.join(" "))
        })
    }

    fn sizes(&self) -> Chart {
        let traces = |mark: &Mark| {
            let colour = if mark.change.is_some() { colour::VERMILION } else { colour::MUTED };
            let peaks = self.overview.peaks.iter().filter(|peak| peak.index == mark.index);
            let flanks =
                peaks.flat_map(|peak| &peak.flanks).map(|&(index, size)| (before(index), 100.0 * size));
            [
                Trace::new("", Style::Area, flanks).guide(),
                Trace::new("", Style::Dots, [(before(mark.index), 100.0 * mark.size)]),
            ]
            .map(|trace| trace.colour(colour))
        };
        let chart = Chart::new(axis(self.outcome), Axis::linear("Size (%)").including(0.0)).height(110.0);
        let events = self.events().into_iter().filter(|event| !matches!(event.sign, Sign::Outlier(_)));
        self.marks.iter().take(MOST_MARKS).flat_map(traces).fold(chart.events(events), Chart::trace)
    }
}
