//! What was read, and the command that gives the same result again.

use std::path::Path;

use blockshift::Outcome;
use blockshift::input::Summary;
use maud::{Markup, html};
use serde::Serialize;
use serde_json::Value;

use crate::figure::shortened;
use crate::inspect::{self, tidying};
use crate::words::{counted, printable};

const PATHS_SHOWN: usize = 3;

/// A short name for the input.
pub fn source(input: &Summary) -> String {
    let name = |path: &str| Path::new(path).file_name().map(|name| shortened(&name.to_string_lossy(), 60));
    match &input.paths[..] {
        [] => "data in memory".to_owned(),
        [path] => name(path).unwrap_or_else(|| printable(path)),
        paths => counted(paths.len(), "file", "files"),
    }
}

pub fn account(input: &Summary) -> Markup {
    let account = &input.account;
    let more = if input.paths.len() > PATHS_SHOWN { ", …" } else { "" };
    let rows = [
        ("Read from", input.paths[..input.paths.len().min(PATHS_SHOWN)].join(", ") + more),
        ("Format", account.format.clone()),
        ("Size", inspect::size(input)),
        ("Columns", account.columns.clone().unwrap_or_default()),
        ("Bin", account.bin.map(|bin| bin.to_string()).unwrap_or_default()),
        ("Merged or dropped", tidying(input).unwrap_or_default()),
    ];
    let rows = rows.iter().filter(|row| !row.1.is_empty());
    html! {
        dl {
            @for (term, value) in rows { dt { (term) } dd { (printable(value)) } }
            @if !account.notes.is_empty() {
                dt { "Guesses and notes" }
                dd { @for note in &account.notes { p { (shortened(note, 1000)) } } }
            }
        }
    }
}

/// Built from the settings, so that a result from Python has one too.
pub fn command<O: Serialize + Default, F>(name: &str, outcome: &Outcome<O, F>) -> Markup {
    let Outcome { input, settings, .. } = outcome;
    let mut words = vec!["blockshift".to_owned(), name.to_owned()];
    words.extend(input.paths.iter().map(|path| quoted(path)));
    words.extend(input.paths.is_empty().then(|| "INPUT".to_owned()));
    words.extend(flags(&input.options).into_iter().chain(flags(&settings.options)));
    words.push(format!("--seed {}", settings.seed));
    html! {
        h3 { "To run it again" }
        p.command { code { @for word in &words { span { (printable(word)) } " " } } }
    }
}

/// The options that differ from their defaults. A field has the name of its flag.
fn flags<O: Serialize + Default>(options: &O) -> Vec<String> {
    // Through text, since a direct conversion would show an f32 of 0.1 as 0.10000000149.
    let fields =
        |options: &O| serde_json::to_string(options).and_then(|text| serde_json::from_str(&text)).ok();
    let (Some(Value::Object(given)), Some(usual)) = (fields(options), fields(&O::default())) else {
        return Vec::new();
    };
    let flag = |(name, value): (&String, &Value)| {
        let flag = format!("{}{}", if name.len() == 1 { "-" } else { "--" }, name.replace('_', "-"));
        match spelled(value) {
            _ if value.is_boolean() => flag,
            text if text.starts_with('-') => format!("{flag}={}", quoted(&text)),
            text => format!("{flag} {}", quoted(&text)),
        }
    };
    given.iter().filter(|(name, value)| usual.get(name) != Some(value)).map(flag).collect()
}

fn spelled(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(spelled).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// One word for a POSIX shell.
fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-+=.,:/@%".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
