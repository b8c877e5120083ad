//! Both engines on a feed that never ends: first rows ─▶ parameters, then reorder ─▶ corridors, strayings and trips.

mod clock;
mod options;
mod pace;
mod reorder;
mod straying;
mod warm_up;

pub use self::{options::WatchOptions, reorder::Rewind, straying::Straying};
use self::{
    reorder::Reorder,
    straying::StrayingDetector,
    warm_up::{FirstLook, WarmUp},
};
use crate::{
    base::{Error, Period, Result, Silent, Space, Time},
    corridors::{CorridorOptions, Stream, StreamRules, segments::Segment},
    record,
    stored::{is_count, v2},
    tracks::{
        Batch, DropReason, Dropped, Fixes, TripOptions, TripRules, Trips,
        trips::{Cutter, Limits},
    },
};

/// The straying detector gets new corridors each time that the fixes have grown by half or, from this many on, quadrupled.
const EARLY_FIXES: u64 = 50_000;
/// The least and the most fixes between two such times.
const RELEARN_FIXES: (u64, u64) = (200, 4_000_000);
/// A feed is taken to last at least this long, which gives it a life of an hour.
const LEAST_SPAN_S: f64 = 86_400.0;
/// Where no gap ends a trip, a silence of this long does.
const LEAST_SILENCE_S: f64 = 3600.0;
const MOST_TRIP_FIXES: usize = 100_000;

/// The state of a live feed. It is bounded, and can be [stored](crate::stored).
///
/// Rows come on one or more channels, such as the partitions of a topic. Results depend on the order of
/// each channel's rows, and not on how they were split into batches or how the channels took turns.
///
/// ```
/// use trodden::{Batch, CorridorOptions, Silent, Space, TrackId, Watch, WatchOptions, simulate::*};
///
/// let mut watch = Watch::new(WatchOptions::default());
/// for slice in Simulation::new(&Scenario { fares: 300, cabs: 20, stands: 2, ..Scenario::default() })? {
///     let mut rows = Batch::new(Space::Geographic, 0);
///     for (cab, fix) in slice.fixes {
///         let track = rows.track(TrackId::object(&cab_name(cab)));
///         rows.push(track, fix);
///     }
///     watch.take(0, &rows)?;
///     for straying in watch.advance(&[]).strayings {
///         println!("{} has left the corridors", straying.track.object);
///     }
/// }
/// let stream = watch.finish().stream;
/// assert_eq!(stream.corridors(&CorridorOptions::default(), &Silent)?.all.len(), 2);
/// # Ok::<(), trodden::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Watch {
    options: WatchOptions,
    phase: Phase,
}

#[derive(Debug, Clone)]
enum Phase {
    WarmingUp(WarmUp),
    Running(Box<Engines>),
}

#[derive(Debug, Clone)]
struct Engines {
    reorder: Reorder,
    stream: Stream,
    /// They are clustered while the next fixes are prepared.
    segments: Vec<Segment>,
    strayings: StrayingDetector,
    cutter: Option<Cutter>,
    /// The rules that trips would get from the first rows alone.
    own_trip_rules: TripRules,
    released: u64,
    /// The counts of those at which the straying detector next gets new corridors, and a new limit.
    relearn_at: u64,
    calibrate_at: u64,
}

/// What some fixes brought to light.
#[derive(Debug, Default)]
pub struct Findings {
    /// In time order.
    pub strayings: Vec<Straying>,
    /// The trips that have ended, if they were asked for.
    pub trips: Vec<Trips>,
    /// The times that the feed's clock came back.
    pub rewinds: Vec<Rewind>,
    /// The fixes that were given up, with the parameters, because the feed began with a few wrong clocks.
    pub false_start_fixes: u64,
}

/// What a feed ends with.
#[derive(Debug)]
pub struct Finished {
    /// The summary of all its rows.
    pub stream: Stream,
    /// What the last of them brought to light.
    pub findings: Findings,
    /// Its options, with what was derived filled in.
    pub options: WatchOptions,
}

/// Where the rows of a feed are.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Standing {
    /// Those that are part of the summary.
    pub used: u64,
    /// Those that wait for their turn.
    pub waiting: u64,
    /// Those of the waiting ones whose times disagree with the rest of the feed.
    pub disputed: u64,
    /// Those that were dropped.
    pub dropped: Dropped,
    /// All fixes before this time have had their turn.
    pub watermark: Time,
    /// How far an object may stray, once that is known.
    pub straying_limit_m: Option<f64>,
}

impl Standing {
    /// All rows.
    pub fn read(&self) -> u64 {
        self.used + self.waiting + self.dropped.total()
    }
}

impl Watch {
    /// A feed that has had no row.
    pub fn new(options: WatchOptions) -> Self {
        Self { options, phase: Phase::WarmingUp(WarmUp::new(options.warm_up)) }
    }

    /// Goes on with other wishes for alerts. `is_given` says which options the user has set, by their names.
    ///
    /// # Errors
    /// With the name of one of those that would change a parameter.
    pub fn resume_with(
        &mut self,
        options: &WatchOptions,
        is_given: impl Fn(&str) -> bool,
    ) -> std::result::Result<(), &'static str> {
        // A derived parameter may be typed in as it was printed.
        let from_settled = options.differences_from(&self.options());
        let is_past = |name| name == "warm-up" && self.stream().is_some();
        let mut changed = options.differences_from(&self.options).into_iter();
        if let Some(name) =
            changed.find(|name| is_given(name) && from_settled.contains(name) && !is_past(*name))
        {
            return Err(name);
        }
        if let Phase::Running(engines) = &mut self.phase {
            if options.trips != self.options.trips {
                engines.cut_by(options.trips);
            }
            if options.strayings != self.options.strayings {
                engines.strayings = StrayingDetector::default();
                engines.relearn_at = engines.released + 1;
                engines.calibrate_at = engines.released + 1;
            }
        }
        self.options.strayings = options.strayings;
        self.options.trips = options.trips;
        Ok(())
    }

    /// Says that there are this many channels. The feed's time waits for each of them.
    pub fn widen_to(&mut self, channels: usize) {
        match &mut self.phase {
            Phase::WarmingUp(warm_up) => warm_up.widen_to(channels),
            Phase::Running(engines) => engines.reorder.widen_to(channels),
        }
    }

    /// Whether to read a channel now. One that is far ahead of the others would only fill memory.
    pub fn wants(&self, channel: usize) -> bool {
        match &self.phase {
            Phase::WarmingUp(warm_up) => !warm_up.has_enough_of(channel),
            Phase::Running(engines) => engines.reorder.has_room_for(channel),
        }
    }

    /// Takes the next rows of a channel.
    ///
    /// # Errors
    /// If their coordinates are of another kind than those before.
    pub fn take(&mut self, channel: usize, rows: &Batch) -> Result<()> {
        self.widen_to(channel + 1);
        if self.space().is_some_and(|space| space != rows.space()) {
            return Err(Error::invalid("lon/lat mixed with x/y", "one kind of coordinates"));
        }
        match &mut self.phase {
            Phase::WarmingUp(warm_up) => warm_up.hold(channel, rows),
            Phase::Running(engines) => engines.reorder.admit(channel, rows),
        }
        Ok(())
    }

    /// Works through the fixes that all channels have passed. A channel that is marked in `idle` is not
    /// waited for, so what it brings later may be late.
    pub fn advance(&mut self, idle: &[bool]) -> Findings {
        self.advance_or_end(Some(idle))
    }

    /// With no `idle`, the feed has ended.
    fn advance_or_end(&mut self, idle: Option<&[bool]>) -> Findings {
        let options = self.options;
        let mut findings = Findings::default();
        while let Some(engines) = self.start(idle) {
            engines.run_until(engines.reorder.watermark(idle.unwrap_or_default()), &options, &mut findings);
            let Some(channel) = engines.reorder.jumping_channel() else { break };
            if let Some(rows) = engines.reorder.rows_after_false_start(warm_up::MOST_FIXES) {
                findings.false_start_fixes += self.start_again_with(rows);
            } else if let Some(rewind) = engines.reorder.jump(channel) {
                findings.trips.extend(engines.rewind());
                findings.rewinds.push(rewind);
            }
        }
        findings
    }

    /// Gives up all but `rows`, and returns how many fixes that costs.
    fn start_again_with(&mut self, mut rows: Batch) -> u64 {
        let standing = self.standing();
        let were_earlier = rows.times().iter().all(|&time| time > standing.watermark);
        let given_up = standing.used + standing.waiting - rows.len() as u64 - rows.dropped().total();
        let reason = if were_earlier { DropReason::Late } else { DropReason::Future };
        rows.drop_rows([standing.dropped, Dropped::of(reason, given_up as usize)].into_iter().sum());
        let mut warm_up = WarmUp::new(self.options.warm_up);
        warm_up.widen_to(1);
        warm_up.hold(0, &rows);
        self.phase = Phase::WarmingUp(warm_up);
        given_up
    }

    /// The time that each channel has reached. There is none during the warm-up.
    pub fn channel_times(&self) -> Vec<Time> {
        if let Phase::Running(engines) = &self.phase { engines.reorder.times().collect() } else { Vec::new() }
    }

    /// Ends the feed, and with it every track.
    pub fn finish(mut self) -> Finished {
        if let Phase::Running(engines) = &mut self.phase {
            engines.reorder.catch_up();
        }
        let mut findings = self.advance_or_end(None);
        let options = self.options();
        let Phase::Running(mut engines) = self.phase else { unreachable!("the feed has ended") };
        engines.reorder.finish();
        engines.run_until(Time::END, &self.options, &mut findings);
        findings.trips.extend(engines.end_trips());
        engines.stream.cluster(&mut engines.segments);
        engines.stream.finish();
        Finished { stream: engines.stream, findings, options }
    }

    /// A copy with no alerts. [Finishing](Self::finish) it gives the summary of every row so far.
    pub fn snapshot(&self) -> Self {
        let phase = match &self.phase {
            Phase::WarmingUp(_) => self.phase.clone(),
            Phase::Running(engines) => Phase::Running(Box::new(Engines {
                reorder: engines.reorder.clone(),
                stream: engines.stream.clone(),
                segments: engines.segments.clone(),
                strayings: StrayingDetector::default(),
                cutter: None,
                ..**engines
            })),
        };
        Self { options: WatchOptions { strayings: false, trips: None, ..self.options }, phase }
    }

    /// The summary of the fixes that have had their turn. There is none during the warm-up.
    pub fn stream(&self) -> Option<&Stream> {
        if let Phase::Running(engines) = &self.phase { Some(&engines.stream) } else { None }
    }

    /// What the coordinates mean, once there have been rows.
    pub fn space(&self) -> Option<Space> {
        match &self.phase {
            Phase::WarmingUp(warm_up) => warm_up.space,
            Phase::Running(engines) => Some(engines.stream.rules().space),
        }
    }

    /// The options, with what has been derived filled in.
    pub fn options(&self) -> WatchOptions {
        match &self.phase {
            Phase::WarmingUp(_) => self.options,
            Phase::Running(engines) => self.options.settled(engines.stream.rules(), engines.reorder.lateness),
        }
    }

    /// Where the rows are.
    pub fn standing(&self) -> Standing {
        match &self.phase {
            Phase::WarmingUp(warm_up) => Standing {
                used: 0,
                waiting: warm_up.held() as u64,
                disputed: 0,
                dropped: warm_up.dropped(),
                watermark: Time::UNKNOWN,
                straying_limit_m: None,
            },
            Phase::Running(engines) => Standing {
                used: engines.stream.rows_used(),
                waiting: (engines.reorder.waiting() + engines.reorder.disputed()) as u64,
                disputed: engines.reorder.disputed() as u64,
                dropped: [engines.stream.dropped(), engines.reorder.dropped()].into_iter().sum(),
                watermark: engines.reorder.passed(),
                straying_limit_m: engines.strayings.limit_m(),
            },
        }
    }

    fn start(&mut self, idle: Option<&[bool]>) -> Option<&mut Engines> {
        if let Phase::WarmingUp(warm_up) = &mut self.phase {
            let mut engines = Engines::new(warm_up.look(idle, self.options.lateness)?, &self.options);
            warm_up
                .channels
                .iter()
                .enumerate()
                .for_each(|(channel, rows)| engines.reorder.admit(channel, rows));
            self.phase = Phase::Running(Box::new(engines));
        }
        if let Phase::Running(engines) = &mut self.phase { Some(engines) } else { None }
    }

    fn is_sound(&self) -> bool {
        match &self.phase {
            Phase::WarmingUp(_) => true,
            Phase::Running(engines) => !self.options.strayings || engines.released < engines.calibrate_at,
        }
    }
}

impl Engines {
    fn new(FirstLook { mut sample, reorder }: FirstLook, options: &WatchOptions) -> Self {
        sample.span_s = sample.span_s.max(LEAST_SPAN_S);
        let mut engines = Self {
            reorder,
            stream: Stream::new(StreamRules::of_sample(&sample, &options.stream)),
            segments: Vec::new(),
            strayings: StrayingDetector::default(),
            cutter: None,
            own_trip_rules: TripRules::of_sample(&sample, &TripOptions::default()),
            released: 0,
            relearn_at: RELEARN_FIXES.0,
            calibrate_at: RELEARN_FIXES.0,
        };
        engines.cut_by(options.trips);
        engines
    }

    fn cut_by(&mut self, rules: Option<TripRules>) {
        let StreamRules { space, gap, .. } = *self.stream.rules();
        self.cutter = rules.map(|rules| {
            let rules = rules.over(self.own_trip_rules, &TripOptions::default());
            let silence = rules.gap.unwrap_or(Period::derived(LEAST_SILENCE_S.max(gap.seconds())));
            Cutter::new(space, rules, Limits { silence: Some(silence), trip_fixes: MOST_TRIP_FIXES })
        });
    }

    /// The straying detector learns at fixed counts of fixes, so that its alerts too are the same in every replay.
    fn run_until(&mut self, until: Time, options: &WatchOptions, findings: &mut Findings) {
        let known = findings.strayings.len();
        loop {
            let most =
                if options.strayings { (self.calibrate_at - self.released) as usize } else { usize::MAX };
            self.run(until, most, findings);
            if !options.strayings || self.released < self.calibrate_at {
                findings.strayings[known..].sort_by(|a, b| (a.time, &a.track).cmp(&(b.time, &b.track)));
                return;
            }
            self.strayings.calibrate();
            if self.released >= self.relearn_at {
                self.relearn();
            }
            self.calibrate_at = self
                .relearn_at
                .min(self.released + (self.released / 16).clamp(RELEARN_FIXES.0, RELEARN_FIXES.1 / 16));
        }
    }

    fn end_trips(&mut self) -> Option<Trips> {
        let none = Batch::new(self.stream.rules().space, 0).into();
        self.cutter.as_mut().map(|cutter| cutter.push(&none, None))
    }

    /// Ends every track, so that earlier fixes can follow. Returns the trips that were under way.
    fn rewind(&mut self) -> Option<Trips> {
        self.stream.cluster(&mut self.segments);
        self.stream.rewind();
        self.strayings.rewind();
        self.end_trips()
    }

    fn relearn(&mut self) {
        self.stream.cluster(&mut self.segments);
        if let Ok(corridors) = self.stream.corridors(&CorridorOptions::default(), &Silent) {
            self.strayings.learn(corridors);
        }
        let more = if self.released < EARLY_FIXES { self.released / 2 } else { 3 * self.released };
        self.relearn_at = self.released + more.clamp(RELEARN_FIXES.0, RELEARN_FIXES.1);
    }

    fn run(&mut self, until: Time, most: usize, findings: &mut Findings) {
        if until <= self.reorder.passed() {
            return self.stream.cluster(&mut self.segments);
        }
        let due = self.reorder.release(until, most);
        let now = due.times().iter().copied().max();
        let fixes = Fixes::from(due);
        let rules = *self.stream.rules();
        let watch_over = |now: Time| {
            findings.strayings.extend(self.strayings.push(&fixes, now, &rules));
            findings.trips.extend(self.cutter.as_mut().map(|cutter| cutter.push(&fixes, Some(now))));
        };
        // Nothing cancels, so nothing fails.
        let _ = rayon::join(
            || self.stream.push_timed(&fixes, &mut self.segments, &Silent),
            || now.map(watch_over),
        );
        self.released += fixes.len() as u64;
    }

    fn is_sound(&self) -> bool {
        let space = self.stream.rules().space;
        self.reorder.space() == space
            && self.segments.iter().all(|segment| segment.line.is_in(space))
            && self.strayings.is_in(space)
            && self.cutter.as_ref().is_none_or(|cutter| cutter.space() == space)
            && [self.released, self.relearn_at, self.calibrate_at].into_iter().all(is_count)
    }
}

record!(Watch => v2::Watch { options, phase } if Self::is_sound);

record!(enum Phase => v2::Phase { WarmingUp(warm_up), Running(engines) });

record!(Engines => v2::Engines {
    reorder, stream, segments, strayings, cutter, own_trip_rules, released, relearn_at,
    calibrate_at,
} if Self::is_sound);

#[cfg(test)]
mod tests;
