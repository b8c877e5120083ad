//! Finds the corridor at a place.

use crate::{
    base::{
        Length, Space,
        geo::{Buckets, Vec3},
    },
    corridors::{drawing::Corridor, segments::Line},
};

/// The cosine of the angle within which something heads a corridor's way.
const ALIGNED_COS: f64 = 0.77;

/// A place is on a corridor within its width or the scale.
#[derive(Debug)]
pub(crate) struct CorridorMap {
    pub space: Space,
    pub scale_m: f64,
    /// Each piece stands in every cell that it reaches.
    pieces: Buckets<Piece>,
}

/// A short piece of a corridor.
#[derive(Debug, Clone, Copy)]
struct Piece {
    line: Line,
    corridor: usize,
    reach_m: f64,
}

impl Piece {
    /// The squared distance to a place within its reach.
    #[inline]
    fn squared_m2(&self, place: Vec3) -> Option<f64> {
        let offset = place - self.line.centre;
        let half_m = self.line.length_m / 2.0;
        let beside = offset - self.line.heading * offset.dot(self.line.heading).clamp(-half_m, half_m);
        Some(beside.norm_squared()).filter(|&squared| squared <= self.reach_m.powi(2))
    }
}

impl CorridorMap {
    pub fn new<'a>(corridors: impl IntoIterator<Item = &'a Corridor>, scale: Length, space: Space) -> Self {
        let scale_m = scale.metres();
        let mut pieces = Buckets::new(space, 2.0 * scale_m, []);
        for (corridor, found) in corridors.into_iter().enumerate() {
            let reach_m = scale_m.max(0.6 * found.width_m);
            for line in found.pieces(space) {
                pieces.insert_near(
                    line.centre,
                    reach_m + line.length_m / 2.0,
                    Piece { line, corridor, reach_m },
                );
            }
        }
        Self { space, scale_m, pieces }
    }

    /// The nearest corridor that runs along `heading` at `place`.
    pub fn corridor_at(&self, place: Vec3, heading: Vec3) -> Option<usize> {
        let aligned =
            self.pieces.at(place).iter().filter(|piece| piece.line.heading.dot(heading) > ALIGNED_COS);
        let near = aligned.filter_map(|piece| Some((piece.squared_m2(place)?, piece.corridor)));
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, corridor)| corridor)
    }

    /// Whether a corridor runs along `heading` at `place`, and whether only one against it does.
    #[inline]
    pub fn directions_at(&self, place: Vec3, heading: Vec3) -> (bool, bool) {
        let pieces = self.pieces.at(place);
        let runs = |heading: Vec3| {
            pieces.iter().any(|piece| {
                piece.line.heading.dot(heading) > ALIGNED_COS && piece.squared_m2(place).is_some()
            })
        };
        let is_along = runs(heading);
        (is_along, !is_along && runs(-heading))
    }
}
