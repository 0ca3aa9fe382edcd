//! One module per subcommand.

mod analyze;
mod communities;
mod convert;
mod detect;
mod inspect;
mod simulate;

#[derive(clap::Subcommand)]
pub enum Command {
    Analyze(analyze::Args),
    Detect(detect::Args),
    Communities(communities::Args),
    Inspect(inspect::Args),
    Convert(convert::Args),
    Simulate(simulate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Analyze(args) => args.run(),
            Self::Detect(args) => args.run(),
            Self::Communities(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Convert(args) => args.run(),
            Self::Simulate(args) => args.run(),
        }
    }
}
