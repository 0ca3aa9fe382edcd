//! What stands around a heat map: strips of communities, labels and the titles of the axes.

use maud::{Markup, html};

use super::HeatMap;
use crate::figure::axis::Scale;
use crate::figure::colour::{FAINT, INK, MUTED};
use crate::figure::text::{self, Anchor, LINE, px};
use crate::figure::{Canvas, rectangle};

const LONGEST_SIDE: f64 = 440.0;
const SHORTEST_SIDE: f64 = 190.0;
const WIDEST_CELL: f64 = 60.0;
const STRIP: f64 = 7.0;
const SMALLEST_TYPE: f64 = 7.0;
/// The height of a line of type, as a multiple of its size.
const LEADING: f64 = 1.15;
const WIDEST_NAME: f64 = 110.0;
const WIDEST_GROUP: f64 = 60.0;
const WIDEST_TICK: f64 = 130.0;

/// How a heat map's rows and columns are labelled, and the room that leaves it.
pub struct Labelling {
    pub left: f64,
    pub side: f64,
    /// The room between the map and its colour key.
    pub below: f64,
    style: Style,
}

#[derive(Clone, Copy)]
enum Style {
    /// Labels at intervals.
    Ticks,
    /// Every name, in type of this size; under the columns, upright if need be.
    Names { size: f64, is_upright: bool },
    /// The number of each community beside its strip.
    Communities,
}

impl HeatMap {
    pub(super) fn strip(&self) -> f64 {
        if self.communities.is_empty() { 0.0 } else { STRIP + 2.0 }
    }

    pub(super) fn labelling(&self, canvas: Canvas) -> Labelling {
        let [beside, under] = self.axes.each_ref().map(|title| if title.is_empty() { 0.0 } else { LINE });
        let count = self.values.first().map_or(0, Vec::len) as f64;
        let fit = |style: Style, label_width: f64, label_height: f64| {
            let left = beside + self.strip() + (label_width + 8.0).max(22.0);
            let side =
                (WIDEST_CELL * count).clamp(SHORTEST_SIDE, LONGEST_SIDE).min(canvas.width - left - 12.0);
            Labelling { left, side, below: 14.0 + label_height + under, style }
        };
        let widest = self.rows.iter().map(|label| text::width(label)).fold(0.0, f64::max);
        if !self.has_names {
            return fit(Style::Ticks, widest.min(WIDEST_TICK), LINE);
        }
        let named = |size: f64| {
            let width = widest.min(WIDEST_NAME) * size / text::SIZE;
            let pitch = fit(Style::Ticks, width, 0.0).side / count;
            let is_upright = width + 3.0 > pitch;
            let height = if is_upright { width + 4.0 } else { LINE };
            (LEADING * size <= pitch).then(|| fit(Style::Names { size, is_upright }, width, height))
        };
        let sizes = (SMALLEST_TYPE as u8..=text::SIZE as u8).rev().map(f64::from);
        let groups = self.runs().filter_map(|(id, _)| Some(text::width(&self.colours.name(id?))));
        let widest_group = groups.fold(21.0, f64::max).min(WIDEST_GROUP);
        sizes.into_iter().find_map(named).unwrap_or_else(|| fit(Style::Communities, widest_group, 0.0))
    }

    /// Each run of rows in one community, and its ends.
    fn runs(&self) -> impl Iterator<Item = (Option<u32>, [f64; 2])> {
        let mut end = -0.5;
        self.communities.chunk_by(PartialEq::eq).map(move |run| {
            end += run.len() as f64;
            (run[0], [end - run.len() as f64, end])
        })
    }

    pub(super) fn margins(&self, x: &Scale, y: &Scale) -> Markup {
        let ([left, right], [top, bottom]) = (x.pixels, y.pixels);
        html! {
            @for (community, ends) in self.runs() {
                @let fill = community.map_or(FAINT, |id| self.colours.of(id));
                @let tip = community.map_or("Absent".to_owned(), |id| format!("Community {}", self.colours.name(id)));
                (rectangle(ends.map(|end| x.at(end)), [top - 2.0 - STRIP, top - 2.0], fill, None))
                (rectangle([left - 2.0 - STRIP, left - 2.0], ends.map(|end| y.at(end)), fill, Some(&tip)))
            }
            g stroke=(FAINT) { (rectangle([left, right], [top, bottom], "none", None)) }
        }
    }

    pub(super) fn axis_labels(&self, labelling: &Labelling, x: &Scale, y: &Scale, canvas: Canvas) -> Markup {
        let ([left, right], [top, bottom]) = (x.pixels, y.pixels);
        let beside =
            |at: f64, label: &str| text::label([left - self.strip() - 6.0, at], Anchor::End, MUTED, label);
        let [rows, columns] = [(0, bottom - top + LINE), (1, right - left)]
            .map(|(axis, room)| text::fitted(&self.axes[axis], room));
        html! {
            @match labelling.style {
                Style::Ticks => {
                    @for tick in y.ticks(if self.rows.len() <= 16 { text::SIZE + 1.0 } else { 30.0 }) { (beside(tick.at, &tick.label)) }
                    (x.ruler(bottom, [0.0, canvas.width]))
                }
                Style::Names { size, is_upright } => g font-size=(size) {
                    // A label is centred for type of the usual size.
                    @let lift = 0.35 * (text::SIZE - size);
                    @for (place, name) in self.rows.iter().enumerate() {
                        @let (name, across) = (text::fitted(name, WIDEST_NAME), x.at(place as f64));
                        (beside(y.at(place as f64) - lift, &name))
                        @if is_upright {
                            g transform={ "translate(" (px(across)) " " (px(bottom + 5.0)) ") rotate(-90)" } {
                                (text::label([0.0, -lift], Anchor::End, MUTED, &name))
                            }
                        } @else { (text::label([across, bottom + 12.0], Anchor::Middle, MUTED, &name)) }
                    }
                },
                Style::Communities => @for (community, ends) in self.runs() {
                    @let [from, to] = ends.map(|end| y.at(end));
                    @if let Some(id) = community.filter(|_| to - from >= text::SIZE) { (beside((from + to) / 2.0, &text::fitted(&self.colours.name(id), WIDEST_GROUP))) }
                },
            }
            @if !rows.is_empty() { (text::upright([9.0, (top + bottom) / 2.0], &rows)) }
            @if !columns.is_empty() {
                (text::label([(left + right) / 2.0, bottom + labelling.below - LINE], Anchor::Middle, INK, &columns))
            }
        }
    }
}
