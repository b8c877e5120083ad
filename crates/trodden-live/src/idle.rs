//! Decides which channels are not to be waited for. It is the one use of the wall clock that can change a result.

use std::time::{Duration, Instant};

use trodden::Time;

/// A channel that has caught up and is still this far behind most others has a wrong date.
const MOST_LAG_S: f64 = 86_400.0;

pub(crate) struct IdleChannels {
    patience: Duration,
    /// Each channel's time, and since when it has been that.
    times: Vec<(Time, Instant)>,
}

impl IdleChannels {
    pub fn new(patience: Duration) -> Self {
        Self { patience, times: Vec::new() }
    }

    /// `caught_up` says for how long each channel has had nothing more to give. Rows alone do not make it
    /// busy, since one sick device on a channel of its own would then hold all others back.
    pub fn update(&mut self, caught_up: &[Option<Duration>], times: &[Time], now: Instant) -> Vec<bool> {
        self.times.resize(times.len(), (Time::UNKNOWN, now));
        for (known, &time) in self.times.iter_mut().zip(times).filter(|(known, time)| known.0 != **time) {
            *known = (time, now);
        }
        let mut sorted = times.to_vec();
        sorted.sort_unstable();
        let is_stuck = |&(time, since): &(Time, Instant)| {
            now.duration_since(since) >= self.patience
                || sorted[sorted.len() / 2].seconds_since(time) > MOST_LAG_S
        };
        let is_idle = |(channel, caught_up): (usize, &Option<Duration>)| {
            caught_up
                .is_some_and(|quiet| quiet >= self.patience || self.times.get(channel).is_some_and(is_stuck))
        };
        caught_up.iter().enumerate().map(is_idle).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_channel_whose_time_stands_or_is_years_behind_is_idle_once_it_has_caught_up() {
        let start = Instant::now();
        let mut channels = IdleChannels::new(Duration::from_secs(10));
        let mut after = |seconds: u32, caught_up: Option<Duration>| {
            let moving = f64::from(seconds);
            let times = [1e9 + moving, 1e9 + moving, 1e9, 4e8 + moving].map(Time::from_seconds);
            channels.update(&[caught_up; 4], &times, start + Duration::from_secs(seconds.into()))
        };
        assert_eq!(after(0, Some(Duration::ZERO)), [false, false, false, true]);
        assert_eq!(after(11, Some(Duration::ZERO)), [false, false, true, true]);
        assert_eq!(after(12, None), [false; 4]);
    }
}
