//! A result as one self-contained web page.

mod analyze;
mod change;
mod clock;
mod communities;
mod compare;
mod contrast;
mod curves;
mod detect;
mod development;
mod drawing;
mod events;
mod files;
mod glossary;
mod inspect;
mod lookup;
mod measured;
mod methods;
mod mfm;
mod network;
mod node_events;
mod outliers;
mod parts;
mod periods;
mod provenance;
mod tables;
mod timeline;
mod trend;

use blockshift::Outcome;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;

use crate::{Table, describe_input};
use methods::Methods;
use parts::{Figure, Part};
use provenance::Provenance;

/// The browser itself refuses to fetch anything.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

const SCRIPT: &str = concat!(
    include_str!("../assets/page.js"),
    include_str!("../assets/tips.js"),
    include_str!("../assets/save.js"),
    include_str!("../assets/zoom.js"),
    include_str!("../assets/enlarge.js"),
    include_str!("../assets/tables.js"),
    include_str!("../assets/lookup.js"),
);

/// The room for the sections. With the rest, a page stays under the 5 MB that mail surely carries.
const MOST_BYTES: usize = 4_800_000;
const LONG_HEADLINE: usize = 60;

/// A result that can be shown and saved.
pub trait Report: Serialize + Illustrated {
    /// A few plain sentences and a table, safe to print to a terminal. The first line gives the size of the
    /// input, and the rest of the first paragraph the findings.
    fn text(&self) -> String;

    /// The tables that are saved as CSV, the main one first.
    fn tables(&self) -> Vec<Table>;
}

/// A result that has a page.
pub trait Illustrated {
    /// The findings, the figures and the methods. Nothing is drawn until it is asked for.
    fn page(&self) -> Page<'_>;
}

/// The page of a result, and its figures.
pub struct Page<'a> {
    command: &'static str,
    source: String,
    input: Option<String>,
    /// The first is the headline.
    findings: Vec<Markup>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    title: &'static str,
    parts: Vec<Part<'a>>,
}

impl<'a> Section<'a> {
    fn new(title: &'static str, parts: impl IntoIterator<Item = impl Into<Part<'a>>>) -> Self {
        Self { title, parts: parts.into_iter().map(Into::into).collect() }
    }

    fn id(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }
}

impl<'a> Page<'a> {
    /// Every page ends with what was read and how it was analysed. Empty sections are left out.
    fn new<O: Serialize + Default, F>(
        command: &'static str,
        outcome: &Outcome<O, F>,
        findings: Vec<String>,
        sections: impl IntoIterator<Item = Section<'a>>,
        methods: &Methods,
    ) -> Self
    where
        Outcome<O, F>: Report,
    {
        let provenance = Provenance::new(outcome);
        let closing = [
            Section::new("Input", [provenance.account()]),
            Section::new("Methods", [methods.markup(outcome), provenance.command(command)]),
            Section::new("Tables", [files::listing(&outcome.tables())]),
        ];
        let input = describe_input(&outcome.input);
        Self {
            command,
            source: provenance.source(),
            input: findings.first().is_none_or(|headline| !input.starts_with(headline)).then_some(input),
            findings: findings.iter().map(|finding| provenance.prose(finding)).collect(),
            sections: sections
                .into_iter()
                .chain(closing)
                .filter(|section| !section.parts.is_empty())
                .collect(),
        }
    }

    /// The whole document. It needs no other file and no network.
    pub fn html(&self) -> String {
        let header = self.header();
        let sections = self.sections();
        let terms = glossary::of(self.command, &[&header, &sections]);
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    link rel="icon" href="data:,";
                    title { (self.source) " · blockshift " (self.command) }
                    style { (PreEscaped(include_str!("../assets/page.css"))) }
                }
                body {
                    (header)
                    nav {
                        @for section in &self.sections { a href={ "#" (section.id()) } { (section.title) } }
                        a href="#terms" { "Terms" }
                    }
                    main { (sections) section #terms { h2 { "Terms" } (terms) } }
                    script { (PreEscaped(SCRIPT)) }
                }
            }
        };
        document.into_string()
    }

    /// Each figure's name, and its SVG file.
    pub fn figures(&self) -> impl Iterator<Item = (&str, String)> {
        let parts = self.sections.iter().flat_map(|section| &section.parts);
        parts.flat_map(Part::figures).map(Figure::file)
    }

    /// Sections with folds come last to be drawn, and take the room that the others leave.
    fn sections(&self) -> Markup {
        let mut order: Vec<(usize, &Section)> = self.sections.iter().enumerate().collect();
        order.sort_by_key(|(_, section)| section.parts.iter().any(|part| matches!(part, Part::Fold { .. })));
        let (mut drawn, mut room) = (vec![html! {}; order.len()], MOST_BYTES);
        for (place, section) in order {
            let parts = parts::markup(&section.parts, &mut room);
            drawn[place] = html! { section id=(section.id()) { h2 { (section.title) } (parts) } };
        }
        html! { @for section in drawn { (section) } }
    }

    fn header(&self) -> Markup {
        html! {
            header {
                p.brand { b { "blockshift" } " " (self.command) span { (self.source) } }
                @if let [headline, rest @ ..] = &self.findings[..] {
                    h1.long[headline.0.len() > LONG_HEADLINE] { (headline) }
                    @if let Some(input) = &self.input { p.input { (input) } }
                    @if !rest.is_empty() { ul.findings { @for finding in rest { li { (finding) } } } }
                }
            }
        }
    }
}

/// The sentences that the terminal shows between the size of the input and the first table.
fn opening(report: &impl Report) -> Vec<String> {
    report.text().lines().skip(1).take_while(|line| !line.is_empty()).map(str::to_owned).collect()
}
