//! Prints the seconds that reading some files takes at best, in a warm process.

use std::{path::PathBuf, time::Instant};

fn main() -> trodden_io::Result<()> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let mut best_s = f64::INFINITY;
    for _ in 0..5 {
        let started = Instant::now();
        trodden_io::read(&paths, &trodden_io::ReadOptions::default(), &trodden::Silent)?;
        best_s = best_s.min(started.elapsed().as_secs_f64());
    }
    println!("{best_s}");
    Ok(())
}
