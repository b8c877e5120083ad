//! The `trodden` command line, as a library so that other programs can ship it.
//!
//! It turns arguments into the options of [`trodden_pipeline`], calls that once, and shows the result.

mod arguments;
mod console;
mod examples;
mod show;
mod signals;
mod watch;

use std::{
    ffi::OsString,
    io::{self, Write},
    num::NonZeroUsize,
};

use anyhow::Result;
use clap::ArgMatches;
use trodden_io::{TableFormat, TableWriter, tables};
use trodden_pipeline::{
    Source,
    commands::{self, Demo, Simulate},
    on_threads,
    options::{Destination, Options},
};

use self::{
    arguments::{INPUT, settings},
    console::Console,
    signals::Signals,
    watch::Watch,
};

/// Runs the command line, whose first argument is the program's name, and returns the exit code:
/// 0 for done, 1 if the input or the machine stopped it, and 2 for wrong usage.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let matches = match arguments::parser().try_get_matches_from(arguments) {
        Ok(matches) => matches,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let Some((name, matches)) = matches.subcommand() else { return 2 };
    // Without handlers, a signal still ends the program.
    let console = Console::new(matches.get_flag("quiet"), Signals::install().unwrap_or_default());
    let threads = matches.get_one::<u16>("threads").and_then(|&threads| NonZeroUsize::new(threads.into()));
    match on_threads(threads, || run_command(name, matches, &console)) {
        Ok(()) => 0,
        // Whoever read the results, such as `head`, has seen enough.
        Err(error) if is_broken_pipe(&error) => 0,
        Err(error) => {
            console.fail(format_args!("{error:#}"));
            if is_wrong_usage(&error) { 2 } else { 1 }
        }
    }
}

fn run_command(name: &str, matches: &ArgMatches, console: &Console) -> Result<()> {
    let inputs = || matches.get_many(INPUT).into_iter().flatten().cloned().collect::<Vec<_>>();
    if let Some(command) = commands::ALL.iter().find(|command| command.name == name) {
        let settings = settings(&(command.definitions)(), matches);
        let (outputs, outcome) = (command.run)(&settings, &Source::Files(inputs()), console)?;
        let has_file = outputs
            .iter()
            .any(|(name, _, place)| name == "output" && *place != Destination::File("-".into()));
        return if has_file { Ok(()) } else { show::results(&*outcome.found, console) };
    }
    match name {
        "watch" => options::<Watch>(matches)?.run(&inputs()[0], console),
        "simulate" => simulate(&options(matches)?, console),
        "demo" => Ok(show::preview(&*options::<Demo>(matches)?.run(console)?.found)?),
        _ => {
            let mut script = Vec::new();
            if let Some(&shell) = matches.get_one::<clap_complete::Shell>("shell") {
                clap_complete::generate(shell, &mut arguments::parser(), "trodden", &mut script);
            }
            Ok(io::stdout().write_all(&script)?)
        }
    }
}

fn options<Command: Options>(matches: &ArgMatches) -> trodden_pipeline::Result<Command> {
    Command::of(&settings(&Command::definitions(), matches))
}

fn simulate(options: &Simulate, console: &Console) -> Result<()> {
    let mut out = io::stdout();
    let mut out = Some(&mut out);
    // The header waits for the first rows, since a file may take them.
    let mut writer = None;
    let mut print = |fixes: &trodden_io::Table<'_>| {
        if let Some(out) = out.take() {
            writer = Some(TableWriter::new(TableFormat::Csv, &tables::fixes(&[]), out)?);
        }
        writer.as_mut().map_or(Ok(()), |writer| writer.write(fixes))
    };
    options.run(&mut print, console)?;
    Ok(())
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(trodden_io::Error::Io { cause, .. }) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Whether the options are at fault, and not the input or the machine.
fn is_wrong_usage(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(trodden_live::Error::Io(cause)) => Some(cause),
        _ => error.downcast_ref(),
    };
    cause.is_some_and(trodden_io::Error::is_wrong_usage)
}
