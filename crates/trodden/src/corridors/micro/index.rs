//! Finds the line nearest to another, exactly.
//!
//! The distance is at least that between the centres, so only cells within the best distance so far
//! can matter. In those, vector instructions work out a lower bound in single precision, and only
//! the line that wins gets the real distance, unless the race is too close to call.

use fearless_simd::{f32x16, prelude::*, u32x16};
use foldhash::HashMap;

use crate::{
    base::{
        Space,
        geo::{CellKey, Grid, Vec3},
    },
    corridors::segments::Line,
};

const LANES: usize = 16;
/// Covers the rounding of single precision, as a share of the sizes involved.
const SLACK: f32 = 1e-5;

/// Cells are searched this share of the limit beyond the lowest bound, which its line nearly always keeps.
const MARGIN: f64 = 0.02;
/// The side of a cell, in radii. Few large cells cost less than many small ones.
const CELL_RADII: f64 = 2.0;

/// A line as centre (from the cell's anchor), heading and length.
type Row = [f32; 7];

#[derive(Debug, Clone)]
pub(crate) struct LineIndex {
    grid: Grid,
    cells: HashMap<CellKey, Cell>,
}

#[derive(Debug, Clone)]
struct Cell {
    anchor: Vec3,
    len: usize,
    blocks: Vec<Block>,
}

#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Block {
    columns: [[f32; LANES]; 7],
    ids: [u32; LANES],
}

/// Spare lanes hold a line that is far from everything.
const SPARE: (Row, u32) = ([1e18, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], u32::MAX);

impl LineIndex {
    /// For searches that reach about `radius_m`.
    pub fn new(space: Space, radius_m: f64) -> Self {
        Self { grid: Grid::new(space, CELL_RADII * radius_m), cells: HashMap::default() }
    }

    #[inline(always)]
    pub fn insert(&mut self, id: usize, line: &Line) {
        let empty = || Cell { anchor: line.centre, len: 0, blocks: Vec::with_capacity(1) };
        let cell = self.cells.entry(self.grid.cell(line.centre)).or_insert_with(empty);
        if cell.len == cell.blocks.len() * LANES {
            cell.blocks.push(Block { columns: SPARE.0.map(|value| [value; LANES]), ids: [SPARE.1; LANES] });
        }
        cell.set(cell.len, (cell.row(line), id as u32));
        cell.len += 1;
    }

    /// `centre` is where the line was last said to be.
    #[inline(always)]
    pub fn remove<S: Simd>(&mut self, simd: S, id: usize, centre: Vec3) {
        let key = self.grid.cell(centre);
        let Some(cell) = self.cells.get_mut(&key) else { return };
        cell.len -= 1;
        cell.set(cell.slot_of(simd, id), cell.get(cell.len));
        cell.set(cell.len, SPARE);
        cell.blocks.truncate(cell.len.div_ceil(LANES));
        if cell.len == 0 {
            self.cells.remove(&key);
        }
    }

    #[inline(always)]
    pub fn update<S: Simd>(&mut self, simd: S, id: usize, old_centre: Vec3, line: &Line) {
        let key = self.grid.cell(old_centre);
        if key != self.grid.cell(line.centre) {
            self.remove(simd, id, old_centre);
            self.insert(id, line);
        } else if let Some(cell) = self.cells.get_mut(&key) {
            cell.set(cell.slot_of(simd, id), (cell.row(line), id as u32));
        }
    }

    /// The id of the nearest line under `limit_m`, and its distance. Of equals the lowest id wins.
    ///
    /// `distance_m` is [`Line::distance_m`] to the line with an id.
    #[inline(always)]
    pub fn nearest<S: Simd>(
        &self,
        simd: S,
        query: &Line,
        limit_m: f64,
        distance_m: impl Fn(usize) -> f64,
    ) -> Option<(usize, f64)> {
        let mut race = Race::new(simd);
        let own = self.grid.cell(query.centre);
        self.scan(
            simd,
            own,
            query,
            #[inline(always)]
            |bounds_m, ids| race.enter(bounds_m, ids),
        );
        let reach_m = limit_m.min(f64::from(race.lowest.reduce_min()) + MARGIN * limit_m);
        self.grid.visit_near(
            query.centre,
            reach_m + 1e-6,
            #[inline(always)]
            |key, _| {
                if key != own {
                    self.scan(
                        simd,
                        key,
                        query,
                        #[inline(always)]
                        |bounds_m, ids| race.enter(bounds_m, ids),
                    );
                }
            },
        );
        let (winner, runner_up_m) = race.result(limit_m as f32)?;
        let found_m = distance_m(winner);
        if found_m < reach_m.min(runner_up_m.into()) {
            return Some((winner, found_m));
        }
        // Too close to call. No id is below 0, so nothing at the limit itself wins.
        let mut best = (limit_m, 0);
        self.visit_within(simd, query, limit_m, |id| {
            let found = (distance_m(id), id);
            best = if found < best { found } else { best };
        });
        (best.0 < limit_m).then_some((best.1, best.0))
    }

    /// Visits every line within `limit_m`, and a few more.
    #[inline(always)]
    pub fn visit_within<S: Simd>(&self, simd: S, query: &Line, limit_m: f64, mut visit: impl FnMut(usize)) {
        self.grid.visit_near(
            query.centre,
            limit_m + 1e-6,
            #[inline(always)]
            |key, _| {
                self.scan(
                    simd,
                    key,
                    query,
                    #[inline(always)]
                    |bounds_m, ids| {
                        let mut near = bounds_m.simd_le(limit_m as f32).to_bitmask();
                        while near != 0 {
                            visit(ids[near.trailing_zeros() as usize] as usize);
                            near &= near - 1;
                        }
                    },
                );
            },
        );
    }

    /// Hands over lower bounds on the distances to the lines of one cell, with their ids.
    #[inline(always)]
    fn scan<S: Simd>(&self, simd: S, key: CellKey, query: &Line, mut take: impl FnMut(f32x16<S>, u32x16<S>)) {
        if let Some(cell) = self.cells.get(&key) {
            let query = cell.row(query);
            let slack_m = SLACK * (query[0].abs() + query[1].abs() + query[2].abs() + query[6]);
            for block in &cell.blocks {
                take(block.distances_m(simd, &query) * (1.0 - SLACK) - slack_m, block.ids.simd_into(simd));
            }
        }
    }
}

/// The two lowest bounds that each lane has seen, and the id of the lowest. It takes no branch.
struct Race<S: Simd> {
    lowest: f32x16<S>,
    second: f32x16<S>,
    ids: u32x16<S>,
}

impl<S: Simd> Race<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let far = f32x16::splat(simd, f32::MAX);
        Self { lowest: far, second: far, ids: u32x16::splat(simd, u32::MAX) }
    }

    #[inline(always)]
    fn enter(&mut self, bounds_m: f32x16<S>, ids: u32x16<S>) {
        self.ids = bounds_m.simd_lt(self.lowest).select(ids, self.ids);
        self.second = self.second.min(self.lowest.max(bounds_m));
        self.lowest = self.lowest.min(bounds_m);
    }

    /// The id with the lowest bound and the next bound, unless all are above `limit_m`.
    #[inline(always)]
    fn result(&self, limit_m: f32) -> Option<(usize, f32)> {
        let lowest_m = Some(self.lowest.reduce_min()).filter(|&lowest_m| lowest_m <= limit_m)?;
        let id = self.ids[self.lowest.simd_eq(lowest_m).to_bitmask().trailing_zeros() as usize];
        Some((id as usize, self.ids.simd_eq(id).select(self.second, self.lowest).reduce_min()))
    }
}

impl Cell {
    #[inline(always)]
    fn row(&self, line: &Line) -> Row {
        let offset = line.centre - self.anchor;
        let heading = line.heading;
        [offset.x, offset.y, offset.z, heading.x, heading.y, heading.z, line.length_m]
            .map(|value| value as f32)
    }

    #[inline(always)]
    fn get(&self, slot: usize) -> (Row, u32) {
        let block = &self.blocks[slot / LANES];
        (block.columns.map(|column| column[slot % LANES]), block.ids[slot % LANES])
    }

    #[inline(always)]
    fn set(&mut self, slot: usize, (row, id): (Row, u32)) {
        let block = &mut self.blocks[slot / LANES];
        for (column, value) in block.columns.iter_mut().zip(row) {
            column[slot % LANES] = value;
        }
        block.ids[slot % LANES] = id;
    }

    #[inline(always)]
    fn slot_of<S: Simd>(&self, simd: S, id: usize) -> usize {
        for (index, block) in self.blocks.iter().enumerate() {
            let found = u32x16::simd_from(simd, block.ids).simd_eq(id as u32).to_bitmask();
            if found != 0 {
                return index * LANES + found.trailing_zeros() as usize;
            }
        }
        unreachable!("a line is in the cell of its last centre")
    }
}

impl Block {
    /// [`Line::distance_m`], without the parallel part where it is unclear which line is the longer.
    #[inline(always)]
    fn distances_m<S: Simd>(&self, simd: S, query: &Row) -> f32x16<S> {
        let column = |index: usize| f32x16::load_array_ref(simd, &self.columns[index]);
        let x = column(0) - query[0];
        let y = column(1) - query[1];
        let z = column(2) - query[2];
        let ux = column(3);
        let uy = column(4);
        let uz = column(5);
        let length = column(6);
        let cos = ux * query[3] + uy * query[4] + uz * query[5];
        let sin = ((1.0 - SLACK) - cos.max(0.0) * cos).max(0.0).sqrt();
        let long = length.max(query[6]);
        let short = length.min(query[6]);
        let along = length
            .simd_gt(query[6])
            .select(x * ux + y * uy + z * uz, x * query[3] + y * query[4] + z * query[5]);
        let parallel = (along.abs() - (long - short * cos) * 0.5).abs();
        let parallel = short.simd_lt(long * (1.0 - SLACK)).select(parallel, f32x16::splat(simd, 0.0));
        (x * x + y * y + z * z).sqrt() + short * sin + parallel
    }
}
