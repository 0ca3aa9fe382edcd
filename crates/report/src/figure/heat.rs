//! A matrix as colours.

mod palette;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use super::axis::{Scale, extent};
use super::colour::{self, FAINT, GREY, INK, MUTED, VERMILION};
use super::text::{self, Anchor, LINE, number};
use super::{Axis, Canvas, Drawing, Picture, line, rectangle};
use palette::Palette;

/// A larger matrix is embedded as an image, which takes a hundredth of the room.
const MOST_SHAPES: usize = 144;
const LONGEST_SIDE: f64 = 440.0;
const WIDEST_CELL: f64 = 60.0;
const SHORTEST_SIDE: f64 = 190.0;
const STRIP: f64 = 7.0;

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
    ticks: bool,
    communities: Vec<Option<u32>>,
    cuts: Vec<usize>,
}

impl HeatMap {
    /// `values` come by rows of equal length, and `quantity` says what they are.
    pub fn new(quantity: impl Into<String>, values: Vec<Vec<f64>>) -> Self {
        let range = extent(values.iter().flatten().copied()).unwrap_or([0.0, 1.0]);
        let (title, rows, columns, communities, cuts) = Default::default();
        let quantity = quantity.into();
        Self { title, quantity, values, rows, columns, range, power: 1.0, ticks: true, communities, cuts }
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

    /// Names the rows and columns of a square matrix on hovering only.
    #[must_use]
    pub fn unseen_labels(self, labels: Vec<String>) -> Self {
        Self { ticks: false, ..self.labels(labels.clone(), labels) }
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
    pub fn communities(self, communities: Vec<Option<u32>>) -> Self {
        Self { communities, ..self }
    }

    /// Marks the borders before these rows and columns of a square matrix.
    #[must_use]
    pub fn cuts(self, cuts: Vec<usize>) -> Self {
        Self { cuts, ..self }
    }

    fn palette(&self) -> Palette {
        Palette::new(self.range, self.power)
    }

    fn shapes(&self, x: &Scale, y: &Scale) -> Markup {
        let palette = self.palette();
        let name = |names: &[String], place: usize| names.get(place).map(|name| text::shortened(name, 40));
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

    /// The image, and for the page's script, the levels and labels that it shows on hovering.
    fn raster(&self, x: &Scale, y: &Scale, canvas: Canvas) -> Markup {
        let palette = self.palette();
        let levels: Vec<u8> = self.values.iter().flatten().map(|&value| palette.level(value)).collect();
        let short = |names: &[String]| names.iter().map(|name| text::shortened(name, 32)).collect::<Vec<_>>();
        let data = canvas.interactive.then(|| {
            serde_json::json!({
                "quantity": self.quantity, "low": palette.low, "high": palette.high, "power": palette.power,
                "rows": short(&self.rows), "columns": (self.columns != self.rows).then(|| short(&self.columns)),
                "height": self.values.len(), "levels": BASE64_STANDARD.encode(&levels),
            })
            .to_string()
        });
        palette.image(&levels, self.values.len(), [x.pixels, y.pixels], data)
    }

    fn margins(&self, x: &Scale, y: &Scale) -> Markup {
        let ([left, right], [top, bottom]) = (x.pixels, y.pixels);
        let mut start = -0.5;
        let runs = self.communities.chunk_by(PartialEq::eq).map(|run| {
            start += run.len() as f64;
            (run[0], [start - run.len() as f64, start])
        });
        html! {
            @for (community, ends) in runs {
                @let fill = community.map_or(FAINT, |id| colour::category(id as usize));
                @let tip = community.map_or("Absent".to_owned(), |id| format!("Community {id}"));
                (rectangle(ends.map(|end| x.at(end)), [top - 2.0 - STRIP, top - 2.0], fill, Some(&tip)))
                (rectangle([left - 2.0 - STRIP, left - 2.0], ends.map(|end| y.at(end)), fill, Some(&tip)))
            }
            @for &cut in &self.cuts {
                @let (across, down) = (x.at(cut as f64 - 0.5), y.at(cut as f64 - 0.5));
                g stroke-width="1.5" {
                    (line([across, top - 7.0], [across, top], VERMILION))
                    (line([right, down], [right + 7.0, down], VERMILION))
                }
            }
            g stroke=(FAINT) { (rectangle([left, right], [top, bottom], "none", None)) }
        }
    }

    fn key(&self, [left, right]: [f64; 2], top: f64) -> Markup {
        let palette = self.palette();
        let finite = || self.values.iter().flatten().filter(|value| value.is_finite());
        let below = if finite().any(|&value| value < palette.low) { "≤ " } else { "" };
        let above = if finite().any(|&value| value > palette.high) { "≥ " } else { "" };
        let ends = [format!("{below}{}", number(palette.low)), format!("{above}{}", number(palette.high))];
        let scale = if palette.power > 1.0 { " (square-root scale)" } else { "" };
        let title = format!("{}{scale}", self.quantity);
        let bar = [left + text::width(&ends[0]) + 6.0, right - text::width(&ends[1]) - 6.0];
        html! {
            (palette.image(&(0..=255).step_by(3).collect::<Vec<u8>>(), 1, [bar, [top, top + 8.0]], None))
            (text::label([left, top + 4.0], Anchor::Start, MUTED, &ends[0]))
            (text::label([right, top + 4.0], Anchor::End, MUTED, &ends[1]))
            (text::label([(left + right) / 2.0, top + 22.0], Anchor::Middle, INK, &title))
        }
    }
}

impl Drawing for HeatMap {
    fn draw(&self, canvas: Canvas) -> Picture {
        let (height, width) = (self.values.len(), self.values.first().map_or(0, Vec::len));
        let axis = |labels: &[String], count: usize| {
            let shown = if self.ticks { labels } else { &[] };
            Axis::labelled("", shown).between(-0.5, count.max(1) as f64 - 0.5)
        };
        let (across, down) = (axis(&self.columns, width), axis(&self.rows, height));
        let strip = if self.communities.is_empty() { 0.0 } else { STRIP + 2.0 };
        let labels = down.scale(std::iter::empty(), [0.0, LONGEST_SIDE]).ticks(1.0);
        let left = strip + labels.iter().map(|tick| text::width(&tick.label) + 8.0).fold(22.0, f64::max);
        let side =
            (WIDEST_CELL * width as f64).clamp(SHORTEST_SIDE, LONGEST_SIDE).min(canvas.width - left - 16.0);
        let (title, title_height) = text::heading(&self.title, left, canvas.width);
        let top = title_height + strip.max(8.0);
        let bottom = top + side * (height as f64 / width.max(1) as f64).clamp(0.4, 1.0);
        let x = across.scale(std::iter::empty(), [left, left + side]);
        let y = down.scale(std::iter::empty(), [top, bottom]);
        let key_top = bottom + if self.ticks { 32.0 } else { 12.0 };
        let body = html! {
            (title)
            @if height * width <= MOST_SHAPES { (self.shapes(&x, &y)) } @else { (self.raster(&x, &y, canvas)) }
            (self.margins(&x, &y))
            @for tick in y.ticks(if height <= 16 { text::SIZE } else { 30.0 }) {
                (text::label([left - strip - 6.0, tick.at], Anchor::End, MUTED, &tick.label))
            }
            @for tick in x.ticks_across(canvas.width) {
                (line([tick.at, bottom], [tick.at, bottom + 4.0], GREY))
                (text::label([tick.at, bottom + 14.0], Anchor::Middle, MUTED, &tick.label))
            }
            (self.key(x.pixels, key_top))
        };
        Picture { height: key_top + 36.0, body }
    }
}
