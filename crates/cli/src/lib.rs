#![doc = include_str!("../README.md")]

mod commands;
mod help;
mod mentions;
mod output;
mod progress;
mod shared;
mod source;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};

const BAD_INPUT: u8 = 1;

/// Finds when a sequence of networks changed, what kind of change it was, who changed, and how sure one
/// can be.
#[derive(Parser)]
#[command(name = "blockshift", bin_name = "blockshift", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command line, whose first word is the program's name, and gives the exit status: 0 when done,
/// 1 for bad input, 2 for bad usage and 3 for an alarm.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let command =
        if args.iter().any(|arg| arg == "-h") { help::brief(Cli::command()) } else { Cli::command() };
    let cli = match command.try_get_matches_from(args).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(usage) => {
            // Nothing more can be said if the terminal is gone.
            let _ = usage.print();
            return usage.exit_code() as u8;
        }
    };
    match cli.command.run() {
        Ok(status) => status,
        Err(error) => {
            output::remark(&format!("error: {}", mentions::with_flags(&error.to_string())));
            BAD_INPUT
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_subcommand_has_an_example_that_parses() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let example = &help[help.find("blockshift ").expect("there is an example")..];
            let words = example.trim_end_matches(')').split_whitespace();
            let matches = Cli::command().try_get_matches_from(words).unwrap();
            assert_eq!(matches.subcommand_name(), Some(command.get_name()));
        }
    }
}
