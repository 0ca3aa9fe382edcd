//! The options as the keyword arguments of a language, in messages and in help.

use std::collections::HashMap;
use std::sync::LazyLock;

use blockshift::job::Running;
use blockshift::simulate::SimulateOptions;
use blockshift::{Detector, ReadOptions, communities, outliers, periods, trend};
use clap::{Arg, Args, Command};

use crate::respell;

const JOBS: [&str; 6] = ["detect", "outliers", "trend", "communities", "compare", "simulate"];

/// Whether each option takes a value.
static OPTIONS: LazyLock<HashMap<String, bool>> = LazyLock::new(|| {
    let all = JOBS.into_iter().flat_map(definitions);
    let all = all.map(|option| (option.get_id().to_string(), option.get_action().takes_values()));
    // The watcher's own option is no field of a struct.
    all.chain([("false_alarm_every".to_owned(), true)]).collect()
});

/// How a language writes a call.
#[derive(Debug, Clone, Copy)]
pub struct Language {
    /// What stands between a keyword and its value.
    pub equals: &'static str,
    /// Its word for true.
    pub yes: &'static str,
    /// Its name for `from`.
    pub from: &'static str,
    /// The call that does what `out` does.
    pub out: &'static str,
}

impl Language {
    /// The message with the options that it names as keywords.
    pub fn with_keywords(self, message: &str) -> String {
        let Self { equals, yes, from, out } = self;
        respell(message, |name, value| {
            let keyword = if name == "from" { from } else { name };
            let is_literal = |value: &str| value.starts_with('"') || value.parse().is_ok_and(f64::is_finite);
            Some(match value {
                _ if name == "out" => out.to_owned(),
                _ if !*OPTIONS.get(name)? => format!("{keyword}{equals}{yes}"),
                None => format!("`{keyword}`"),
                Some(value) if is_literal(value) => format!("{keyword}{equals}{value}"),
                Some(value) => format!("{keyword}{equals}{value:?}"),
            })
        })
    }
}

/// The name of each of a job's options, and its help with its choices and default. Any other name of a job gives the
/// options that all jobs with an input have.
pub fn describe_options(job: &str) -> Vec<(String, String)> {
    let describe = |option: Arg| {
        let help = option.get_help().map(ToString::to_string).unwrap_or_default();
        let unflagged =
            |word: &str| word.strip_prefix("--").map_or(word.to_owned(), |name| name.replace('-', "_"));
        let mut help = Vec::from_iter(help.split(' ').map(unflagged)).join(" ");
        let choices =
            Vec::from_iter(option.get_possible_values().iter().map(|own| own.get_name().to_owned()));
        if option.get_action().takes_values() && !choices.is_empty() {
            help += &format!(" [values: {}]", choices.join(", "));
        }
        if let [default] = option.get_default_values() {
            help += &format!(" [default: {}]", default.display());
        }
        (option.get_id().to_string(), help)
    };
    definitions(job).into_iter().map(describe).collect()
}

fn definitions(job: &str) -> Vec<Arg> {
    let own: fn(Command) -> Command = match job {
        "analyze" | "detect" => Detector::augment_args,
        "outliers" => outliers::Options::augment_args,
        "trend" => trend::Options::augment_args,
        "compare" => periods::Options::augment_args,
        "communities" => communities::Options::augment_args,
        "simulate" => SimulateOptions::augment_args,
        _ => |command| command,
    };
    let command = Running::augment_args(own(Command::new("blockshift")));
    let command = if job == "simulate" { command } else { ReadOptions::augment_args(command) };
    command.get_arguments().cloned().collect()
}
