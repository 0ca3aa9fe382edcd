//! The events by date, and the lesser findings, which stand beside the timeline.

use blockshift::analyze::Analysis;
use blockshift::{Detector, Outcome};
use maud::{Markup, html};

use super::change::Turn;
use super::clock;
use super::provenance::Provenance;
use crate::analyze::{node_events, remarks, summary};
use crate::detect::left_out;
use crate::words::{percent, shortened};

/// So many fit on the first screen. Those that the terminal's summary tells are always among them.
const MOST_ROWS: usize = 10;

pub fn overview(outcome: &Outcome<Detector, Analysis>, turns: &[Turn]) -> Markup {
    let (analysis, provenance) = (&outcome.findings, Provenance::new(outcome));
    let (told, mut rows) = (summary::select(analysis).0, Vec::from_iter(turns));
    let is_told = |turn: &Turn| told.iter().any(|event| event.number == turn.event.number);
    rows.sort_by_key(|turn| (!is_told(turn), !turn.event.point.proven));
    let mut smaller = rows.split_off(rows.len().min(MOST_ROWS.max(told.len())));
    for turns in [&mut rows, &mut smaller] {
        turns.sort_by_key(|turn| turn.event.point.turn.index);
    }
    let mut findings = Vec::from_iter(clock::advice(outcome));
    findings.extend(node_events::lines(analysis, &outcome.series));
    findings.extend(left_out(
        &analysis.outliers,
        &analysis.overview,
        &outcome.settings.options,
        &analysis.detection.times,
    ));
    findings.extend(remarks::remarks(outcome));
    let date =
        |turn: &Turn| html! { a href={ "#" (turn.target()) } { (shortened(&turn.event.point.time, 60)) } };
    html! {
        @if !rows.is_empty() {
            h3 { "What happened" }
            table.events {
                thead { tr { th { span.unseen { "rank by size" } } th { "when" } th { "size" } th { "what happened" } } }
                tbody {
                    @for turn in rows {
                        tr.largest[turn.event.number == 1].unproven[!turn.event.point.proven] {
                            td { (turn.badge()) }
                            td {
                                (date(turn))
                                @if let Some(reading) = clock::reading(outcome, &turn.event.point.time) { small { (reading) } }
                                small { (turn.event.proof()) }
                            }
                            td { (percent(turn.event.point.turn.size)) @if turn.event.number == 1 { small { "largest" } } }
                            td { (shortened(&turn.event.brief(), 400)) }
                        }
                    }
                }
            }
        }
        @for (is_proven, what) in [(true, "Smaller changes"), (false, "Other turns, not proven")] {
            @let own = Vec::from_iter(smaller.iter().filter(|turn| turn.event.point.proven == is_proven));
            @if !own.is_empty() {
                p.note {
                    (what) ": "
                    @for (place, turn) in own.iter().take(2 * MOST_ROWS).enumerate() { @if place > 0 { ", " } (date(turn)) }
                    @if own.len() > 2 * MOST_ROWS { " and " a href="#turning-points" { (own.len() - 2 * MOST_ROWS) " more" } }
                    "."
                }
            }
        }
        @if !findings.is_empty() { ul.findings { @for finding in &findings { li { (provenance.prose(finding)) } } } }
    }
}
