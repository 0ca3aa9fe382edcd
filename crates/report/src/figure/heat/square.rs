//! How alike every two times are, on the axis of the chart above it.

use maud::{Markup, html};

use super::palette::{Cells, Palette};
use crate::figure::axis::Scale;
use crate::figure::chart::{LEFT_MARGIN, RIGHT_MARGIN};
use crate::figure::colour::GREY;
use crate::figure::text::{self, px};
use crate::figure::{Axis, Canvas, Drawing, Event, Picture, Sign, Style, legend, line, rectangle};

const TITLE: &str = "How far apart every two times are";

/// A symmetric matrix of distances between stretches of time.
pub struct TimeSquare {
    pub axis: Axis,
    /// The place on the axis at which each stretch starts.
    pub starts: Vec<f64>,
    pub labels: Vec<String>,
    pub values: Vec<Vec<f64>>,
    /// The places of the times that are in no stretch.
    pub left_out: Vec<f64>,
    pub events: Vec<Event>,
}

impl TimeSquare {
    /// Noise sets a floor under all distances, and one odd snapshot should not take up the whole scale.
    fn palette(&self) -> Palette<'static> {
        let mut apart =
            Vec::from_iter(self.values.iter().enumerate().flat_map(|(row, values)| &values[..row]).copied());
        apart.sort_unstable_by(f64::total_cmp);
        let range = [1, 97].map(|percent| apart.get(apart.len() * percent / 100).copied().unwrap_or(0.0));
        Palette::new("Distance", range, 1.0)
    }

    /// Each event is a cross on the diagonal that reaches to its neighbours, so that they frame the stretches between.
    fn crosses(&self, x: &Scale, canvas: Canvas) -> Markup {
        let mut events =
            Vec::from_iter(self.events.iter().filter(|event| !matches!(event.sign, Sign::Outlier(_))));
        events.sort_by(|a, b| a.at.total_cmp(&b.at));
        let cross = |(place, event): (usize, &&Event)| {
            let bounds = |other: &&&Event| other.sign == Sign::Proven || event.sign != Sign::Proven;
            let from = events[..place].iter().rfind(bounds).map_or(x.pixels[0], |other| x.at(other.at));
            let to = events[place + 1..].iter().find(bounds).map_or(x.pixels[1], |other| x.at(other.at));
            let (at, colour) = (x.at(event.at), event.sign.colour());
            let shapes = html! {
                g stroke-width="1.3" stroke-dasharray=[event.sign.dashes()] {
                    (line([at, from], [at, to], colour)) (line([from, at], [to, at], colour))
                }
                (event.sign.disc([at, at], 3.0))
            };
            event.linked(&shapes, canvas)
        };
        html! { @for event in events.iter().enumerate() { (cross(event)) } }
    }
}

impl Drawing for TimeSquare {
    fn draw(&self, canvas: Canvas) -> Picture {
        let [left, right] = [LEFT_MARGIN, canvas.width - RIGHT_MARGIN];
        let (x, palette) = (self.axis.scale(std::iter::empty(), [left, right]), self.palette());
        let (title, top) = text::heading(TITLE, left, canvas.width);
        let edge = |&start: &f64| (1e5 * (x.at(start) - left) / (right - left)).round() / 1e5;
        let edges = Some(self.starts.iter().map(edge).collect());
        let cells = Cells { values: &self.values, rows: &self.labels, columns: &self.labels, edges };
        let mut stripes = x.gaps();
        stripes.extend(self.left_out.iter().map(|place| [-0.5, 0.5].map(|side| x.at(place + side))));
        let (lift, bottom) = (px(top - left), top + right - left);
        let entry = (!stripes.is_empty()).then(|| legend::entry("No data, or set aside", Style::Bars, GREY));
        let (legend, legend_height) = legend::draw(&entry, x.pixels, bottom + 42.0);
        let body = html! {
            (title)
            // Within these, a time has the same coordinate on both axes.
            g transform={ "matrix(0 1 -1 0 " (left) " " (lift) ")" } { (x.ruler(0.0, [-lift, canvas.width])) }
            g transform={ "translate(0 " (lift) ")" } {
                g.square data-zoom=[canvas.interactive.then(|| x.zoom())] {
                    @if !self.values.is_empty() { (palette.raster(&cells, [x.pixels; 2], canvas)) }
                    @for &gap in &stripes { (rectangle(gap, x.pixels, GREY, None)) (rectangle(x.pixels, gap, GREY, None)) }
                    (self.crosses(&x, canvas))
                }
            }
            (palette.key(&self.values, x.pixels, bottom + 10.0)) (legend)
        };
        Picture { height: bottom + 42.0 + legend_height, body }
    }
}
