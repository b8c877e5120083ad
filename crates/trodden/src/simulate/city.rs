//! The road network: a warped grid of curved streets, a few of them fast, and taxi stands on it.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
    f64::consts::{PI, TAU},
};

use rand::{RngExt, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::base::{
    Point, Space,
    geo::{Frame, Vec3, line},
};

/// Crossings along each side of the grid.
const SIDE: usize = 17;
const BLOCK_M: f64 = 700.0;
/// Every so many streets is an avenue, which routes prefer.
const AVENUE_EVERY: usize = 4;
const AVENUE_COST: f64 = 0.6;
/// Straight pieces that a curved block is drawn with.
const BLOCK_PIECES: usize = 8;
/// Open sea in the mid-Atlantic, so that no one takes the city for a real one.
const CENTRE: Point = Point::new(-35.0, 35.0);

#[derive(Debug)]
pub(super) struct City {
    frame: Frame,
    /// Shifts the waves that bend the streets.
    phases: [f64; 4],
    stands: usize,
    /// The crossings of the usual route from each stand to each, row by row.
    routes: Vec<Vec<usize>>,
}

impl City {
    pub fn new(stands: usize, random: &mut ChaCha8Rng) -> Self {
        let space = Space::Geographic;
        let centre = space.embed(CENTRE);
        let east = Vec3::new(0.0, 0.0, 1.0).cross(centre);
        let phases = std::array::from_fn(|_| random.random_range(0.0..TAU));
        let mut city = Self { frame: Frame::new(space, centre, east), phases, stands, routes: Vec::new() };

        // Every other crossing, so that no two stands are next door.
        let mut crossings: Vec<usize> = (0..SIDE * SIDE)
            .filter(|crossing| (crossing % SIDE).is_multiple_of(2) && (crossing / SIDE).is_multiple_of(2))
            .collect();
        crossings.shuffle(random);
        for &from in &crossings[..stands] {
            let came_from = city.quickest_ways(from);
            for &to in &crossings[..stands] {
                let mut route: Vec<usize> = std::iter::successors(Some(to), |&at| came_from[at]).collect();
                route.reverse();
                city.routes.push(route);
            }
        }
        city
    }

    pub fn stands(&self) -> usize {
        self.stands
    }

    /// The usual route between two stands, in metres from the centre.
    pub fn route(&self, from: usize, to: usize) -> Vec<Point> {
        let crossings = &self.routes[from * self.stands + to];
        let blocks = crossings.windows(2).flat_map(|block| self.block(block[0], block[1]).skip(1));
        std::iter::once(self.place(grid(crossings[0]))).chain(blocks).collect()
    }

    pub fn lon_lat(&self, place: Point) -> Point {
        self.frame.lift(place)
    }

    pub fn busy_roads(&self) -> Vec<Vec<Point>> {
        let blocks: BTreeSet<[usize; 2]> =
            self.routes.iter().flat_map(|route| route.array_windows()).copied().collect();
        blocks
            .into_iter()
            .map(|[from, to]| self.block(from, to).map(|place| self.lon_lat(place)).collect())
            .collect()
    }

    /// Where a place of the regular grid lies once the grid is bent.
    fn place(&self, Point { x, y }: Point) -> Point {
        let wave = |along: f64, period_blocks: f64, phase: usize| {
            (2.0 * PI * along / period_blocks + self.phases[phase]).sin()
        };
        let middle = (SIDE - 1) as f64 / 2.0;
        Point::new(
            BLOCK_M * (x - middle + 0.9 * wave(y, 15.0, 0) + 0.22 * wave(y + 0.4 * x, 4.7, 1)),
            BLOCK_M * (y - middle + 0.9 * wave(x, 13.0, 2) + 0.22 * wave(x - 0.4 * y, 5.3, 3)),
        )
    }

    fn block(&self, from: usize, to: usize) -> impl Iterator<Item = Point> {
        (0..=BLOCK_PIECES)
            .map(move |piece| self.place(grid(from).towards(grid(to), piece as f64 / BLOCK_PIECES as f64)))
    }

    /// Dijkstra's search: for each crossing, the one before it on the quickest way from `start`.
    fn quickest_ways(&self, start: usize) -> Vec<Option<usize>> {
        let mut came_from = vec![None; SIDE * SIDE];
        let mut done = vec![false; SIDE * SIDE];
        let mut frontier = BinaryHeap::from([Reverse((0, start, None))]);
        while let Some(Reverse((cost, at, before))) = frontier.pop() {
            if std::mem::replace(&mut done[at], true) {
                continue;
            }
            came_from[at] = before;
            let column = at % SIDE;
            let row = at / SIDE;
            let exits = [
                (column > 0).then(|| (at - 1, row)),
                (column + 1 < SIDE).then(|| (at + 1, row)),
                (row > 0).then(|| (at - SIDE, column)),
                (row + 1 < SIDE).then(|| (at + SIDE, column)),
            ];
            for (next, street) in exits.into_iter().flatten() {
                let length_m = line::length_m(&self.block(at, next).collect::<Vec<_>>());
                let pace = if street % AVENUE_EVERY == 0 { AVENUE_COST } else { 1.0 };
                frontier.push(Reverse((cost + (length_m * pace) as u64, next, Some(at))));
            }
        }
        came_from
    }
}

fn grid(crossing: usize) -> Point {
    Point::new((crossing % SIDE) as f64, (crossing / SIDE) as f64)
}
