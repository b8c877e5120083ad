//! One cab: it waits at a stand, takes a fare to another, and waits again.

use std::collections::VecDeque;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::{Fare, Oddity, START_S, Scenario, Slice, city::City};
use crate::{
    base::{
        Point, Time,
        geo::line::{self, Walker},
    },
    tracks::Fix,
};

/// The standard deviation of a fix, on each axis.
const GPS_NOISE_M: f64 = 6.0;
const CRUISE_MPS: std::ops::Range<f64> = 8.0..12.0;
const WAIT_S: std::ops::Range<f64> = 120.0..480.0;

#[derive(Debug)]
pub(super) struct Cab {
    number: u32,
    fares_left: usize,
    stand: usize,
    /// The time of the next fix to be made.
    clock_s: f64,
    /// Fixes of the current fare that lie beyond the time asked for.
    ahead: VecDeque<(u32, Fix)>,
    random: ChaCha8Rng,
}

impl Cab {
    pub fn new(number: u32, fares: usize, city: &City, mut random: ChaCha8Rng) -> Self {
        let stand = random.random_range(0..city.stands());
        let clock_s = START_S + random.random_range(0.0..600.0);
        Self { number, fares_left: fares, stand, clock_s, ahead: VecDeque::new(), random }
    }

    pub fn is_done(&self) -> bool {
        self.fares_left == 0 && self.ahead.is_empty()
    }

    pub fn drive_until(&mut self, until_s: f64, city: &City, scenario: &Scenario) -> Slice {
        let mut fares = Vec::new();
        while self.fares_left > 0 && self.clock_s.floor() < until_s {
            fares.push(self.take_fare(city, scenario));
            self.fares_left -= 1;
            if scenario.shift_fares.is_some_and(|fares| self.fares_left.is_multiple_of(fares.get())) {
                self.number = self.number.wrapping_add(scenario.cabs as u32);
            }
        }
        let due = self.ahead.partition_point(|(_, fix)| fix.time < Time::from_seconds(until_s));
        Slice { fixes: self.ahead.drain(..due).collect(), fares }
    }

    fn take_fare(&mut self, city: &City, scenario: &Scenario) -> Fare {
        let interval_s = scenario.interval.seconds();
        let destination = (self.stand + self.random.random_range(1..city.stands())) % city.stands();
        let mut route = city.route(std::mem::replace(&mut self.stand, destination), destination);
        let unusual = self.random.random_bool(scenario.unusual_share);
        let oddity = unusual.then(|| Oddity::commit(&mut route, &mut self.random));

        for _ in 0..(self.random.random_range(WAIT_S) / interval_s).ceil() as usize {
            self.report(route[0], false, city, interval_s);
        }
        let start_time = Time::from_seconds(self.clock_s.floor());
        let length_m = line::length_m(&route);
        let cruise_mps = self.random.random_range(CRUISE_MPS);
        let mut walker = Walker::new(&route);
        let mut along_m = 0.0;
        loop {
            self.report(walker.advance_to(along_m), true, city, interval_s);
            if along_m >= length_m {
                return Fare { cab: self.number, start_time, oddity };
            }
            along_m += cruise_mps * self.random.random_range(0.5..1.5) * interval_s;
        }
    }

    fn report(&mut self, place: Point, active: bool, city: &City, interval_s: f64) {
        let mut noise = || GPS_NOISE_M * self.random.sample::<f64, _>(StandardNormal);
        let Point { x, y } = city.lon_lat(Point::new(place.x + noise(), place.y + noise()));
        let six_decimals = |degrees: f64| (degrees * 1e6).round() / 1e6;
        let fix =
            Fix::new(Time::from_seconds(self.clock_s.floor()), Point::new(six_decimals(x), six_decimals(y)));
        self.ahead.push_back((self.number, Fix { meter: active.into(), ..fix }));
        self.clock_s += interval_s;
    }
}
