use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

/// Write the script with which a shell completes commands and options
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  source <(trodden completions bash)")]
pub(crate) struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> anyhow::Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "trodden", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
