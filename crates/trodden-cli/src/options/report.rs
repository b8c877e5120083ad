use std::path::PathBuf;

use clap::Args;
use trodden::Fixes;
use trodden_report::{Report, Tiles};

use super::{InputArgs, Outputs, Sink};
use crate::{console::Console, embed::shown_name};

/// The map page.
#[derive(Debug, Default, Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ReportArgs {
    /// Write a map as one HTML file that works offline
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Let the report show map tiles from an address with {z}, {x} and {y}, whose server learns where you look
    #[arg(long, value_name = "URL", requires = "report")]
    pub tiles: Option<Tiles>,
}

/// The opened form of [`ReportArgs`].
pub(crate) struct ReportOutput {
    sink: Sink,
    tiles: Option<Tiles>,
}

impl ReportArgs {
    pub fn open(&self, outputs: &mut Outputs) -> trodden_io::Result<Option<ReportOutput>> {
        Ok(outputs.file(self.report.as_deref())?.map(|sink| ReportOutput { sink, tiles: self.tiles.clone() }))
    }
}

impl ReportOutput {
    /// A page over `fixes`, called after its input. Folders stay out of it, since reports are passed on.
    pub fn page(&self, input: &InputArgs, fixes: &Fixes) -> Report {
        let first =
            shown_name(input.paths.first().and_then(|path| path.file_name()).unwrap_or_default().as_ref());
        let title =
            if input.paths.len() > 1 { format!("{first} and {} more", input.paths.len() - 1) } else { first };
        Report::new(&title, fixes, self.tiles.clone())
    }

    pub fn write(&self, page: &Report, console: &Console) -> trodden_io::Result<()> {
        self.sink.write_text(Some("the map"), console, |out| page.write(out))
    }
}
