//! The `blockshift` command.

fn main() -> std::process::ExitCode {
    blockshift_cli::run(std::env::args_os()).into()
}
