//! Lays a trip beside the others of its group, to find where it left them.

use std::ops::Range;

use fearless_simd::dispatch;

use super::{Course, faults::Recording};
use crate::{
    base::{
        Point,
        geo::line::{self, Walker},
        simd::instruction_set,
        stats::quantile,
    },
    groups::Member,
    mipo::features::{PLACES, Places},
    outliers::scores::Usual,
    record,
    stored::v2,
    tracks::Trips,
};

/// The peers that decide what is on the usual routes.
const JURY: usize = 24;
/// A place is on a usual route if this many of them pass it.
const WITNESSES: usize = 3;
/// A peer with more fixes is drawn with this many.
const MOST_POINTS: usize = 64;
/// The width of a road, and the scatter of a receiver.
const LEAST_TOLERANCE_M: f64 = 30.0;
/// Two runs off the route are one stretch if at most this many places lie between.
const BRIDGED_PLACES: usize = 4;

/// A sample of one group's trips, on its map.
#[derive(Debug, Clone)]
pub(crate) struct Peers {
    pub usual: Usual,
    /// The peers' lines, each with the fingerprint of its trip.
    lines: Vec<(u64, Vec<[f32; 2]>)>,
    /// How far usual trips lie from the others.
    tolerance_m: f32,
    pub(super) recording: Recording,
}

/// Where a trip left its peers.
pub(super) struct Straying {
    /// The stretch that strays most.
    pub stretch_m: Range<f64>,
    /// `None` if the trip was never off the usual routes.
    pub same_way: Option<u32>,
    pub compared: u32,
    is_off: [bool; PLACES],
    spacing_m: f64,
}

impl Peers {
    /// `sample` is in no particular order, so that its first trips are a fair jury.
    pub fn new(trips: &Trips, sample: &[Member], usual: Usual) -> Self {
        let mut lines = Vec::new();
        let mut recording = Recording::survey();
        for member in sample {
            let trip = trips.get(member.trip as usize);
            let mut line = Vec::new();
            usual.layout.draw(&trip, false, &mut line);
            if lines.len() < JURY {
                recording.add(&line, trip.times);
            }
            if line.len() > MOST_POINTS {
                let spacing_m = line::length_m(&line) / (MOST_POINTS - 1) as f64;
                let mut walker = Walker::new(&line);
                line = (0..MOST_POINTS).map(|point| walker.advance_to(point as f64 * spacing_m)).collect();
            }
            lines.push((
                trip.fingerprint(),
                line.iter().map(|point| [point.x as f32, point.y as f32]).collect(),
            ));
        }
        let mut peers = Self { usual, lines, tolerance_m: 0.0, recording: recording.finish() };
        let apart = |(hash, line): &(u64, Vec<[f32; 2]>)| {
            peers.distances_m(&Places::along(&points(line).collect::<Vec<_>>()), *hash).map(f64::from)
        };
        let usual_m =
            quantile(&mut peers.lines.iter().take(3).flat_map(apart).collect::<Vec<_>>(), 0.5).unwrap_or(0.0);
        peers.tolerance_m = (3.0 * usual_m)
            .max(LEAST_TOLERANCE_M.min(0.05 * peers.usual.length_m))
            .max(0.01 * peers.usual.length_m) as f32;
        peers
    }

    /// Their lines, back on the ground.
    pub fn positions(&self) -> impl Iterator<Item = Vec<Point>> {
        self.lines
            .iter()
            .map(|(_, line)| points(line).map(|flat| self.usual.layout.frame.lift(flat)).collect())
    }

    fn others(&self, fingerprint: u64) -> impl Iterator<Item = &[[f32; 2]]> {
        // Its exact copies are other trips.
        let mut own = Some(fingerprint);
        self.lines
            .iter()
            .filter(move |(other, _)| own.take_if(|own| own == other).is_none())
            .map(|(_, line)| &line[..])
    }

    /// For each place, the distance within which enough of the jury pass.
    fn distances_m(&self, places: &Places, fingerprint: u64) -> [f32; PLACES] {
        let mut nearest = [[f32::INFINITY; PLACES]; WITNESSES];
        dispatch!(instruction_set(), _simd => for line in self.others(fingerprint).take(JURY) {
            let mut squares = squared_distances(&places.xs, &places.ys, line);
            for rank in &mut nearest {
                for (own, other) in rank.iter_mut().zip(&mut squares) {
                    (*own, *other) = if *other < *own { (*other, *own) } else { (*own, *other) };
                }
            }
        });
        nearest[(self.lines.len() / 4).clamp(1, WITNESSES) - 1].map(f32::sqrt)
    }

    pub(super) fn straying(&self, course: &Course<'_>, fingerprint: u64) -> Straying {
        let distances_m = self.distances_m(&course.places, fingerprint);
        let farthest_m = distances_m.into_iter().fold(0.0, f32::max);
        let run = heaviest_run(&distances_m, self.tolerance_m.min(farthest_m / 2.0));
        let apex = run.clone().max_by(|&a, &b| distances_m[a].total_cmp(&distances_m[b])).unwrap_or(0);
        let passes = |line: &&[[f32; 2]]| {
            squared_distances(&[course.places.xs[apex]], &[course.places.ys[apex]], line)[0].sqrt()
                <= self.tolerance_m
        };
        Straying {
            stretch_m: course.stretch_m(run),
            same_way: (farthest_m > self.tolerance_m)
                .then(|| self.others(fingerprint).filter(passes).count() as u32),
            compared: self.others(fingerprint).count() as u32,
            is_off: distances_m.map(|distance_m| distance_m > self.tolerance_m),
            spacing_m: course.length_m() / PLACES as f64,
        }
    }

    fn is_sound(&self) -> bool {
        !self.lines.is_empty()
            && self.lines.iter().all(|(_, line)| (2..=MOST_POINTS).contains(&line.len()))
            && self.tolerance_m >= 0.0
    }
}

impl Straying {
    /// How much of a stretch is off the usual routes.
    pub fn off_m_within(&self, stretch_m: &Range<f64>) -> f64 {
        let is_inside = |place: &usize| stretch_m.contains(&((*place as f64 + 0.5) * self.spacing_m));
        (0..PLACES).filter(is_inside).filter(|&place| self.is_off[place]).count() as f64 * self.spacing_m
    }
}

fn points(line: &[[f32; 2]]) -> impl Iterator<Item = Point> {
    line.iter().map(|&[x, y]| Point::new(x.into(), y.into()))
}

/// The run of places beyond `tolerance_m` with the greatest summed distance, with the places where
/// it peels off and rejoins.
fn heaviest_run(distances_m: &[f32; PLACES], tolerance_m: f32) -> Range<usize> {
    let off: Vec<usize> = (0..PLACES).filter(|&place| distances_m[place] > tolerance_m).collect();
    let weight = |run: &[usize]| run.iter().map(|&place| distances_m[place]).sum::<f32>();
    let runs = off.chunk_by(|a, b| b - a <= BRIDGED_PLACES + 1);
    let Some(run) = runs.max_by(|a, b| weight(a).total_cmp(&weight(b))) else { return 0..PLACES };
    let is_astray = |place: &usize| distances_m[*place] > tolerance_m / 3.0;
    let first = (0..run[0]).rev().take(BRIDGED_PLACES).take_while(is_astray).last().unwrap_or(run[0]);
    let last =
        (run[run.len() - 1]..PLACES).take(BRIDGED_PLACES).take_while(is_astray).last().unwrap_or(first);
    first..last + 1
}

/// The squared distance from each place to a line.
#[inline(always)]
fn squared_distances<const N: usize>(xs: &[f32; N], ys: &[f32; N], line: &[[f32; 2]]) -> [f32; N] {
    let mut squares = [f32::INFINITY; N];
    for &[[x, y], [to_x, to_y]] in line.array_windows() {
        let east = to_x - x;
        let north = to_y - y;
        let per_square = (east * east + north * north + 1e-9).recip();
        for place in 0..N {
            let dx = xs[place] - x;
            let dy = ys[place] - y;
            let share = ((dx * east + dy * north) * per_square).clamp(0.0, 1.0);
            let square = (dx - share * east).powi(2) + (dy - share * north).powi(2);
            squares[place] = if square < squares[place] { square } else { squares[place] };
        }
    }
    squares
}

record!(Peers => v2::Peers { usual, lines, tolerance_m, recording } if Self::is_sound);
