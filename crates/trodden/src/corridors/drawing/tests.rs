use std::f64::consts::TAU;

use rand::{RngExt, SeedableRng};

use super::*;
use crate::{
    base::{
        Silent, Space,
        geo::{Frame, line},
    },
    corridors::engine::StreamOptions,
    simulate::{Scenario, Simulation},
    testing::{default_trips, line as points, summary},
    tracks::Fixes,
};

/// `count` objects that follow `route` with a fix every 40 m, spread over `width_m`, with 3 m of noise.
fn traffic(route: &[(f64, f64)], count: usize, width_m: f64) -> Vec<Vec<Point>> {
    let route = points(route);
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(count as u64);
    let follow = |_| {
        let mut walker = line::Walker::new(&route);
        let side_m = width_m * random.random_range(-0.5..0.5);
        let fix = |step: usize| {
            let Point { x, y } = walker.advance_to(40.0 * step as f64);
            Point::new(x + random.random_range(-3.0..3.0), y + side_m + random.random_range(-3.0..3.0))
        };
        (0..=(line::length_m(&route) / 40.0) as usize).map(fix).collect()
    };
    (0..count).map(follow).collect()
}

fn at_100_m(fixes: Fixes, options: &CorridorOptions) -> Corridors {
    let stream =
        summary(fixes, &StreamOptions { radius: Some(Length::derived(100.0)), ..StreamOptions::default() });
    stream.corridors(options, &Silent).unwrap()
}

fn planar(lines: &[Vec<Point>]) -> Vec<Corridor> {
    at_100_m(Fixes::from_lines(Space::Planar, lines), &CorridorOptions::default()).all
}

fn runs(corridor: &Corridor, from: (f64, f64), to: (f64, f64), within_m: f64) -> bool {
    let is_near = |end: &Point, (x, y)| end.distance(Point::new(x, y)) < within_m;
    is_near(&corridor.line[0], from) && is_near(&corridor.line[corridor.line.len() - 1], to)
}

const WEST: (f64, f64) = (0.0, 0.0);
const EAST: (f64, f64) = (5000.0, 0.0);

#[test]
fn the_two_directions_of_a_road_stay_apart() {
    let found = planar(&[traffic(&[WEST, EAST], 30, 10.0), traffic(&[EAST, WEST], 12, 10.0)].concat());
    assert_eq!(found.iter().map(|corridor| corridor.objects).collect::<Vec<_>>(), [30, 12]);
    assert!(runs(&found[0], WEST, EAST, 120.0) && runs(&found[1], EAST, WEST, 120.0));
    assert!((found[0].traffic - 30.0).abs() < 1.0 && found[0].width_m < 30.0, "{:?}", found[0]);
}

#[test]
fn a_corridor_follows_a_ring_and_a_sharp_corner() {
    let angle = |step: i32| f64::from(step) * TAU / 100.0;
    let ring: Vec<_> =
        (0..=100).map(|step| (1000.0 * angle(step).cos(), 1000.0 * angle(step).sin())).collect();
    let found = planar(&traffic(&ring, 10, 10.0));
    assert!(found.len() == 1 && (found[0].length_m / (1000.0 * TAU) - 1.0).abs() < 0.05, "{found:?}");
    assert!(found[0].line.iter().all(|point| (point.distance(Point::default()) - 1000.0).abs() < 50.0));

    let found = planar(&traffic(&[WEST, EAST, (5000.0, 3000.0)], 10, 10.0));
    assert!(found.len() == 1 && runs(&found[0], WEST, (5000.0, 3000.0), 120.0), "{found:?}");
}

#[test]
fn corridors_end_at_a_junction_but_not_at_a_crossing() {
    let middle = (2500.0, 0.0);
    for branch in [(5000.0, 1500.0), (2500.0, 2500.0)] {
        let found =
            planar(&[traffic(&[WEST, EAST], 20, 10.0), traffic(&[WEST, middle, branch], 14, 10.0)].concat());
        assert_eq!(found.len(), 3, "{branch:?}");
        for (corridor, (from, to, passes)) in
            found.iter().zip([(WEST, middle, 34.0), (middle, EAST, 20.0), (middle, branch, 14.0)])
        {
            assert!(
                runs(corridor, from, to, 300.0) && (corridor.traffic - passes).abs() < 1.0,
                "{corridor:?}"
            );
        }
    }
    let across = traffic(&[(2500.0, -2500.0), (2500.0, 2500.0)], 14, 10.0);
    assert_eq!(planar(&[traffic(&[WEST, EAST], 20, 10.0), across].concat()).len(), 2);
}

#[test]
fn a_wide_lane_is_one_corridor_and_parallel_streets_are_two() {
    for (count, width_m) in [(20, 400.0), (40, 1000.0), (100, 1000.0), (400, 1000.0), (150, 1800.0)] {
        let found = planar(&traffic(&[WEST, (10_000.0, 0.0)], count, width_m));
        let widths: Vec<f64> = found.iter().map(|corridor| corridor.width_m).collect();
        assert!(
            widths.len() == 1 && (widths[0] / width_m - 1.0).abs() < 0.25,
            "{count} over {width_m}: {widths:?}"
        );
    }
    let found = planar(
        &[traffic(&[WEST, EAST], 20, 10.0), traffic(&[(0.0, 200.0), (5000.0, 200.0)], 15, 10.0)].concat(),
    );
    assert_eq!(found.iter().map(|corridor| corridor.objects).collect::<Vec<_>>(), [20, 15]);
}

#[test]
fn pacing_and_standing_make_no_corridor_and_wandering_next_to_none() {
    assert_eq!(planar(&traffic(&[WEST, EAST].repeat(20), 1, 10.0)), []);

    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let mut moored = |berth: i32| {
        let scatter = |_| {
            Point::new(
                f64::from(berth) * 20.0 + random.random_range(-15.0..15.0),
                random.random_range(-15.0..15.0),
            )
        };
        (0..500).map(scatter).collect()
    };
    assert_eq!(planar(&(0..50).map(&mut moored).collect::<Vec<_>>()), []);

    let mut wander = |_| {
        let mut at = Point::new(random.random_range(0.0..4000.0), random.random_range(0.0..4000.0));
        let mut heading = random.random_range(0.0..TAU);
        let step = |_| {
            heading += random.random_range(-1.0..1.0);
            at = Point::new(at.x + 150.0 * heading.cos(), at.y + 150.0 * heading.sin());
            at
        };
        (0..100).map(step).collect()
    };
    for count in [20, 200] {
        let lengths: Vec<f64> = planar(&(0..count).map(&mut wander).collect::<Vec<_>>())
            .iter()
            .map(|found| found.length_m)
            .collect();
        assert!(lengths.iter().sum::<f64>() < 0.01 * f64::from(count) * 15_000.0, "{count}: {lengths:?}");
    }
}

#[test]
fn walkers_with_a_fix_a_second_make_one_corridor() -> Result<()> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for noise_m in [3.0, 5.0, 8.0] {
        let mut noise = || noise_m * random.sample::<f64, _>(rand_distr::StandardNormal);
        let mut rows = Vec::new();
        for (name, seconds) in "abcdefghij"
            .split_inclusive(|_| true)
            .flat_map(|name| (0..900).map(move |step| (name, f64::from(step))))
        {
            rows.push((name, seconds, 1.2 * seconds + noise(), noise()));
        }
        let stream = summary(crate::testing::fixes(Space::Planar, &rows), &StreamOptions::default());
        let found = stream.corridors(&CorridorOptions::default(), &Silent)?.all;
        assert!(
            found.len() == 1 && found[0].speed_mps.is_some_and(|mps| (mps - 1.2).abs() < 0.3),
            "{noise_m}: {found:?}"
        );
    }
    Ok(())
}

#[test]
fn a_road_is_the_same_across_the_antimeridian_over_the_pole_and_on_a_seam_of_the_grid() {
    let space = Space::Geographic;
    let lines = traffic(&[(-2500.0, 0.0), (0.0, 300.0), (2500.0, 0.0)], 10, 10.0);
    let expected = &planar(&lines)[0];
    for centre in [Point::new(180.0, -17.0), Point::new(0.0, 90.0), Point::new(45.0, 35.445)] {
        let frame = Frame::new(space, space.embed(centre), Vec3::new(0.3, -1.0, 0.2));
        let lifted = lines.iter().map(|line| line.iter().map(|&point| frame.lift(point)).collect::<Vec<_>>());
        let found = at_100_m(Fixes::from_lines(space, lifted), &CorridorOptions::default()).all;
        assert!(found.len() == 1 && (found[0].length_m - expected.length_m).abs() < 120.0, "{centre:?}");
    }
}

#[test]
fn the_simulated_citys_roads_are_found() -> Result<()> {
    let simulation = Simulation::new(&Scenario { seed: 2, ..Scenario::default() })?;
    let roads = simulation.busy_roads();
    let found = summary(simulation.into_fixes().0, &StreamOptions::default())
        .corridors(&CorridorOptions::default(), &Silent)?;
    let steps = |line: &Vec<Point>| -> Vec<crate::corridors::segments::Line> {
        let embed = |point| Space::Geographic.embed(point);
        line.array_windows()
            .filter_map(|&[a, b]| crate::corridors::segments::Line::between(embed(a), embed(b)))
            .collect()
    };
    let truth: Vec<_> = roads.iter().flat_map(steps).collect();
    let drawn: Vec<_> = found.all.iter().flat_map(|corridor| steps(&corridor.line)).collect();
    for (these, those) in [(&truth, &drawn), (&drawn, &truth)] {
        let matched = these.iter().filter(|a| {
            those.iter().any(|b| (a.centre - b.centre).norm() < 80.0 && a.heading.dot(b.heading) > 0.8)
        });
        let share = matched.map(|line| line.length_m).sum::<f64>()
            / these.iter().map(|line| line.length_m).sum::<f64>();
        assert!(share > 0.95, "{share}");
    }
    Ok(())
}

#[test]
fn the_density_methods_sweep_a_straight_road() -> Result<()> {
    let lines =
        [traffic(&[WEST, EAST], 12, 20.0), traffic(&[(0.0, 2000.0), (5000.0, 2000.0)], 2, 20.0)].concat();
    let fixes = Fixes::from_lines(Space::Planar, lines);
    let radius = Length::derived(100.0);
    let resolution = Length::derived(3.0);
    let options = TraclusOptions { radius, resolution, min_lines: None, min_objects: None, directed: false };
    let batch = traclus(&default_trips(&fixes), &options, &Silent)?.all;
    let paper = at_100_m(fixes, &CorridorOptions { method: Method::Paper, ..CorridorOptions::default() }).all;
    assert!((batch[0].traffic - 12.0).abs() < 1.0, "{}", batch[0].traffic);
    for found in [batch, paper] {
        assert!(found.iter().all(|corridor| corridor.line.iter().all(|point| point.y.abs() < 20.0)));
        assert!(
            found.iter().map(|corridor| corridor.length_m).sum::<f64>() > 4000.0 && found[0].objects >= 6,
            "{found:?}"
        );
    }
    Ok(())
}

#[test]
fn a_trip_uses_the_corridor_that_it_follows_and_not_one_that_it_crosses() -> Result<()> {
    let mut lines = traffic(&[WEST, EAST], 5, 10.0);
    lines.extend(
        [&[(1000.0, -900.0), (1000.0, 900.0)][..], &[EAST, WEST], &[(0.0, 900.0), WEST, (2000.0, 0.0)]]
            .map(points),
    );
    let fixes = Fixes::from_lines(Space::Planar, lines);
    let passages =
        find_passages(&default_trips(&fixes), &at_100_m(fixes, &CorridorOptions::default()), &Silent)?;
    let found: Vec<_> = passages.iter().map(|run| (run.trip, (run.length_m / 1000.0).round())).collect();
    assert_eq!(found, [(0, 5.0), (1, 5.0), (2, 5.0), (3, 5.0), (4, 5.0), (7, 2.0)]);
    Ok(())
}
