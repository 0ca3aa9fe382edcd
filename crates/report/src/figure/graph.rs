//! A network as nodes and links.

mod layout;

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::colour::{BLUE, BROWN, Colours, GREY, INK};
use super::text::{self, Anchor, px};
use super::{Canvas, Drawing, Picture, Style, legend};
use crate::words::shortened;
pub use layout::positions;

const MARGIN: f64 = 12.0;
/// The height of the plot, as a share of its width.
const ASPECT: f64 = 0.86;
const WIDEST_NAME: f64 = 120.0;
/// So many changed nodes are named, or all the nodes of a network that is no larger than twice that.
const MOST_NAMES: usize = 16;
const NAME_HEIGHT: f64 = 14.0;
/// How far a directed tie bends, as a share of its length.
const BEND: f64 = 0.15;

pub struct Vertex {
    pub name: String,
    /// Within the unit square.
    pub at: [f64; 2],
    pub community: Option<u32>,
    /// Its weight as a share of the heaviest node's. A node without a tie has none, and is hollow.
    pub size: Option<f64>,
    /// Changed nodes are ringed. They are named in this order, as far as there is room.
    pub rank: Option<usize>,
}

/// What becomes of a tie between before and after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Kept,
    Lost,
    Gained,
}

pub struct Tie {
    pub ends: [usize; 2],
    pub fate: Fate,
    /// Its weight as a share of a heavy tie's.
    pub size: f64,
}

pub struct Graph {
    pub title: String,
    pub vertices: Vec<Vertex>,
    pub ties: Vec<Tie>,
    pub is_directed: bool,
    pub colours: Colours,
    /// The legend's words for the ties that are in colour.
    pub change: (Fate, String),
}

impl Fate {
    fn colour(self) -> &'static str {
        [GREY, BROWN, BLUE][self as usize]
    }
}

impl Graph {
    fn radius(&self, vertex: &Vertex) -> f64 {
        (70.0 / (self.vertices.len() as f64).sqrt()).clamp(4.5, 9.0)
            * (0.45 + 0.55 * vertex.size.unwrap_or(0.0).sqrt())
    }

    /// One path for all ties that look alike. Those of changed nodes are stronger, and lie on top.
    fn links(&self, places: &[[f64; 2]]) -> Markup {
        let mut paths = BTreeMap::<(Fate, bool, u8), String>::new();
        for &Tie { ends, fate, size } in &self.ties {
            let [[x1, y1], [x2, y2]] = ends.map(|end| places[end].map(f64::round));
            let is_strong = fate != Fate::Kept && ends.iter().any(|&end| self.vertices[end].rank.is_some());
            let bend =
                [(x1 + x2) / 2.0 + BEND * (y2 - y1), (y1 + y2) / 2.0 - BEND * (x2 - x1)].map(f64::round);
            let way = if self.is_directed { format!("Q{} {} ", bend[0], bend[1]) } else { "L".to_owned() };
            let width = (2.0 * size.min(1.0).sqrt()).round() as u8;
            *paths.entry((fate, is_strong, width)).or_default() += &format!("M{x1} {y1}{way}{x2} {y2}");
        }
        html! {
            @for ((fate, is_strong, width), path) in paths {
                path d=(path) fill="none" stroke=(fate.colour()) stroke-width=(0.5 + 0.5 * f64::from(width))
                    stroke-opacity=(if is_strong { 0.85 } else { 0.4 }) {}
            }
        }
    }

    fn dot(&self, vertex: &Vertex, [x, y]: [f64; 2], canvas: Canvas) -> Markup {
        let community = vertex.community.filter(|_| vertex.size.is_some());
        let fill =
            community.map_or(if vertex.size.is_some() { GREY } else { "none" }, |id| self.colours.of(id));
        let rim = if vertex.size.is_none() { Some(GREY) } else { vertex.rank.map(|_| INK) };
        let about = community.map(|id| format!("\nCommunity {}", self.colours.name(id)));
        html! {
            circle.node[canvas.interactive] cx=(px(x)) cy=(px(y)) r=(px(self.radius(vertex))) fill=(fill) stroke=[rim] {
                (text::tip(&(shortened(&vertex.name, 80) + &about.unwrap_or_default())))
            }
        }
    }

    /// Each name takes the first side of its node where it covers no other name, and no named node.
    fn names(&self, places: &[[f64; 2]], bounds: [[f64; 2]; 2]) -> Markup {
        let mut named = Vec::from_iter(self.vertices.iter().zip(places));
        named.sort_by_key(|(own, _)| own.rank.unwrap_or(usize::MAX));
        if named.len() > 2 * MOST_NAMES {
            named.truncate(named.partition_point(|(own, _)| own.rank.is_some()).min(MOST_NAMES));
        }
        let around =
            |at: [f64; 2], half: [f64; 2]| [0, 1].map(|axis| [at[axis] - half[axis], at[axis] + half[axis]]);
        let mut taken = Vec::from_iter(named.iter().map(|(_, at)| around(**at, [2.0; 2])));
        let label = |(vertex, [x, y]): (&Vertex, &[f64; 2])| {
            let name = text::fitted(&vertex.name, WIDEST_NAME);
            let half = [text::width(&name) / 2.0 + 1.0, NAME_HEIGHT / 2.0];
            let [across, down] = half.map(|half| half + self.radius(vertex) + 1.0);
            let is_free = |at: &[f64; 2]| {
                let own = around(*at, half);
                let meets = |other: &[[f64; 2]; 2]| {
                    (0..2).all(|axis| own[axis][0] < other[axis][1] && other[axis][0] < own[axis][1])
                };
                (0..2).all(|axis| bounds[axis][0] <= own[axis][0] && own[axis][1] <= bounds[axis][1])
                    && !taken.iter().any(meets)
            };
            let at = [[x + across, *y], [x - across, *y], [*x, y - down], [*x, y + down]]
                .into_iter()
                .find(is_free)?;
            taken.push(around(at, half));
            Some(html! {
                rect.halo x=(px(at[0] - half[0])) y=(px(at[1] - half[1])) width=(px(2.0 * half[0])) height=(NAME_HEIGHT) rx="3"
                    fill="#fff" fill-opacity="0.75" {}
                (text::label(at, Anchor::Middle, INK, &name))
            })
        };
        html! { g pointer-events="none" { @for name in named.into_iter().filter_map(label) { (name) } } }
    }

    fn legend(&self, across: [f64; 2], top: f64) -> (Markup, f64) {
        let any = |is: fn(&Vertex) -> bool| self.vertices.iter().any(is);
        let kept = if self.is_directed { "Tie, bending clockwise from its source" } else { "Tie" };
        let marks = [
            Some(legend::entry(kept, Style::Line, GREY)),
            Some(legend::entry(&self.change.1, Style::Line, self.change.0.colour())),
            any(|own| own.rank.and(own.size).is_some())
                .then(|| legend::entry("Ringed nodes changed", Style::Rings, INK)),
            any(|own| own.size.is_none()).then(|| legend::entry("No tie", Style::Rings, GREY)),
        ];
        let members = self.vertices.iter().map(|own| own.community.filter(|_| own.size.is_some()));
        let (marks, height) = legend::draw(marks.iter().flatten(), across, top);
        let (communities, more) =
            legend::draw(&legend::communities(members, &self.colours, Style::Dots), across, top + height);
        (html! { (marks) (communities) }, height + more)
    }
}

impl Drawing for Graph {
    fn draw(&self, canvas: Canvas) -> Picture {
        let (title, top) = text::heading(&self.title, 0.0, canvas.width);
        let bounds = [[0.0, canvas.width], [top, top + ASPECT * canvas.width]];
        let place = |vertex: &Vertex| {
            [0, 1].map(|axis| {
                bounds[axis][0]
                    + MARGIN
                    + vertex.at[axis] * (bounds[axis][1] - bounds[axis][0] - 2.0 * MARGIN)
            })
        };
        let places = Vec::from_iter(self.vertices.iter().map(place));
        let mut dots = Vec::from_iter(self.vertices.iter().zip(&places));
        dots.sort_by_key(|(vertex, _)| vertex.rank.is_some());
        let (legend, legend_height) = self.legend(bounds[0], bounds[1][1] + 4.0);
        let body = html! {
            (title) (self.links(&places))
            g stroke-width="1.4" { @for (vertex, at) in dots { (self.dot(vertex, *at, canvas)) } }
            (self.names(&places, bounds)) (legend)
        };
        Picture { height: bounds[1][1] + 6.0 + legend_height, body }
    }
}
