//! The help of `-h`: one screen, with the options that most people need.

use clap::{Arg, ArgAction, Command};

/// The options of each subcommand that are shown, in order.
const SHOWN: [(&str, &str); 10] = [
    ("analyze", "columns bin from to directed samples manifest level at out json"),
    ("detect", "columns bin directed samples manifest method k level at out json"),
    ("outliers", "columns bin from to directed samples period level out json"),
    ("trend", "columns bin from to directed samples manifest adjust level out json"),
    ("communities", "columns bin from to directed samples k shared truth out json"),
    ("compare", "periods columns bin directed samples manifest design adjust out json"),
    ("watch", "columns bin directed state follow finished false_alarm_every json"),
    ("inspect", "columns bin from to times directed bipartite samples manifest json"),
    ("convert", "out columns bin from to directed bipartite binary samples manifest top"),
    ("simulate", "out kind nodes k snapshots within between moves drift outliers seed"),
];

/// An option's line, by its name or by its subcommand and name.
const LINES: [(&str, &str); 38] = [
    ("adjust", "Remove the effect of these columns"),
    ("at", "Test only these times, fixed in advance"),
    ("between", "The chance of an edge between communities"),
    ("bin", "The width of a snapshot: 20m, 1d, 1w, 1mo"),
    ("binary", "Give every tie the weight 1"),
    ("bipartite", "Sources and targets are two sets of nodes"),
    ("columns", "Name the columns: time=1,source=2,target=3"),
    ("convert out", "The file to write: .bshift, .npy or .csv"),
    ("design", "A table with a row for each sample"),
    ("directed", "Keep the two directions of a pair apart"),
    ("drift", "How fast the network drifts"),
    ("false_alarm_every", "Snapshots between false alarms, on average"),
    ("finished", "Judge the last snapshot too"),
    ("follow", "Keep reading as rows are added"),
    ("from", "The first time to keep"),
    ("json", "Print JSON in place of text"),
    ("k", "The number of communities"),
    ("kind", "networks, recording, replicates or cohort"),
    ("level", "The chance of a false alarm, as a rule 0.05"),
    ("manifest", "INPUT is a table with one row for each file"),
    ("method", "The statistic: scan, et, lrt or ncpd"),
    ("moves", "Move COUNT nodes at snapshot T"),
    ("nodes", "The number of nodes"),
    ("out", "Also write a report into this folder"),
    ("outliers", "Make these snapshots outliers"),
    ("period", "The length of a cycle, such as 7 for days"),
    ("periods", "Compare these stretches: a time or FROM..TO"),
    ("samples", "Correlate the columns of measurements"),
    ("seed", "The same seed gives the same data"),
    ("shared", "Find one partition for all times"),
    ("simulate out", "The file to write"),
    ("snapshots", "The number of snapshots"),
    ("state", "Resume from this file, and save to it"),
    ("times", "How times are written, such as day-first"),
    ("to", "The last time to keep"),
    ("top", "Keep only the N strongest nodes"),
    ("truth", "Score against known labels"),
    ("within", "The chance of an edge within a community"),
];

/// The same command, with the brief help for its subcommands.
pub fn brief(command: Command) -> Command {
    SHOWN.into_iter().fold(command, |command, (name, shown)| {
        let help = Arg::new("help").short('h').long("help").action(ArgAction::HelpShort);
        let help =
            help.help("Print this; --help lists every option").help_heading(None).display_order(usize::MAX);
        command.mut_subcommand(name, |own| {
            own.mut_args(|option| shorten(option, name, shown)).disable_help_flag(true).arg(help)
        })
    })
}

fn shorten(option: Arg, command: &str, shown: &str) -> Arg {
    let name = option.get_id().to_string();
    let Some(place) = shown.split(' ').position(|own| own == name) else {
        let is_input = option.is_positional();
        return if is_input {
            option.help("Files or a folder; - is standard input")
        } else {
            option.hide(true)
        };
    };
    let line = |key: &str| LINES.iter().find(|line| line.0 == key).map(|line| line.1);
    let line = line(&format!("{command} {name}")).or(line(&name)).unwrap_or_default();
    let has_values = option.get_action().takes_values();
    let option = option.help(line).help_heading(None).display_order(place);
    option.hide_default_value(has_values).hide_possible_values(has_values)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::Cli;

    #[test]
    fn the_brief_help_fits_24_lines_of_80_columns_and_explains_each_option() {
        for name in Cli::command().get_subcommands().map(Command::get_name) {
            let help = brief(Cli::command())
                .try_get_matches_from(["blockshift", name, "-h"])
                .unwrap_err()
                .to_string();
            assert!(
                help.lines().count() <= 24 && help.lines().all(|line| line.chars().count() <= 80),
                "{help}"
            );
            let options = help.lines().filter(|line| line.trim_start().starts_with('-'));
            let explained = options.filter(|line| line.trim().contains("  ")).count();
            let shown = SHOWN.iter().find(|own| own.0 == name).map_or(0, |own| own.1.split(' ').count());
            assert_eq!(explained, shown + 1, "{help}");
        }
    }
}
