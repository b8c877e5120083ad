//! Prints the five most unusual trips of a file: `cargo run --example rank_file fleet.csv`.

use trodden::Silent;
use trodden_pipeline::{Source, commands::Outliers};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a file of fixes")?;
    let outcome = Outliers::default().run(&Source::file(path), &Silent)?;
    for note in &outcome.notes {
        println!("{}", note.message);
    }
    let ranked = &outcome.found;
    for &trip in ranked.outliers.ranking().iter().take(5) {
        if let Some(why) = ranked.outliers.explanation(trip as usize) {
            println!("{}: {why}", ranked.input.trips.get(trip as usize).track.object);
        }
    }
    Ok(())
}
