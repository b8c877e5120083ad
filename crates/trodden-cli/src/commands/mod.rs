//! A module for each command: its options, and the few library calls that it makes.

mod classify;
mod completions;
mod corridors;
mod demo;
mod evaluate;
mod features;
mod inject;
mod outliers;
mod routes;
mod similar;
mod simulate;
mod trips;
mod watch;

use crate::console::Console;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Demo(demo::Demo),
    Trips(trips::Trips),
    Outliers(outliers::Outliers),
    Corridors(corridors::Corridors),
    Watch(watch::Watch),
    Features(features::Features),
    Routes(routes::Routes),
    Classify(classify::Classify),
    Similar(similar::Similar),
    Inject(inject::Inject),
    Evaluate(evaluate::Evaluate),
    Simulate(simulate::Simulate),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Trips(command) => command.run(console),
            Self::Outliers(command) => command.run(console),
            Self::Corridors(command) => command.run(console),
            Self::Watch(command) => command.run(console),
            Self::Features(command) => command.run(console),
            Self::Routes(command) => command.run(console),
            Self::Classify(command) => command.run(console),
            Self::Similar(command) => command.run(console),
            Self::Inject(command) => command.run(console),
            Self::Evaluate(command) => command.run(console),
            Self::Simulate(command) => command.run(console),
            Self::Completions(command) => command.run(),
        }
    }
}
