use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use trodden::{
    Corridor, CorridorOptions, Fixes, Partition, Passage, Setting, Stream, StreamOptions, StreamRules,
    TraclusOptions, TripOptions, Trips,
};
use trodden_io::{
    Error, Summary,
    tables::{self, CorridorSet},
};

use crate::{
    console::{Console, counted},
    options::{DrawingArgs, InputArgs, OutputArgs, Outputs, ReportArgs, StreamArgs, note_rows},
};

const SHOWN: [&str; 7] = ["corridor", "within", "traffic", "objects", "length_m", "width_m", "speed_mps"];

const EXAMPLES: &str = "\
Examples:
  trodden corridors ais.csv.gz -o lanes.geojson --report lanes.html
  trodden corridors ais.csv.gz --from 2020-12-05 --until 2020-12-07 -o weekend.geojson
  trodden corridors taxis.parquet --radius 50m -o streets.parquet --usage passages.csv
  trodden corridors deer.tra --method traclus --radius 29 --min-traffic 8";

/// Find the corridors that many objects travel
///
/// The fixes are replayed in time order into a bounded summary of micro-clusters, from which the
/// corridors are drawn.
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Corridors {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    report: ReportArgs,
    /// Write the micro-clusters
    #[arg(long, value_name = "FILE")]
    micro: Option<PathBuf>,
    /// Write which trips used which corridor
    #[arg(long, value_name = "FILE")]
    usage: Option<PathBuf>,
    #[command(flatten)]
    drawing: DrawingArgs,
    /// Have TRACLUS keep the two directions apart, as the other methods do
    #[arg(long)]
    directed: bool,
    /// Find a set of corridors for each value of a column, or each hour, weekday or month in --timezone
    #[arg(long, value_name = "KEY")]
    within: Option<String>,
    #[command(flatten)]
    stream: StreamArgs,
    #[command(flatten, next_help_heading = None)]
    input: InputArgs,
}

/// What came of all the fixes, or of those with one value of `--within`.
struct Set {
    name: Option<String>,
    corridors: trodden::Corridors,
    summary: Summary,
    /// Empty unless asked for.
    micro_clusters: Vec<Corridor>,
    usage: Option<(Trips, Vec<Passage>)>,
}

impl Corridors {
    pub fn run(&self, console: &Console) -> Result<()> {
        let (options, within) = (self.options()?, self.input.reading.within(self.within.as_deref())?);
        let mut outputs = Outputs::beside(&self.input.paths);
        let (results, report) = (outputs.results(&self.output)?, self.report.open(&mut outputs)?);
        let (micro, usage) = (outputs.table(self.micro.as_deref())?, outputs.table(self.usage.as_deref())?);
        let fixes = self.input.read(&[], None, within.as_ref(), console)?.fixes;
        let rules = StreamRules::derive(&fixes, &self.stream.options());
        let page = report.as_ref().map(|report| report.page(&self.input, &fixes));
        let parts = match within {
            Some(within) => {
                within.split(&{ fixes })?.into_iter().map(|(name, fixes)| (Some(name), fixes)).collect()
            }
            None => vec![(None, fixes)],
        };
        let find = |(name, fixes)| self.find(name, fixes, rules, &options, console);
        let sets: Vec<Set> = parts.into_iter().map(find).collect::<Result<_>>()?;

        if sets.iter().all(|set| set.corridors.all.is_empty()) {
            console.warn(format_args!("there is no corridor; {}", self.drawing.why_none()));
        }

        let lines = |of: fn(&Set) -> &[Corridor]| -> Vec<_> {
            sets.iter()
                .map(|set| CorridorSet { within: set.name.as_deref(), ..CorridorSet::of(of(set)) })
                .collect()
        };
        if let Some(output) = micro {
            output.write(&tables::micro_clusters(&lines(|set| &set.micro_clusters), rules.space), console)?;
        }
        if let Some(output) = usage {
            let (mut all, mut before) = (Vec::new(), 0);
            for set in &sets {
                all.extend(
                    set.usage.as_ref().map(|(trips, passages)| tables::passages(passages, trips, before)),
                );
                before += set.corridors.all.len();
            }
            if let Some(first) = all.first() {
                output.write_parts(first, console, |add| all.iter().try_for_each(add))?;
            }
        }
        let summaries: Vec<_> =
            sets.iter().map(|set| (set.name.as_deref().unwrap_or_default(), &set.summary)).collect();
        let summary =
            Summary::of_sets(&summaries).context("there are no fixes")?.within(self.within.as_deref());
        let corridors = lines(|set| &set.corridors.all);
        if let Some((report, page)) = report.zip(page) {
            report.write(&page.with_corridors(&corridors, &summary), console)?;
        }
        results.write(&tables::corridors(&corridors, rules.space), &SHOWN, &summary, console)
    }

    fn find(
        &self,
        name: Option<String>,
        fixes: Fixes,
        rules: StreamRules,
        options: &CorridorOptions,
        console: &Console,
    ) -> Result<Set> {
        match name.as_deref() {
            Some("") => console.note("Within the rows with no value:"),
            Some(name) => console.note(format_args!("Within `{name}`:")),
            None => {}
        }
        let StreamOptions { max_speed, gap, .. } = self.stream.options();
        let cutting = TripOptions {
            max_speed,
            gap: gap.map_or(Setting::Auto, Setting::Fixed),
            ..TripOptions::default()
        };
        let is_batch = self.drawing.is_traclus();
        let trips = (is_batch || self.usage.is_some())
            .then(|| trodden::find_trips(&fixes, &cutting, console))
            .transpose()?;
        let mut micro_clusters = Vec::new();
        let (corridors, summary) = if let Some(trips) = trips.as_ref().filter(|_| is_batch) {
            let (used, options) = (trips.fixes_used() as u64, self.traclus(&rules, options));
            note_rows(used, trips.dropped(), console);
            let summary = Summary::of_trips(used + trips.dropped().total(), trips).with_traclus(&options);
            (trodden::traclus(trips, &options, console)?, summary)
        } else {
            let stream = summarise(fixes, rules, console)?;
            check_usable(&stream, options, name.is_none())?;
            if self.micro.is_some() {
                micro_clusters = stream.micro_clusters(options);
            }
            (stream.corridors(options, console)?, Summary::of_stream(&stream, options))
        };
        note_corridors(&corridors, console);
        let mut usage = None;
        if let Some(trips) = trips.filter(|_| self.usage.is_some()) {
            let mut passages = trodden::find_passages(&trips, &corridors, console)?;
            passages.retain(|run| {
                options.from.is_none_or(|from| run.left >= from)
                    && options.until.is_none_or(|until| run.entered < until)
            });
            usage = Some((trips, passages));
        }
        Ok(Set { name, summary: summary.with_corridors(&corridors), corridors, micro_clusters, usage })
    }

    fn options(&self) -> trodden_io::Result<CorridorOptions> {
        let options = self.drawing.options(&self.input.reading.options()?)?;
        if self.drawing.is_traclus() && (options.from.or(options.until).is_some() || self.micro.is_some()) {
            let problem =
                "TRACLUS has no micro-clusters for --micro, --from or --until; choose times with --where";
            return Err(Error::Option(problem.into()));
        }
        Ok(options)
    }

    fn traclus(&self, rules: &StreamRules, options: &CorridorOptions) -> TraclusOptions {
        TraclusOptions {
            radius: rules.radius,
            resolution: rules.resolution,
            min_lines: options.min_traffic,
            min_objects: options.min_objects,
            directed: self.directed,
        }
    }
}

/// Runs the online phase, and says what came of it.
pub(super) fn summarise(fixes: Fixes, rules: StreamRules, console: &Console) -> Result<Stream> {
    let mut stream = Stream::new(rules);
    stream.push(fixes, console)?;
    stream.finish();
    note_rules(&rules, console);
    note_stream(&stream, console);
    Ok(stream)
}

fn note_rules(rules: &StreamRules, console: &Console) {
    let limit = rules.speed_limit.map_or_default(|limit| format!(", speed limit {}", limit.speed));
    console.note(format_args!("Radius {}, life {}, gap {}{limit}", rules.radius, rules.life, rules.gap));
}

pub(super) fn note_stream(stream: &Stream, console: &Console) {
    let rules = stream.rules();
    let (tally, dropped) = (stream.tally(), stream.dropped());
    if stream.has_untimed() {
        console
            .note("Tracks with no times use the order of their fixes: all start together, at a fix a second");
    }
    note_rows(stream.rows_used(), dropped, console);
    let room = (tally.merged + tally.evicted > 0).then(|| {
        let [merged, evicted] = [tally.merged, tally.evicted].map(indicatif::HumanCount);
        format!("; to stay under the cap, merged {merged} and evicted {evicted}")
    });
    console.note(format_args!(
        "Summed up {} in {}{}",
        counted(tally.segments, "segment"),
        counted(stream.cluster_count(), "micro-cluster"),
        room.unwrap_or_default()
    ));
    if 4 * tally.evicted_segments > tally.segments {
        console.warn("the cap evicted over a quarter of the movement; raise --max-clusters or --radius");
    }
    if rules.partition == Partition::Steps
        && tally.length_m < tally.segments as f64 * rules.radius.metres() / 4.0
    {
        let advice = "lower --radius, or use --partition mdl";
        console.warn(format_args!(
            "the steps are too short for this radius to tell their directions apart; {advice}"
        ));
    }
}

/// One set among several may be empty, but not the only one.
fn check_usable(stream: &Stream, options: &CorridorOptions, is_only: bool) -> Result<()> {
    let StreamRules { radius, gap, .. } = stream.rules();
    ensure!(
        stream.tally().segments > 0 || !is_only,
        "no object moves by half the radius of {radius} without a gap of {gap}; check --object and --time, \
         lower --radius or raise --gap (dropped: {})",
        stream.dropped()
    );
    let is_ranged = options.from.or(options.until).is_some();
    ensure!(!(is_ranged && stream.has_untimed()), "--from and --until need times, and some tracks have none");
    Ok(())
}

pub(super) fn note_corridors(corridors: &trodden::Corridors, console: &Console) {
    let least = format!(
        "{} and {}",
        counted(corridors.min_objects, "object"),
        counted(corridors.min_traffic, "pass")
    );
    let found = counted(corridors.all.len(), "corridor");
    console.note(format_args!("Found {found} with at least {least}, at a scale of {}", corridors.scale));
}
