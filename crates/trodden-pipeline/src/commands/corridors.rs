use trodden::{
    Corridor, CorridorOptions, Fixes, Setting, Space, TripOptions, Trips,
    corridors::{Passage, Stream, StreamOptions, StreamRules, TraclusOptions},
};
use trodden_io::{
    Summary, Table, Within, message, option,
    tables::{self, CorridorSet},
};

use crate::{
    Error, Files, Listener, Log, Outcome, Result, Results, Source, options,
    options::{Clustering, Destination, Drawing, MapOutput, TableOutputs},
    stages,
};

options! {
    /// Find the corridors that many objects travel
    ///
    /// The fixes are replayed in time order into a bounded summary of micro-clusters, from which the
    /// corridors are drawn.
    pub struct Corridors: "Output" {
        /// The files to write.
        files: TableOutputs,
        /// The map page.
        map: MapOutput,
        /// Write the micro-clusters
        micro: Option<Destination>,
        /// Write which trips used which corridor
        usage: Option<Destination>,
        /// How micro-clusters become corridors.
        drawing: Drawing,
        /// Have TRACLUS keep the two directions apart, as the other methods do
        directed: bool => under("Corridors"),
        /// Find a set of corridors for each value of a column, or each hour, weekday or month in --timezone
        within: Option<String> => shown_as("KEY").under("Corridors"),
        /// From rows to micro-clusters.
        clustering: Clustering,
    }
}

/// What [`Corridors`] finds.
#[derive(Debug)]
pub struct CorridorSets {
    /// One, or one for each value of `within`.
    pub sets: Vec<FoundSet>,
    /// What the coordinates mean.
    pub space: Space,
}

/// What came of all the fixes, or of those with one value of `within`.
#[derive(Debug)]
pub struct FoundSet {
    /// The value of `within`.
    pub name: Option<String>,
    /// The corridors.
    pub corridors: trodden::Corridors,
    /// The micro-clusters, if `micro` asked for them.
    pub micro_clusters: Vec<Corridor>,
    /// The trips and their passages, if `usage` asked for them.
    pub usage: Option<(Trips, Vec<Passage>)>,
}

impl Corridors {
    /// Runs the command.
    pub fn run(&self, source: &Source, listener: &dyn Listener) -> Result<Outcome<CorridorSets>> {
        let mut reading = self.clustering.reading.options(source.first_table())?;
        let options = self.drawing.options(&reading)?;
        if self.drawing.is_traclus() && (options.from.or(options.until).is_some() || self.micro.is_some()) {
            return Err(Error::Option(message![
                "TRACLUS has no micro-clusters for ",
                option("micro"),
                ", ",
                option("from"),
                " or ",
                option("until"),
                "; choose times with ",
                option("where"),
            ]));
        }
        let files = Files::open(self, source.paths())?;
        let log = Log::new(listener);
        let within = self.within.as_deref().map(|key| Within::new(key, reading.timezone.clone()));
        reading.keep.extend(within.as_ref().and_then(Within::column).map(str::to_owned));
        let input = stages::read(source, &reading, &log)?;
        let rules = StreamRules::derive(&input.fixes, &self.clustering.over(StreamOptions::default()));
        let page = self.map.page(source, &input.fixes);
        let parts = match within {
            Some(within) => {
                within.split(&{ input.fixes })?.into_iter().map(|(name, fixes)| (Some(name), fixes)).collect()
            }
            None => vec![(None, input.fixes)],
        };
        let find = |(name, fixes)| self.find(name, fixes, rules, &options, &log);
        let (sets, summaries): (Vec<FoundSet>, Vec<Summary>) =
            parts.into_iter().map(find).collect::<Result<_>>()?;
        if sets.iter().all(|set| set.corridors.all.is_empty()) {
            log.warn(message!["there is no corridor; ", self.drawing.why_none()]);
        }
        let named: Vec<_> =
            sets.iter().map(|set| set.name.as_deref().unwrap_or_default()).zip(&summaries).collect();
        let summary = Summary::of_sets(&named).ok_or_else(|| Error::Data("there are no fixes".into()))?;
        let summary = summary.within(self.within.as_deref());
        let found = CorridorSets { sets, space: rules.space };
        let page = page.map(|page| page.with_corridors(&found.corridors(), &summary));
        files.conclude(found, summary, input.roles, page, log)
    }

    fn find(
        &self,
        name: Option<String>,
        fixes: Fixes,
        rules: StreamRules,
        options: &CorridorOptions,
        log: &Log<'_>,
    ) -> Result<(FoundSet, Summary)> {
        match name.as_deref() {
            Some("") => log.note("Within the rows with no value:"),
            Some(name) => log.note(format!("Within `{name}`:")),
            None => {}
        }
        let cutting = TripOptions {
            max_speed: self.clustering.max_speed.unwrap_or_default(),
            gap: self.clustering.gap.map_or(Setting::Auto, Setting::Fixed),
            ..TripOptions::default()
        };
        let needs_trips = self.drawing.is_traclus() || self.usage.is_some();
        let trips = needs_trips.then(|| trodden::find_trips(&fixes, &cutting, log.listener)).transpose()?;
        let (mut set, summary) = if let Some(trips) = trips.as_ref().filter(|_| self.drawing.is_traclus()) {
            self.by_traclus(trips, fixes.rows_read(), &rules, options, log)?
        } else {
            let stream = stages::summarise(fixes, rules, log)?;
            check_usable(&stream, options, name.is_none())?;
            let set = FoundSet::draw(&stream, options, self.micro.is_some(), log)?;
            let summary = Summary::of_stream(&stream, options);
            (set, summary)
        };
        if let Some(trips) = trips.filter(|_| self.usage.is_some()) {
            let mut passages = trodden::corridors::find_passages(&trips, &set.corridors, log.listener)?;
            passages.retain(|run| {
                options.from.is_none_or(|from| run.left >= from)
                    && options.until.is_none_or(|until| run.entered < until)
            });
            set.usage = Some((trips, passages));
        }
        let summary = summary.with_corridors(&set.corridors);
        Ok((FoundSet { name, ..set }, summary))
    }

    fn by_traclus(
        &self,
        trips: &Trips,
        rows_read: u64,
        rules: &StreamRules,
        options: &CorridorOptions,
        log: &Log<'_>,
    ) -> Result<(FoundSet, Summary)> {
        let options = TraclusOptions {
            radius: rules.radius,
            resolution: rules.resolution,
            min_lines: options.min_traffic,
            min_objects: options.min_objects,
            directed: self.directed,
        };
        stages::note_rows(trips.fixes_used() as u64, trips.dropped(), log);
        let corridors = trodden::corridors::traclus(trips, &options, log.listener)?;
        stages::note_corridors(&corridors, log);
        let set = FoundSet { name: None, corridors, micro_clusters: Vec::new(), usage: None };
        Ok((set, Summary::of_trips(rows_read, trips).with_traclus(&options)))
    }
}

/// One set among several may be empty, but not the only one.
fn check_usable(stream: &Stream, options: &CorridorOptions, is_only: bool) -> Result<()> {
    let StreamRules { radius, gap, .. } = stream.rules();
    if is_only && stream.tally().segments == 0 {
        let dropped = stream.dropped();
        return Err(Error::Data(message![
            "no object moves by half the radius of {radius} without a gap of {gap}; check ",
            option("object"),
            " and ",
            option("time"),
            ", lower ",
            option("radius"),
            " or raise ",
            option("gap"),
            " (dropped: {dropped})",
        ]));
    }
    if options.from.or(options.until).is_some() && stream.has_untimed() {
        let problem =
            message![option("from"), " and ", option("until"), " need times, and some tracks have none"];
        return Err(Error::Data(problem));
    }
    Ok(())
}

impl FoundSet {
    pub(super) fn draw(
        stream: &Stream,
        options: &CorridorOptions,
        with_micro: bool,
        log: &Log<'_>,
    ) -> Result<Self> {
        let micro_clusters = if with_micro { stream.micro_clusters(options) } else { Vec::new() };
        let corridors = stream.corridors(options, log.listener)?;
        stages::note_corridors(&corridors, log);
        Ok(Self { name: None, corridors, micro_clusters, usage: None })
    }
}

impl CorridorSets {
    /// The corridors of a live feed's summary. It says what came of the feed, as a file run does.
    pub fn of_feed(
        stream: &Stream,
        options: &CorridorOptions,
        with_micro: bool,
        log: &Log<'_>,
    ) -> Result<Self> {
        stages::note_stream(stream, log);
        Ok(Self {
            sets: vec![FoundSet::draw(stream, options, with_micro, log)?],
            space: stream.rules().space,
        })
    }

    pub(super) fn corridors(&self) -> Vec<CorridorSet<'_>> {
        self.lines(|set| &set.corridors.all)
    }

    fn lines(&self, of: fn(&FoundSet) -> &[Corridor]) -> Vec<CorridorSet<'_>> {
        self.sets
            .iter()
            .map(|set| CorridorSet { within: set.name.as_deref(), ..CorridorSet::of(of(set)) })
            .collect()
    }

    /// The corridors are numbered through all sets.
    fn passages(&self) -> Vec<Table<'_>> {
        let mut parts = Vec::new();
        let mut corridors_before = 0;
        for set in &self.sets {
            parts.extend(
                set.usage
                    .as_ref()
                    .map(|(trips, passages)| tables::passages(passages, trips, corridors_before)),
            );
            corridors_before += set.corridors.all.len();
        }
        parts
    }
}

impl Results for CorridorSets {
    fn table(&self) -> Table<'_> {
        tables::corridors(&self.corridors(), self.space)
    }

    fn headline_columns(&self) -> &'static [&'static str] {
        &["corridor", "within", "traffic", "objects", "length_m", "width_m", "speed_mps"]
    }

    fn with_further_table(&self, name: &str, take: &mut dyn FnMut(&[Table<'_>]) -> Result<()>) -> Result<()> {
        match name {
            "micro" => take(&[tables::micro_clusters(&self.lines(|set| &set.micro_clusters), self.space)]),
            "usage" => take(&self.passages()),
            _ => Ok(()),
        }
    }
}
