//! Options that a message names. The library writes them in backticks, as `min_segment` or
//! `permutations=99`, and each front end spells them as its users type them.

use std::sync::LazyLock;

use clap::{Arg, Command, CommandFactory};

use crate::Cli;

static COMMAND: LazyLock<Command> = LazyLock::new(Cli::command);

/// An option that a message names, perhaps with a value.
#[derive(Debug, Clone, Copy)]
pub struct Mention<'a> {
    /// Its definition.
    pub option: &'a Arg,
    /// What follows the first `=`.
    pub value: Option<&'a str>,
}

impl<'a> Mention<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let options = COMMAND.get_subcommands().flat_map(Command::get_arguments);
        let option =
            options.filter(|option| !option.is_positional()).find(|option| option.get_id() == name)?;
        Some(Self { option, value })
    }

    fn flag(self) -> String {
        let flag = match self.option.get_long() {
            Some(long) => format!("--{long}"),
            None => format!("-{}", self.option.get_id()),
        };
        let needs_quotes = |value: &str| !value.starts_with('"') && value.contains([' ', '*', '{', ';', '|']);
        match self.value.filter(|_| self.option.get_action().takes_values()) {
            None => flag,
            Some(value) if needs_quotes(value) => format!("{flag} \"{value}\""),
            Some(value) if value.starts_with('-') => format!("{flag}={value}"),
            Some(value) => format!("{flag} {value}"),
        }
    }
}

/// The message with each option that it names as `spell` writes it. Other words in backticks, and users'
/// text in double quotes, stay as they are.
pub fn respell(message: &str, spell: impl Fn(Mention<'_>) -> String) -> String {
    let (mut spelled, mut rest) = (String::new(), message);
    while let Some(start) = rest.find(['`', '"']) {
        spelled += &rest[..start];
        rest = &rest[start..];
        let (span, after) = rest.split_at(delimited_length(rest));
        let inside = span.strip_prefix('`').and_then(|span| span.strip_suffix('`'));
        spelled += &inside.and_then(Mention::parse).map_or_else(|| span.to_owned(), &spell);
        rest = after;
    }
    spelled + rest
}

/// The message as the command line's users read it.
pub fn with_flags(message: &str) -> String {
    respell(message, |mention| mention.flag())
}

/// The length from the opening mark to the closing one, or 1 if none closes it on this line.
fn delimited_length(text: &str) -> usize {
    let mark = text.as_bytes()[0];
    let mut bytes = text.bytes().enumerate().skip(1).take_while(|&(_, byte)| byte != b'\n');
    while let Some((place, byte)) = bytes.next() {
        if byte == mark {
            return place + 1;
        } else if byte == b'\\' && mark == b'"' {
            bytes.next();
        }
    }
    1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_become_flags() {
        for (message, expected) in [
            ("raise `min_segment`, or lower `k`", "raise --min-segment, or lower -k"),
            ("`permutations=99` or `k=3`", "--permutations 99 or -k 3"),
            ("say `columns=time=…`", "say --columns time=…"),
            ("add `samples` or `binary=true`", "add --samples or --binary"),
            ("`from=-3`, `from=2024-01-01 10:00`", "--from=-3, --from \"2024-01-01 10:00\""),
            ("`pattern=\"{id}.tsv\"`", "--pattern \"{id}.tsv\""),
            ("a 5\" disk\nhint: add `samples`, \"x\"", "a 5\" disk\nhint: add --samples, \"x\""),
        ] {
            assert_eq!(with_flags(message), expected);
        }
    }

    #[test]
    fn other_text_is_left_alone() {
        for message in ["run `blockshift inspect`", r#"the node "a \" `seed`""#, "it`s `paths", "``", "é`"] {
            assert_eq!(with_flags(message), message);
        }
    }
}
