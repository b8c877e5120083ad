//! Both engines on a feed that never ends: first rows ─▶ parameters, then reorder ─▶ corridors, strayings and trips.

mod clock;
mod engines;
mod options;
mod pace;
mod reorder;
mod review;
mod straying;
mod warm_up;

use self::{engines::Engines, warm_up::WarmUp};
pub use self::{options::WatchOptions, reorder::Rewind, straying::Straying};
use crate::{
    base::{Error, Result, Space, Time},
    corridors::Stream,
    record,
    stored::v2,
    tracks::{Batch, Dropped, Trips},
};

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

/// What some fixes brought to light.
#[derive(Debug, Default)]
pub struct Findings {
    /// In time order.
    pub strayings: Vec<Straying>,
    /// The trips that have ended, if they were asked for.
    pub trips: Vec<Trips>,
    /// The times that the feed's clock came back.
    pub rewinds: Vec<Rewind>,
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
    /// The rows that are part of the summary.
    pub used: u64,
    /// The rows that wait for their turn.
    pub waiting: u64,
    /// The waiting rows whose times disagree with the rest of the feed.
    pub disputed: u64,
    /// The rows that were dropped.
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
                engines.forget_corridors();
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
            Phase::Running(engines) => engines.admit(channel, rows, &self.options),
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
        if let Phase::WarmingUp(warm_up) = &mut self.phase
            && let Some(look) = warm_up.look(idle, options.lateness)
        {
            self.phase = Phase::Running(Box::new(Engines::new(look, &warm_up.channels, &options)));
        }
        if let Phase::Running(engines) = &mut self.phase {
            engines.advance(idle, &options, &mut findings);
        }
        findings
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
        let Phase::Running(engines) = self.phase else { unreachable!("the feed has ended") };
        let stream = engines.finish(&self.options, &mut findings);
        Finished { stream, findings, options }
    }

    /// A copy with no alerts. [Finishing](Self::finish) it gives the summary of every row so far.
    pub fn snapshot(&self) -> Self {
        let phase = match &self.phase {
            Phase::WarmingUp(_) => self.phase.clone(),
            Phase::Running(engines) => Phase::Running(Box::new(engines.without_alerts())),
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
            Phase::Running(engines) => engines.standing(),
        }
    }

    fn is_sound(&self) -> bool {
        match &self.phase {
            Phase::WarmingUp(_) => true,
            Phase::Running(engines) => !self.options.strayings || engines.is_before_calibration(),
        }
    }
}

record!(Watch => v2::Watch { options, phase } if Self::is_sound);

record!(enum Phase => v2::Phase { WarmingUp(warm_up), Running(engines) });

#[cfg(test)]
mod tests;
