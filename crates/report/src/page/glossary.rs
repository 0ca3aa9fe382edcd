//! What the page's words mean.

use maud::{Markup, html};

/// A line for each term, with its meaning after a colon. One that means something else on the page of a command has
/// an earlier line for that, as in "Size (communities)".
const TERMS: &str = include_str!("../../assets/terms.txt");

/// The terms that these parts of a `command`'s page use.
pub fn of(command: &str, parts: &[&Markup]) -> Markup {
    let texts =
        parts.iter().flat_map(|part| part.0.split('<')).filter_map(|tag| Some(tag.split_once('>')?.1));
    let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '-'));
    let text: String = words.filter(|word| !word.is_empty()).flat_map(|word| [" ", word]).collect();
    let text = text.to_lowercase() + " ";
    let own = format!(" ({command})");
    let terms = TERMS.lines().filter_map(|line| line.split_once(": "));
    let mut terms = Vec::from_iter(terms.map(|(term, meaning)| (term.trim_end_matches(&own), meaning)));
    terms.dedup_by_key(|(term, _)| *term);
    let is_used = |term: &str| {
        let term = term.to_lowercase();
        let plural = term.strip_suffix('y').map_or(format!("{term}s"), |stem| format!("{stem}ies"));
        [term, plural].iter().any(|form| text.contains(&format!(" {form} ")))
    };
    html! {
        dl { @for (term, meaning) in terms.into_iter().filter(|(term, _)| is_used(term)) { dt { (term) } dd { (meaning) } } }
    }
}
