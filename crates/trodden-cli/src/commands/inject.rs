use anyhow::{Result, ensure};
use trodden::{Alteration, Grouped, InjectOptions};
use trodden_io::tables;

use crate::{
    console::{Console, counted},
    options::{GroupedArgs, Loaded, OutputArgs, Outputs, widening_advice},
};

const EXAMPLES: &str = "\
Example:
  trodden inject airport.csv --kinds detour,doubling-back --share 0.1 -o labelled.csv
  trodden evaluate labelled.csv";

/// Alter some trips into labelled outliers, and write the fixes of all trips
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Inject {
    /// The alterations, which are used in turn
    #[arg(long, value_delimiter = ',', default_value = "detour,perturbation,route-switch")]
    kinds: Vec<KindArg>,
    /// The share of the trips to alter, as 0.05 or 5%
    #[arg(long, default_value = "5%", value_parser = share)]
    share: f64,
    /// The same seed alters the same trips in the same way
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    source: GroupedArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum KindArg {
    /// Shift a stretch sideways by 200 to 2,000 m
    Detour,
    /// Move three in five fixes by up to 200 m
    Perturbation,
    /// Join the start to the end of another trip of the group
    RouteSwitch,
    /// Drive a quarter of the way back, and on again
    DoublingBack,
    /// Drop every second fix, which is harmless and labelled 0
    Thinning,
}

fn share(text: &str) -> Result<f64, &'static str> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    number.parse::<f64>().map(|number| number / whole).map_err(|_| "write a share such as 0.05 or 5%")
}

impl Inject {
    pub fn run(&self, console: &Console) -> Result<()> {
        let results = Outputs::beside(&self.source.input.paths).results(&self.output)?;
        let Loaded { trips, groups, summary, .. } = self.source.load(console)?;
        let alteration = |kind: &KindArg| match kind {
            KindArg::Detour => Alteration::Detour,
            KindArg::Perturbation => Alteration::Perturbation,
            KindArg::RouteSwitch => Alteration::RouteSwitch,
            KindArg::DoublingBack => Alteration::DoublingBack,
            KindArg::Thinning => Alteration::Thinning,
        };
        let options = InjectOptions {
            alterations: self.kinds.iter().map(alteration).collect(),
            share: self.share,
            seed: self.seed,
        };
        let injected = Grouped::new(&trips, &groups).inject(&options)?;
        ensure!(
            !injected.is_empty(),
            "no trip was altered; it takes a group, eight fixes and, for a switch, another route; {}",
            widening_advice(&groups)
        );
        console.note(format_args!(
            "Altered {} of {}",
            indicatif::HumanCount(injected.len() as u64),
            counted(trips.len(), "trip")
        ));
        let table = tables::injected_fixes(&injected, &trips, &self.source.cutting.keep);
        results.write(
            &table,
            &["trip", "time", "label", "kind"],
            &summary.counting("altered", injected.len()),
            console,
        )
    }
}
