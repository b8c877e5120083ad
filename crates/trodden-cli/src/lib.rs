//! The `trodden` command line, as a library so that other programs can ship it.

mod commands;
mod console;
mod options;

use std::{ffi::OsString, io, num::NonZeroUsize};

use clap::Parser;

use self::{commands::Command, console::Console};

const EXAMPLES: &str = "\
Examples:
  trodden demo
  trodden outliers taxis.parquet -o trips.csv
  trodden trips ais.csv.gz --gap 30min -o trips.geojson

Thresholds are derived from the data and printed. `trodden COMMAND --help` shows how to set them.";

/// Finds the beaten paths in GPS data, and the trips that leave them.
#[derive(Debug, Parser)]
#[command(name = "trodden", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print only results, warnings and errors
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

/// Runs the command line, whose first argument is the program's name, and returns the exit code:
/// 0 for done, 1 if the input or the machine stopped it, and 2 for wrong usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let console = Console::new(cli.quiet);
    let threads =
        cli.threads.map(usize::from).or(std::thread::available_parallelism().ok().map(NonZeroUsize::get));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(1)).build();
    match pool.map_err(anyhow::Error::from).and_then(|pool| pool.install(|| cli.command.run(&console))) {
        Ok(()) => 0,
        // Whoever read the results, such as `head`, has seen enough.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) =>
        {
            0
        }
        Err(error) => {
            console.alert("error", format_args!("{error:#}"));
            let is_usage = matches!(error.downcast_ref(), Some(trodden_io::Error::Option(_)))
                || matches!(error.downcast_ref(), Some(trodden::Error::Invalid { .. }));
            if is_usage { 2 } else { 1 }
        }
    }
}
