//! The cross-section of the traffic at one place and heading.

use super::{
    field::{Field, Window},
    profile::{CrossProfile, SIDE_BINS},
};
use crate::base::{geo::Vec3, stats::weighted_quantile};

/// Traffic counts fully within the first of these cosines of the heading, and not beyond the second.
const ALIGNED: (f64, f64) = (0.94, 0.85);
/// The depth of a section, as a share of the lane's half width. It is never less than the scale.
const DEPTH: f64 = 0.8;
/// The bins of a profile that are as wide as its section is deep.
const DEPTH_BINS: f64 = 6.0;

/// Where a lane is thought to run.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Probe {
    pub place: Vec3,
    pub heading: Vec3,
    pub half_width_m: f64,
}

impl Probe {
    /// Half the thickness of its section, along the heading.
    pub fn depth_m(&self, field: &Field) -> f64 {
        field.scale_m.max(DEPTH * self.half_width_m)
    }
}

/// A patch as seen from a probe.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sighting {
    pub patch: u32,
    pub along_m: f64,
    pub across_m: f64,
    /// The standard deviation of its own tracks across the heading.
    spread_m: f32,
    /// The cosine of the angle between the headings.
    pub cos: f64,
    /// What the patch adds to the count of passes through the section.
    pub passes: f64,
}

/// The patches around a probe that head its way.
///
/// It is smoothed in proportion to the probe's width. So probing again and again settles on a road as
/// well as on a sea lane.
#[derive(Debug, Clone, Default)]
pub(super) struct Section {
    pub probe: Probe,
    /// Half its thickness along the heading.
    pub depth_m: f64,
    pub seen: Vec<Sighting>,
}

/// A lane in a section.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hill {
    /// The probe moved sideways onto the lane's centre, and given its heading and width.
    pub probe: Probe,
    pub passes: f64,
    pub variance_m2: f64,
    /// Where the traffic lies along the heading, from -1 for all behind to 1. At a lane's end it is -1/3.
    pub lean: f64,
    /// The centre and the sides, from the section's middle.
    pub centre_m: f64,
    sides_m: (f64, f64),
}

impl Hill {
    pub fn holds(&self, sighting: &Sighting) -> bool {
        (self.sides_m.0..=self.sides_m.1).contains(&sighting.across_m)
    }
}

impl Section {
    /// Becomes the section at `probe`.
    pub fn survey(&mut self, probe: Probe, field: &Field) {
        let left = field.space.up(probe.place).cross(probe.heading);
        let depth_m = probe.depth_m(field);
        let reach_m = SIDE_BINS as f64 * depth_m / DEPTH_BINS;
        self.probe = probe;
        self.depth_m = depth_m;
        self.seen.clear();
        let window = Window {
            centre: probe.place,
            axes: [probe.heading, left],
            half_sides_m: [depth_m, reach_m],
            least_cos: ALIGNED.1,
        };
        field.visit_within(
            &window,
            #[inline(always)]
            |id, patch| {
                let offset = patch.place - probe.place;
                let cos = patch.heading.dot(probe.heading);
                let along_m = offset.dot(probe.heading);
                let across_m = offset.dot(left);
                if cos > ALIGNED.1 && along_m.abs() < depth_m && across_m.abs() < reach_m {
                    let aligned = ((cos - ALIGNED.1) / (ALIGNED.0 - ALIGNED.1)).min(1.0);
                    let passes = patch.travelled_m * aligned * (1.0 - along_m.abs() / depth_m) / depth_m;
                    self.seen.push(Sighting {
                        patch: id,
                        along_m,
                        across_m,
                        spread_m: (patch.across_variance_m2 as f32).sqrt(),
                        cos,
                        passes,
                    });
                }
            },
        );
    }

    /// The hill that one climbs from the middle, made of the patches that `counts` admits.
    pub fn hill(&self, field: &Field, counts: impl Fn(&Sighting) -> bool) -> Option<Hill> {
        let seen = || self.seen.iter().filter(|sighting| counts(sighting));
        let bin_m = self.depth_m / DEPTH_BINS;
        let spread = |sighting: &Sighting| {
            (sighting.across_m / bin_m, f64::from(sighting.spread_m) / bin_m, sighting.passes)
        };
        let (low, high) = CrossProfile::of(seen().map(spread)).nearest_hill();
        let sides_m = (low * bin_m, high * bin_m);
        let mut passes = 0.0;
        let mut across = 0.0;
        let mut squares = 0.0;
        let mut along = 0.0;
        let mut headings = Vec3::default();
        for sighting in seen().filter(|sighting| (sides_m.0..=sides_m.1).contains(&sighting.across_m)) {
            let patch = &field.patches[sighting.patch as usize];
            passes += sighting.passes;
            across += sighting.passes * sighting.across_m;
            squares += sighting.passes * (sighting.across_m.powi(2) + patch.across_variance_m2);
            along += sighting.passes * sighting.along_m;
            headings += patch.heading * sighting.passes;
        }
        let centre_m = across / passes;
        let variance_m2 = (squares / passes - centre_m * centre_m).max(0.0);
        let left = field.space.up(self.probe.place).cross(self.probe.heading);
        let place = field.space.ground(self.probe.place + left * centre_m);
        let up = field.space.up(place);
        let heading = (headings - up * headings.dot(up)).unit()?;
        let probe = Probe { place, heading, half_width_m: (3.0 * variance_m2).sqrt() };
        Some(Hill { probe, passes, variance_m2, lean: along / passes / self.depth_m, centre_m, sides_m })
    }
}

/// The passes that chance alone would bring along a lane: the median over eight headings of the travel
/// in its section. In a pasture that animals cross every which way, it is nearly the lane's own.
pub(super) fn background_passes(probe: Probe, field: &Field) -> f64 {
    let left = field.space.up(probe.place).cross(probe.heading);
    let depth_m = field.scale_m.max(probe.half_width_m);
    let half_width_m = (0.5 * field.scale_m).max(probe.half_width_m);
    let mut sectors = [0.0; 8];
    let window = Window {
        centre: probe.place,
        axes: [probe.heading, left],
        half_sides_m: [depth_m, half_width_m],
        least_cos: -2.0,
    };
    field.visit_within(
        &window,
        #[inline(always)]
        |_, patch| {
            let offset = patch.place - probe.place;
            if offset.dot(probe.heading).abs() < depth_m && offset.dot(left).abs() < half_width_m {
                sectors[sector(patch.heading.dot(probe.heading), patch.heading.dot(left))] +=
                    patch.travelled_m / (2.0 * depth_m);
            }
        },
    );
    sectors.sort_by(f64::total_cmp);
    sectors[3]
}

/// A number for each of the eight points of the compass, in no particular order.
#[inline(always)]
fn sector(x: f64, y: f64) -> usize {
    const TAN_HALF_SECTOR: f64 = std::f64::consts::SQRT_2 - 1.0;
    let sign = |own: f64, other: f64| {
        if own.abs() <= TAN_HALF_SECTOR * other.abs() { 1 } else { 2 * usize::from(own > 0.0) }
    };
    // The middle of the three by three is no direction.
    [0, 1, 2, 3, 0, 4, 5, 6, 7][3 * sign(x, y) + sign(y, x)]
}

/// The passes through a busy place: a tenth of all travel is through busier ones.
pub(super) fn busy_passes(field: &Field) -> f64 {
    const PROBES: f64 = 256.0;
    let stride_m = field.patches.iter().map(|patch| patch.travelled_m).sum::<f64>() / PROBES;
    let mut section = Section::default();
    let mut counts = Vec::new();
    let mut ahead_m = 0.0;
    for patch in &field.patches {
        ahead_m += patch.travelled_m;
        if ahead_m >= stride_m {
            let probe = Probe { place: patch.place, heading: patch.heading, half_width_m: 0.0 };
            section.survey(probe, field);
            counts.extend(section.hill(field, |_| true).map(|hill| (hill.passes, ahead_m)));
            ahead_m = 0.0;
        }
    }
    weighted_quantile(&mut counts, 0.9)
}
