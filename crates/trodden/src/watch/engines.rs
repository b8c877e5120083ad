//! A feed past its warm-up: its fixes are put in order, and go to the corridors, the straying detector and the trips.

use super::{
    Findings, Standing, WatchOptions,
    reorder::Reorder,
    review::Review,
    straying::StrayingDetector,
    warm_up::{FirstLook, WarmUp},
};
use crate::{
    base::{Period, Silent, Time},
    corridors::{CorridorOptions, Stream, StreamRules, segments::Segment},
    record,
    stored::{is_count, v2},
    tracks::{
        Batch, Fixes, TripOptions, TripRules, Trips,
        trips::{Cutter, Limits, sample::Sample},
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

#[derive(Debug, Clone)]
pub(super) struct Engines {
    pub reorder: Reorder,
    pub stream: Stream,
    /// Present while the parameters may still be derived again.
    review: Option<Review>,
    /// The newest segments, which are clustered while the next fixes are prepared.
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

fn sample_of(look: &FirstLook) -> Sample {
    let sample = look.sample();
    Sample { span_s: sample.span_s.max(LEAST_SPAN_S), ..sample }
}

impl Engines {
    /// Starts on the rows of each channel that the warm-up has held.
    pub fn new(look: FirstLook, channels: &[Batch], options: &WatchOptions) -> Self {
        let sample = sample_of(&look);
        let is_derived = options.stream.radius.is_none() || options.stream.gap.is_none();
        let mut engines = Self {
            review: Review::after(&look, None).filter(|_| is_derived && channels.len() == 1),
            reorder: look.reorder,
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
        for (channel, rows) in channels.iter().enumerate() {
            engines.admit(channel, rows, options);
        }
        engines
    }

    pub fn admit(&mut self, channel: usize, rows: &Batch, options: &WatchOptions) {
        match self.review.as_mut().filter(|_| channel == 0) {
            Some(review) => self.reorder.admit(channel, &review.pass_known(rows, options.warm_up)),
            None => self.reorder.admit(channel, rows),
        }
        self.review.take_if(|review| review.is_over());
    }

    /// Works through the fixes that all channels have passed. With no `idle`, the feed has ended.
    pub fn advance(&mut self, idle: Option<&[bool]>, options: &WatchOptions, findings: &mut Findings) {
        loop {
            self.run_until(self.reorder.watermark(idle.unwrap_or_default()), options, findings);
            if let Some(channel) = self.reorder.jumping_channel() {
                if let Some(rewind) = self.reorder.jump(channel) {
                    findings.trips.extend(self.rewind());
                    findings.rewinds.push(rewind);
                }
            } else if let Some(review) = &mut self.review
                && let Some((look, rows)) = review.look(idle.is_none(), options.lateness)
            {
                self.review = Review::after(&look, Some(review));
                self.derive_again(&look, options);
                self.admit(0, &rows, options);
            } else {
                return;
            }
        }
    }

    fn derive_again(&mut self, look: &FirstLook, options: &WatchOptions) {
        let sample = sample_of(look);
        let rules = StreamRules::of_sample(&sample, &options.stream);
        self.own_trip_rules = TripRules::of_sample(&sample, &TripOptions::default());
        self.reorder.allow_lateness(look.reorder.lateness);
        if rules != *self.stream.rules() {
            self.stream.cluster(&mut self.segments);
            self.stream.go_on_with(rules);
            self.forget_corridors();
        }
    }

    /// Has the straying detector start afresh.
    pub fn forget_corridors(&mut self) {
        self.strayings = StrayingDetector::default();
        self.relearn_at = self.released + 1;
        self.calibrate_at = self.released + 1;
    }

    /// Ends every track.
    pub fn finish(mut self, options: &WatchOptions, findings: &mut Findings) -> Stream {
        self.reorder.finish();
        self.run_until(Time::END, options, findings);
        findings.trips.extend(self.end_trips());
        self.stream.cluster(&mut self.segments);
        self.stream.finish();
        self.stream
    }

    /// A copy without what only alerts need.
    pub fn without_alerts(&self) -> Self {
        Self {
            reorder: self.reorder.clone(),
            stream: self.stream.clone(),
            review: self.review.clone(),
            segments: self.segments.clone(),
            strayings: StrayingDetector::default(),
            cutter: None,
            ..*self
        }
    }

    pub fn standing(&self) -> Standing {
        let reviewed = self.review.as_ref().and_then(Review::warm_up);
        let dropped =
            [self.stream.dropped(), self.reorder.dropped(), reviewed.map_or_default(WarmUp::dropped)];
        Standing {
            used: self.stream.rows_used(),
            waiting: (self.reorder.waiting() + self.reorder.disputed() + reviewed.map_or(0, WarmUp::held))
                as u64,
            disputed: self.reorder.disputed() as u64,
            dropped: dropped.into_iter().sum(),
            watermark: self.reorder.passed(),
            straying_limit_m: self.strayings.limit_m(),
        }
    }

    /// Whether the straying detector has its next turn still ahead, as it must if it is on.
    pub fn is_before_calibration(&self) -> bool {
        self.released < self.calibrate_at
    }

    pub fn cut_by(&mut self, rules: Option<TripRules>) {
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
            && self.review.as_ref().is_none_or(|review| review.is_in(space))
            && self.strayings.is_in(space)
            && self.cutter.as_ref().is_none_or(|cutter| cutter.space() == space)
            && [self.released, self.relearn_at, self.calibrate_at].into_iter().all(is_count)
    }
}

record!(Engines => v2::Engines {
    reorder, stream, review, segments, strayings, cutter, own_trip_rules, released, relearn_at,
    calibrate_at,
} if Self::is_sound);
