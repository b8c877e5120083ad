//! Measures the online phase as the CC_TRS paper does, with every step as a segment.
//!
//! It takes a file, a policy, a radius and a life. It prints the number of micro-clusters, the SSQ to the
//! nearest final cluster, and the best seconds of a few runs.

use std::{error::Error, time::Instant};

use trodden::{
    Silent,
    corridors::{Partition, Policy, Stream, StreamOptions, StreamRules},
};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, policy, radius, life] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: stream_quality FILE life|window|forever RADIUS LIFE".into());
    };
    let policy = match policy.as_str() {
        "life" => Policy::Life,
        "window" => Policy::Window,
        _ => Policy::Forever,
    };
    let radius = Some(radius.parse()?);
    let life = Some(life.parse()?);
    let options =
        StreamOptions { radius, life, policy, partition: Partition::Steps, ..StreamOptions::default() };
    let fixes = trodden_io::read(&[path.into()], &trodden_io::ReadOptions::default(), &Silent)?.fixes;
    let empty = Stream::new(StreamRules::derive(&fixes, &options));
    let mut stream = empty.clone();
    let mut best_s = f64::INFINITY;
    for copy in vec![fixes.clone(); 7] {
        stream = empty.clone();
        let started = Instant::now();
        stream.push(copy, &Silent)?;
        stream.finish();
        best_s = best_s.min(started.elapsed().as_secs_f64());
    }
    println!("{} {} {best_s}", stream.cluster_count(), stream.final_ssq_m2(fixes));
    Ok(())
}
