//! Plants labelled outliers among real trips, as the MiPo paper does.

use std::f64::consts::{PI, TAU};

use rand::{
    RngExt, SeedableRng,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;

use super::Grouped;
use crate::{
    base::{
        Error, Point, Result, Time,
        geo::{Frame, line},
    },
    mipo::features::{PLACES, Places},
    tracks::Trip,
};

/// A shorter trip has no middle to alter.
const LEAST_FIXES: usize = 8;
/// The share of a trip that a detour or a switch takes.
const PART: std::ops::Range<f64> = 0.1..0.5;

/// A switch that moves no part of a trip farther is none.
const LEAST_SWITCH_M: f32 = 100.0;
/// An alteration is given up after this many trips in a row that it would not change.
const MOST_REFUSALS: usize = 10;

/// A way to change a trip.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alteration {
    /// A stretch is shifted sideways by 200 to 2,000 m.
    Detour,
    /// Three in five fixes move by up to 200 m.
    Perturbation,
    /// Its start is joined to the end of another trip of its group.
    RouteSwitch,
    /// It drives a quarter of its way back, and then on again.
    DoublingBack,
    /// Every second fix is dropped. This is harmless, and makes no outlier.
    Thinning,
}

impl Alteration {
    /// The name that tables use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Detour => "detour",
            Self::Perturbation => "perturbation",
            Self::RouteSwitch => "route switch",
            Self::DoublingBack => "doubling back",
            Self::Thinning => "thinning",
        }
    }
}

/// What to plant.
#[derive(Debug, Clone, PartialEq)]
pub struct InjectOptions {
    /// They are used in turn.
    pub alterations: Vec<Alteration>,
    /// The share of all trips to alter.
    pub share: f64,
    /// The same seed alters the same trips in the same way.
    pub seed: u64,
}

/// A trip as it was altered.
#[derive(Debug, Clone, PartialEq)]
pub struct Injected {
    /// Its index.
    pub trip: usize,
    /// How.
    pub alteration: Alteration,
    /// Its new fixes.
    pub fixes: Vec<(Time, Point)>,
}

impl Grouped<'_> {
    /// Alters some of the trips that have a group and at least eight fixes. The result is in their order.
    ///
    /// # Errors
    /// If the share is not from 0 to 1.
    pub fn inject(&self, options: &InjectOptions) -> Result<Vec<Injected>> {
        if !(0.0..=1.0).contains(&options.share) {
            return Err(Error::invalid(options.share, "a share from 0 to 1"));
        }
        let mut random = ChaCha8Rng::seed_from_u64(options.seed);
        let is_fit = |trip: &usize| {
            self.group_of(*trip).is_ok() && self.trips.get(*trip).positions.len() >= LEAST_FIXES
        };
        let mut fit: Vec<usize> = (0..self.trips.len()).filter(is_fit).collect();
        fit.shuffle(&mut random);
        let wanted = (options.share * self.trips.len() as f64 - 1e-9).ceil() as usize;
        let mut injected = Vec::new();
        let mut alterations = options.alterations.iter().cycle().take(wanted).peekable();
        let mut refusals = 0;
        for trip in fit {
            let Some(&&alteration) = alterations.peek() else { break };
            let fixes = self.altered(trip, alteration, &mut random);
            refusals += 1;
            if fixes.is_some() || refusals == MOST_REFUSALS {
                _ = alterations.next();
                refusals = 0;
            }
            injected.extend(fixes.map(|fixes| Injected { trip, alteration, fixes }));
        }
        injected.sort_by_key(|one| one.trip);
        Ok(injected)
    }

    /// `None` if a switch would leave the trip on its own route.
    fn altered(
        &self,
        index: usize,
        alteration: Alteration,
        random: &mut ChaCha8Rng,
    ) -> Option<Vec<(Time, Point)>> {
        let trip = self.trips.get(index);
        let space = self.trips.space();
        let frame = Frame::new(space, space.embed(trip.positions[0]), crate::base::geo::Vec3::default());
        let flat = |trip: &Trip<'_>| {
            trip.positions.iter().map(|&position| frame.flatten(position)).collect::<Vec<_>>()
        };
        let mut path = flat(&trip);
        let last = trip.positions.len() - 1;
        let part = |fixes: usize, random: &mut ChaCha8Rng| {
            ((fixes as f64 * random.random_range(PART)) as usize).max(1)
        };
        let shift = |point: &mut Point, angle: f64, by_m: f64| {
            *point = Point::new(point.x + by_m * angle.cos(), point.y + by_m * angle.sin());
        };
        match alteration {
            Alteration::Thinning => {
                let kept = (0..last).step_by(2).chain([last]);
                return Some(kept.map(|fix| (trip.times[fix], trip.positions[fix])).collect());
            }
            Alteration::Perturbation => {
                for point in &mut path[1..last] {
                    let by_m = if random.random_bool(0.6) { random.random_range(0.0..200.0) } else { 0.0 };
                    shift(point, random.random_range(0.0..TAU), by_m);
                }
            }
            Alteration::Detour => {
                let width = part(path.len(), random);
                let first = random.random_range(1..=last - width);
                let from = path[first - 1];
                let to = path[first + width];
                let turn =
                    random.random_range(PI / 3.0..2.0 * PI / 3.0) * if random.random() { 1.0 } else { -1.0 };
                let angle = (to.y - from.y).atan2(to.x - from.x) + turn;
                let by_m = random.random_range(200.0..2000.0);
                path[first..first + width].iter_mut().for_each(|point| shift(point, angle, by_m));
            }
            Alteration::DoublingBack => {
                let width = path.len() / 4;
                let first = random.random_range(1..last - width);
                path = path[..first + width]
                    .iter()
                    .chain(path[first + 1..=first + width].iter().rev())
                    .chain(&path[first..])
                    .copied()
                    .collect();
            }
            Alteration::RouteSwitch => {
                let members = self.groups.get(self.group_of(index).unwrap_or(0) as usize).members;
                let (own, others): (Vec<_>, Vec<_>) =
                    members.iter().copied().partition(|member| member.trip as usize == index);
                let other = *others.choose(random).unwrap_or(&own[0]);
                let mut ending = flat(&self.trips.get(other.trip as usize));
                if other.reversed != own[0].reversed {
                    ending.reverse();
                }
                path.truncate(part(path.len(), random).max(2));
                path.extend(&ending[ending.len() - part(ending.len(), random)..]);
                let [old, new] = [&flat(&trip), &path].map(|line| Places::along(line));
                let has_moved =
                    |at: usize| (old.xs[at] - new.xs[at]).hypot(old.ys[at] - new.ys[at]) > LEAST_SWITCH_M;
                (0..PLACES).any(has_moved).then_some(())?;
            }
        }
        Some(driven(&path, &trip).into_iter().map(|(time, point)| (time, frame.lift(point))).collect())
    }
}

/// Gives `path` the pace and the fix rate of `like`, so that its times neither give it away nor make it a
/// fault. An untimed path stays as it is.
fn driven(path: &[Point], like: &Trip<'_>) -> Vec<(Time, Point)> {
    let Some(duration_s) = like.duration_s() else {
        return path.iter().map(|&point| (Time::UNKNOWN, point)).collect();
    };
    let steps = (like.positions.len() - 1) as f64;
    let step_m = like.length_m / steps;
    let mut walker = line::Walker::new(path);
    let fixes = (0..=(line::length_m(path) / step_m).ceil().min(100.0 * steps) as u32).map(f64::from);
    fixes
        .map(|fix| {
            (like.start_time().plus_seconds(fix * duration_s / steps), walker.advance_to(fix * step_m))
        })
        .collect()
}
