//! Joins ridges round corners that were too sharp to follow, and cuts them at junctions.

use super::{
    field::Field,
    trace::{NARROW_HALF_WIDTH, Station, length_m},
};
use crate::base::{geo::Buckets, stats::median};

/// An end meets another ridge within this many scales, plus its own half width.
const REACH: f64 = 1.5;
/// The cosine of the sharpest corner. Beyond it, traffic is turning round.
const SHARPEST_COS: f64 = -0.6;
/// A branch with under this share of another's traffic does not end that one.
const SUBSTANTIAL: f64 = 0.3;
/// No cut leaves a corridor shorter than this many scales.
const LEAST_LENGTH: f64 = 3.0;
/// No shorter ridge stands alone.
const LEAST_ALONE: f64 = 2.0;
/// An end is drawn on to the ridge that it meets if that lies within this cosine of straight on.
const STRAIGHT_ON_COS: f64 = 0.7;
/// Traffic at an end is judged over this many stations, since it fades at the very last.
const END_STATIONS: usize = 6;

type Ridge = Vec<Station>;

pub(super) fn connect(ridges: Vec<Ridge>, field: &Field) -> Vec<Ridge> {
    let mut ridges = join_at_corners(without_strands(ridges, field), field);
    ridges.retain(|ridge| length_m(ridge) >= LEAST_ALONE * field.scale_m);
    for ridge in &mut ridges {
        smooth(ridge);
    }
    cut_at_junctions(ridges, field)
}

/// Leaves out short ridges that lie within a much wider one. A wide lane frays where it ends.
fn without_strands(ridges: Vec<Ridge>, field: &Field) -> Vec<Ridge> {
    let half_width_m = |ridge: &Ridge| median(ridge.iter().map(|station| station.probe().half_width_m));
    let mut lanes = Buckets::new(field.space, 4.0 * field.scale_m, []);
    for (ridge, reach_m) in ridges.iter().map(|ridge| (ridge, half_width_m(ridge))) {
        for station in ridge.iter().filter(|_| reach_m > NARROW_HALF_WIDTH * field.scale_m) {
            lanes.insert_near(station.place, 2.0 * reach_m, (station.place, station.heading, reach_m));
        }
    }
    let stands = |ridge: &Ridge| {
        let middle = &ridge[ridge.len() / 2];
        let own_m = half_width_m(ridge);
        let length_m = length_m(ridge);
        !lanes.at(middle.place).iter().any(|&(place, heading, reach_m)| {
            let is_inside = (middle.place - place).norm() < 2.0 * reach_m
                && heading.dot(middle.heading) > STRAIGHT_ON_COS;
            is_inside && own_m < 0.7 * reach_m && length_m < 4.0 * reach_m
        })
    };
    ridges.into_iter().filter(stands).collect()
}

/// The start or the end of a ridge.
#[derive(Clone, Copy)]
struct Tip<'a> {
    ridge: usize,
    station: &'a Station,
    passes: f64,
    is_end: bool,
}

impl<'a> Tip<'a> {
    fn both(ridges: &'a [Ridge], ridge: usize) -> [Self; 2] {
        let stations = &ridges[ridge];
        let count = END_STATIONS.min(stations.len());
        let passes = |stations: &[Station]| median(stations.iter().map(|station| station.passes));
        [
            Self { ridge, station: &stations[0], passes: passes(&stations[..count]), is_end: false },
            Self {
                ridge,
                station: &stations[stations.len() - 1],
                passes: passes(&stations[stations.len() - count..]),
                is_end: true,
            },
        ]
    }

    fn reach_m(&self, field: &Field) -> f64 {
        REACH * field.scale_m + self.station.probe().half_width_m
    }

    /// How far `other` is, if traffic can get between it and this tip.
    fn gap_m(&self, other: &Station, field: &Field) -> Option<f64> {
        let gap_m = (other.place - self.station.place).norm();
        (gap_m < self.reach_m(field) && self.station.heading.dot(other.heading) > SHARPEST_COS)
            .then_some(gap_m)
    }
}

/// Joins an end to a start nearby, where neither has another partner of substance.
fn join_at_corners(mut ridges: Vec<Ridge>, field: &Field) -> Vec<Ridge> {
    let tips: Vec<[Tip<'_>; 2]> = (0..ridges.len()).map(|ridge| Tip::both(&ridges, ridge)).collect();
    let index = Buckets::new(
        field.space,
        4.0 * field.scale_m,
        tips.iter().flatten().map(|tip| (tip.station.place, *tip)),
    );
    let only_partner = |tip: &Tip<'_>| {
        let mut partners = Vec::new();
        index.visit_near(tip.station.place, tip.reach_m(field), |other| {
            let fits = other.is_end != tip.is_end
                && other.ridge != tip.ridge
                && other.passes >= SUBSTANTIAL * tip.passes;
            partners.extend(tip.gap_m(other.station, field).filter(|_| fits).map(|_| other.ridge));
        });
        partners.pop().filter(|_| partners.is_empty())
    };
    let next: Vec<Option<usize>> = tips
        .iter()
        .map(|[_, end]| only_partner(end).filter(|&next| only_partner(&tips[next][0]) == Some(end.ridge)))
        .collect();

    let mut follows = vec![false; ridges.len()];
    next.iter().flatten().for_each(|&ridge| follows[ridge] = true);
    // Chains start at the ridges that follow none. What is left after those are rings.
    let heads = (0..ridges.len()).filter(|&ridge| !follows[ridge]).chain(0..ridges.len());
    let mut chains = Vec::new();
    for head in heads {
        let mut chain = std::mem::take(&mut ridges[head]);
        let mut at = head;
        while let Some(following) = next[at].filter(|&following| !ridges[following].is_empty()) {
            append(&mut chain, std::mem::take(&mut ridges[following]));
            at = following;
        }
        chains.extend(Some(chain).filter(|chain| !chain.is_empty()));
    }
    chains
}

/// Adds a ridge to a chain. Both may have overshot the corner, so they are joined where they come nearest.
fn append(chain: &mut Ridge, mut next: Ridge) {
    let pairs = (chain.len().saturating_sub(4)..chain.len())
        .flat_map(|a| (0..next.len().min(4)).map(move |b| (a, b)));
    let gap_m = |&(a, b): &(usize, usize)| (chain[a].place - next[b].place).norm();
    let Some((last, first)) = pairs.min_by(|a, b| gap_m(a).total_cmp(&gap_m(b))) else { return };
    let overshot: Vec<Station> = chain.drain(last + 1..).chain(next.drain(..first)).collect();
    chain[last].patches.extend(overshot.into_iter().flat_map(|station| station.patches));
    chain.extend(next);
}

fn smooth(ridge: &mut [Station]) {
    let smoothed: Vec<_> =
        ridge.array_windows().map(|[a, b, c]| (a.place + b.place * 2.0 + c.place) / 4.0).collect();
    for (station, place) in ridge.iter_mut().skip(1).zip(smoothed) {
        station.place = place;
    }
}

/// Draws each tip on to the ridge that it meets, and cuts that one there if the branch has substance.
fn cut_at_junctions(mut ridges: Vec<Ridge>, field: &Field) -> Vec<Ridge> {
    let stations = ridges.iter().enumerate().flat_map(|(ridge, stations)| {
        stations.iter().enumerate().map(move |(at, station)| (station.place, (ridge, at)))
    });
    let index = Buckets::new(field.space, 4.0 * field.scale_m, stations);
    let mut cuts = vec![Vec::new(); ridges.len()];
    let mut extensions = Vec::new();
    for tip in (0..ridges.len()).flat_map(|ridge| Tip::both(&ridges, ridge)) {
        let outwards = tip.station.heading * if tip.is_end { 1.0 } else { -1.0 };
        let mut nearest = (f64::INFINITY, 0, 0);
        index.visit_near(tip.station.place, tip.reach_m(field), |&(ridge, at)| {
            let other = &ridges[ridge][at];
            if let Some(gap_m) = tip.gap_m(other, field).filter(|_| ridge != tip.ridge) {
                // Straight on is nearer than sideways.
                let cost_m = gap_m - 0.5 * (other.place - tip.station.place).dot(outwards);
                nearest = if (cost_m, ridge, at) < nearest { (cost_m, ridge, at) } else { nearest };
            }
        });
        let (cost_m, ridge, at) = nearest;
        if cost_m.is_finite() {
            let met = &ridges[ridge][at];
            if tip.passes >= SUBSTANTIAL * met.passes {
                cuts[ridge].push(at);
            }
            if (met.place - tip.station.place)
                .unit()
                .is_some_and(|towards| towards.dot(outwards) > STRAIGHT_ON_COS)
            {
                extensions.push((
                    tip.ridge,
                    tip.is_end,
                    Station { place: met.place, patches: Vec::new(), ..*tip.station },
                ));
            }
        }
    }
    for (ridge, is_end, station) in extensions {
        let at = if is_end { ridges[ridge].len() } else { 0 };
        ridges[ridge].insert(at, station);
        cuts[ridge].iter_mut().for_each(|cut| *cut += usize::from(!is_end));
    }
    ridges
        .into_iter()
        .zip(cuts)
        .flat_map(|(ridge, cuts)| cut(ridge, cuts, LEAST_LENGTH * field.scale_m))
        .collect()
}

fn cut(mut ridge: Ridge, mut cuts: Vec<usize>, least_m: f64) -> Vec<Ridge> {
    let mut pieces = Vec::new();
    cuts.sort_unstable();
    for at in cuts.into_iter().rev() {
        let least_m = least_m.max(2.0 * ridge.get(at).map_or(0.0, |station| station.probe().half_width_m));
        if length_m(&ridge[at..]) >= least_m && length_m(&ridge[..=at]) >= least_m {
            let piece = ridge.split_off(at);
            ridge.push(Station { patches: Vec::new(), ..piece[0] });
            pieces.push(piece);
        }
    }
    pieces.push(ridge);
    pieces
}
