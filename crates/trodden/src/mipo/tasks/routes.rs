//! The distinct routes of each group: the dense places among its trips' features.

use super::Grouped;
use crate::{
    base::stats::{median, quantile},
    groups::Group,
    mipo::tabular::{Matrix, Neighbours, distance},
};

/// Routes are drawn from at most this many trips of a group.
const REFERENCE_TRIPS: usize = 1024;
/// A route has at least this many trips, and this share of its group.
const LEAST: (usize, f64) = (3, 0.01);
/// Trips are neighbours within this many times the distance at which most have their third.
const REACH: f64 = 1.5;
/// Two trips within this share of the usual length are always on one route.
const LEAST_REACH: f64 = 0.01;

/// A way that several trips of a group take.
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// Its group, counting from 0 for the largest.
    pub group: u32,
    /// The indices of its trips.
    pub trips: Vec<usize>,
    /// Their share of the group. Trips on no route make up the rest.
    pub share: f64,
    /// The index of the trip nearest to the middle of them.
    pub typical: usize,
}

impl Grouped<'_> {
    /// The routes by group, the most travelled first.
    pub fn routes(&self) -> Vec<Route> {
        let of_groups = self.each_group(|group| self.routes_of(group)).into_iter().zip(0..);
        of_groups
            .flat_map(|(routes, group)| routes.into_iter().map(move |route| Route { group, ..route }))
            .collect()
    }

    fn routes_of(&self, group: Group<'_>) -> Vec<Route> {
        let shapes = self.shapes(group);
        let trip = |place: usize| group.members[place].trip as usize;
        let references = shapes.select(group.pick(self.trips, REFERENCE_TRIPS));
        let core_m =
            Neighbours::new(&references, LEAST.0).of_own(|_, nearest| nearest[nearest.len() - 1].distance);
        let length_m = median((0..shapes.len()).map(|place| self.trips.get(trip(place)).length_m));
        let reach_m = (REACH * quantile(&mut core_m.clone(), 0.5).unwrap_or(0.0)).max(LEAST_REACH * length_m);
        let cores = references.select((0..references.len()).filter(|&row| core_m[row] <= reach_m));
        let components = components(&cores, reach_m);

        // A trip at the thin edge of a route still belongs to it.
        let homes = Neighbours::new(&cores, 1).of_new(&shapes, |_, nearest| {
            nearest.first().filter(|core| core.distance <= 2.0 * reach_m).map(|core| components[core.row])
        });
        let mut members = vec![Vec::new(); cores.len()];
        homes
            .into_iter()
            .enumerate()
            .for_each(|(place, home)| home.into_iter().for_each(|home| members[home].push(place)));
        members.retain(|places| places.len() >= LEAST.0.max((LEAST.1 * shapes.len() as f64) as usize));
        members.sort_by_key(|places| std::cmp::Reverse(places.len()));
        let route = |places: Vec<usize>| {
            let middle: Vec<f64> = (0..shapes.columns())
                .map(|column| median(places.iter().map(|&place| shapes.row(place)[column])))
                .collect();
            let off = |place: &&usize| distance(shapes.row(**place), &middle);
            let typical =
                places.iter().min_by(|a, b| off(a).total_cmp(&off(b))).map_or(0, |&place| trip(place));
            Route {
                group: 0,
                share: places.len() as f64 / shapes.len() as f64,
                trips: places.into_iter().map(trip).collect(),
                typical,
            }
        };
        members.into_iter().map(route).collect()
    }
}

/// For each row, one row that stands for all those that steps of `reach` link it to.
fn components(rows: &Matrix, reach: f64) -> Vec<usize> {
    let mut roots = vec![0; rows.len()];
    let mut unseen = (0..rows.len()).rev().collect::<Vec<_>>();
    while let Some(root) = unseen.pop() {
        let mut frontier = vec![root];
        while let Some(row) = frontier.pop() {
            roots[row] = root;
            frontier
                .extend(unseen.extract_if(.., |other| distance(rows.row(row), rows.row(*other)) <= reach));
        }
    }
    roots
}
