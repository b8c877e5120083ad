use std::{
    io,
    num::NonZeroUsize,
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Context;
use trodden::{
    Period, Progress,
    simulate::{Scenario, Simulation},
};
use trodden_io::{Table, TableFormat, TableWriter, tables};

use crate::{
    console::{Console, counted},
    options::{Outputs, count},
};

const EXAMPLES: &str = "\
Examples:
  trodden simulate -o fleet.csv --labels truth.csv --roads roads.geojson
  trodden simulate --trips 1000000 --objects 2000 -o large.parquet
  trodden simulate | trodden outliers - -o trips.csv
  trodden simulate --pace 600 | trodden watch - --serve 8080";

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
    /// Replace each cab by one of a new name after this many fares
    #[arg(long, value_name = "N", value_parser = count)]
    shift: Option<NonZeroUsize>,
    /// Write the fixes as their time comes, at this many times the speed of the clock
    #[arg(long, value_name = "FACTOR", conflicts_with = "output", value_parser = pace)]
    pace: Option<f64>,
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

fn pace(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('x')
        .parse()
        .ok()
        .filter(|factor| (0.01..=1e9).contains(factor))
        .ok_or("write a factor from 0.01, such as 60")
}

impl Simulate {
    pub fn run(&self, console: &Console) -> anyhow::Result<()> {
        let Self { trips: fares, objects: cabs, stands, unusual: unusual_share, interval, seed, .. } = *self;
        let simulation = Simulation::new(&Scenario {
            fares,
            cabs,
            stands,
            unusual_share,
            interval,
            shift_fares: self.shift,
            seed,
        })?;
        let mut outputs = Outputs::beside(&[]);
        let [output, labels, roads] =
            [&self.output, &self.labels, &self.roads].map(|path| outputs.table(path.as_deref()));
        let (output, labels, roads) = (output?, labels?, roads?);
        let busy_roads = simulation.busy_roads();

        console.begin("Simulating", fares as u64);
        let (mut fixes, mut truth) = (0, Vec::new());
        let run = |add: &mut dyn FnMut(&Table<'_>) -> io::Result<()>| {
            let mut start = None;
            for slice in simulation {
                for due in slice.fixes.chunk_by(|a, b| self.pace.is_none() || a.1.time == b.1.time) {
                    if let Some(pace) = self.pace {
                        let (clock, first) = *start.get_or_insert((Instant::now(), due[0].1.time));
                        std::thread::sleep(
                            Duration::from_secs_f64(due[0].1.time.seconds_since(first) / pace)
                                .saturating_sub(clock.elapsed()),
                        );
                    }
                    add(&tables::fixes(due))?;
                }
                console.advance(slice.fares.len() as u64).map_err(io::Error::other)?;
                fixes += slice.fixes.len();
                truth.extend(slice.fares.into_iter().filter(|_| labels.is_some()));
            }
            Ok(())
        };
        if let Some(output) = &output {
            output.write_parts(&tables::fixes(&[]), console, run)?;
        } else {
            let mut out = io::stdout();
            let writer = TableWriter::new(TableFormat::Csv, &tables::fixes(&[]), &mut out);
            writer
                .and_then(|mut writer| run(&mut |table| writer.write(table)))
                .context("cannot write the fixes")?;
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
