//! The data of a chart.

use maud::{Markup, html};

use super::axis::Scale;
use super::{Sign, line, rectangle};
use crate::figure::text::px;

const MOST_BOLD_POINTS: usize = 150;

/// One value, perhaps with an error bar.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) interval: Option<[f64; 2]>,
    colour: Option<&'static str>,
}

impl Point {
    /// A point without an error bar.
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y, interval: None, colour: None }
    }

    /// Gives a bar a colour of its own.
    #[must_use]
    pub fn colour(self, colour: &'static str) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Adds an error bar.
    #[must_use]
    pub fn within(self, low: f64, high: f64) -> Self {
        Self { interval: Some([low, high]), ..self }
    }
}

impl From<(f64, f64)> for Point {
    fn from((x, y): (f64, f64)) -> Self {
        Self::new(x, y)
    }
}

impl From<(usize, f64)> for Point {
    fn from((x, y): (usize, f64)) -> Self {
        Self::new(x as f64, y)
    }
}

/// How a trace is drawn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Style {
    /// A line.
    Line,
    /// A dashed line.
    Dashed,
    /// A line, shaded down to 0.
    Area,
    /// Dots.
    Dots,
    /// Dots joined by a line.
    Joined,
    /// Rings, which single out points of another trace.
    Rings,
    /// The mark of an event. It is for legends.
    Sign(Sign),
    /// Bars from 0, at whole values of x. Those of several traces stand side by side.
    Bars,
}

/// Points that belong together, in order of x.
#[derive(Debug, Clone)]
pub struct Trace {
    pub(super) name: String,
    pub(super) style: Style,
    pub(super) colour: Option<&'static str>,
    pub(super) points: Vec<Point>,
    pub(super) is_guide: bool,
}

impl Trace {
    /// A trace with an empty name stays out of the legend.
    pub fn new(
        name: impl Into<String>,
        style: Style,
        points: impl IntoIterator<Item = impl Into<Point>>,
    ) -> Self {
        Self {
            name: name.into(),
            style,
            colour: None,
            is_guide: false,
            points: points.into_iter().map(Into::into).collect(),
        }
    }

    /// Sets its colour, which otherwise follows its place in the chart.
    #[must_use]
    pub fn colour(self, colour: &'static str) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// Makes it a guide to the eye, such as a fitted line, whose points hovering passes over.
    #[must_use]
    pub fn guide(self) -> Self {
        Self { is_guide: true, ..self }
    }

    /// `slot` is the stretch of x, about a point, that its bar takes. A line keeps `detail` columns in a pixel.
    pub(super) fn draw(&self, x: &Scale, y: &Scale, colour: &str, slot: [f64; 2], detail: f64) -> Markup {
        let is_line = !self.is_guide && !matches!(self.style, Style::Dots | Style::Rings);
        let gaps = if is_line { x.gaps() } else { Vec::new() };
        let run = |point: &Point| gaps.partition_point(|gap| gap[0] < x.at(point.x));
        let runs = self.points.chunk_by(|a, b| run(a) == run(b));
        let places = |run: &[Point]| Vec::from_iter(run.iter().map(|point| [x.at(point.x), y.at(point.y)]));
        let is_crowded = self.points.len() > MOST_BOLD_POINTS;
        let shift = if self.style == Style::Bars { (slot[0] + slot[1]) / 2.0 } else { 0.0 };
        html! {
            @if self.style == Style::Bars {
                @for point in &self.points {
                    @let sides = slot.map(|side| x.at(point.x + side));
                    (rectangle(sides, [y.at(0.0), y.at(point.y)], point.colour.unwrap_or(colour), None))
                }
            } @else {
                @for run in runs { (shapes(self.style, &places(run), y.at(0.0), colour, is_crowded, detail)) }
            }
            @for point in &self.points {
                @if let Some(interval) = point.interval {
                    @let (at, [low, high]) = (x.at(point.x + shift), interval.map(|end| y.at(end)));
                    @let colour = if self.style == Style::Bars { super::colour::INK } else { colour };
                    (line([at, low], [at, high], colour))
                    @for end in [low, high] { (line([at - 3.0, end], [at + 3.0, end], colour)) }
                }
            }
        }
    }

    /// Its sample in the legend, 18 pixels wide.
    pub(super) fn key(&self, [x, y]: [f64; 2], colour: &str) -> Markup {
        match self.style {
            Style::Bars => rectangle([x + 4.0, x + 14.0], [y - 5.0, y + 5.0], colour, None),
            Style::Sign(sign) => sign.disc([x + 9.0, y], 4.5),
            Style::Dots | Style::Rings => shapes(self.style, &[[x + 9.0, y]], y, colour, false, 1.0),
            style => shapes(style, &[[x, y], [x + 18.0, y]], y, colour, false, 1.0),
        }
    }
}

fn shapes(
    style: Style,
    places: &[[f64; 2]],
    base: f64,
    colour: &str,
    is_crowded: bool,
    detail: f64,
) -> Markup {
    let path = outline(places, detail);
    let (Some(first), Some(last)) = (places.first(), places.last()) else { return html! {} };
    let radius = match style {
        Style::Rings => 5.5,
        _ if is_crowded => 1.6,
        _ => 2.8,
    };
    html! {
        @if style == Style::Area {
            polygon points={ (path) (px(last[0])) "," (px(base)) " " (px(first[0])) "," (px(base)) }
                fill=(colour) fill-opacity="0.12" {}
        }
        @if !matches!(style, Style::Dots | Style::Rings) {
            polyline points=(path) fill="none" stroke=(colour) stroke-width=(if is_crowded { 1.0 } else { 1.7 })
                stroke-linejoin="round" stroke-dasharray=[(style == Style::Dashed).then_some("5 4")] {}
        }
        @if matches!(style, Style::Dots | Style::Joined | Style::Rings) || places.len() == 1 {
            @let ring = (style == Style::Rings).then_some(colour);
            g fill=(ring.map_or(colour, |_| "none")) stroke=[ring] stroke-width=[ring.map(|_| 1.8)] {
                @for [x, y] in distinct(places) { circle cx=(px(x)) cy=(px(y)) r=(radius) {} }
            }
        }
    }
}

/// The points of a line. Within one column only its extremes can be seen, so only they are kept.
fn outline(places: &[[f64; 2]], detail: f64) -> String {
    let mut path = String::new();
    for column in places.chunk_by(|a, b| (a[0] * detail).floor() == (b[0] * detail).floor()) {
        let by_height = |&a: &usize, &b: &usize| column[a][1].total_cmp(&column[b][1]);
        let ends = [(0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height)];
        for (_, [x, y]) in column.iter().enumerate().filter(|(place, _)| ends.contains(&Some(*place))) {
            path += &format!("{},{} ", (100.0 * x).round() / 100.0, px(*y));
        }
    }
    path
}

/// Leaves out the dots that would be hidden under earlier ones.
fn distinct(places: &[[f64; 2]]) -> impl Iterator<Item = [f64; 2]> {
    let mut taken = std::collections::HashSet::new();
    places.iter().copied().filter(move |place| taken.insert(place.map(|at| (at / 2.0) as i32)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_thinned_line_keeps_its_spikes() {
        let places = [[0.1, 5.0], [0.3, 90.0], [0.5, 6.0], [0.7, 1.0], [1.0, 5.0]];
        assert_eq!(super::outline(&places, 1.0), "0.3,90 0.7,1 1,5 ");
    }
}
