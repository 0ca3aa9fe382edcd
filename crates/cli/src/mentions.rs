//! The options that a message names, as flags.

use std::sync::LazyLock;

use blockshift_frontend::respell;
use clap::{Command, CommandFactory};

use crate::Cli;

static COMMAND: LazyLock<Command> = LazyLock::new(Cli::command);

/// The message as the command line's users read it.
pub fn with_flags(message: &str) -> String {
    respell(message, flag)
}

fn flag(name: &str, value: Option<&str>) -> Option<String> {
    let options = COMMAND.get_subcommands().flat_map(Command::get_arguments);
    let option = options.filter(|option| !option.is_positional()).find(|option| option.get_id() == name)?;
    let flag = option.get_long().map_or_else(|| format!("-{name}"), |long| format!("--{long}"));
    let needs_quotes = |value: &str| !value.starts_with('"') && value.contains([' ', '*', '{', ';', '|']);
    Some(match value.filter(|_| option.get_action().takes_values()) {
        None => flag,
        Some(value) if needs_quotes(value) => format!("{flag} \"{value}\""),
        Some(value) if value.starts_with('-') => format!("{flag}={value}"),
        Some(value) => format!("{flag} {value}"),
    })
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
