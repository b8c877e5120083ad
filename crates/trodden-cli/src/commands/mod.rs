//! A module for each command: its options, and the few library calls that it makes.

mod corridors;
mod demo;
mod outliers;
mod simulate;
mod trips;

use crate::console::Console;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Demo(demo::Demo),
    Trips(trips::Trips),
    Outliers(outliers::Outliers),
    Corridors(corridors::Corridors),
    Simulate(simulate::Simulate),
}

impl Command {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        match self {
            Self::Demo(command) => command.run(console),
            Self::Trips(command) => command.run(console),
            Self::Outliers(command) => command.run(console),
            Self::Corridors(command) => command.run(console),
            Self::Simulate(command) => command.run(console),
        }
    }
}
