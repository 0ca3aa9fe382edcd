//! A matrix as colours.

mod margins;
mod palette;
mod square;

use maud::{Markup, html};

use super::axis::{Scale, extent};
use super::colour::{self, Colours, INK};
use super::text::{self, Anchor, LINE, number, px};
use super::{Axis, Canvas, Drawing, Picture, Style, legend, rectangle};
use crate::words::shortened;
use palette::{Cells, Palette};
pub use square::TimeSquare;

/// A larger matrix is embedded as an image, which takes a hundredth of the room.
const MOST_SHAPES: usize = 144;

/// A heat map. Small ones show their numbers.
#[derive(Debug, Clone)]
pub struct HeatMap {
    title: String,
    quantity: String,
    values: Vec<Vec<f64>>,
    rows: Vec<String>,
    columns: Vec<String>,
    range: [f64; 2],
    power: f64,
    has_names: bool,
    axes: [String; 2],
    colours: Colours,
    communities: Vec<Option<u32>>,
    /// What the dots mean, and the row and column of each.
    dots: (String, Vec<[usize; 2]>),
}

impl HeatMap {
    /// `values` come by rows of equal length, and `quantity` says what they are.
    pub fn new(quantity: impl Into<String>, values: Vec<Vec<f64>>) -> Self {
        let range = extent(values.iter().flatten().copied()).unwrap_or([0.0, 1.0]);
        let (title, rows, columns, has_names, axes, colours, communities, dots) = Default::default();
        let (quantity, power) = (quantity.into(), 1.0);
        Self {
            title,
            quantity,
            values,
            rows,
            columns,
            range,
            power,
            has_names,
            axes,
            colours,
            communities,
            dots,
        }
    }

    /// Sets the title above it.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Names the rows and the columns.
    #[must_use]
    pub fn labels(self, rows: Vec<String>, columns: Vec<String>) -> Self {
        Self { rows, columns, ..self }
    }

    /// Names the rows and columns of a square matrix. Either all names are shown or, without room, none.
    #[must_use]
    pub fn names(self, names: Vec<String>) -> Self {
        Self { has_names: true, ..self.labels(names.clone(), names) }
    }

    /// Sets the titles of the axes: what the rows are, and what the columns are.
    #[must_use]
    pub fn axes(self, rows: impl Into<String>, columns: impl Into<String>) -> Self {
        Self { axes: [rows.into(), columns.into()], ..self }
    }

    /// Sets the values at the ends of the colour scale. If they differ in sign, it diverges from 0.
    #[must_use]
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { range: [low, high], ..self }
    }

    /// Colours by the square root, so that small values show beside large ones.
    #[must_use]
    pub fn square_root(self) -> Self {
        Self { power: 2.0, ..self }
    }

    /// Adds strips in the colours of the communities of a square matrix's rows.
    #[must_use]
    pub fn communities(self, communities: Vec<Option<u32>>, colours: &Colours) -> Self {
        Self { communities, colours: colours.clone(), ..self }
    }

    /// Puts a dot on the cells at these rows and columns, and says in the key what it means.
    #[must_use]
    pub fn dots(self, meaning: impl Into<String>, cells: Vec<[usize; 2]>) -> Self {
        Self { dots: (meaning.into(), cells), ..self }
    }

    fn palette(&self) -> Palette<'_> {
        Palette::new(&self.quantity, self.range, self.power)
    }

    fn shapes(&self, x: &Scale, y: &Scale) -> Markup {
        let palette = self.palette();
        let name = |names: &[String], place: usize| names.get(place).map(|name| shortened(name, 40));
        let room = (x.at(0.5) - x.at(-0.5), y.at(0.5) - y.at(-0.5));
        let fits = |value: &f64| text::width(&palette.numeral(*value)) + 3.0 < room.0 && LINE < room.1;
        let has_numbers = self.values.iter().flatten().all(fits);
        let cell = |row: usize, column: usize, value: f64| {
            let (middle, level) = ([x.at(column as f64), y.at(row as f64)], palette.level(value));
            let sides = |middle: f64, length: f64| [-0.5, 0.5].map(|side| middle + side * (length - 1.0));
            let pair = Vec::from_iter(name(&self.rows, row).into_iter().chain(name(&self.columns, column)));
            let (fill, ink) = (palette.ramp.fill(level), colour::ink_on(palette.ramp.rgb(level)));
            html! {
                g {
                    (text::tip(&format!("{}\n{}: {}", pair.join(" × "), self.quantity, number(value))))
                    (rectangle(sides(middle[0], room.0), sides(middle[1], room.1), &fill, None))
                    @if has_numbers { (text::label(middle, Anchor::Middle, ink, &palette.numeral(value))) }
                }
            }
        };
        html! {
            @for (row, values) in self.values.iter().enumerate() {
                @for (column, &value) in values.iter().enumerate() {
                    @if value.is_finite() { (cell(row, column, value)) }
                }
            }
        }
    }

    fn raster(&self, x: &Scale, y: &Scale, canvas: Canvas) -> Markup {
        let cells = Cells { values: &self.values, rows: &self.rows, columns: &self.columns, edges: None };
        self.palette().raster(&cells, [x.pixels, y.pixels], canvas)
    }

    /// A white rim shows them on dark cells, and a corner leaves room for a number.
    fn marks(&self, x: &Scale, y: &Scale) -> Markup {
        let (size, shift) =
            ((0.5 * (x.at(0.5) - x.at(-0.5))).clamp(1.0, 5.0), if self.is_small() { 0.3 } else { 0.0 });
        let dot = |&[row, column]: &[usize; 2]| {
            format!("M{} {}h0", px(x.at(column as f64 + shift)), px(y.at(row as f64 - shift)))
        };
        let dots: String = self.dots.1.iter().map(dot).collect();
        html! {
            g.dots stroke-linecap="round" pointer-events="none" {
                @for (colour, width) in [("#fff", 1.5 * size), ("#111", size)] {
                    path d=(dots) stroke=(colour) stroke-width=(px(width)) {}
                }
            }
        }
    }

    fn is_small(&self) -> bool {
        self.values.iter().map(Vec::len).sum::<usize>() <= MOST_SHAPES
    }
}

impl Drawing for HeatMap {
    fn draw(&self, canvas: Canvas) -> Picture {
        let (height, width) = (self.values.len(), self.values.first().map_or(0, Vec::len));
        let labelling = self.labelling(canvas);
        let (left, side) = (labelling.left, labelling.side);
        let axis = |labels: &[String], count: usize| {
            Axis::labelled("", labels).between(-0.5, count.max(1) as f64 - 0.5)
        };
        let (across, down) = (axis(&self.columns, width), axis(&self.rows, height));
        let (title, title_height) = text::heading(&self.title, left, canvas.width);
        let top = title_height + self.strip().max(8.0);
        let bottom = top + side * (height as f64 / width.max(1) as f64).clamp(0.4, 1.0);
        let x = across.scale(std::iter::empty(), [left, left + side]);
        let y = down.scale(std::iter::empty(), [top, bottom]);
        let key_top = bottom + labelling.below;
        let mut entries = legend::communities(self.communities.iter().copied(), &self.colours, Style::Bars);
        entries.extend((!self.dots.1.is_empty()).then(|| legend::entry(&self.dots.0, Style::Dots, INK)));
        let (legend, legend_height) = legend::draw(&entries, [left, canvas.width], key_top + 36.0);
        let body = html! {
            (title)
            @if self.is_small() { (self.shapes(&x, &y)) } @else { (self.raster(&x, &y, canvas)) }
            @if !self.dots.1.is_empty() { (self.marks(&x, &y)) }
            (self.margins(&x, &y))
            (self.axis_labels(&labelling, &x, &y, canvas))
            (self.palette().key(&self.values, x.pixels, key_top)) (legend)
        };
        Picture { height: key_top + 36.0 + legend_height, body }
    }
}
