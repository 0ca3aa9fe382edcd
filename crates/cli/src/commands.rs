//! One module per subcommand.

mod communities;
mod convert;
mod detect;
mod inspect;
mod simulate;

#[derive(clap::Subcommand)]
pub enum Command {
    Detect(detect::Args),
    Communities(communities::Args),
    Inspect(inspect::Args),
    Convert(convert::Args),
    Simulate(simulate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Detect(args) => args.run(),
            Self::Communities(args) => args.run(),
            Self::Inspect(args) => args.run(),
            Self::Convert(args) => args.run(),
            Self::Simulate(args) => args.run(),
        }
    }
}
