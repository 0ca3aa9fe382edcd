//! One module per subcommand.

mod analyze;
mod communities;
mod compare;
mod completions;
mod convert;
mod detect;
mod inspect;
mod outliers;
mod simulate;
mod trend;
mod watch;

#[derive(clap::Subcommand)]
pub enum Command {
    Analyze(analyze::Args),
    Detect(detect::Args),
    Outliers(outliers::Args),
    Trend(trend::Args),
    Communities(communities::Args),
    Compare(compare::Args),
    Watch(watch::Args),
    Inspect(inspect::Args),
    Convert(convert::Args),
    Simulate(simulate::Args),
    Completions(completions::Args),
}

impl Command {
    /// Gives the exit status.
    pub fn run(self) -> anyhow::Result<u8> {
        let done = match self {
            Self::Watch(args) => return args.run(),
            Self::Analyze(args) => args.run(),
            Self::Detect(args) => args.run(),
            Self::Outliers(args) => args.run(),
            Self::Trend(args) => args.run(),
            Self::Communities(args) => args.run(),
            Self::Compare(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Convert(args) => args.run(),
            Self::Simulate(args) => args.run(),
            Self::Completions(args) => args.run(),
        };
        done.map(|()| 0)
    }
}
