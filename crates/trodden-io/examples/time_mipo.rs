//! Prints the seconds of the methods in the MiPo paper's Table 4, for one group of planar trips in memory.

use std::{error::Error, hint::black_box, time::Instant};

use trodden::{
    Silent, TripOptions,
    groups::Grouping,
    mipo::{
        FeatureOptions, Form, GroupOptions, Grouped, MethodOptions, MiPo,
        tabular::{DetectorOptions, Smoothing},
    },
};

const BINS: usize = 25;

fn best_seconds<T>(work: impl Fn() -> T) -> f64 {
    let time = |_| {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).map(Into::into).collect();
    let fixes = trodden_io::read(&paths, &trodden_io::ReadOptions::default(), &Silent)?.fixes;
    let trips = trodden::find_trips(&fixes, &TripOptions::default(), &Silent)?;
    let grouped =
        Grouped::new(&trips, &GroupOptions { grouping: Grouping::Single, ..GroupOptions::default() });
    let features =
        FeatureOptions { form: Form::Script, bins: Some(BINS.try_into()?), ..FeatureOptions::default() };

    let to_polar = |point: &trodden::Point| (point.y.atan2(-point.x) as f32, point.x.hypot(point.y) as f32);
    let polar: Vec<Vec<_>> = trips.iter().map(|trip| trip.positions.iter().map(to_polar).collect()).collect();
    let mipo = MiPo::new(Form::Script, BINS)?;
    println!("{}", best_seconds(|| polar.iter().map(|trip| mipo.of_polar(trip, 1.0)).collect::<Vec<_>>()));
    println!("{}", best_seconds(|| grouped.features(&features, false)));
    for name in ["lof", "ibat", "iboat", "rapidlof", "atdc"] {
        let scorer = name.parse()?;
        let cell = "200m".parse()?;
        let method = MethodOptions {
            scorer,
            features,
            detector: DetectorOptions::default(),
            smoothing: Smoothing::None,
            cell,
        };
        println!("{}", best_seconds(|| grouped.scores(&method, &Silent)));
    }
    Ok(())
}
