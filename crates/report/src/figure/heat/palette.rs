//! The colour scale of a heat map.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use crate::figure::Canvas;
use crate::figure::colour::{INK, MUTED, Ramp};
use crate::figure::text::{self, Anchor, number, px};
use crate::words::{rounded, shortened};

/// Some viewers blur an image that they enlarge, so it has at least so many pixels on a side.
const SHARP: usize = 512;

/// A matrix by rows, with the labels that hovering shows.
pub struct Cells<'a> {
    pub values: &'a [Vec<f64>],
    pub rows: &'a [String],
    pub columns: &'a [String],
    /// Where each row and column of a square matrix starts, from 0 to 1, unless they are equally wide.
    pub edges: Option<Vec<f64>>,
}

impl Cells<'_> {
    /// Which of so many rows or columns each pixel of a side shows.
    fn under_pixels(&self, count: usize) -> Vec<usize> {
        let pixels = count * SHARP.div_ceil(count).max(if self.edges.is_some() { 2 } else { 1 });
        let cell = |pixel: usize| match &self.edges {
            Some(edges) => edges[1..].partition_point(|edge| edge * pixels as f64 <= pixel as f64 + 0.5),
            None => pixel * count / pixels,
        };
        (0..pixels).map(cell).collect()
    }
}

/// From values to 256 levels of colour.
pub struct Palette<'a> {
    quantity: &'a str,
    pub ramp: Ramp,
    low: f64,
    high: f64,
    power: f64,
}

impl<'a> Palette<'a> {
    /// A range that spans 0 diverges from it, evenly and whatever the `power`.
    pub fn new(quantity: &'a str, [low, high]: [f64; 2], power: f64) -> Self {
        if low < 0.0 && high > 0.0 {
            Self { quantity, ramp: Ramp::DIVERGING, low: low.min(-high), high: high.max(-low), power: 1.0 }
        } else {
            Self {
                quantity,
                ramp: Ramp::SEQUENTIAL,
                low,
                high: if high > low { high } else { low + 1.0 },
                power,
            }
        }
    }

    /// A value to the decimals that give the top of the scale three digits, so that all cells line up.
    pub fn numeral(&self, value: f64) -> String {
        match 2.0 - self.high.abs().log10().floor() {
            decimals @ ..=3.0 => format!("{value:.*}", decimals.max(0.0) as usize),
            _ => rounded(value),
        }
    }

    pub fn level(&self, value: f64) -> u8 {
        let share = ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0);
        (255.0 * share.powf(self.power.recip())).round() as u8
    }

    /// The image, and for the page's script, the levels and labels that it shows on hovering.
    pub fn raster(&self, cells: &Cells, pixels: [[f64; 2]; 2], canvas: Canvas) -> Markup {
        let Cells { values, rows, columns, edges } = cells;
        let levels: Vec<u8> = values.iter().flatten().map(|&value| self.level(value)).collect();
        let short = |names: &[String]| names.iter().map(|name| shortened(name, 40)).collect::<Vec<_>>();
        let data = canvas.interactive.then(|| {
            serde_json::json!({
                "quantity": self.quantity, "low": self.low, "high": self.high, "power": self.power,
                "rows": short(rows), "columns": (columns != rows).then(|| short(columns)), "edges": edges,
                "height": values.len(), "levels": BASE64_STANDARD.encode(&levels),
            })
            .to_string()
        });
        let (down, across) = (cells.under_pixels(values.len()), cells.under_pixels(values[0].len()));
        let widened = |row: &[u8]| Vec::from_iter(across.iter().map(|&column| row[column]));
        let lines = Vec::from_iter(levels.chunks(values[0].len()).map(widened));
        let image = Vec::from_iter(down.iter().map(|&row| lines[row].as_slice())).concat();
        self.image(&image, down.len(), pixels, data)
    }

    /// The bar of colours, 36 pixels high with its title.
    pub fn key(&self, values: &[Vec<f64>], [left, right]: [f64; 2], top: f64) -> Markup {
        let finite = || values.iter().flatten().filter(|value| value.is_finite());
        let below = if finite().any(|&value| value < self.low) { "≤ " } else { "" };
        let above = if finite().any(|&value| value > self.high) { "≥ " } else { "" };
        let ends = [format!("{below}{}", number(self.low)), format!("{above}{}", number(self.high))];
        let title =
            format!("{}{}", self.quantity, if self.power > 1.0 { " (square-root scale)" } else { "" });
        let bar = [left + text::width(&ends[0]) + 6.0, right - text::width(&ends[1]) - 6.0];
        html! {
            (self.image(&(0..=255).step_by(3).collect::<Vec<u8>>(), 1, [bar, [top, top + 8.0]], None))
            (text::label([left, top + 4.0], Anchor::Start, MUTED, &ends[0]))
            (text::label([right, top + 4.0], Anchor::End, MUTED, &ends[1]))
            (text::label([(left + right) / 2.0, top + 22.0], Anchor::Middle, INK, &title))
        }
    }

    fn image(&self, levels: &[u8], rows: usize, [x, y]: [[f64; 2]; 2], data: Option<String>) -> Markup {
        let png = self.png(levels, rows).unwrap_or_default();
        html! {
            image x=(px(x[0])) y=(px(y[0])) width=(px(x[1] - x[0])) height=(px(y[1] - y[0]))
                preserveAspectRatio="none" data-heat=[data]
                image-rendering="optimizeSpeed" style="image-rendering:pixelated"
                xlink:href={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) } {}
        }
    }

    /// Fails only if the rows differ in length.
    fn png(&self, levels: &[u8], rows: usize) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, (levels.len() / rows) as u32, rows as u32);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Paeth);
        encoder.set_palette((0..=255).flat_map(|level| self.ramp.rgb(level)).collect::<Vec<u8>>());
        encoder.write_header()?.write_image_data(levels)?;
        Ok(bytes)
    }
}
