//! Polylines on a flat map, in metres.

use super::Point;

pub(crate) fn length_m(line: &[Point]) -> f64 {
    line.windows(2).map(|step| step[0].distance(step[1])).sum()
}

/// Walks forward along a line that has at least one point.
pub(crate) struct Walker<'a> {
    ahead: &'a [Point],
    behind_m: f64,
    step_m: f64,
}

impl<'a> Walker<'a> {
    pub fn new(line: &'a [Point]) -> Self {
        Self { ahead: line, behind_m: 0.0, step_m: Self::first_step_m(line) }
    }

    fn first_step_m(line: &[Point]) -> f64 {
        line.get(1).map_or(0.0, |&next| line[0].distance(next))
    }

    /// The point `along_m` from the start, or the end if that comes first. It never walks back.
    #[inline]
    pub fn advance_to(&mut self, along_m: f64) -> Point {
        while self.ahead.len() > 1 && self.behind_m + self.step_m <= along_m {
            self.behind_m += self.step_m;
            self.ahead = &self.ahead[1..];
            self.step_m = Self::first_step_m(self.ahead);
        }
        match *self.ahead {
            [from, to, ..] => from.towards(to, (along_m - self.behind_m) / self.step_m),
            _ => self.ahead[0],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_walker_turns_corners_skips_repeats_and_stops_at_the_end() {
        let line = [(0.0, 0.0), (0.0, 0.0), (4.0, 0.0), (4.0, 2.0)].map(|(x, y)| Point::new(x, y));
        let mut walker = Walker::new(&line);
        let visited = [0.0, 1.0, 5.0, 9.0].map(|along_m| walker.advance_to(along_m));
        assert_eq!(visited.map(|p| (p.x, p.y)), [(0.0, 0.0), (1.0, 0.0), (4.0, 1.0), (4.0, 2.0)]);
        assert_eq!(length_m(&line), 6.0);
    }
}
