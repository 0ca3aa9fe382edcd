//! Colours that stay apart under the common kinds of colour blindness.

use std::collections::BTreeMap;

use crate::words::shortened;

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
/// Ties that were lost.
pub const BROWN: &str = "#c26a12";
/// Outliers.
pub const WINE: &str = "#882255";

/// Okabe and Ito's palette, continued with Paul Tol's, and then with others for crowded plots. No palette keeps
/// so many colours apart for every eye, so communities are also numbered.
const CATEGORIES: [&str; 40] = [
    BLUE, "#e69f00", "#009e73", "#cc79a7", "#56b4e9", VERMILION, "#5544aa", "#ddcc77", WINE, "#44aa99",
    "#999933", "#aa4499", "#117733", "#ee8866", "#336b6b", "#ffaabb", "#884c3c", "#bbcc33", "#8888dd",
    "#666633", "#e6194b", "#99ddff", "#7a1fa2", "#aaeebb", "#b8860b", "#3355ee", "#ff66cc", "#55cc44",
    "#a00000", "#ccbbee", "#00c2d1", "#ffd92f", "#4d6a99", "#d2a679", "#c51b7d", "#8fb08f", "#ff7f0e",
    "#6a4c6a", "#e0e0a0", "#b47cff",
];

/// The colour of a trace, or of one of a few communities. Colours repeat after forty.
pub fn category(index: usize) -> &'static str {
    CATEGORIES[index % CATEGORIES.len()]
}

/// Each community's colour and name. By default they are the [`category`] of its id, and that id.
#[derive(Debug, Clone, Default)]
pub struct Colours {
    slots: BTreeMap<u32, usize>,
    names: Vec<String>,
}

impl Colours {
    /// Keeps apart the communities that live at the same time, from every node's community at each stage.
    pub fn new<'a>(stages: impl IntoIterator<Item = &'a [Option<u32>]>) -> Self {
        let mut lives = BTreeMap::<u32, [usize; 2]>::new();
        for (stage, communities) in (1..).zip(stages) {
            communities.iter().flatten().for_each(|&id| lives.entry(id).or_insert([stage; 2])[1] = stage);
        }
        let mut lives = Vec::from_iter(lives);
        lives.sort_by_key(|&(_, [birth, _])| birth);
        // Unused colours come first, and then those whose community died longest ago.
        let mut rests_until = [0; CATEGORIES.len()];
        let assign = |(id, [_, death]): (u32, [usize; 2])| {
            let slot = (0..CATEGORIES.len()).min_by_key(|&slot| rests_until[slot]).unwrap_or(0);
            rests_until[slot] = rests_until[slot].max(death) + 1;
            (id, slot)
        };
        Self { slots: lives.into_iter().map(assign).collect(), names: Vec::new() }
    }

    /// Gives names to the communities 0, 1, 2 and so on.
    #[must_use]
    pub fn named(self, names: Vec<String>) -> Self {
        Self { names, ..self }
    }

    /// What a community is called.
    pub fn name(&self, id: u32) -> String {
        self.names.get(id as usize).map_or(id.to_string(), |name| shortened(name, 40))
    }

    /// The colour of a community.
    pub fn of(&self, id: u32) -> &'static str {
        category(self.slots.get(&id).copied().unwrap_or(id as usize))
    }

    /// The colour of text that can be read on it.
    pub(crate) fn ink_on(&self, id: u32) -> &'static str {
        let [_, rgb @ ..] = u32::from_str_radix(&self.of(id)[1..], 16).unwrap_or_default().to_be_bytes();
        ink_on(rgb)
    }
}

/// Neither is `INK`, which the page's dark theme turns light.
pub(super) fn ink_on(rgb: [u8; 3]) -> &'static str {
    let [red, green, blue] = rgb.map(f64::from);
    if 0.3 * red + 0.59 * green + 0.11 * blue < 135.0 { "#fff" } else { "#111" }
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
