//! What the sections of a page are made of.

use maud::{Markup, html};

use crate::figure::{Canvas, Colours, Drawing, Grid};
use crate::words::{counted, shortened};

/// The widths at which panels are drawn. A wide one is drawn again for a phone, so that its text stays legible.
const WIDE: f64 = 960.0;
const PHONE: f64 = 370.0;
const ONE_OF_TWO: f64 = 420.0;
const ONE_OF_MANY: f64 = 320.0;
const BYTES_OF_NAMES: usize = 2500;
const LONGEST_NAME: usize = 80;

pub enum Part<'a> {
    Figure(Figure<'a>),
    Text(Markup),
    /// Parts that open on a click.
    Fold {
        id: String,
        summary: Markup,
        open: bool,
        parts: Vec<Part<'a>>,
    },
}

impl<'a> From<Figure<'a>> for Part<'a> {
    fn from(figure: Figure<'a>) -> Self {
        Self::Figure(figure)
    }
}

impl From<Markup> for Part<'_> {
    fn from(markup: Markup) -> Self {
        Self::Text(markup)
    }
}

impl<'a> Part<'a> {
    pub fn figures(&self) -> Vec<&Figure<'a>> {
        match self {
            Self::Figure(figure) => vec![figure],
            Self::Text(_) => Vec::new(),
            Self::Fold { parts, .. } => parts.iter().flat_map(Self::figures).collect(),
        }
    }
}

/// Parts that take more than the `room` that is left give way to a note.
pub fn markup(parts: &[Part], room: &mut usize) -> Markup {
    let mut draw = |part: &Part| {
        let (whole, file) = match part {
            Part::Figure(figure) => (figure.markup(), format!("{}.svg", figure.name)),
            Part::Text(text) => (html! { div { (text) } }, "result.json".to_owned()),
            Part::Fold { id, summary, open, parts } => {
                return html! { details id=(id) open[*open] { summary { (summary) } (markup(parts, room)) } };
            }
        };
        match room.checked_sub(whole.0.len()) {
            Some(left) => *room = left,
            None => {
                return html! { p.note { "The page has no room for more here; see " (file) " in the output folder." } };
            }
        }
        whole
    };
    html! { div.parts { @for part in parts { (draw(part)) } } }
}

/// Panels that make one SVG file, and rearrange themselves on the page.
pub struct Figure<'a> {
    name: String,
    title: String,
    caption: String,
    panels: Grid<'a>,
    is_wide: bool,
    width: Option<f64>,
}

impl<'a> Figure<'a> {
    /// Panels as wide as the page, one above the other.
    pub fn wide(name: impl Into<String>, panels: impl IntoIterator<Item = impl Drawing + 'a>) -> Self {
        Self { is_wide: true, ..Self::of(name, Grid::new(1, panels)) }
    }

    /// Panels side by side.
    pub fn small(name: impl Into<String>, panels: impl IntoIterator<Item = impl Drawing + 'a>) -> Self {
        Self::of(name, Grid::new(3, panels))
    }

    fn of(name: impl Into<String>, panels: Grid<'a>) -> Self {
        Self {
            name: name.into(),
            title: String::new(),
            caption: String::new(),
            panels,
            is_wide: false,
            width: None,
        }
    }

    /// Adds a panel of another type.
    pub fn and(self, panel: impl Drawing + 'a) -> Self {
        Self { panels: self.panels.and(panel), ..self }
    }

    /// Draws each panel so many pixels wide.
    pub fn at_width(self, width: f64) -> Self {
        Self { width: Some(width), ..self }
    }

    pub fn captioned(self, title: impl Into<String>, caption: impl Into<String>) -> Self {
        Self { title: title.into(), caption: caption.into(), ..self }
    }

    pub fn file(&self) -> (&str, String) {
        (&self.name, self.panels.svg(self.panel_width() * self.panels.columns() as f64))
    }

    fn panel_width(&self) -> f64 {
        self.width.unwrap_or(match self.panels.columns() {
            _ if self.is_wide => WIDE,
            ..=2 => ONE_OF_TWO,
            _ => ONE_OF_MANY,
        })
    }

    fn markup(&self) -> Markup {
        let panels = |class: &str, width: f64| {
            let canvas = Canvas { width, interactive: true };
            html! {
                div class=(class) role="group" aria-label=(self.title) data-columns=(self.panels.columns()) {
                    @for panel in &self.panels.cells { (panel.draw(canvas).framed(canvas)) }
                }
            }
        };
        let is_half = !self.is_wide && self.panels.columns() == 1;
        html! {
            figure.half[is_half] data-name=(self.name) {
                h3 { (self.title) span.tools {} }
                @if self.is_wide { (panels("wide", self.panel_width())) (panels("phone", PHONE)) }
                @else { (panels("panels", self.panel_width())) }
                figcaption { (self.caption) }
            }
        }
    }
}

/// As many node names as fit a few lines, under a heading. Nothing if there are none.
pub fn names<'a>(heading: &Markup, names: impl IntoIterator<Item = &'a str>) -> Markup {
    let (names, mut bytes) = (Vec::from_iter(names), 0);
    let items = names.iter().map(|name| html! { li.node { (shortened(name, LONGEST_NAME)) } });
    let fits = |item: &Markup| {
        bytes += item.0.len();
        bytes <= BYTES_OF_NAMES
    };
    let shown: Vec<Markup> = items.take_while(fits).collect();
    html! {
        @if !names.is_empty() {
            div.group {
                h4 { (heading) small { (counted(names.len(), "node", "nodes")) } }
                ul.names {
                    @for item in &shown { (item) }
                    @if names.len() > shown.len() {
                        li.more { "and " (counted(names.len() - shown.len(), "more", "more")) }
                    }
                }
            }
        }
    }
}

/// A community's name with its colour.
pub fn community(id: u32, colours: &Colours) -> Markup {
    html! { i.swatch style={ "background:" (colours.of(id)) } {} "Community " (colours.name(id)) }
}

/// A bar that is filled to a share of its length.
pub fn meter(share: f64) -> Markup {
    html! { span.meter { i style={ "width:" ((100.0 * share).round().max(0.0)) "%" } {} } }
}
