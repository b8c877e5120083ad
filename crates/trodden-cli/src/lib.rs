//! The `trodden` command line, as a library so that other programs can ship it.

mod commands;
mod console;
mod embed;
mod options;
mod settings;
mod signals;

use std::{ffi::OsString, io, num::NonZeroUsize};

use clap::{CommandFactory, Parser};

use self::{commands::Command, console::Console, signals::Signals};
pub use self::{
    embed::{Embedding, MEMORY, Products},
    settings::{CorridorSettings, TripSettings},
};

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

impl Cli {
    fn run(&self, console: &Console) -> anyhow::Result<()> {
        on_threads(self.threads.map(usize::from), || self.command.run(console))?
    }
}

/// Does some work on threads of its own, one for each core unless their number is given. Unlike a pool
/// that lives on, they leave nothing behind that a forked process would wait for.
///
/// # Errors
/// If the system has no more threads.
pub fn on_threads<T: Send>(threads: Option<usize>, work: impl FnOnce() -> T + Send) -> anyhow::Result<T> {
    let threads = threads.or_else(|| std::thread::available_parallelism().ok().map(NonZeroUsize::get));
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(1)).build()?.install(work))
}

/// Runs a command and its arguments inside this program, and prints nothing.
///
/// # Errors
/// Where the command line would fail. The cause is a [`clap::Error`] if the arguments cannot be parsed.
pub fn call(arguments: impl IntoIterator<Item = OsString>, embedding: Embedding) -> anyhow::Result<Products> {
    let console = Console::embedded(embedding);
    Cli::try_parse_from(std::iter::once("trodden".into()).chain(arguments))?.run(&console)?;
    Ok(console.into_products())
}

/// The long names of a command's options.
pub fn options_of(command: &str) -> Vec<String> {
    let cli = Cli::command();
    let options = cli.find_subcommand(command).into_iter().flat_map(clap::Command::get_arguments);
    options.filter_map(clap::Arg::get_long).map(str::to_owned).collect()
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
    let mut console = Console::new(cli.quiet);
    // Without handlers, a signal still ends the program.
    console.signals = Signals::install().unwrap_or_default();
    match cli.run(&console) {
        Ok(()) => 0,
        // Whoever read the results, such as `head`, has seen enough.
        Err(error)
            if error
                .chain()
                .filter_map(|cause| cause.downcast_ref::<io::Error>())
                .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe) =>
        {
            0
        }
        Err(error) => {
            console.fail(format_args!("{error:#}"));
            if is_wrong_usage(&error) { 2 } else { 1 }
        }
    }
}

/// Whether the options are at fault, and not the input or the machine.
pub fn is_wrong_usage(error: &anyhow::Error) -> bool {
    matches!(error.downcast_ref(), Some(trodden_io::Error::Option(_)))
        || matches!(error.downcast_ref(), Some(trodden_live::Error::Io(trodden_io::Error::Option(_))))
        || matches!(error.downcast_ref(), Some(trodden::Error::Invalid { .. }))
}
