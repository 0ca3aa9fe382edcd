//! Lines, dots and bars on two axes.

use maud::{Markup, html};

use super::axis::Scale;
use super::colour::{self, FAINT, GREY, INK, MUTED};
use super::text::{self, Anchor, LINE, number};
use super::{Axis, Canvas, Drawing, Event, Picture, Point, Style, Trace, legend, line, marks, rectangle};

/// Wide enough for most tick labels, so that charts above each other line up.
pub(super) const LEFT_MARGIN: f64 = 64.0;
pub(super) const RIGHT_MARGIN: f64 = 14.0;
const TICK_SPACING: f64 = 26.0;
/// Points closer than this share what hovering shows.
const HOVER_WIDTH: f64 = 4.0;
/// A chart that zooms keeps so much more detail than its pixels show.
const ZOOM_DETAIL: f64 = 8.0;
/// The share of the room between two values that their bars fill.
const BAR_FILL: f64 = 0.76;

/// A chart of one or more traces. It has a legend if there are several.
#[derive(Debug, Clone)]
pub struct Chart {
    title: String,
    x: Axis,
    y: Axis,
    height: f64,
    traces: Vec<Trace>,
    levels: Vec<(f64, String)>,
    events: Vec<Event>,
    zooms: bool,
}

impl Chart {
    /// An empty chart.
    pub fn new(x: Axis, y: Axis) -> Self {
        let (traces, levels, events, zooms) = Default::default();
        Self { title: String::new(), x, y, height: 190.0, traces, levels, events, zooms }
    }

    /// Sets the title above it.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Sets the height between the ends of its y axis, in pixels.
    #[must_use]
    pub fn height(self, height: f64) -> Self {
        Self { height, ..self }
    }

    /// Adds a trace, without the points that the axes cannot show.
    #[must_use]
    pub fn trace(mut self, mut trace: Trace) -> Self {
        trace.points.retain(|point| self.x.holds(point.x) && self.y.holds(point.y));
        trace.colour.get_or_insert(colour::category(self.traces.len()));
        self.traces.extend((!trace.points.is_empty()).then_some(trace));
        self
    }

    /// Adds a dashed horizontal line, such as a threshold, with its entry in the legend.
    #[must_use]
    pub fn level(mut self, y: f64, label: impl Into<String>) -> Self {
        self.levels.extend(self.y.holds(y).then(|| (y, label.into())));
        self
    }

    /// Adds vertical lines, the most important first.
    #[must_use]
    pub fn events(mut self, events: impl IntoIterator<Item = Event>) -> Self {
        self.events.extend(events);
        self
    }

    /// Lets a reader of the page zoom in on its x axis.
    pub(crate) fn zooming(self) -> Self {
        Self { zooms: true, ..self }
    }

    fn points(&self) -> impl Iterator<Item = &Point> {
        self.traces.iter().flat_map(|trace| &trace.points)
    }

    fn bars(&self) -> impl Iterator<Item = &Trace> {
        self.traces.iter().filter(|trace| trace.style == Style::Bars)
    }

    fn xs(&self) -> impl Iterator<Item = f64> {
        let sides = self.bars().flat_map(|bars| &bars.points).flat_map(|bar| [bar.x - 0.5, bar.x + 0.5]);
        self.points().map(|point| point.x).chain(sides).chain(self.events.iter().map(|event| event.at))
    }

    fn ys(&self) -> impl Iterator<Item = f64> {
        let values = self.points().flat_map(|point| point.interval.into_iter().flatten().chain([point.y]));
        values.chain(self.levels.iter().map(|level| level.0))
    }

    fn legend(&self, x: &Scale, top: f64) -> (Markup, f64) {
        let mut others: Vec<Trace> =
            self.levels.iter().map(|(_, name)| legend::entry(name, Style::Dashed, MUTED)).collect();
        others.extend(marks::key(&self.events));
        others
            .extend((!x.gaps().is_empty()).then(|| legend::entry("No data, cut short", Style::Bars, FAINT)));
        let traces = self.traces.iter().filter(|_| self.traces.len() + others.len() > 1);
        legend::draw(traces.chain(&others), x.pixels, top)
    }

    fn data(&self, x: &Scale, y: &Scale, detail: f64) -> Markup {
        let (bar, mut bars_drawn) = (BAR_FILL / self.bars().count().max(1) as f64, 0.0);
        let draw = |trace: &Trace| {
            let start = bars_drawn * bar - BAR_FILL / 2.0;
            bars_drawn += f64::from(trace.style == Style::Bars);
            trace.draw(x, y, trace.colour.unwrap_or(INK), [start, start + bar], detail)
        };
        html! {
            @for trace in self.traces.iter().map(draw) { (trace) }
            g stroke-dasharray="5 4" stroke-width="1.3" {
                @for &(level, _) in &self.levels {
                    (line([x.pixels[0], y.at(level)], [x.pixels[1], y.at(level)], MUTED))
                }
            }
        }
    }

    /// Unseen strips, each with the values at its x. Where several x share one, that of the highest point.
    fn hover(&self, x: &Scale, y: &Scale, detail: f64) -> Markup {
        let mut points: Vec<(&Trace, &Point)> = self
            .traces
            .iter()
            .filter(|trace| !trace.is_guide)
            .flat_map(|trace| trace.points.iter().map(move |point| (trace, point)))
            .collect();
        points.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        let strip = |point: &Point| (x.at(point.x) * detail / HOVER_WIDTH) as i64;
        let describe = |near: &[(&Trace, &Point)]| {
            let at = near.iter().max_by(|a, b| a.1.y.total_cmp(&b.1.y))?.1.x;
            let values = near.iter().filter(|(_, point)| point.x == at).take(8).map(|(trace, point)| {
                let name = if trace.name.is_empty() { &self.y.title } else { &trace.name };
                let interval =
                    point.interval.map(|[low, high]| format!(" ({} to {})", number(low), number(high)));
                format!("\n{name}: {}{}", number(point.y), interval.unwrap_or_default())
            });
            Some((x.at(at), x.axis.describe(at) + &values.collect::<String>()))
        };
        let tips: Vec<_> = points.chunk_by(|a, b| strip(a.1) == strip(b.1)).filter_map(describe).collect();
        let between = tips.windows(2).map(|pair| (pair[0].0 + pair[1].0) / 2.0);
        let borders: Vec<f64> = [x.pixels[0]].into_iter().chain(between).chain([x.pixels[1]]).collect();
        html! {
            g.strips {
                @for ((_, tip), sides) in tips.iter().zip(borders.windows(2)) {
                    (rectangle([sides[0], sides[1]], y.pixels, "transparent", Some(tip)))
                }
            }
        }
    }
}

impl Drawing for Chart {
    fn draw(&self, canvas: Canvas) -> Picture {
        let labels = self.y.scale(self.ys(), [self.height, 0.0]).ticks(TICK_SPACING);
        let left = labels.iter().map(|tick| text::width(&tick.label) + 26.0).fold(LEFT_MARGIN, f64::max);
        let right = canvas.width - RIGHT_MARGIN;
        let (title, title_height) = text::heading(&self.title, left, canvas.width);
        let x = self.x.scale(self.xs(), [left, right]);
        let (legend, legend_height) = self.legend(&x, title_height);
        let top = title_height + legend_height + 8.0 + marks::headroom(&self.events, &x);
        let bottom = top + self.height;
        let y = self.y.scale(self.ys(), [bottom, top]);
        let zoom = (self.zooms && canvas.interactive).then(|| x.zoom());
        let detail = if zoom.is_some() { ZOOM_DETAIL } else { 1.0 };
        let x_title = text::fitted(&self.x.title, right - left);
        let y_title = text::fitted(&self.y.title, self.height + 16.0);
        let body = html! {
            (title) (legend)
            @for tick in y.ticks(TICK_SPACING) {
                (line([left, tick.at], [right, tick.at], FAINT))
                (text::label([left - 7.0, tick.at], Anchor::End, MUTED, &tick.label))
            }
            (x.ruler(bottom, [0.0, canvas.width]))
            (line([left, bottom], [right, bottom], GREY))
            (text::upright([9.0, top + self.height / 2.0], &y_title))
            @if !x_title.is_empty() {
                (text::label([(left + right) / 2.0, bottom + 33.0], Anchor::Middle, INK, &x_title))
            }
            g data-zoom=[zoom] {
                @for gap in x.gaps() { (rectangle(gap, y.pixels, FAINT, None)) }
                (self.data(&x, &y, detail))
                @if canvas.interactive { (self.hover(&x, &y, detail)) }
                (marks::events(&self.events, &x, &y, canvas))
            }
        };
        Picture { height: bottom + 28.0 + if x_title.is_empty() { 0.0 } else { LINE }, body }
    }
}
