//! The flags of each command, from the definitions of its options.

use std::{ffi::OsString, path::PathBuf};

use clap::{
    Arg, ArgAction, ArgMatches, Command,
    builder::{PossibleValue, PossibleValuesParser, TypedValueParser},
    value_parser,
};
use trodden_pipeline::{
    commands::{self, Demo, Simulate},
    options::{Definition, Given, Options, ValueKind},
};

use crate::{examples, watch::Watch};

/// The id of the arguments that are no options.
pub(crate) const INPUT: &str = "input";

pub(crate) fn parser() -> Command {
    let input = || Arg::new(INPUT).required(true).value_parser(value_parser!(PathBuf));
    let files =
        input().num_args(1..).value_name("INPUT").help("Files, folders or archives; `-` is standard input");
    let feed =
        input().value_name("SOURCE").help("`-` for standard input, a file, or kafka://HOST:PORT/TOPIC");
    let on_files = |own: &commands::Command| subcommand(own.name, own.about, (own.definitions)()).arg(&files);
    let completions = Command::new("completions")
        .about("Write the script with which a shell completes commands and options")
        .after_help(examples::of("completions"))
        .arg(
            Arg::new("shell")
                .value_name("SHELL")
                .required(true)
                .value_parser(value_parser!(clap_complete::Shell)),
        );
    let threads =
        Arg::new("threads").long("threads").value_name("N").value_parser(value_parser!(u16).range(1..=1024));
    let quiet = Arg::new("quiet").long("quiet").short('q').action(ArgAction::SetTrue);
    let general = |arg: Arg| arg.global(true).help_heading("General");
    let (main, further) = commands::ALL.split_at(3);
    Command::new("trodden")
        .about("Finds the beaten paths in GPS data, and the trips that leave them")
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(examples::of("trodden"))
        .max_term_width(110)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .arg(general(threads).help("Threads to use [default: one for each core]"))
        .arg(general(quiet).help("Print only results, warnings and errors"))
        .subcommand(subcommand("demo", Demo::ABOUT, Demo::definitions()))
        .subcommands(main.iter().map(on_files))
        .subcommand(subcommand("watch", Watch::ABOUT, Watch::definitions()).arg(feed))
        .subcommands(further.iter().map(on_files))
        .subcommand(subcommand("simulate", Simulate::ABOUT, Simulate::definitions()))
        .subcommand(completions)
}

/// `about` is a doc comment.
fn subcommand(name: &'static str, about: &str, definitions: Vec<Definition>) -> Command {
    let paragraphs: Vec<String> = about.split("\n\n").map(|text| text.trim().replace('\n', "")).collect();
    Command::new(name)
        .about(&paragraphs[0])
        .long_about(paragraphs.join("\n\n"))
        .after_help(examples::of(name))
        .args(definitions.into_iter().map(flag))
}

fn flag(definition: Definition) -> Arg {
    let Definition { name, help, heading, kind, placeholder, letter, is_repeatable, may_be_negative, .. } =
        definition;
    let flag = Arg::new(&name).long(name).short(letter).help(help).help_heading(heading);
    let flag = match kind {
        ValueKind::Flag => return flag.action(ArgAction::SetTrue),
        ValueKind::Choice(words) => {
            let words = words.iter().map(|&(word, meaning)| PossibleValue::new(word).help(meaning));
            flag.value_parser(PossibleValuesParser::new(words).map(OsString::from))
                .value_delimiter(is_repeatable.then_some(','))
        }
        ValueKind::Path | ValueKind::Output(_) => {
            flag.value_parser(value_parser!(OsString)).value_hint(clap::ValueHint::AnyPath)
        }
        _ => flag.value_parser(value_parser!(OsString)),
    };
    flag.value_name(placeholder).allow_hyphen_values(may_be_negative).action(if is_repeatable {
        ArgAction::Append
    } else {
        ArgAction::Set
    })
}

/// The options that the user has given.
pub(crate) fn settings(definitions: &[Definition], matches: &ArgMatches) -> Vec<(String, Given)> {
    let given = |Definition { name, kind, .. }: &Definition| match kind {
        ValueKind::Flag => matches.get_flag(name).then(|| (name.clone(), Given::Flag)),
        _ => Some((name.clone(), Given::Values(matches.get_many(name)?.cloned().collect()))),
    };
    definitions.iter().filter_map(given).collect()
}
