//! Colours that stay apart under the common kinds of colour blindness.

/// Text.
pub const INK: &str = "#1c2530";
/// Tick labels and reference lines.
pub const MUTED: &str = "#5d6875";
/// What is absent or set aside.
pub const GREY: &str = "#a9b1bb";
/// Grid lines.
pub const FAINT: &str = "#e4e8ec";
/// Data.
pub const BLUE: &str = "#0072b2";
/// Changes and fitted lines.
pub const VERMILION: &str = "#d55e00";
/// Outliers.
pub const WINE: &str = "#882255";

/// Okabe and Ito's palette, continued with Paul Tol's. No palette keeps twenty colours apart for every
/// eye, so communities are also numbered.
const CATEGORIES: [&str; 20] = [
    BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", VERMILION, "#332288", "#ddcc77", WINE, "#44aa99",
    "#999933", "#aa4499", "#117733", "#ee8866", "#225555", "#ffaabb", "#663333", "#bbcc33", "#8888dd",
    "#666633",
];

/// The colour of a community or a trace. Colours repeat after twenty.
pub fn category(index: usize) -> &'static str {
    CATEGORIES[index % CATEGORIES.len()]
}

/// The colour of text that can be read on a category's colour.
pub(super) fn ink_on_category(index: usize) -> &'static str {
    let [_, rgb @ ..] = u32::from_str_radix(&category(index)[1..], 16).unwrap_or_default().to_be_bytes();
    ink_on(rgb)
}

pub(super) fn ink_on(rgb: [u8; 3]) -> &'static str {
    let [red, green, blue] = rgb.map(f64::from);
    if 0.3 * red + 0.59 * green + 0.11 * blue < 135.0 { "#fff" } else { INK }
}

/// A continuous scale of colour.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ramp(&'static [[u8; 3]]);

impl Ramp {
    /// From nearly white to dark blue, falling steadily in lightness.
    pub const SEQUENTIAL: Self =
        Self(&[[250, 252, 250], [190, 226, 216], [92, 180, 196], [32, 112, 172], [22, 36, 92]]);
    /// Brown below the middle and blue above.
    pub const DIVERGING: Self =
        Self(&[[130, 50, 0], [232, 156, 80], [250, 250, 250], [92, 164, 204], [22, 50, 112]]);

    pub fn rgb(self, level: u8) -> [u8; 3] {
        let place = f64::from(level) / 255.0 * (self.0.len() - 1) as f64;
        let below = (place as usize).min(self.0.len() - 2);
        [0, 1, 2].map(|channel| {
            let [from, to] = [below, below + 1].map(|stop| f64::from(self.0[stop][channel]));
            (from + (to - from) * (place - below as f64)).round() as u8
        })
    }

    pub fn fill(self, level: u8) -> String {
        let [red, green, blue] = self.rgb(level);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
