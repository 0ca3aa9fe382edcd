//! Figures as SVG: charts, heat maps, node-link drawings, Sankey plots, and grids of them.
//!
//! ```
//! use blockshift_report::figure::{Axis, Chart, Drawing, Grid, Point, Style, Trace};
//!
//! let power = [(1.0, 0.4), (2.0, 0.9)].map(|(x, y)| Point::new(x, y).within(y - 0.05, y + 0.05));
//! let chart = Chart::new(Axis::whole("Nodes moved"), Axis::linear("Power").between(0.0, 1.0))
//!     .title("200 nodes")
//!     .trace(Trace::new("scan", Style::Joined, power))
//!     .level(0.05, "level");
//! let svg = Grid::new(2, [chart.clone(), chart]).svg(720.0);
//! assert!(svg.starts_with("<svg"));
//! ```

mod axis;
mod chart;
pub mod colour;
mod graph;
mod heat;
mod legend;
mod marks;
mod sankey;
mod text;
mod trace;

use maud::{Markup, html};

pub use axis::Axis;
pub(crate) use axis::{Clock, Times, are_proportional, date};
pub use chart::Chart;
pub use colour::Colours;
pub(crate) use graph::{Fate, Graph, Tie, Vertex, positions};
pub use heat::HeatMap;
pub(crate) use heat::TimeSquare;
pub use marks::{Event, Sign};
pub use sankey::{Sankey, Stage};
use text::px;
pub use trace::{Point, Style, Trace};

/// A grid drops columns before its cells get narrower than this.
const NARROWEST_CELL: f64 = 230.0;
const GUTTER: f64 = 12.0;

/// The room that a drawing is given.
#[derive(Debug, Clone, Copy)]
pub struct Canvas {
    /// In pixels. The height is the drawing's own choice.
    pub width: f64,
    /// Whether to add what a page needs for hovering and clicking, which would only burden a file.
    pub interactive: bool,
}

/// What was drawn on a canvas.
#[derive(Debug, Clone)]
pub struct Picture {
    height: f64,
    body: Markup,
}

/// Anything that can be drawn at any width.
pub trait Drawing {
    /// Lays it out and draws it.
    fn draw(&self, canvas: Canvas) -> Picture;

    /// An SVG file that is `width` pixels wide.
    fn svg(&self, width: f64) -> String {
        let canvas = Canvas { width, interactive: false };
        self.draw(canvas).framed(canvas).into_string()
    }
}

impl Picture {
    /// The picture as an `svg` element, for the canvas that it was drawn on.
    pub fn framed(&self, Canvas { width, .. }: Canvas) -> Markup {
        let height = self.height.ceil();
        html! {
            svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"
                width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                font-family="Helvetica, Arial, sans-serif" font-size=(text::SIZE) fill=(colour::INK) {
                rect.paper width=(width) height=(height) fill="#fff" {}
                (self.body)
            }
        }
    }
}

/// Small multiples, in rows.
pub struct Grid<'a> {
    columns: usize,
    pub(crate) cells: Vec<Box<dyn Drawing + 'a>>,
}

impl<'a> Grid<'a> {
    /// At most `columns` cells in a row.
    pub fn new(columns: usize, cells: impl IntoIterator<Item = impl Drawing + 'a>) -> Self {
        cells.into_iter().fold(Self { columns, cells: Vec::new() }, Self::and)
    }

    /// Adds a cell, which may be of another type.
    #[must_use]
    pub fn and(mut self, cell: impl Drawing + 'a) -> Self {
        self.cells.push(Box::new(cell));
        self
    }

    pub(crate) fn columns(&self) -> usize {
        self.columns.min(self.cells.len()).max(1)
    }
}

impl Drawing for Grid<'_> {
    fn draw(&self, canvas: Canvas) -> Picture {
        let columns = self.columns().min((canvas.width / NARROWEST_CELL) as usize).max(1);
        let pitch = (canvas.width + GUTTER) / columns as f64;
        let (mut placed, mut height) = (Vec::new(), 0.0);
        for row in self.cells.chunks(columns) {
            let top = if placed.is_empty() { 0.0 } else { height + GUTTER };
            for (column, cell) in row.iter().enumerate() {
                let picture = cell.draw(Canvas { width: pitch - GUTTER, ..canvas });
                height = f64::max(height, top + picture.height);
                placed.push((px(column as f64 * pitch), px(top), picture.body));
            }
        }
        let body = html! {
            @for (x, y, body) in placed { g transform={ "translate(" (x) " " (y) ")" } { (body) } }
        };
        Picture { height, body }
    }
}

fn line([x1, y1]: [f64; 2], [x2, y2]: [f64; 2], colour: &str) -> Markup {
    html! { line x1=(px(x1)) y1=(px(y1)) x2=(px(x2)) y2=(px(y2)) stroke=(colour) {} }
}

/// A rectangle between two values of x and two of y, in either order, with what hovering over it shows.
fn rectangle([x1, x2]: [f64; 2], [y1, y2]: [f64; 2], colour: &str, tip: Option<&str>) -> Markup {
    html! {
        rect x=(px(x1.min(x2))) y=(px(y1.min(y2))) width=(px((x2 - x1).abs())) height=(px((y2 - y1).abs()))
            fill=(colour) { @if let Some(tip) = tip { (text::tip(tip)) } }
    }
}
