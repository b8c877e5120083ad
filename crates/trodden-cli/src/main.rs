//! The `trodden` binary.

fn main() -> std::process::ExitCode {
    trodden_cli::run(std::env::args_os()).into()
}
