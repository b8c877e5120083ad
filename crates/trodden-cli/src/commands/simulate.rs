use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Context;
use trodden::{
    Period, Progress,
    simulate::{Scenario, Simulation},
};
use trodden_io::{TableFormat, TableWriter, tables};

use crate::{
    console::{Console, counted},
    options::Outputs,
};

const EXAMPLES: &str = "\
Examples:
  trodden simulate -o fleet.csv --labels truth.csv --roads roads.geojson
  trodden simulate --trips 1000000 --objects 2000 -o large.parquet
  trodden simulate | trodden outliers - -o trips.csv";

/// Make the GPS fixes of an invented taxi fleet, with known unusual fares
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Simulate {
    /// Write the fixes, in time order, as .csv, .parquet or .ndjson [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write what is unusual about each fare
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
    /// Write the roads that usual routes run along
    #[arg(long, value_name = "FILE")]
    roads: Option<PathBuf>,
    /// Fares of the whole fleet; each makes about 90 fixes
    #[arg(long, value_name = "N", default_value_t = Scenario::default().fares)]
    trips: usize,
    /// Cabs
    #[arg(long, value_name = "N", default_value_t = Scenario::default().cabs)]
    objects: usize,
    /// Places that fares run between, from 2 to 40
    #[arg(long, value_name = "N", default_value_t = Scenario::default().stands)]
    stands: usize,
    /// The share of fares that are unusual
    #[arg(long, value_name = "SHARE", default_value_t = Scenario::default().unusual_share)]
    unusual: f64,
    /// The time between two fixes of a cab
    #[arg(long, value_name = "DURATION", default_value_t = Scenario::default().interval)]
    interval: Period,
    /// The same seed gives the same city and the same fixes
    #[arg(long, value_name = "N", default_value_t = Scenario::default().seed)]
    seed: u64,
}

impl Simulate {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        let Self { trips: fares, objects: cabs, stands, unusual: unusual_share, interval, seed, .. } = *self;
        let simulation = Simulation::new(&Scenario { fares, cabs, stands, unusual_share, interval, seed })?;
        let mut outputs = Outputs::beside(&[]);
        let [output, labels, roads] =
            [&self.output, &self.labels, &self.roads].map(|path| outputs.table(path.as_deref()));
        let (output, labels, roads) = (output?, labels?, roads?);
        let busy_roads = simulation.busy_roads();

        console.begin("Simulating", fares as u64);
        let (mut fixes, mut truth) = (0, Vec::new());
        let write = |format, out: &mut (dyn Write + Send)| {
            let mut writer = TableWriter::new(format, &tables::fixes(&[]), out)?;
            for slice in simulation {
                writer.write(&tables::fixes(&slice.fixes))?;
                console.advance(slice.fares.len() as u64).map_err(io::Error::other)?;
                fixes += slice.fixes.len();
                truth.extend(slice.fares.into_iter().filter(|_| labels.is_some()));
            }
            writer.finish()
        };
        match &output {
            Some(output) => output.file.write(|out| write(output.format, out))?,
            None => write(TableFormat::Csv, &mut io::stdout()).context("cannot write the fixes")?,
        }
        console.note(format_args!("Simulated {} in {}", counted(fares, "fare"), counted(fixes, "fix")));
        if let Some(labels) = &labels {
            labels.write(&tables::fares(&truth), console)?;
        }
        if let Some(roads) = roads {
            roads.write(&tables::roads(&busy_roads), console)?;
        }
        Ok(())
    }
}
